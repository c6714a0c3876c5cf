"""Train on every positive step and a few negative ones, mostly those that look like positives.

Each drawn step is weighted by the inverse of its chance, so the loss is that of all the steps.
"""

import math

import numpy as np

NO_ROWS = np.empty(0, int)
UNIFORM = 0.4  # the share of the draw that is spread evenly; the rest favours hard negatives
MIN_NEGATIVES = 4000


class Sampler:
    """Draws the same number of `rows` every time. With `per_positive` None, all of them.

    `positive` and `hardness` are (steps,), and `rows` are step numbers.
    """

    def __init__(
        self,
        rows: np.ndarray,
        positive: np.ndarray,
        hardness: np.ndarray,
        per_positive: float | None,
    ) -> None:
        negatives = rows[~positive[rows]]
        self.positives = rows[positive[rows]]
        self.negatives = negatives[np.argsort(-hardness[negatives], kind="stable")]
        if per_positive is None:
            budget = math.inf
        else:
            budget = max(MIN_NEGATIVES, per_positive * len(self.positives))
        self.chance = _chances(len(negatives), budget)
        self._cumulative = np.cumsum(self.chance)
        self._drawn = int(self.chance.sum())

    def __len__(self) -> int:
        return len(self.positives) + self._drawn

    def draw(self, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        """Step numbers, and weights that average about 1."""
        # Systematic sampling: evenly spaced points on the summed chances, from a random start.
        picks = np.searchsorted(self._cumulative, np.arange(self._drawn) + rng.random())
        rows = np.append(self.positives, self.negatives[picks])
        weights = np.append(np.ones(len(self.positives)), 1 / self.chance[picks])
        all_rows = len(self.positives) + len(self.negatives)
        return rows, (weights * len(self) / all_rows).astype(np.float32)


def _chances(count: int, budget: float) -> np.ndarray:
    """Each negative's chance of being drawn, hardest first. They sum to at most `budget`."""
    if budget >= count:
        return np.ones(count)
    by_rank = 1 / (np.arange(count) + budget / 4)
    shares = UNIFORM / count + (1 - UNIFORM) * by_rank / by_rank.sum()
    return np.minimum(1, budget * shares)


def chunks(rows: np.ndarray, size: int) -> list[np.ndarray]:
    """Nearly equal pieces of at most `size` rows, to bound memory."""
    return np.array_split(rows, max(1, math.ceil(len(rows) / size)))
