"""A simple rule: what has just failed will fail again. It reads no message."""

from dataclasses import dataclass

import numpy as np
from pydantic import PositiveInt

from aeroprog.evaluation.ranking import ranking
from aeroprog.studies.rare_failure.fitted import HISTORY, Model, Trained
from aeroprog.studies.rare_failure.models.trailing_sums import Lines, fit_lines, log_odds
from aeroprog.studies.rare_failure.problem.features import Steps, Task


@dataclass(kw_only=True)
class RecentFailures(Model):
    windows: list[PositiveInt]

    def fit(self, data: Task) -> "TrainedRecentFailures":
        # A count cannot overfit, so the training steps may help to choose its window.
        rows = np.append(data.train, data.validation)
        precisions = []
        for length in self.windows:
            counts = data.steps.recent_failures(rows, length)
            pairs = zip(data.labels[rows].T, counts.T, strict=True)
            precisions.append([ranking(label, count)[0] for label, count in pairs])
        windows = [self.windows[best] for best in np.nan_to_num(precisions).argmax(0)]
        lines = fit_lines(data, _counts(data.steps, data.train, windows))
        return TrainedRecentFailures(windows, lines)


@dataclass
class TrainedRecentFailures(Trained):
    windows: list[int]  # in steps, for each component
    lines: Lines

    def extra_inputs(self) -> list[str]:
        return HISTORY

    def score(self, steps: Steps, rows: np.ndarray) -> np.ndarray:
        return log_odds(_counts(steps, rows, self.windows), self.lines)


def _counts(steps: Steps, rows: np.ndarray, windows: list[int]) -> np.ndarray:
    """(rows, components) failures, each over its component's window."""
    counts = {length: steps.recent_failures(rows, length) for length in set(windows)}
    return np.stack([counts[length][:, number] for number, length in enumerate(windows)], axis=1)
