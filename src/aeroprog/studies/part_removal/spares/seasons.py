"""Seasons in the removal rate, kept only as far as they repeat from year to year."""

import numpy as np
from scipy.ndimage import uniform_filter1d

from aeroprog.studies.part_removal.spares.pooling import TINY

HARMONICS = (1, 2, 3)  # waves a year
NOISE_MARGIN = 4.0  # a wave counts once its power is this many times what noise would give
LOWEST_FACTOR = 0.05


def seasonal_factors(removals: np.ndarray, exposure: np.ndarray) -> np.ndarray:
    """(part numbers, 12): factors with a mean of 1 for the twelve months that follow.

    The inputs are (part numbers, months). All part numbers share the fleet's seasons, and each
    adds its own as far as they stand out.
    """
    years = removals.shape[1] // 12
    if years < 2:
        return np.ones((len(removals), 12))
    # A year's moving rate takes out the trend, which would otherwise look like a season.
    trend = uniform_filter1d(removals, 12) / np.maximum(uniform_filter1d(exposure, 12), TINY)
    seen = removals[:, -12 * years :].reshape(-1, years, 12)
    expected = (trend * exposure)[:, -12 * years :].clip(0).reshape(-1, years, 12)
    fleet = 1 + _waves(seen.sum(axis=0, keepdims=True), expected.sum(axis=0, keepdims=True))
    fleet = fleet.clip(LOWEST_FACTOR)
    factors = (fleet + _waves(seen - expected * (fleet - 1), expected)).clip(LOWEST_FACTOR)
    return factors / factors.mean(axis=1, keepdims=True)


def _waves(seen: np.ndarray, expected: np.ndarray) -> np.ndarray:
    """(rows, 12): the relative excess in each month, from counts (rows, years, 12)."""
    years = seen.shape[1]
    yearly = expected.sum(axis=2)
    total = np.maximum(yearly.sum(axis=1), TINY)
    excess = np.zeros((len(seen), 12))
    for harmonic in HARMONICS:
        wave = np.exp(2j * np.pi * harmonic * np.arange(12) / 12)
        by_year = (seen - expected) @ wave.conj()
        amplitude = by_year.sum(axis=1) / total
        # The noise is the scatter between years, and never less than that of Poisson counts.
        scatter = (np.abs(by_year - amplitude[:, None] * yearly) ** 2).sum(axis=1)
        noise = np.maximum(scatter * years / (years - 1), total) / total**2
        kept = (1 - NOISE_MARGIN * noise / np.maximum(np.abs(amplitude) ** 2, TINY)).clip(0)
        excess += 2 * np.real(np.outer(kept * amplitude, wave))
    return excess
