"""Lay a log out as steps, a row per leg or per day, and place each message and removal on one."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from aeroprog.errors import UserError
from aeroprog.maintenance.dates import date_only
from aeroprog.studies.rare_failure.datasets.own import LogRecords

DAY_S = 86_400
MAX_STEPS = 20_000_000
# A key is an asset's number and a second in one sortable integer.
_PER_ASSET = 2**36


def keys_of(asset: np.ndarray, time: pd.Series | pd.Timestamp) -> np.ndarray:
    """The keys of assets, by number, at these times."""
    seconds = np.asarray(time, dtype="datetime64[s]").astype(np.int64)
    return asset.astype(np.int64) * _PER_ASSET + _PER_ASSET // 2 + seconds


def asset_of(keys: np.ndarray) -> np.ndarray:
    return keys // _PER_ASSET


def times_of(keys: np.ndarray) -> np.ndarray:
    return (keys % _PER_ASSET - _PER_ASSET // 2).astype("datetime64[s]").astype("datetime64[us]")


def latest(events: np.ndarray, keys: np.ndarray) -> np.ndarray:
    """For each key, the index of its asset's last sorted event at or before it, or -1."""
    index = np.searchsorted(events, keys, "right") - 1
    return np.where(asset_of(np.append(events, -1)[index]) == asset_of(keys), index, -1)


@dataclass
class Timeline:
    """Steps sorted by asset and time. `messages` and `removals` have a `key` and a `step`.

    A removal's step is the last one before it. A step of -1 is none.
    """

    assets: pd.Index
    keys: np.ndarray  # of each step's start
    by_leg: bool
    messages: pd.DataFrame
    removals: pd.DataFrame

    @cached_property
    def asset(self) -> np.ndarray:
        return asset_of(self.keys)

    @property
    def known(self) -> np.ndarray:
        """The key up to which a step's model may know of replacements."""
        return self.keys if self.by_leg else self.keys + DAY_S - 1

    def start_of(self, ahead: int) -> np.ndarray:
        """The key at which the step so many ahead starts; for a leg not yet flown, never."""
        if not self.by_leg:
            return self.keys + ahead * DAY_S
        never = (self.asset + 1) * _PER_ASSET - 1
        return np.minimum(np.append(self.keys[ahead:], never[-ahead:]), never)

    def in_service(self, silence_days: float) -> np.ndarray:
        """Which steps had a message or removal recently enough to show that the log is kept."""
        events = [self.messages.key, self.removals.key]
        if self.by_leg:
            is_first_leg = np.diff(self.asset, prepend=-1) > 0
            events.append(self.keys[is_first_leg])
        records = np.sort(np.concatenate(events), kind="stable")  # merges the sorted parts
        last = latest(records, self.known)
        return (last >= 0) & (self.known - np.append(records, 0)[last] <= silence_days * DAY_S)


def lay_out(logs: LogRecords, end: pd.Timestamp, by_leg: bool, guarded: bool) -> Timeline:
    """Use the records up to `end`. If `guarded`, a removal's own messages come after it."""
    names = ["messages", "legs"] if by_leg else ["messages"]
    tables = {name: logs.tables[name] for name in names}
    tables = {name: table[table.time.between(logs.start, end)] for name, table in tables.items()}
    # Earlier removals stay: they date the parts that were in service at the start.
    tables["removals"] = logs.tables["removals"].loc[lambda table: table.time <= end]
    assets = pd.Index(sorted({name for table in tables.values() for name in table.asset.unique()}))
    # Millions of strings are slow to put in another order, and their numbers are not.
    messages = _in_order(
        tables["messages"].astype({"asset": "category", "code": "category"}), assets
    )
    removals = _in_order(tables["removals"], assets)
    if by_leg:
        keys = np.sort(_keys_of_rows(tables["legs"], assets))
        keys = keys[np.diff(keys, prepend=-1) > 0]  # np.unique would sort them again
    else:
        keys = _days(np.sort(np.append(messages.key, removals.key)), len(assets), logs.start, end)
    if not len(keys):
        raise UserError(f"There are no {'legs' if by_leg else 'records'} up to {end:%Y-%m-%d}.")
    removals["step"] = latest(keys, removals.key.to_numpy() - (1 if by_leg else DAY_S))
    logged = messages.key.to_numpy()
    if by_leg:
        # A bare date must not place a day's messages on the last leg of the day before.
        logged = logged + (DAY_S - 1) * date_only(messages.time, logs.settings.timezone)
    step = latest(keys, logged)
    if guarded:
        work = round(logs.settings.removal_hours * 3600)
        step = _after_removals(step, logged, removals, keys, work)
    return Timeline(assets, keys, by_leg, messages.assign(step=step), removals)


def _keys_of_rows(table: pd.DataFrame, assets: pd.Index) -> np.ndarray:
    number, present = pd.factorize(table.asset)
    return keys_of(assets.get_indexer(present)[number], table.time)


def _in_order(table: pd.DataFrame, assets: pd.Index) -> pd.DataFrame:
    """The table with its `key`, sorted by that."""
    key = _keys_of_rows(table, assets)
    # Logs mostly come in order of time, so a radix sort by asset leaves little to do.
    order = np.argsort(asset_of(key).astype(np.uint16), kind="stable")
    order = order[np.argsort(key[order], kind="stable")]
    return table.assign(key=key).take(order)


def _days(records: np.ndarray, assets: int, start: pd.Timestamp, end: pd.Timestamp) -> np.ndarray:
    """Every day from each asset's first record to the end."""
    number = np.arange(assets)
    earliest = times_of(records[np.searchsorted(records, number * _PER_ASSET)])
    first = keys_of(number, pd.Series(earliest).clip(lower=start).dt.floor("D"))
    counts = ((keys_of(number, end) - first) // DAY_S + 1).clip(min=0)
    if counts.sum() > MAX_STEPS:
        raise UserError(
            f"{assets:,} assets from {start:%Y-%m-%d} to {end:%Y-%m-%d} are over the limit of "
            f"{MAX_STEPS:,} steps. Set dataset.records_start and dataset.records_end."
        )
    day = np.arange(counts.sum()) - np.repeat(counts.cumsum() - counts, counts)
    return np.repeat(first, counts) + day * DAY_S


def _after_removals(
    step: np.ndarray, logged: np.ndarray, removals: pd.DataFrame, keys: np.ndarray, work: int
) -> np.ndarray:
    """Move to the next step the messages logged from `work` seconds before a removal onwards."""
    placed = removals[removals.step >= 0]
    # A date with no time of day already puts the removal before all of that day's messages.
    began = placed.key - np.where(placed.time == placed.time.dt.floor("D"), 0, work)
    # Both arrays have a spare last entry, which a step of -1 selects.
    cutoff = np.full(len(keys) + 1, np.iinfo(np.int64).max)
    np.minimum.at(cutoff, placed.step, began)
    has_next = np.append(np.diff(asset_of(keys)) == 0, [False, False])
    next_step = np.where(has_next[step], step + 1, -1)
    return np.where(logged >= cutoff[step], next_step, step)
