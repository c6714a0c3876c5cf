"""Average precision and ROC AUC under many resamplings at once."""

import numpy as np
import pandas as pd
from scipy.sparse import csr_array
from scipy.special import digamma

from aeroprog.evaluation.intervals import resample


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

    positives = per_bin(label)[::-1]
    negatives = per_bin(~label)[::-1]
    hits = positives.cumsum(0)
    false = negatives.cumsum(0)
    with np.errstate(invalid="ignore", divide="ignore"):
        ap = np.nansum(positives * hits / (hits + false), 0) / hits[-1]
        auc = (positives * (false[-1] - false + negatives / 2)).sum(0) / (hits[-1] * false[-1])
    return ap, auc


def mean_ranking_draws(
    label: pd.Series, score: pd.Series, units: pd.Series, groups: pd.Series
) -> tuple[np.ndarray, np.ndarray]:
    """AP and AUC under each resampling of `units`, as means over the groups that have them."""
    unit, counts = resample(units)
    labels = label.to_numpy()
    scores = score.to_numpy()
    members = groups.groupby(groups).indices.values()
    draws = [ranking_draws(labels[i], scores[i], unit[i], counts) for i in members]
    mean_ap = pd.DataFrame([ap for ap, _ in draws]).mean()
    mean_auc = pd.DataFrame([auc for _, auc in draws]).mean()
    return mean_ap.to_numpy(), mean_auc.to_numpy()


def chance_ap_draws(label: np.ndarray, unit: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """The expected AP of a random order, for each draw; NaN where no row is positive.

    For n rows it exceeds the share p of positives by (1 - p)(H_n - 1)/(n - 1), where H_n is the
    harmonic number.
    """
    rows = counts @ np.bincount(unit, minlength=counts.shape[1])
    positives = counts @ np.bincount(unit, label, counts.shape[1])
    share = np.where(positives > 0, positives / np.maximum(rows, 1), np.nan)
    harmonic = digamma(rows + 1) + np.euler_gamma
    return share + (1 - share) * (harmonic - 1) / np.maximum(rows - 1, 1)


def ranking(label: np.ndarray, score: np.ndarray) -> tuple[float, float]:
    """AP and AUC of the rows as they are."""
    ap, auc = ranking_draws(label, score, np.zeros(len(label), int), np.ones((1, 1)))
    return float(ap[0]), float(auc[0])
