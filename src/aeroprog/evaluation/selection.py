"""Choose among candidates by a proper score of their out-of-sample probabilities."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

TIE = 0.005  # scores that differ by less than this share count as equal

Loss = Callable[[np.ndarray], np.ndarray]  # from one candidate's forecasts to (rows,) losses


@dataclass(frozen=True)
class Choice:
    names: list[str]  # average their probabilities with equal weights; simplest first
    why: str


def choose(
    forecasts: Mapping[str, np.ndarray], loss: Loss, units: ArrayLike, scored_by: str
) -> Choice:
    """The best candidate, averaged with those that are close to it or that improve it.

    Where that average gains nothing, the simplest candidate that ties with the best is kept alone.
    `forecasts` are of the same rows, simplest candidate first. `units` has each row's independent
    unit, such as its aircraft. `scored_by` names the loss and the rows, for the explanation.
    """
    unit, _ = pd.factorize(pd.Series(units))
    if not len(unit):
        simplest = next(iter(forecasts))
        return Choice([simplest], f"{simplest} is the simplest candidate; none could be scored.")

    def unit_losses(names: list[str]) -> np.ndarray:
        """Each unit's part of the mean loss of these candidates' average."""
        average = np.mean([forecasts[name] for name in names], axis=0)
        return np.bincount(unit, np.nan_to_num(loss(average), nan=np.inf)) / len(unit)

    alone = {name: unit_losses([name]) for name in forecasts}
    means = {name: float(losses.sum()) for name, losses in alone.items()}
    best, *others = sorted(means, key=lambda name: means[name])
    members = [best]
    for name in others:
        improves = unit_losses([*members, name]).sum() < unit_losses(members).sum() * (1 - TIE)
        if improves or _is_close(alone[name], alone[best]):
            members.append(name)
    names = [name for name in forecasts if name in members]
    together = float(unit_losses(names).sum())

    scores = ", ".join(f"{name} {mean:.4g}" for name, mean in means.items())
    evidence = f"By {scored_by}, where lower is better: {scores}"
    simplest = simplest_of_best(means, higher_is_better=False)
    if means[simplest] <= together * (1 + TIE) or len(names) == 1:
        return Choice([simplest], f"{simplest} is the simplest of the best candidates. {evidence}.")
    averaged = f"{' and '.join(names)} are averaged, as none is clearly better alone."
    return Choice(names, f"{averaged} {evidence}; their average {together:.4g}.")


def simplest_of_best(scores: Mapping[str, float], higher_is_better: bool) -> str:
    """The first name whose score ties with the best. If no score is known, the first name."""
    known = {name: score for name, score in scores.items() if np.isfinite(score)}
    if not known:
        return next(iter(scores))
    best = max(known.values()) if higher_is_better else min(known.values())
    return next(name for name, score in known.items() if abs(score - best) <= TIE * abs(best))


def _is_close(losses: np.ndarray, best: np.ndarray) -> bool:
    """Whether a candidate is behind by less than the standard error of the paired difference."""
    if len(losses) < 2 or not np.isfinite(losses).all():
        return False
    behind = losses - best
    return bool(behind.sum() <= behind.std(ddof=1) * np.sqrt(len(behind)))
