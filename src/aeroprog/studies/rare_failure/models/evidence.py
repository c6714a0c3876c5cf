"""Which codes precede failures, judged on training steps. `positive` is a (steps,) label."""

import numpy as np
from scipy.special import xlogy

from aeroprog.studies.rare_failure.models.trailing_sums import trailing_sum
from aeroprog.studies.rare_failure.problem.features import Task

PRIOR_MESSAGES = 3  # added to both sides of a lift, which draws a rare code's towards 1
RECENT = 10  # steps over which a healthy step is judged to look like a failing one


def log_lift(data: Task, positive: np.ndarray) -> np.ndarray:
    """(codes + 1,) the log of how many times as often as usual each is logged before a failure."""
    seen, expected = _seen_and_expected(data, positive)
    return np.log((seen + PRIOR_MESSAGES) / (expected + PRIOR_MESSAGES))


def code_evidence(data: Task, positive: np.ndarray) -> np.ndarray:
    """(codes + 1,) half the Poisson deviance of each count, negative if it is below expectation."""
    seen, expected = _seen_and_expected(data, positive)
    deviance = xlogy(seen, seen / np.maximum(expected, 1e-9)) - seen + expected
    return np.sign(seen - expected) * deviance


def hardness(data: Task, positive: np.ndarray) -> np.ndarray:
    """(steps,) how much each step's recent messages look like those before a failure."""
    weights = log_lift(data, positive).clip(min=0) ** 2
    return trailing_sum(data.steps, data.steps.counts @ weights, RECENT)


def _seen_and_expected(data: Task, positive: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each code's count on positive steps, and what it would be if it had no link to failures."""
    counts = data.steps.counts
    is_positive = positive[data.train]
    seen = counts[data.train[is_positive]].sum(0)
    expected = counts[data.train].sum(0) * is_positive.mean()
    return seen, expected
