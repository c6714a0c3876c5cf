"""Average precision and ROC AUC under many resamplings at once."""

import numpy as np
from scipy.sparse import csr_array


def ranking_draws(
    label: np.ndarray, score: np.ndarray, unit: np.ndarray, counts: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """AP and AUC for each draw of `intervals.resample`; NaN where a class is absent.

    Ties are treated as scikit-learn treats them. Only the scores of positive rows are steps of
    either curve, so rows are counted per step and unit once, whatever the number of draws.
    """
    label = label.astype(bool)
    steps = np.unique(score[label])
    # Bin 2k + 1 holds the scores equal to step k, and bin 2k those just below it.
    below = np.searchsorted(steps, score)
    bins = 2 * below + (np.append(steps, np.nan)[below] == score)

    def per_bin(rows: np.ndarray) -> np.ndarray:
        shape = (2 * len(steps) + 1, counts.shape[1])
        return csr_array((np.ones(rows.sum()), (bins[rows], unit[rows])), shape) @ counts.T

    positives, negatives = per_bin(label)[::-1], per_bin(~label)[::-1]
    hits, false = positives.cumsum(0), negatives.cumsum(0)
    with np.errstate(invalid="ignore", divide="ignore"):
        ap = np.nansum(positives * hits / (hits + false), 0) / hits[-1]
        auc = (positives * (false[-1] - false + negatives / 2)).sum(0) / (hits[-1] * false[-1])
    return ap, auc


def ranking(label: np.ndarray, score: np.ndarray) -> tuple[float, float]:
    """AP and AUC of the rows as they are."""
    ap, auc = ranking_draws(label, score, np.zeros(len(label), int), np.ones((1, 1)))
    return float(ap[0]), float(auc[0])
