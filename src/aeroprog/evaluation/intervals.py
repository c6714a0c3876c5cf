"""95% intervals: over resampled units within a run, and over seeds between runs."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import stdtrit

DRAWS = 400
MIN_UNITS = 5  # resampling fewer says nothing

_SHARES = {"ap", "auc", "f1", "precision", "recall", "accuracy", "brier", "td", "coverage"}
_SHARES |= {"service", "share"}
_AMOUNTS = {"time", "mse", "rmse", "mae", "error", "units", "alerts", "events", "loss"}


@dataclass(frozen=True)
class Interval:
    """An estimate with its 95% bounds, which are NaN where they cannot be known."""

    value: float
    low: float
    high: float

    def within(self, lowest: float, highest: float) -> "Interval":
        """The same, with its bounds cut at the values that are possible."""
        low, high = np.clip([self.low, self.high], lowest, highest)
        return Interval(self.value, float(low), float(high))

    def __format__(self, spec: str) -> str:
        spec = spec or ".3f"
        if np.isnan(self.low):
            return "–" if np.isnan(self.value) else f"{self.value:{spec}}"
        return f"{self.value:{spec}} [{self.low:{spec}}, {self.high:{spec}}]"

    def __str__(self) -> str:
        return format(self)


def range_of(metric: str) -> tuple[float, float]:
    """The lowest and highest possible value of a metric, by the words in its name."""
    words = set(re.split("[/_]", metric))
    if "r2" in words:
        return -np.inf, 1
    if words & _SHARES:
        return 0, 1
    return (0, np.inf) if words & _AMOUNTS else (-np.inf, np.inf)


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
    if len(usable) <= DRAWS / 2:
        return Interval(float(draws[0]), np.nan, np.nan)
    low, high = np.quantile(usable, [0.025, 0.975])
    return Interval(float(draws[0]), float(low), float(high))


def over_seeds(values: ArrayLike) -> Interval:
    """The mean of independent values, with Student's t interval."""
    series = pd.Series(values, dtype=float).dropna()
    half = stdtrit(len(series) - 1, 0.975) * series.sem()
    return Interval(series.mean(), series.mean() - half, series.mean() + half)
