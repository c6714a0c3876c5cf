"""The simplest baseline: the number of recent messages, over a window chosen on validation data."""

from dataclasses import dataclass

import numpy as np
from pydantic import PositiveInt

from aeroprog.studies.rare_failure.fitted import Model, Trained
from aeroprog.studies.rare_failure.models.trailing_sums import best_windows, sums_by_component
from aeroprog.studies.rare_failure.problem.features import Steps, Task


@dataclass(kw_only=True)
class MessageCount(Model):
    windows: list[PositiveInt]

    def fit(self, data: Task) -> "TrainedMessageCount":
        return TrainedMessageCount(best_windows(data, data.steps.counts.sum(1), self.windows))


@dataclass
class TrainedMessageCount(Trained):
    windows: list[int]  # in steps, for each component

    def score(self, steps: Steps, rows: np.ndarray) -> np.ndarray:
        return sums_by_component(steps, steps.counts.sum(1), self.windows, rows)
