"""The four rules that turn scores into alerts. A row is an alert when score >= threshold."""

import numpy as np
import pandas as pd

from aeroprog.settings import Threshold

NEVER = 1.000001  # a threshold that no probability reaches


def threshold_curve(label: np.ndarray, score: np.ndarray) -> pd.DataFrame:
    """Precision, recall, F1, `missed` and `false_alerts` at each threshold worth trying.

    Thresholds fall from NEVER through the positive rows' scores. Any other has the hits of the
    next higher one and no fewer false alerts.
    """
    positive = np.sort(score[label == 1])
    negative = np.sort(score[label == 0])
    threshold = np.append(NEVER, np.unique(positive)[::-1])
    missed = np.searchsorted(positive, threshold)
    hits = len(positive) - missed
    false = len(negative) - np.searchsorted(negative, threshold)
    return pd.DataFrame(
        {
            "threshold": threshold,
            "precision": hits / np.maximum(hits + false, 1),
            "recall": hits / max(len(positive), 1),
            "f1": 2 * hits / np.maximum(2 * hits + false + missed, 1),
            "missed": missed,
            "false_alerts": false,
        }
    )


def cost(curve: pd.DataFrame, rule: Threshold) -> pd.Series:
    """What the misses and false alerts cost at each threshold."""
    return curve.missed * rule.miss_cost + _false_alerts(curve) * rule.false_alert_cost


def choose_threshold(curve: pd.DataFrame, rule: Threshold, rows: int) -> float:
    """Apply a rule to the curve of `rows` validation rows. Ties go to the higher threshold."""
    if rule.name == "fixed":
        return rule.value
    if rule.name == "best_f1":
        loss = -curve.f1
    elif rule.name == "min_cost":
        loss = cost(curve, rule)
    else:
        spent = _false_alerts(curve) * 1000 / rows
        loss = curve.missed.where(spent <= rule.false_alerts_per_1000)
    return float(curve.threshold[loss.idxmin()])


def _false_alerts(curve: pd.DataFrame) -> pd.Series:
    """The running maximum. Episodes merge when nearly every row is an alert, which is no saving."""
    return curve.false_alerts.cummax()
