"""The mathematics of cause-specific cumulative hazards, in any unit of usage."""

import numpy as np


def conditional_risk(hazards: np.ndarray) -> np.ndarray:
    """1 - S(a + h) / S(a) for all causes together.

    `hazards` is (parts, causes, 1 + horizons): cumulative hazards at each part's age a, then at
    each a + h. Returns (parts, horizons).
    """
    total = hazards.sum(axis=1)
    added = total[:, 1:] - total[:, :1]
    return -np.expm1(-added.clip(0))


def cumulative_incidence(hazards: np.ndarray) -> np.ndarray:
    """The chance of removal for each cause by each later time, given survival to the first.

    (parts, causes, 1 + times) to (parts, causes, times). Within a step, the causes share the
    removals in proportion to their hazards.
    """
    steps = np.diff(hazards).clip(0)
    removals = np.diff(conditional_risk(hazards), prepend=0)
    share = steps / np.maximum(steps.sum(axis=1, keepdims=True), 1e-300)
    return (share * removals[:, None]).cumsum(axis=2)


def hazards_of_bins(probabilities: np.ndarray, beyond: np.ndarray) -> np.ndarray:
    """The hazard that each bin adds, from removal probabilities (parts, causes, bins).

    `beyond` (parts,) is the chance of outlasting the last bin. Survival is summed from that end,
    so that it stays accurate for old parts, where 1 - F would round to zero.
    """
    per_bin = probabilities.sum(axis=1)
    in_later_bins = per_bin[:, ::-1].cumsum(axis=1)[:, ::-1] - per_bin
    survival = in_later_bins.clip(0) + beyond[:, None]
    return probabilities * (np.log1p(per_bin / survival) / per_bin)[:, None]


def interpolate_hazards(steps: np.ndarray, edges: np.ndarray, times: np.ndarray) -> np.ndarray:
    """Cumulative hazards (parts, causes, m) at `times` (parts, m), from each bin's addition.

    The hazard is constant within a bin, and the last bin's continues past the last edge.
    """
    index = np.searchsorted(edges[1:-1], times)
    fraction = (times - edges[index]) / np.diff(edges)[index]
    before = np.take_along_axis(steps.cumsum(axis=2) - steps, index[:, None], 2)
    return before + np.take_along_axis(steps, index[:, None], 2) * fraction[:, None]
