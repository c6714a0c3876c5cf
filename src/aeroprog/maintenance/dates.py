"""Dates that cannot be true: placeholders, and mistyped ones far from the rest."""

import numpy as np
import pandas as pd

DAY = pd.Timedelta(days=1)

# What spreadsheets and databases write for a date that they do not have.
_PLACEHOLDERS = pd.to_datetime(["1899-12-31", "1900-01-01", "1904-01-01", "1970-01-01"])
_EARLIEST = pd.Timestamp("1800-01-01")
_LATEST = pd.Timestamp("2099-01-01")

_ENOUGH_DAYS = 10  # with fewer distinct days, none can be called far from the rest
_LONE_GAP = 180 * DAY  # a shorter gap sets no date apart
_CERTAIN_GAP = 3650 * DAY  # beyond this, even many rows are a reset clock's


def date_faults(times: pd.Series) -> pd.Series:
    """Why each time cannot be true, or "". Missing times have no fault.

    Give the times of all the tables together: a date that is alone in its own table is sound if
    other records surround it.
    """
    placeholder = is_placeholder(times)

    # A day's grace allows for time zones. Records that lie largely ahead are a simulation.
    future = ~placeholder & (times > pd.Timestamp.now() + DAY)
    future &= future.sum() < 0.1 * times.count()

    sound = times.mask(placeholder | future)
    first, last = usual_range(sound)
    span = f"{first:%Y-%m-%d} to {last:%Y-%m-%d}" if pd.notna(first) else ""
    faults = {
        "has a placeholder date": placeholder,
        "has a date in the future": future,
        f"has a date far from all the others ({span})": (sound < first) | (sound > last),
    }
    numbers = np.select(list(faults.values()), [1, 2, 3], 0)
    return pd.Series(pd.Categorical.from_codes(numbers, ["", *faults]), times.index)


def is_placeholder(times: pd.Series) -> pd.Series:
    """Which times stand for "unknown", as 1900-01-01 and 9999-12-31 do, in any time zone."""
    found = (times < _EARLIEST) | (times >= _LATEST)
    for day in _PLACEHOLDERS:
        found |= times.between(day - DAY, day + DAY, inclusive="left")
    return found


def date_only(times: pd.Series, timezone: str | None) -> np.ndarray:
    """Which times lack a time of day: those of a day on which all are at local midnight."""
    if timezone is not None:
        times = times.dt.tz_localize("UTC").dt.tz_convert(timezone).dt.tz_localize(None)
    day = times.dt.floor("D")
    return ~day.isin(day[times != day].unique()).to_numpy()


def usual_range(times: pd.Series) -> tuple[pd.Timestamp, pd.Timestamp]:
    """The first and last time, leaving out the few that a long gap parts from all the others."""
    rows_by_day = times.dt.floor("D").value_counts().sort_index()
    if len(rows_by_day) < _ENOUGH_DAYS:
        return times.min(), times.max()
    first_day = rows_by_day.index[_lone_days(rows_by_day)]
    last_day = rows_by_day.index[-1 - _lone_days(rows_by_day[::-1])]
    usual = times[times.between(first_day, last_day + DAY, inclusive="left")]
    return usual.min(), usual.max()


def _lone_days(rows_by_day: pd.Series) -> int:
    """How many of the leading days lie apart from the rest. The days may run either way."""
    gaps = np.abs(np.diff(rows_by_day.index.to_numpy()))
    outer = max(3, len(gaps) // 100)
    ordinary_gap = pd.Timedelta(np.quantile(gaps[outer:-outer], 0.99))
    rows_so_far = rows_by_day.cumsum().to_numpy()[:outer]
    few = rows_so_far <= max(3, rows_by_day.sum() / 1000)
    apart = gaps[:outer] > max(_LONE_GAP, 10 * ordinary_gap)
    lone = np.flatnonzero(apart & (few | (gaps[:outer] > _CERTAIN_GAP)))
    return int(lone[-1]) + 1 if len(lone) else 0
