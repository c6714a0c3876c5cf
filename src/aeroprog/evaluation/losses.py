"""Proper scores, per row: lower is better, and true probabilities do best on average.

Unlike a ranking score, they also punish a risk that is in the right order but of the wrong size.
See Gneiting and Raftery (2007), "Strictly proper scoring rules, prediction, and estimation".
"""

import numpy as np

_SUREST = 1e-6  # no single row may cost more than -log of this


def log_loss(label: np.ndarray, probability: np.ndarray) -> np.ndarray:
    """For 0/1 labels and the probabilities of 1, which have one shape."""
    of_outcome = np.where(label, probability, 1 - probability)
    return -np.log(np.maximum(of_outcome, _SUREST))


def ranked_probability_loss(outcome: np.ndarray, probabilities: np.ndarray) -> np.ndarray:
    """For (rows,) ordered classes from 0, and (rows, classes) probabilities.

    A forecast that is far off costs more than one that is near.
    """
    has_come = outcome[:, None] <= np.arange(probabilities.shape[1])
    return ((probabilities.cumsum(axis=1) - has_come) ** 2).sum(axis=1)
