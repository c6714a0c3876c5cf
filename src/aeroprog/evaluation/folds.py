"""Out-of-sample evidence from within the training data, for when validation has too few events."""

from itertools import pairwise

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

AMPLE_EVENTS = 30  # a rate from 30 events is known to within about a fifth
FOLDS = 4


def is_ample(events: float) -> bool:
    """Whether this many validation events can choose, calibrate and set a threshold alone."""
    return events >= AMPLE_EVENTS


def forecast_periods(
    start: pd.Timestamp, end: pd.Timestamp, count: int = FOLDS, first_share: float = 0.4
) -> list[tuple[pd.Timestamp, pd.Timestamp]]:
    """Equal periods that follow the `first_share` of start..end, as (forecast date, period end).

    For each, fit on what was known before the forecast date, and score the period. End at the
    last date whose outcome is known before the test period.
    """
    first_date = start + (end - start) * first_share
    bounds = pd.date_range(first_date, end, periods=count + 1).floor("D").unique()
    return list(pairwise(bounds))


def unit_folds(units: ArrayLike, events: ArrayLike, count: int = FOLDS) -> np.ndarray:
    """Each row's fold, from 0, for where outcomes take too long for `forecast_periods`.

    A unit, such as an aircraft, lies in one fold. Units are dealt out in the order of their
    summed `events`, so that the folds get similar numbers, whatever the order of the rows.
    With fewer than `count` units there is a fold for each.
    """
    unit, names = pd.factorize(pd.Series(units), sort=True)
    totals = np.bincount(unit, np.asarray(events, dtype=float), len(names))
    fold_of_unit = np.empty(len(names), dtype=int)
    fold_of_unit[np.argsort(-totals, kind="stable")] = np.arange(len(names)) % count
    return fold_of_unit[unit]
