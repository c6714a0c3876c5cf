"""A simple rule: an asset that has failed often will go on doing so. It reads no message."""

from dataclasses import dataclass

import numpy as np
from pydantic import PositiveFloat

from aeroprog.studies.rare_failure.fitted import HISTORY, Model, Trained
from aeroprog.studies.rare_failure.models.trailing_sums import Lines, fit_lines, log_odds
from aeroprog.studies.rare_failure.problem.features import Steps, Task


@dataclass(kw_only=True)
class PastRate(Model):
    prior_failures: PositiveFloat

    def fit(self, data: Task) -> "TrainedPastRate":
        usual = fleet_rates(data)
        ratios = rate_ratios(data.steps, data.train, usual, self.prior_failures)
        return TrainedPastRate(usual, self.prior_failures, fit_lines(data, ratios))


@dataclass
class TrainedPastRate(Trained):
    fleet_rates: np.ndarray  # (components,) failures a day
    prior_failures: float
    lines: Lines

    def extra_inputs(self) -> list[str]:
        return HISTORY

    def score(self, steps: Steps, rows: np.ndarray) -> np.ndarray:
        return log_odds(rate_ratios(steps, rows, self.fleet_rates, self.prior_failures), self.lines)


def fleet_rates(data: Task) -> np.ndarray:
    """(components,) failures per asset and day, up to each asset's last training step."""
    steps = data.steps
    last = data.train[np.diff(steps.asset[data.train], append=-1) != 0]
    return steps.failures[last].sum(0) / max(steps.days_observed[last].sum(), 1)


def rate_ratios(steps: Steps, rows: np.ndarray, usual: np.ndarray, prior: float) -> np.ndarray:
    """(rows, components) an asset's own rate so far over the `usual` one, drawn towards 1."""
    expected = np.outer(steps.days_observed[rows], usual)
    return (steps.failures[rows] + prior) / (expected + prior)
