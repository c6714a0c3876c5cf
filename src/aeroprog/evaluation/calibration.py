"""Turn any risk score into a probability, without changing the order of the rows."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import isotonic_regression, minimize
from scipy.special import expit, logit

_LOGISTIC_SHARE = 0.2
_KNOTS_PER_BLOCK = 16
_TOP_EVENTS = 5  # the fewest in the highest block, so that a lucky one does not set its rate
_FLATTEST = 1e-3  # in log-odds per standard deviation; any slope above 0 keeps the order
_STEEPEST = 20


@dataclass
class Calibration:
    """Mostly a curve through the centres of the isotonic regression's blocks.

    That follows any shape, but is flat at both ends. A share of Platt's logistic curve keeps
    the whole strictly rising, so that no two scores are tied by it.
    """

    knots: np.ndarray
    rates: np.ndarray
    slope: float
    intercept: float

    @classmethod
    def fit(cls, label: np.ndarray, score: np.ndarray, rows_per_event: float = 1) -> "Calibration":
        """Fit on rows at their natural frequencies, which the model was not trained on.

        One event may make several rows positive. Certainty is earned by events, not by rows.
        """
        highest = np.sort(score[label.astype(bool)])[-round(_TOP_EVENTS * rows_per_event) :]
        capped = np.minimum(score, highest[0]) if len(highest) else score
        _, level, rows = np.unique(capped, return_inverse=True, return_counts=True)
        target = _softened(label, rows_per_event)
        steps = isotonic_regression(np.bincount(level, target) / rows, weights=rows)
        starts = steps.blocks[:-1]
        centres = np.add.reduceat(np.bincount(level, score), starts) / steps.weights
        # Straight lines between the rates would lift half of a huge, healthy block far above its
        # own rate, so further knots make them straight in log-odds.
        blocks = np.arange(len(centres))
        places = np.linspace(0, blocks[-1], _KNOTS_PER_BLOCK * blocks[-1] + 1)
        knots = np.interp(places, blocks, centres)
        rates = expit(np.interp(places, blocks, logit(steps.x[starts])))
        return cls(knots, rates, *log_odds_line(label, score, rows_per_event))

    @classmethod
    def flat(cls, rate: float, score: np.ndarray) -> "Calibration":
        """Practically `rate` for every row, for scores that have shown no skill."""
        slope = _FLATTEST / (score.std(dtype=float) or 1.0)
        intercept = logit(np.clip(rate, 1e-9, 1 - 1e-9)) - slope * score.mean(dtype=float)
        return cls(np.zeros(1), np.array([rate]), float(slope), float(intercept))

    def __call__(self, score: np.ndarray) -> np.ndarray:
        logistic = expit(self.slope * score.astype(float) + self.intercept)
        isotonic = np.interp(score, self.knots, self.rates)
        return _LOGISTIC_SHARE * logistic + (1 - _LOGISTIC_SHARE) * isotonic


def log_odds_line(
    label: np.ndarray, score: np.ndarray, rows_per_event: float = 1
) -> tuple[float, float]:
    """The slope and intercept of the rising line from a score to log-odds (Platt, 1999)."""
    levels, level, rows = np.unique(score, return_inverse=True, return_counts=True)
    target = _softened(label, rows_per_event)
    rate = np.bincount(level, target) / rows
    centre = score.mean(dtype=float)
    spread = score.std(dtype=float) or 1.0
    standard = (levels - centre) / spread

    def loss_and_gradient(line: np.ndarray) -> tuple[float, np.ndarray]:
        log_odds = line[0] * standard + line[1]
        loss = rows @ (np.logaddexp(0, log_odds) - rate * log_odds)
        error = rows * (expit(log_odds) - rate)
        return loss, np.array([error @ standard, error.sum()])

    start = [0.1, logit(target.mean())]
    bounds = [(_FLATTEST, _STEEPEST), (None, None)]
    slope, offset = minimize(loss_and_gradient, start, jac=True, bounds=bounds).x
    return float(slope / spread), float(offset - slope * centre / spread)


def _softened(label: np.ndarray, rows_per_event: float) -> np.ndarray:
    """Platt's targets: a few events never justify a probability of 0 or 1."""
    events = label.sum() / rows_per_event
    others = len(label) / rows_per_event - events
    return np.where(label, (events + 1) / (events + 2), 1 / (others + 2))
