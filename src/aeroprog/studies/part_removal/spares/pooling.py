"""Rates that lean on the other part numbers where a part number's own removals are few."""

import numpy as np

PRIOR_REMOVALS = 2.0  # the shape of the gamma prior: rates differ widely between part numbers
RATIO_PRIOR = 4.0  # removals' worth of trust that a part number's ratio is the fleet's
FLEET_PRIOR = 3.0  # part numbers' worth of trust that the fleet's is 1
TINY = 1e-12


def pooled_rates(removals: np.ndarray, exposure: np.ndarray) -> np.ndarray:
    """(part numbers,): the mean of each gamma-Poisson posterior, in removals per exposure.

    The prior's mean is that of the part numbers' rates, found by iteration. It is not the fleet's
    overall rate, which a few numerous parts would set.
    """
    exposed = exposure > 0
    if not exposed.any():
        return np.zeros(len(exposure))
    typical = max(removals.sum(), 0.5) / exposure.sum()
    for _ in range(10):
        rates = (removals + PRIOR_REMOVALS) / (exposure + PRIOR_REMOVALS / typical)
        typical = rates[exposed].mean()
    return rates


def pooled_ratios(seen: np.ndarray, expected: np.ndarray) -> np.ndarray:
    """(part numbers,): removals seen over those expected, drawn toward the fleet's ratio."""
    fleet = fleet_ratio(seen, expected, FLEET_PRIOR)
    return (seen + RATIO_PRIOR * fleet) / (expected + RATIO_PRIOR)


def fleet_ratio(seen: np.ndarray, expected: np.ndarray, votes_for_one: float) -> float:
    """Each part number has at most one vote, so that one campaign cannot move all the others."""
    vote = 1 / (expected + RATIO_PRIOR)
    return float((vote @ seen + votes_for_one) / (vote @ expected + votes_for_one))


def fading(months: int, half_life: float) -> np.ndarray:
    """(months,): weights that halve every `half_life` months back from the latest."""
    return 0.5 ** (np.arange(months)[::-1] / half_life)
