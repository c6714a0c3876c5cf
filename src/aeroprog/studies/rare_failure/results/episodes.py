"""Count false alerts by episode, so that a long one costs more than a short one.

Consecutive alerts are one episode. It is a false alert if none of its steps precedes a failure.
An episode that outlasts the horizon adds one more for each further horizon with no failure ahead.
`rows` are test predictions, sorted by component, asset and time.
"""

import numpy as np
import pandas as pd

from aeroprog.evaluation.thresholds import threshold_curve

_NO_LEVEL = -1.0  # below every threshold


def false_alert_terms(rows: pd.DataFrame, score: np.ndarray) -> tuple[np.ndarray, ...]:
    """Levels, amounts and row positions. False alerts are the amounts from a threshold up.

    Episodes are alerts less the links between neighbouring alerts. True episodes are, likewise,
    positive alerts less the unbroken stretches from one positive to the next.
    """
    asset, _ = pd.factorize(rows.asset)
    component, _ = pd.factorize(rows.component)
    has_next = (np.diff(asset) == 0) & (np.diff(component) == 0)
    # A link joins a step to the next at any threshold that both pass.
    links = np.where(has_next, np.minimum(score[:-1], score[1:]), _NO_LEVEL)
    links = np.append(links, _NO_LEVEL)
    everywhere = np.arange(len(rows))
    positives = np.flatnonzero(rows.label)
    stretches = np.minimum.reduceat(links, positives) if len(positives) else np.empty(0)

    # A step is overdue at any threshold that links it to a whole horizon of steps before it.
    horizon = int(rows.horizon_steps.iloc[0])
    negatives = np.flatnonzero(rows.label == 0)
    overdue = pd.Series(links).rolling(horizon).min().shift(1).fillna(_NO_LEVEL).to_numpy()

    terms = [
        (score, 1, everywhere),
        (links, -1, everywhere),
        (score[positives], -1, positives),
        (stretches, 1, positives),
        (overdue[negatives], 1 / horizon, negatives),
    ]
    levels = np.concatenate([level for level, _, _ in terms])
    amounts = np.concatenate([np.full(len(level), amount) for level, amount, _ in terms])
    return levels, amounts, np.concatenate([position for _, _, position in terms])


def event_curve(rows: pd.DataFrame) -> pd.DataFrame:
    """The threshold curve, counting missed removals and false alerts."""
    score = rows.score.to_numpy()
    curve = threshold_curve(rows.label.to_numpy(), score)
    removals = rows[rows.label == 1].groupby(["component", "asset", "removal"], observed=True)
    peaks = np.sort(removals.score.max())
    levels, amounts, _ = false_alert_terms(rows, score)
    # Bin k holds the levels that only the k-th threshold and the lower ones pass.
    bins = np.searchsorted(-curve.threshold.to_numpy(), -levels)
    false = np.bincount(bins, amounts, len(curve) + 1)[:-1].cumsum().round(9)
    return curve.assign(missed=np.searchsorted(peaks, curve.threshold), false_alerts=false)
