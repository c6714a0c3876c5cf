"""Each part number's hazard by age: a Weibull, bent toward the records where they are plentiful.

The bending follows what a Weibull cannot: failures on fitting, a bathtub, a run of early repeats.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from aeroprog.studies.part_removal.spares.history import band_of
from aeroprog.studies.part_removal.spares.pooling import TINY, pooled_rates, pooled_ratios

SHAPES = np.geomspace(0.2, 10, 81)
LOG_SHAPE_SPREAD = 0.6  # of the prior around the fleet's shape, and of the fleet's around 1
RUN_IN = 0.02  # removals within this share of the mean removal age do not set the shape
BAND_PRIOR = 20.0  # with this many removals, a band's own rate counts as much as the Weibull


@dataclass(frozen=True)
class LifeTable:
    """The hazard is constant within a band of age, and the last band's goes on for ever."""

    age_edges: np.ndarray  # (bands + 1,)
    hazard: np.ndarray  # (FITTINGS, part numbers, bands), per unit of usage

    def cumulative(self, fitting: np.ndarray, number: np.ndarray, ages: np.ndarray) -> np.ndarray:
        """(parts, m): the cumulative hazard at `ages` (parts, m), by `fitting` and `number`."""
        added = self.hazard * np.diff(self.age_edges)
        at_age_zero = added.cumsum(axis=2) - self.hazard * self.age_edges[1:]
        first_cell = np.ravel_multi_index((fitting, number, 0), self.hazard.shape)
        cell = first_cell[:, None] + band_of(ages, self.age_edges)
        return at_age_zero.take(cell) + self.hazard.take(cell) * ages


def fit_life_table(removals: np.ndarray, exposure: np.ndarray, age_edges: np.ndarray) -> LifeTable:
    """From removals and exposure (FITTINGS, part numbers, bands)."""
    weibull = _pooled_weibull(removals.sum(axis=0), exposure.sum(axis=0), age_edges)
    both = _bend(weibull, removals.sum(axis=0), exposure.sum(axis=0), age_edges)
    seen = removals.sum(axis=2)
    expected = (both * exposure).sum(axis=2)
    by_fitting = both * np.stack(list(map(pooled_ratios, seen, expected)))[:, :, None]
    return LifeTable(age_edges, _bend(by_fitting, removals, exposure, age_edges))


def _pooled_weibull(
    removals: np.ndarray, exposure: np.ndarray, age_edges: np.ndarray
) -> np.ndarray:
    """(part numbers, bands): the hazard, with shape and scale drawn toward the fleet's."""
    curves = _weibull_hazards(age_edges, SHAPES)
    mature = _past_run_in(removals, age_edges)
    mature_removals = removals * mature
    mature_exposure = exposure * mature

    likelihood = shape_likelihood(removals, exposure, age_edges, SHAPES)
    fleet_shape = np.argmax(likelihood.sum(axis=0) + _shape_prior(1.0))
    posterior = softmax(likelihood + _shape_prior(SHAPES[fleet_shape]), axis=1)
    shape = np.round(posterior @ np.arange(len(SHAPES))).astype(int)

    # Pooling on the fleet's curve lets a young part number inherit the wear of older ones.
    on_fleet_curve = mature_exposure @ curves[fleet_shape]
    rates = pooled_rates(mature_removals.sum(axis=1), on_fleet_curve)
    on_own_curve = (mature_exposure * curves[shape]).sum(axis=1)
    rescale = np.divide(on_fleet_curve, on_own_curve, np.ones(len(shape)), where=on_own_curve > 0)
    return (rates * rescale)[:, None] * curves[shape]


def _bend(
    hazard: np.ndarray, removals: np.ndarray, exposure: np.ndarray, age_edges: np.ndarray
) -> np.ndarray:
    """Move each band's hazard toward its own rate, as far as it expected or saw many removals.

    Unexpected removals count by the share of the parts that passed through the band. A few odd
    ones among the oldest parts say little about a large cohort that is on its way there.
    """
    passed = exposure / np.diff(age_edges)
    share = passed / np.maximum(passed.max(axis=-1, keepdims=True), TINY)
    evidence = np.maximum(hazard * exposure, share * removals)
    trust = evidence / (evidence + BAND_PRIOR)
    observed = removals / np.maximum(exposure, TINY)
    return trust * observed + (1 - trust) * hazard


def shape_likelihood(
    removals: np.ndarray, exposure: np.ndarray, age_edges: np.ndarray, shapes: np.ndarray
) -> np.ndarray:
    """(part numbers, shapes): the log-likelihood of each Weibull shape, at its best scale."""
    curves = _weibull_hazards(age_edges, shapes)
    mature = _past_run_in(removals, age_edges) & (exposure > 0)
    removals = removals * mature
    expected = np.maximum((exposure * mature) @ curves.T, 1e-300)
    return removals @ np.log(curves).T - removals.sum(axis=1, keepdims=True) * np.log(expected)


def _weibull_hazards(age_edges: np.ndarray, shapes: np.ndarray) -> np.ndarray:
    """(shapes, bands): each shape's mean hazard in each band, at a scale of 1."""
    return np.diff(age_edges ** shapes[:, None]) / np.diff(age_edges)


def _past_run_in(removals: np.ndarray, age_edges: np.ndarray) -> np.ndarray:
    """(part numbers, bands). A few failures on fitting would flatten the steepest wear-out."""
    mean_age = removals @ age_edges[1:] / np.maximum(removals.sum(axis=1), TINY)
    return age_edges[:-1] > RUN_IN * mean_age[:, None]


def _shape_prior(centre: float) -> np.ndarray:
    return -0.5 * (np.log(SHAPES / centre) / LOG_SHAPE_SPREAD) ** 2
