"""`model=auto`: for each channel, the simplest method unless another helps in most flights."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from aeroprog.errors import listing
from aeroprog.studies.upsampling.fitted import Fitted, PerChannel, learns
from aeroprog.studies.upsampling.problem.splits import Flights, Split
from aeroprog.studies.upsampling.results import predictions
from aeroprog.studies.upsampling.results.metrics import ROUNDING

TIE = 0.01  # squared errors within this share of the best always count as equal
SEVERAL_FLIGHTS = 3  # in which a learned fill must help, before it is used
USUALLY = 2 / 3  # the share of the flights in which any method must help
MUCH_WORSE = 2  # times the simplest method's squared error, in any one flight
AMPLE_FLIGHTS = 20  # on which to compare interpolations


def can_validate_learning(data: Split) -> bool:
    return not data.in_pieces and len(data.validation) >= SEVERAL_FLIGHTS


def choose(candidates: Mapping[str, Fitted], data: Split) -> tuple[Fitted, list[str], str]:
    """The mix, the candidates that it is made of, and why. Candidates come simplest first."""
    simple = {name: fitted for name, fitted in candidates.items() if not learns(fitted.model)}
    learned = [name for name in candidates if name not in simple]
    choice = dict.fromkeys(data.layout.channels, next(iter(simple or candidates)))
    worst_allowed = 1 if data.in_pieces else MUCH_WORSE  # pieces of one flight are weak evidence
    for channel, errors in _errors(simple, _flights_for_interpolation(data)).items():
        simplest = choice[channel]
        # Smoothing helps a channel at rest, and can ruin it in the few flights where it moves.
        harmless = errors.le(worst_allowed * errors[simplest], axis=0).all()
        proven = helpful(errors.loc[:, harmless], errors[simplest], least=1)
        choice[channel] = simplest_of_the_best(errors[[simplest, *proven]])
    runner_up = dict(choice) if simple else {}
    if learned and can_validate_learning(data):
        for channel, errors in _errors(candidates, data.validation).items():
            eligible = learned
            if simple:
                rival = runner_up[channel]
                eligible = [rival, *helpful(errors[learned], errors[rival], SEVERAL_FLIGHTS)]
            choice[channel] = simplest_of_the_best(errors[eligible])
    used = [name for name in candidates if name in choice.values()] or list(candidates)[:1]
    methods = {name: candidates[name].model for name in [*used, *simple]}
    fitted = Fitted(data.layout, PerChannel(methods, choice, runner_up), data.sizes)
    return fitted, used, _why(choice, used, data)


def simplest_of_the_best(errors: pd.DataFrame) -> str:
    """The first method within a standard error of the best. `errors` is (flights, methods)."""
    best = errors[errors.mean().idxmin()]
    excess = errors.sub(best, axis=0)
    slack = np.fmax(excess.sem(), TIE * best.mean())
    return str((excess.mean() <= slack).idxmax())


def helpful(errors: pd.DataFrame, rival: pd.Series, least: int) -> list[str]:
    """The methods, of (flights, methods), that beat `rival` in most flights, and in `least`."""
    wins = errors.lt(rival, axis=0).sum()
    return list(wins.index[wins >= max(least, USUALLY * len(errors))])


def _flights_for_interpolation(data: Split) -> Flights:
    """The validation flights, and training flights too: to an interpolation they are as new."""
    names = list(data.train)
    count = np.clip(AMPLE_FLIGHTS - len(data.validation), 0, len(names))
    spread = np.linspace(0, len(names) - 1, count).round().astype(int)
    return data.validation | {names[number]: data.train[names[number]] for number in spread}


def _errors(candidates: Mapping[str, Fitted], flights: Flights) -> dict[str, pd.DataFrame]:
    """For each channel that a model fills, its summed squared errors, (flights, methods)."""
    errors = {}
    for name, fitted in candidates.items():
        if fitted.layout.channels:
            rows = predictions.table(fitted, flights, with_held=False)
            # Methods that are exact but for rounding must tie.
            squares = np.maximum((rows.estimate - rows.truth) ** 2, (ROUNDING * rows.truth) ** 2)
            errors[name] = squares.groupby([rows.channel, rows.flight]).sum()
    if not errors:
        return {}
    return {str(channel): table for channel, table in pd.DataFrame(errors).groupby("channel")}


def _why(choice: Mapping[str, str], used: list[str], data: Split) -> str:
    if not choice:
        return "Every channel is a discrete or a constant, and is held between its samples."
    shares = [
        f"{name} for {listing([channel for channel in choice if choice[channel] == name], 8)}"
        for name in used
    ]
    why = f"Chosen per channel, without the test flights: {'; '.join(shares)}."
    if not can_validate_learning(data):
        why += (
            f" No learned fill was tried: it must prove itself on {SEVERAL_FLIGHTS} validation "
            "flights, which takes 19 flights in all."
        )
    return why
