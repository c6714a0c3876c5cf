"""95% intervals: over resampled units within a run, and over seeds between runs."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import stdtrit

DRAWS = 400
MIN_UNITS = 5  # resampling fewer says nothing


@dataclass(frozen=True)
class Interval:
    """An estimate with its 95% bounds, which are NaN where they cannot be known."""

    value: float
    low: float
    high: float

    def __format__(self, spec: str) -> str:
        spec = spec or ".3f"
        if np.isnan(self.low):
            return "–" if np.isnan(self.value) else f"{self.value:{spec}}"
        return f"{self.value:{spec}} [{self.low:{spec}}, {self.high:{spec}}]"

    def __str__(self) -> str:
        return format(self)


def resample(units: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    """Each row's unit number, and (1 + DRAWS, units) counts of how often a draw has each unit.

    Draw 0 is the data as it is. The draws depend only on the set of units, so those of two
    models on the same test data are paired. With under MIN_UNITS units there is only draw 0.
    """
    number, names = pd.factorize(pd.Series(units), sort=True)
    count = len(names)
    if count < MIN_UNITS:
        return number, np.ones((1, count))
    draws = np.random.default_rng(0).multinomial(count, np.full(count, 1 / count), DRAWS)
    return number, np.vstack([np.ones(count), draws])


def from_draws(draws: np.ndarray) -> Interval:
    """The percentile interval of a statistic computed under each draw of `resample`."""
    usable = draws[1:][np.isfinite(draws[1:])]
    low, high = np.quantile(usable, [0.025, 0.975]) if len(usable) > DRAWS / 2 else [np.nan] * 2
    return Interval(float(draws[0]), float(low), float(high))


def over_seeds(values: ArrayLike) -> Interval:
    """The mean of independent values, with Student's t interval."""
    series = pd.Series(values, dtype=float).dropna()
    half = stdtrit(len(series) - 1, 0.975) * series.sem()
    return Interval(series.mean(), series.mean() - half, series.mean() + half)
