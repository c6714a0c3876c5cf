"""The records as arrays: removals and exposure by part number, month and age.

A month is a twelfth of a year, counted back from the day of the plan. Month m runs from the end of
day `days[m]` to the end of day `days[m + 1]`, and a forecast "from month m" sees only earlier ones.
Ages and exposure are on the usage clock: flight hours, or days if no hours are recorded.
"""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.sparse import coo_array

from aeroprog.studies.part_removal.problem.fleet import (
    DAY,
    YEAR_DAYS,
    Fleet,
    Usage,
    calendar_days,
    usage_of,
)

MONTH_DAYS = YEAR_DAYS / 12
MAX_MONTHS = 240  # older records say little about next year
BANDS_PER_DOUBLING = 3  # of age
SHORTEST_LIFE = 0.5  # a part that failed on fitting still lasted a moment
# A part that was fitted in place of a removed one. A position that has given trouble often does so
# again, and so does a repaired unit, so replacements have a hazard of their own.
FIRST, REPLACEMENT = FITTINGS = range(2)


@dataclass(frozen=True, kw_only=True)
class Lives:
    """One element per installation. Days count from the day of the plan, so none is positive."""

    number: np.ndarray  # the index of its part number
    asset: np.ndarray  # the index of its aircraft
    fitting: np.ndarray  # FIRST or REPLACEMENT
    fitted: np.ndarray  # day
    ended: np.ndarray  # day; infinite while in service
    demanded: np.ndarray  # whether its removal called for a spare
    usage_when_fitted: np.ndarray  # its aircraft's clock
    final_age: np.ndarray  # at its removal, or on the day of the plan


@dataclass(frozen=True, kw_only=True)
class History:
    date: pd.Timestamp
    unit: str
    part_numbers: pd.Index
    lives: Lives
    start: float  # the day on which the records start
    days: np.ndarray  # (months + 1,)
    age_edges: np.ndarray  # (bands + 1,)
    removals: np.ndarray  # (FITTINGS, part numbers, months, bands)
    exposure: np.ndarray  # (FITTINGS, part numbers, months, bands)
    clock: np.ndarray  # (assets, 12 + months + 1): usage by each of `days`, and a year before them
    planned: np.ndarray  # (assets, months ahead): usage in each month after `date`

    @property
    def months(self) -> int:
        return len(self.days) - 1

    @cached_property
    def monthly_removals(self) -> np.ndarray:
        """(part numbers, months)"""
        return self.removals.sum(axis=(0, 3), dtype=float)

    @cached_property
    def monthly_exposure(self) -> np.ndarray:
        """(part numbers, months)"""
        return self.exposure.sum(axis=(0, 3), dtype=float)

    def ages(self, month: int) -> np.ndarray:
        """(lives,): each one's age when `month` begins. It is 0 before fitting, and then stops."""
        return _ages(self.lives, self.days[month], self.clock[:, 12 + month])

    def known(self, month: int) -> np.ndarray:
        """(part numbers,): whether the records name each when `month` begins."""
        fitted = self.lives.number[self.lives.fitted <= self.days[month]]
        return np.bincount(fitted, minlength=len(self.part_numbers)) > 0

    def in_service(self, month: int) -> np.ndarray:
        """(lives,): whether each is installed when `month` begins."""
        day = self.days[month]
        return (self.lives.fitted <= day) & (self.lives.ended > day)

    def installed(self, month: int) -> np.ndarray:
        """(part numbers,): how many are in service when `month` begins."""
        number = self.lives.number[self.in_service(month)]
        return np.bincount(number, minlength=len(self.part_numbers))

    def usage_ahead(self, month: int) -> np.ndarray:
        """(assets, months ahead). A past day's plan is not on record, so its last year repeats."""
        if month == self.months:
            return self.planned
        last_year = np.diff(self.clock[:, month : month + 13])
        return last_year[:, np.arange(self.planned.shape[1]) % 12]

    def total(self, values: np.ndarray, chosen: np.ndarray) -> np.ndarray:
        """Sum `values` (chosen lives, columns) by part number."""
        number = self.lives.number[chosen]
        membership = (np.ones(len(number)), (number, np.arange(len(number))))
        return coo_array(membership, (len(self.part_numbers), len(number))).tocsr() @ values

    def removals_between(self, first_day: float, last_day: float) -> np.ndarray:
        """(part numbers,): the removals on record after `first_day`, up to `last_day`."""
        lives = self.lives
        chosen = lives.demanded & (lives.ended > first_day) & (lives.ended <= last_day)
        return np.bincount(lives.number[chosen], minlength=len(self.part_numbers))


def history_of(
    fleet: Fleet, date: pd.Timestamp, months_ahead: int, flying_plan: Usage | None = None
) -> History:
    """What was known on `date`. Without a `flying_plan`, the last year's flying repeats."""
    known = fleet.known_at(date)
    hours = usage_of(known, "hours")
    clock = hours or calendar_days()
    rows = known.installations
    number, part_numbers = pd.factorize(rows["part_number"], sort=True)
    asset, assets = pd.factorize(rows["asset"], sort=True)

    start = (fleet.start - date) / DAY
    months = int(np.clip(np.ceil(-start / MONTH_DAYS), 1, MAX_MONTHS))
    days = np.round(np.arange(-months - 12, 1) * MONTH_DAYS)
    days_ahead = np.round(np.arange(months_ahead + 1) * MONTH_DAYS)
    clock_by_day = _usage_by(clock, assets, date, days)
    ahead = flying_plan if hours and flying_plan else clock

    ended = ((rows["removed"] - date) / DAY).fillna(np.inf).to_numpy()
    final_age = clock.between(rows["asset"], rows["installed"], rows["removed"].fillna(date))
    lives = Lives(
        number=number,
        asset=asset,
        fitting=np.where(_replaced_another(rows), REPLACEMENT, FIRST),
        fitted=((rows["installed"] - date) / DAY).to_numpy(),
        ended=ended,
        demanded=(rows["cause"] != "").to_numpy() & (ended > start),
        usage_when_fitted=clock.between(rows["asset"], date, rows["installed"]),
        final_age=np.where(np.isfinite(ended), final_age.clip(SHORTEST_LIFE), final_age),
    )
    planned = np.diff(_usage_by(ahead, assets, date, days_ahead))
    age_edges = _age_edges(2 * (lives.final_age.max() + planned.sum(axis=1).max()))

    # Nothing before the start of the records was watched.
    watched_days = days[12:].clip(start)
    watched_clock = _usage_by(clock, assets, date, watched_days)
    shape = (len(FITTINGS), len(part_numbers), months, len(age_edges) - 1)
    return History(
        date=date,
        unit="hours" if hours else "days",
        part_numbers=pd.Index(part_numbers, name="part_number"),
        lives=lives,
        start=start,
        days=days[12:],
        age_edges=age_edges,
        removals=_removals(lives, watched_days, age_edges, shape),
        exposure=_exposure(lives, watched_days, watched_clock, age_edges, shape),
        clock=clock_by_day,
        planned=planned,
    )


def band_of(ages: np.ndarray, age_edges: np.ndarray) -> np.ndarray:
    """The band of each age. The last band has no end."""
    band = np.floor(BANDS_PER_DOUBLING * np.log2(ages.clip(SHORTEST_LIFE))) + 1
    return band.clip(0, len(age_edges) - 2).astype(int)


def _replaced_another(rows: pd.DataFrame) -> np.ndarray:
    """Whether another part of its number came off its aircraft on the day that it was fitted."""
    place = ["part_number", "asset"]
    demands = rows[rows["cause"] != ""].groupby([*place, "removed"]).size()
    that_day = demands.reindex(pd.MultiIndex.from_frame(rows[[*place, "installed"]]), fill_value=0)
    own = (rows["removed"] == rows["installed"]) & (rows["cause"] != "")
    return that_day.to_numpy() > own.to_numpy()


def _age_edges(oldest: float) -> np.ndarray:
    """0, and then from 1 in equal ratios. Being fixed, they owe nothing to later records."""
    steps = np.arange(np.ceil(BANDS_PER_DOUBLING * np.log2(max(oldest, 2))) + 1)
    return np.append(0, 2 ** (steps / BANDS_PER_DOUBLING))


def _usage_by(clock: Usage, assets: pd.Index, date: pd.Timestamp, days: np.ndarray) -> np.ndarray:
    """(assets, days): the usage from `date` to each day, which is negative before `date`."""
    moments = pd.Series(date + pd.to_timedelta(np.tile(days, len(assets)), "D"))
    usage = clock.between(pd.Series(assets.repeat(len(days))), date, moments)
    return usage.reshape(len(assets), len(days))


def _ages(lives: Lives, day: float, clock: np.ndarray) -> np.ndarray:
    so_far = (clock[lives.asset] - lives.usage_when_fitted).clip(0)
    return np.where(lives.ended <= day, lives.final_age, so_far)


def _removals(
    lives: Lives, days: np.ndarray, age_edges: np.ndarray, shape: tuple[int, ...]
) -> np.ndarray:
    chosen = lives.demanded & (lives.ended > days[0])
    month = np.searchsorted(days, lives.ended[chosen]) - 1
    band = band_of(lives.final_age[chosen], age_edges)
    removals = np.zeros(shape, np.float32)
    np.add.at(removals, (lives.fitting[chosen], lives.number[chosen], month, band), 1)
    return removals


def _exposure(
    lives: Lives,
    days: np.ndarray,
    clock: np.ndarray,
    age_edges: np.ndarray,
    shape: tuple[int, ...],
) -> np.ndarray:
    """A month's exposure in a band is the rise in all the usage ever spent in that band."""
    fittings, numbers, months, bands = shape
    cells = (fittings, numbers, bands)
    first_cell = np.ravel_multi_index((lives.fitting, lives.number, 0), cells)

    def spent_by(month: int) -> np.ndarray:
        ages = _ages(lives, days[month], clock[:, month])
        band = band_of(ages, age_edges)
        within = np.bincount(first_cell + band, ages - age_edges[band], math.prod(cells))
        count = np.bincount(first_cell + band, minlength=math.prod(cells)).reshape(cells)
        older = count.sum(axis=2, keepdims=True) - count.cumsum(axis=2)
        return within.reshape(cells) + older * np.diff(age_edges)

    exposure = np.zeros(shape, np.float32)
    before = spent_by(0)
    for month in range(months):
        after = spent_by(month + 1)
        exposure[:, :, month] = (after - before).clip(0)
        before = after
    return exposure
