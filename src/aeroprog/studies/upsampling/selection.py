"""`model=auto`: a method for each channel, chosen on validation flights."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from aeroprog.errors import listing
from aeroprog.studies.upsampling.fitted import Fitted, PerChannel, learns
from aeroprog.studies.upsampling.problem.splits import Split
from aeroprog.studies.upsampling.results import predictions
from aeroprog.studies.upsampling.results.metrics import ROUNDING

TIE = 0.01  # squared errors within this share of the best always count as equal
SEVERAL_FLIGHTS = 3  # in which a learned fill must help, before it is used
USUALLY = 2 / 3  # the share of the validation flights in which it must help


def can_validate_learning(data: Split) -> bool:
    return not data.in_pieces and len(data.validation) >= SEVERAL_FLIGHTS


def choose(candidates: Mapping[str, Fitted], data: Split) -> tuple[Fitted, list[str], str]:
    """The mix, the candidates that it is made of, and why. Candidates come simplest first."""
    simple = [name for name, fitted in candidates.items() if not learns(fitted.model)]
    eligible = simple if simple and not can_validate_learning(data) else list(candidates)
    errors = _errors({name: candidates[name] for name in eligible}, data)
    choice = dict.fromkeys(data.layout.channels, (simple or eligible)[0])
    runner_up = {}
    for channel in errors.index.unique("channel").intersection(data.layout.channels):
        by_flight = errors.xs(channel)
        if simple:
            runner_up[channel] = simplest_of_the_best(by_flight[simple])
            proven = helpful(by_flight.drop(columns=simple), by_flight[runner_up[channel]])
            by_flight = by_flight[simple + proven]
        choice[channel] = simplest_of_the_best(by_flight)
    used = [name for name in candidates if name in choice.values()] or eligible[:1]
    methods = {name: candidates[name].model for name in [*used, *simple]}
    fitted = Fitted(data.layout, PerChannel(methods, choice, runner_up), data.sizes)
    return fitted, used, _why(choice, used, data)


def simplest_of_the_best(errors: pd.DataFrame) -> str:
    """The first method within a standard error of the best. `errors` is (flights, methods)."""
    best = errors[errors.mean().idxmin()]
    excess = errors.sub(best, axis=0)
    slack = np.fmax(excess.sem(), TIE * best.mean())
    return str((excess.mean() <= slack).idxmax())


def helpful(learned: pd.DataFrame, interpolated: pd.Series) -> list[str]:
    """The learned methods, of (flights, methods), that beat interpolation flight after flight."""
    wins = learned.lt(interpolated, axis=0).sum()
    return list(wins.index[wins >= max(SEVERAL_FLIGHTS, USUALLY * len(learned))])


def _errors(candidates: Mapping[str, Fitted], data: Split) -> pd.DataFrame:
    """Summed squared errors on validation data, by channel and flight, with a column a method."""
    errors = {}
    for name, fitted in candidates.items():
        rows = predictions.table(fitted, data.validation)
        # Methods that are exact but for rounding must tie.
        squares = np.maximum((rows.estimate - rows.truth) ** 2, (ROUNDING * rows.truth) ** 2)
        errors[name] = squares.groupby([rows.channel, rows.flight]).sum()
    return pd.DataFrame(errors)


def _why(choice: Mapping[str, str], used: list[str], data: Split) -> str:
    if not choice:
        return "Every channel is a discrete or a constant, and is held between its samples."
    shares = [
        f"{name} for {listing([channel for channel in choice if choice[channel] == name], 8)}"
        for name in used
    ]
    why = "Each channel has the simplest method that ties with the best on validation flights: "
    why += f"{'; '.join(shares)}."
    if not can_validate_learning(data):
        why += (
            f" A learned fill must prove itself on {SEVERAL_FLIGHTS} validation flights, "
            "which takes 19 flights in all."
        )
    return why
