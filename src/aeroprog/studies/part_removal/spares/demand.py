"""A forecast of demand as a distribution: negative binomial counts around a monthly path."""

from dataclasses import dataclass

import numpy as np
from scipy import stats
from scipy.special import gammaln

from aeroprog.studies.part_removal.spares.history import MONTH_DAYS

INTERVAL = 0.9


@dataclass(frozen=True)
class Spread:
    """How counts scatter, by part number. They come in sets, whose number is negative binomial."""

    set_size: np.ndarray  # 1 if removals come singly, and 4 if four at a time
    clumping: np.ndarray  # the variance of the number of sets over its mean, at a known rate
    drift: np.ndarray  # the squared relative error of the rate

    def variance(self, mean: np.ndarray) -> np.ndarray:
        return mean * self.dispersion(mean)

    def dispersion(self, mean: np.ndarray) -> np.ndarray:
        """The variance over the mean, which is 1 for Poisson counts."""
        return self.set_size * self.clumping + self.drift * mean

    def log_score(self, actual: np.ndarray, mean: np.ndarray) -> np.ndarray:
        """The log probability of the `actual` sets, less a term that `set_size` alone decides."""
        sets = actual / self.set_size
        mean_sets = mean / self.set_size
        dispersion = self.dispersion(mean) / self.set_size
        size = mean_sets / (dispersion - 1)
        combinations = gammaln(sets + size) - gammaln(size)
        return combinations - size * np.log(dispersion) + sets * np.log1p(-1 / dispersion)


@dataclass(frozen=True, kw_only=True)
class Demand:
    """The forecast from one month of a `History`."""

    month: int
    monthly: np.ndarray  # (part numbers, months ahead): expected removals
    total_spreads: dict[int, Spread]  # of the total over so many months
    brief_spread: Spread  # of the count in a turnaround, at any time in the year ahead

    def expected_by(self, days: np.ndarray) -> np.ndarray:
        """(part numbers, m): the removals from the forecast's date to `days` (part numbers, m).

        Negative days go back at the first month's rate.
        """
        edges = np.round(np.arange(self.monthly.shape[1] + 1) * MONTH_DAYS)
        month = np.searchsorted(edges[1:-1], days)
        share = (days - edges[month]) / np.diff(edges)[month]
        before = np.take_along_axis(self.monthly.cumsum(axis=1) - self.monthly, month, axis=1)
        return before + share * np.take_along_axis(self.monthly, month, axis=1)

    def expected_within(self, days: float) -> np.ndarray:
        return self.expected_by(np.full((len(self.monthly), 1), days))[:, 0]

    def spread_within(self, days: float) -> Spread:
        nearest = min(self.total_spreads, key=lambda months: abs(months * MONTH_DAYS - days))
        return self.total_spreads[nearest]


def counts(mean: np.ndarray, variance: np.ndarray) -> stats.rv_discrete:
    """Negative binomial counts. They are Poisson where the variance is no more than the mean."""
    mean = np.maximum(mean, 1e-9)
    excess = np.maximum(variance / mean - 1, 1e-6)
    return stats.nbinom(mean / excess, 1 / (1 + excess))


def interval(mean: np.ndarray, variance: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The lowest and highest count of the central INTERVAL."""
    demand = counts(mean, variance)
    tail = (1 - INTERVAL) / 2
    low = demand.ppf(tail)
    high = demand.isf(tail)
    # Counts are whole, so quantiles cover too much. An end stays if half its mass is inside.
    low += demand.cdf(low) - demand.pmf(low) / 2 < tail
    high -= demand.sf(high) + demand.pmf(high) / 2 < tail
    return low.astype(int), high.astype(int)
