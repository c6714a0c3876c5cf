"""Remaining life counted from today, given a forecast that counts from the last reading.

With S the forecast's survival curve and g the time since the reading, a unit that is still
installed lasts t more with probability S(g + t) / S(g). Beyond the stages' reach, the hazard of
the farthest bounded stage goes on.
"""

import numpy as np
import pandas as pd

from aeroprog.studies.health_stage.problem.stages import Stages, from_cumulative

RANGE = (0.1, 0.9)  # the quantiles of `life_low` and `life_high`
OVERDUE = 0.1  # a unit that had less chance than this of lasting until today
SLICES = 600  # of the capped life, for its mean and its quantiles


def chance_columns(stages: Stages) -> list[str]:
    """The names of the stages' probabilities, counted from today."""
    return [f"from_today_{stage}" for stage in range(stages.count)]


def from_today(by_step: np.ndarray, waited: np.ndarray, stages: Stages) -> pd.DataFrame:
    """A row per unit, from its (units, steps) probabilities and the time since its reading.

    An overdue unit counts as due now. Dividing by its S(g) would leave only the forecast's thin
    tail, and might call the unit healthy.
    """
    curves = _Survival(by_step, stages)
    lasted = curves.at(waited[:, None])
    overdue = lasted[:, 0] < OVERDUE
    lasted[overdue] = 1

    def survival(times: np.ndarray) -> np.ndarray:
        return curves.at(waited[:, None] + times) / lasted

    width = stages.cap / SLICES
    sliced = survival((np.arange(SLICES) + 0.5) * width)
    lives = {
        "life_left": sliced.sum(1) * width,
        "life_low": (sliced > 1 - RANGE[0]).sum(1) / SLICES * stages.cap,
        "life_high": (sliced > 1 - RANGE[1]).sum(1) / SLICES * stages.cap,
        "overdue": overdue,
    }
    chances = from_cumulative(1 - survival(stages.edges))
    return pd.DataFrame(lives).join(pd.DataFrame(chances, columns=chance_columns(stages)))


class _Survival:
    """Each unit's probability of lasting beyond a time from its reading."""

    def __init__(self, by_step: np.ndarray, stages: Stages) -> None:
        self.stages = stages
        self.knots = np.append(0, stages.steps.edges)
        self.curves = by_step.cumsum(1)[:, ::-1]  # (units, knots)

    def at(self, times: np.ndarray) -> np.ndarray:
        """`times` and the result are (units, times)."""
        stages = self.stages
        survival = np.empty(times.shape)
        for unit, curve in enumerate(self.curves):
            before_last_edge = np.interp(stages.reach - stages.length, self.knots, curve)
            per_stage = curve[-1] / max(before_last_edge, 1e-12)
            stages_beyond = (times[unit] - stages.reach).clip(0) / stages.length
            survival[unit] = np.interp(times[unit], self.knots, curve) * per_stage**stages_beyond
        return survival
