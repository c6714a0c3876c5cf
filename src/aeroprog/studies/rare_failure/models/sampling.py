"""Train on every positive step and a few negative ones, mostly those that look like positives.

Each drawn step is weighted by the inverse of its chance, so the loss is that of all the steps.
"""

from collections.abc import Iterator

import numpy as np
from scipy.special import xlogy

from aeroprog.studies.rare_failure.problem.features import Steps, Task

RECENT = 10  # steps over which a negative is judged to look like a positive
UNIFORM = 0.4  # of the drawn negatives; the rest go to the suspicious ones
MIN_NEGATIVES = 4000


def code_evidence(data: Task, positive: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Per code, on training steps: the log of its lift before failures, and its signed G score."""
    counts = data.steps.counts
    seen = counts[data.train[positive[data.train]]].sum(0)
    expected = counts[data.train].sum(0) * positive[data.train].mean()
    deviance = xlogy(seen, seen / np.maximum(expected, 1e-9)) - seen + expected
    return np.log((seen + 3) / (expected + 3)), np.sign(seen - expected) * deviance


def suspicion(data: Task, positive: np.ndarray) -> np.ndarray:
    """For every step, naive Bayes evidence of a coming failure in its recent messages."""
    lift, _ = code_evidence(data, positive)
    return trailing_sum(data.steps, data.steps.counts @ lift.clip(min=0) ** 2, RECENT)


def trailing_sum(steps: Steps, values: np.ndarray, length: int) -> np.ndarray:
    """Sum a value per step over each step's window."""
    total, position = np.zeros(len(values)), np.arange(len(values)) - steps.first
    for lag in range(min(length, len(values))):
        total[lag:] += values[: len(values) - lag] * (position[lag:] >= lag)
    return total


class Sampler:
    """Draws the same number of `rows` every time. With `per_positive` None, all of them."""

    def __init__(
        self,
        rows: np.ndarray,
        positive: np.ndarray,
        suspicion: np.ndarray,
        per_positive: float | None,
    ) -> None:
        is_positive = positive[rows]
        self.positives, negatives = rows[is_positive], rows[~is_positive]
        self.negatives = negatives[np.argsort(-suspicion[negatives], kind="stable")]
        self.chance = np.ones(len(negatives))
        budget = max(MIN_NEGATIVES, (per_positive or 0) * len(self.positives))
        if per_positive is not None and budget < len(negatives):
            by_rank = 1 / (np.arange(len(negatives)) + budget / 4)
            shares = UNIFORM / len(negatives) + (1 - UNIFORM) * by_rank / by_rank.sum()
            self.chance = np.minimum(1, budget * shares)
        self._cumulative = np.cumsum(self.chance)
        self._drawn, self._rows = int(self.chance.sum()), len(rows)

    def __len__(self) -> int:
        return len(self.positives) + self._drawn

    def draw(self, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        """Step numbers, and weights that average about 1."""
        picks = np.searchsorted(self._cumulative, np.arange(self._drawn) + rng.random())
        weights = np.append(np.ones(len(self.positives)), 1 / self.chance[picks])
        rows = np.append(self.positives, self.negatives[picks])
        return rows, (weights * len(self) / self._rows).astype(np.float32)


def chunks(rows: np.ndarray, size: int) -> Iterator[np.ndarray]:
    """Pieces of at most `size` rows, to bound memory."""
    yield from np.array_split(rows, max(1, -(-len(rows) // size)))
