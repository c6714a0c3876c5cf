"""A simple rule: the number of recent messages, over a window chosen on validation data."""

from dataclasses import dataclass

import numpy as np
from pydantic import PositiveInt

from aeroprog.studies.rare_failure.fitted import Model, Trained
from aeroprog.studies.rare_failure.models.trailing_sums import (
    Lines,
    best_windows,
    fit_lines,
    log_odds,
    sums_by_component,
)
from aeroprog.studies.rare_failure.problem.features import Steps, Task


@dataclass(kw_only=True)
class MessageCount(Model):
    windows: list[PositiveInt]

    def fit(self, data: Task) -> "TrainedMessageCount":
        messages = data.steps.counts.sum(1)
        windows = best_windows(data, messages, self.windows)
        sums = sums_by_component(data.steps, messages, windows, data.train)
        return TrainedMessageCount(windows, fit_lines(data, sums))


@dataclass
class TrainedMessageCount(Trained):
    windows: list[int]  # in steps, for each component
    lines: Lines | None = None

    def score(self, steps: Steps, rows: np.ndarray) -> np.ndarray:
        sums = sums_by_component(steps, steps.counts.sum(1), self.windows, rows)
        return log_odds(sums, self.lines)
