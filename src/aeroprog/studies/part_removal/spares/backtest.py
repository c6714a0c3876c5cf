"""Replay the removals that followed past plans, against those plans and against the usual rule.

The usual rule takes last year's count as a steady Poisson rate.
"""

import numpy as np
import pandas as pd
from scipy import stats

from aeroprog.studies.part_removal.problem.fleet import DAY, Fleet
from aeroprog.studies.part_removal.spares.stock import Store

KEY_STRIDE = 1e6  # days; more than any records span


def replay(plans: pd.DataFrame, fleet: Fleet) -> pd.DataFrame:
    """Add the `actual` removals, and those that found a spare, to the rows of `Planner.plan`.

    `served` is by the plan's stock, `last_year_served` by the rule's `last_year_stock`, and
    `same_units_served` by the rule when it may hold as many units as the plan.
    """
    part_numbers = pd.Index(fleet.installations["part_number"].unique()).sort_values()
    store = Store.of(fleet, part_numbers)
    removals = _removals(fleet, part_numbers, store)
    tested = []
    for _, plan in plans.groupby(["as_of", "days"]):
        number = part_numbers.get_indexer(pd.Index(plan["part_number"]))
        tested.append(_replay_one(plan, number, removals, store))
    return pd.concat(tested, ignore_index=True)


def _replay_one(
    plan: pd.DataFrame, number: np.ndarray, removals: pd.DataFrame, store: Store
) -> pd.DataFrame:
    """One date and horizon. `number` (rows of the plan,) indexes the store's part numbers."""
    count = len(store.pool)
    days_after = (removals["removed"] - plan["as_of"].iloc[0]) / DAY
    followed = removals[(days_after > 0) & (days_after <= plan["days"].iloc[0])]

    def served(held: np.ndarray) -> np.ndarray:
        found = followed["in_repair"] < held[store.pool[followed["number"]]]
        return np.bincount(followed.loc[found, "number"], minlength=count)[number]

    daily = np.bincount(number, plan["last_year_expected"] / plan["days"], count)
    usual = poisson_stock(daily, store)
    pool = pd.Series(store.pool[number])
    return plan.assign(
        actual=np.bincount(followed["number"], minlength=count)[number],
        served=served(store.pooled(np.bincount(number, plan["stock"], count))),
        last_year_stock=np.where(pool.duplicated(), 0, usual[pool]),
        last_year_served=served(usual),
        same_units_served=served(poisson_stock_of_size(daily, store, plan["stock"].sum())),
    )


def poisson_stock(daily: np.ndarray, store: Store) -> np.ndarray:
    """(pools,): the usual rule, which takes a `daily` rate (part numbers,) as steady and known."""
    in_repair = store.pooled(daily * store.turnaround_days)
    units = stats.poisson.ppf(store.service_level, in_repair) + 1
    return np.where(in_repair > 0, units, 0).astype(int)


def poisson_stock_of_size(daily: np.ndarray, store: Store, total: int) -> np.ndarray:
    """(pools,): the usual rule, with its service level raised or lowered until it holds `total`."""
    in_repair = store.pooled(daily * store.turnaround_days)
    most = np.where(in_repair > 0, np.minimum(total, 10 * in_repair + 50), 0).astype(int)
    pool = np.repeat(np.arange(len(most)), most)
    held_before = np.arange(len(pool)) - np.repeat(most.cumsum() - most, most)
    # The rule adds each next unit to the pool that is most often empty.
    empty = stats.poisson.sf(held_before - 1, in_repair[pool])
    order = np.lexsort((-in_repair[pool], held_before, -empty))
    return np.bincount(pool[order[:total]], minlength=len(most))


def _removals(fleet: Fleet, part_numbers: pd.Index, store: Store) -> pd.DataFrame:
    """Each removal's `number` and date, and how many of its pool were then already `in_repair`."""
    rows = fleet.installations[fleet.installations["cause"] != ""]
    rows = rows.sort_values(["removed", "part_number"])
    number = part_numbers.get_indexer(pd.Index(rows["part_number"]))
    # One key orders the removals by pool and then by day.
    keys = store.pool[number] * KEY_STRIDE + ((rows["removed"] - fleet.start) / DAY).to_numpy()
    earlier = keys.argsort(kind="stable").argsort()
    returned = np.searchsorted(np.sort(keys + store.turnaround_days[number]), keys, "right")
    return pd.DataFrame(
        {"number": number, "removed": rows["removed"], "in_repair": earlier - returned}
    )
