"""Turn any risk score into a probability, without changing the order of the rows."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import isotonic_regression, minimize
from scipy.special import expit

_LOGISTIC_SHARE = 0.2


@dataclass
class Calibration:
    """Mostly a line through the centres of the isotonic regression's blocks.

    That follows any shape, but is flat at both ends. A share of Platt's logistic curve keeps
    the whole strictly rising, so that no two scores are tied by it.
    """

    knots: np.ndarray
    rates: np.ndarray
    slope: float
    intercept: float

    @classmethod
    def fit(cls, label: np.ndarray, score: np.ndarray) -> "Calibration":
        """Fit on rows at their natural frequencies, which the model was not trained on."""
        levels, level, rows = np.unique(score, return_inverse=True, return_counts=True)
        # Platt's softened targets: a few events never justify a probability of 0 or 1.
        events = label.sum()
        target = np.where(label, (events + 1) / (events + 2), 1 / (len(label) - events + 2))
        rate = np.bincount(level, target) / rows
        steps = isotonic_regression(rate, weights=rows)
        starts = steps.blocks[:-1]
        knots = np.add.reduceat(levels * rows, starts) / steps.weights

        centre, spread = score.mean(dtype=float), score.std(dtype=float) or 1.0
        z = (levels - centre) / spread

        def surprise(line: np.ndarray) -> tuple[float, np.ndarray]:
            logit = line[0] * z + line[1]
            error = rows * (expit(logit) - rate)
            return rows @ (np.logaddexp(0, logit) - rate * logit), np.array(
                [error @ z, error.sum()]
            )

        start = [0.1, np.log(target.mean() / (1 - target.mean()))]
        slope, offset = minimize(surprise, start, jac=True, bounds=[(1e-3, 20), (None, None)]).x
        return cls(knots, steps.x[starts], slope / spread, offset - slope * centre / spread)

    def __call__(self, score: np.ndarray) -> np.ndarray:
        logistic = expit(self.slope * score.astype(float) + self.intercept)
        isotonic = np.interp(score, self.knots, self.rates)
        return _LOGISTIC_SHARE * logistic + (1 - _LOGISTIC_SHARE) * isotonic
