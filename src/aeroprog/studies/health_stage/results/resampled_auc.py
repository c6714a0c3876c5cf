"""ROC AUC under many resamplings, in one pass over the rows.

`evaluation.ranking.ranking_draws` gives the same, but holds a number for each positive row and
draw. That suits rare failures; here most readings are positive for some stage.
"""

import numba
import numpy as np


def resampled_auc(
    label: np.ndarray, score: np.ndarray, unit: np.ndarray, counts: np.ndarray
) -> np.ndarray:
    """(draws,) for the `unit` and `counts` of `intervals.resample`; NaN where a class is absent."""
    order = np.argsort(score)
    weights = np.ascontiguousarray(counts.T, float)
    pairs_won = _pairs_won(label[order], score[order], unit[order], weights)
    positives = counts @ np.bincount(unit[label], minlength=len(weights))
    negatives = counts @ np.bincount(unit[~label], minlength=len(weights))
    with np.errstate(invalid="ignore"):
        return np.asarray(pairs_won / (positives * negatives))


@numba.njit(cache=True, nogil=True)
def _pairs_won(
    label: np.ndarray, score: np.ndarray, unit: np.ndarray, weights: np.ndarray
) -> np.ndarray:
    """Per draw, the pairs whose positive row scores higher, and half of those that tie.

    The rows are in order of `score`. `weights` is (units, draws).
    """
    draws = weights.shape[1]
    won = np.zeros(draws)
    negatives_below = np.zeros(draws)
    start = 0
    while start < len(score):
        stop = start + 1
        while stop < len(score) and score[stop] == score[start]:
            stop += 1
        # Half of each tied negative is counted before the tied positives, and half after.
        for is_positive in (False, True, False):
            for row in range(start, stop):
                if label[row] != is_positive:
                    continue
                weight = weights[unit[row]]
                if is_positive:
                    for draw in range(draws):
                        won[draw] += weight[draw] * negatives_below[draw]
                else:
                    for draw in range(draws):
                        negatives_below[draw] += 0.5 * weight[draw]
        start = stop
    return won
