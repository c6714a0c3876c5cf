"""Our rules for dates, times of day and time zones. Times come out in UTC, with no zone."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import pyarrow as pa

from aeroprog.errors import UserError
from aeroprog.tables.date_order import DateOrder
from aeroprog.tables.date_parts import UNIT, assemble, split
from aeroprog.tables.layout import Conventions

_BLOCK = 100_000


@dataclass
class Times:
    """A table's date columns, with NaT for cells that are no date."""

    values: dict[str, pd.Series] = field(default_factory=dict)
    # Which were seen of "local" (no zone stated) and "offset" (a zone other than UTC).
    zones: set[str] = field(default_factory=set)
    notes: list[str] = field(default_factory=list)


def parse_times(
    columns: Mapping[str, pd.Series],
    file: str,
    conventions: Conventions,
    months: Collection[str] = (),
) -> Times:
    """Read a table's date columns together. Those in `months` stand for calendar months."""
    result = Times()
    written = {}
    parts = {}
    for name, cells in columns.items():
        typed = _typed(cells)
        if typed is None:
            parts[name] = pd.concat(split(cells.iloc[rows]) for rows in _blocks(cells))
        else:
            written[name] = typed
    if parts:
        order = DateOrder(parts, columns, file)
        dayfirst = order.settle(conventions)
        result.notes = order.notes
        for name in parts:
            written[name] = pd.concat(
                assemble(parts[name].iloc[rows], columns[name].iloc[rows], dayfirst)
                for rows in _blocks(columns[name])
            )
    for name, times in written.items():
        if name in months:
            result.values[name] = _in_its_month(times).astype(UNIT)
            continue
        if (times.east.isna() & times.wall.notna()).any():
            result.zones.add("local")
        if times.east.fillna(0).any():
            result.zones.add("offset")
        result.values[name] = _in_utc(times, conventions.timezone).astype(UNIT)
    return result


def read_moment(
    value: object, setting: str, conventions: Conventions, day_end: bool = False
) -> pd.Timestamp | None:
    """Read a date from a setting. With `day_end`, a bare date means the end of that day."""
    if value is None:
        return None
    text = str(value).strip()
    if re.match(r"\d{4}-?\d\d", text):
        cells = pd.Series([text], dtype="str")
        moment = parse_times({setting: cells}, setting, conventions).values[setting].iloc[0]
        if pd.notna(moment):
            whole_day = day_end and ":" not in text
            return moment + pd.Timedelta(days=1, microseconds=-1) if whole_day else moment
    raise UserError(f"{setting}={text} is not a date. Write it as YYYY-MM-DD.")


def _blocks(cells: pd.Series) -> list[slice]:
    """Parsing needs many times its input's memory, so a long column goes through in blocks."""
    return [slice(first, first + _BLOCK) for first in range(0, len(cells), _BLOCK)]


def _typed(cells: pd.Series) -> pd.DataFrame | None:
    """What `assemble` gives, for a column that is already times or plain ISO; else None."""
    if not pd.api.types.is_datetime64_any_dtype(cells):
        try:
            iso = pa.array(cells.mask(cells == "")).cast(pa.timestamp("us"))
        except pa.ArrowInvalid:
            return None
        cells = pd.Series(iso.to_numpy(zero_copy_only=False), index=cells.index)
    if cells.dt.tz is None:
        return pd.DataFrame({"wall": cells, "east": np.nan})
    wall = cells.dt.tz_localize(None)
    east = (wall - cells.dt.tz_convert(None)).dt.total_seconds() / 60
    return pd.DataFrame({"wall": wall, "east": east})


def _in_its_month(times: pd.DataFrame) -> pd.Series:
    """The times as written, unless they are a month's first midnight, written in UTC.

    East of Greenwich, that falls on a quarter hour of the day before, at 10:00 or later.
    """
    wall = times.wall
    is_noon = times.east.isna() & (wall.dt.hour == 12)  # how some systems write a bare date
    could_be_utc = (times.east.fillna(0) == 0) & ~is_noon
    late = wall.dt.is_month_end & (wall.dt.hour >= 10) & (wall == wall.dt.floor("15min"))
    return wall.mask(could_be_utc & late, wall.dt.ceil("D"))


def _in_utc(times: pd.DataFrame, timezone: str | None) -> pd.Series:
    """By each cell's own offset, else by `timezone`, which is UTC if None."""
    utc = times.wall
    if timezone is not None:
        # The repeated hour in autumn is read as its first, summer-time, pass.
        summer = np.ones(len(times), bool)
        real = times.wall.where(times.wall.dt.year.between(1800, 2200))  # 9999 would overflow
        local = real.dt.tz_localize(_zone(timezone), summer, nonexistent="shift_forward")
        utc = local.dt.tz_convert(None).fillna(times.wall)
    stated = times.east.notna()
    if stated.any():
        offset = pd.to_timedelta(times.east.fillna(0), unit="min")
        utc = (times.wall - offset).where(stated, utc)
    return utc


def _zone(timezone: str) -> ZoneInfo:
    try:
        return ZoneInfo(timezone)
    except (KeyError, ValueError, OSError):
        raise UserError(
            f"dataset.timezone={timezone} is not a time zone. Use a name such as Europe/Berlin."
        ) from None
