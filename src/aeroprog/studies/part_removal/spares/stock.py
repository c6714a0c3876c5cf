"""How many spares cover a demand.

A removal finds a spare when fewer units are in repair than are owned, and the number in repair is
the demand over the last turnaround (Palm's theorem). Interchangeable part numbers share one pool.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import ndtr, ndtri

from aeroprog.studies.part_removal.problem.fleet import YEAR_DAYS, Fleet
from aeroprog.studies.part_removal.spares.demand import Demand, counts
from aeroprog.studies.part_removal.spares.pooling import TINY

DETAILS = ["turnaround_days", "on_hand", "price", "group"]
MOMENTS = 12  # through the horizon, at which the units in repair are counted
BISECTIONS = 20


@dataclass(frozen=True, kw_only=True)
class Store:
    """The policy by part number. Arrays follow the `part_numbers` that it was made for."""

    service_level: float
    turnaround_days: np.ndarray
    pool: np.ndarray  # the same integer for interchangeable part numbers

    @classmethod
    def of(cls, fleet: Fleet, part_numbers: pd.Index) -> "Store":
        details = part_details(fleet).reindex(part_numbers)
        group, names = pd.factorize(details["group"])
        pool = np.where(group >= 0, group, len(names) + np.arange(len(group)))
        turnaround = details["turnaround_days"].fillna(fleet.policy.turnaround_days)
        return cls(
            service_level=fleet.policy.service_level,
            turnaround_days=turnaround.to_numpy(),
            pool=pd.factorize(pool)[0],
        )

    def pooled(self, values: np.ndarray) -> np.ndarray:
        """(pools,): sums of `values` (part numbers,)."""
        return np.bincount(self.pool, values)


def part_details(fleet: Fleet) -> pd.DataFrame:
    """The optional parts table, by part number."""
    if fleet.parts is None:
        return pd.DataFrame(columns=DETAILS, dtype=float)
    return fleet.parts.set_index("part_number")[DETAILS]


def stock_for(demand: Demand, days: float, store: Store) -> np.ndarray:
    """(part numbers,): the fewest spares that serve the policy's share of the next `days`."""
    edges = np.tile(np.linspace(0, days, MOMENTS + 1), (len(store.pool), 1))
    moments = (edges[:, 1:] + edges[:, :-1]) / 2
    turnaround = store.turnaround_days[:, None]
    in_repair = demand.expected_by(moments) - demand.expected_by(moments - turnaround)

    removals = np.diff(demand.expected_by(edges)) + TINY
    expected = removals.sum(axis=1)
    spread = demand.brief_spread
    dispersion = spread.dispersion(np.average(in_repair, axis=1, weights=removals))
    mean = _steady_equivalent(in_repair, removals, dispersion, store.service_level)
    dispersion = spread.dispersion(mean)

    # A removal is not a random moment: it is itself a sign that the rate is high.
    share = expected / store.pooled(expected)[store.pool]
    seen = mean + share * (dispersion - spread.set_size).clip(0)
    units = _units_for(
        store.pooled(seen),
        store.pooled(seen * dispersion),
        store.pooled(share * spread.set_size),
        store.service_level,
    )

    # A part that will hardly be asked for in a year needs no spare.
    yearly = store.pooled(expected) * YEAR_DAYS / days
    units = np.where(yearly < 1 - store.service_level, 0, units)
    return _share_out(units, share, store)


def _steady_equivalent(
    in_repair: np.ndarray, removals: np.ndarray, dispersion: np.ndarray, service_level: float
) -> np.ndarray:
    """(part numbers,): the steady mean in repair that needs as much stock as the changing one.

    Inputs are (part numbers, moments). Service is a share of removals, so busy moments count for
    more. On a square-root scale counts are nearly normal, with a spread of 1.
    """
    roots = 2 * np.sqrt(in_repair.clip(0) / dispersion[:, None])
    low = roots.min(axis=1)
    high = roots.max(axis=1)
    for _ in range(BISECTIONS):
        middle = (low + high) / 2
        served = ndtr(middle[:, None] + ndtri(service_level) - roots)
        enough = np.average(served, axis=1, weights=removals) >= service_level
        high = np.where(enough, middle, high)
        low = np.where(enough, low, middle)
    return dispersion * (high / 2) ** 2


def _units_for(
    mean: np.ndarray, variance: np.ndarray, set_size: np.ndarray, service_level: float
) -> np.ndarray:
    """From the moments of the units in repair. A set that finds too few spares is partly served."""
    sets = counts(mean / set_size, variance / set_size**2)
    whole_sets = sets.ppf(service_level)
    part_of_next = (service_level - sets.cdf(whole_sets - 1)) / sets.pmf(whole_sets)
    return np.ceil(set_size * (whole_sets + part_of_next) - 1e-9)


def _share_out(units: np.ndarray, share: np.ndarray, store: Store) -> np.ndarray:
    """Whole units by part number, in proportion to its `share`, that add up to each pool's."""
    exact = units[store.pool] * share
    whole = np.floor(exact + 1e-9)
    left_over = units - store.pooled(whole)
    place = pd.Series(whole - exact).groupby(store.pool).rank(method="first").to_numpy()
    return (whole + (place <= left_over[store.pool])).astype(int)
