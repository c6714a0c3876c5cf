"""Our rules for dates, times of day and time zones. Times come out in UTC, with no zone."""

from collections.abc import Mapping
from datetime import date
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from aeroprog.errors import UserError
from aeroprog.tables.layout import Conventions

_MONTHS = pa.array(
    ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
)
_PART, _GAP = r"\d{1,4}|[a-z]{3,9}", r"(?:st|nd|rd|th)?[-/., ]+"
_DATE_TIME = (
    r"^(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*[.,]? +)?"
    rf"(?P<a>{_PART}){_GAP}(?P<b>{_PART})(?:{_GAP}(?P<c>\d{{1,4}}))?\.?"
    r"(?:(?:t|,? +(?:at +)?)(?P<hour>\d{1,2})[:.](?P<minute>[0-5]\d)"
    r"(?:[:.](?P<second>[0-5]\d(?:[.,]\d+)?))? ?(?P<half>[ap]\.?m\.?)?)?"
    r" ?(?P<zone>z|utc|gmt)? ?(?:(?P<sign>[-+])(?P<east>\d\d):?(?P<east_minute>\d\d)?)?$"
)
_COMPACT = {  # rewritten so that the pattern above reads them
    r"^((?:19|20)\d\d)(\d\d)(\d\d)[t ]?(\d\d)(\d\d)(\d\d)": r"\1-\2-\3 \4:\5:\6",
    r"^((?:19|20)\d\d)(\d\d)(\d\d)($| )": r"\1-\2-\3\4",
    r"^(\d+[-/.]\w+[-/.]\d+)[t ]([0-2]\d)([0-5]\d)($| ?z| ?utc)": r"\1 \2:\3\4",
    r"^(\d\d?)([a-z]{3})(\d\d)": r"\1 \2 \3",
}
_EITHER_END = r"\d\d-(0\d|1[0-2])-([0-2]\d|3[01])($|\D)"  # as in 21-01-14
_EXCEL_DAY_ZERO = pd.Timestamp("1899-12-30")
_BLOCK = 100_000
_UNIT = "datetime64[us]"


def parse_times(
    columns: Mapping[str, pd.Series], file: str, conventions: Conventions
) -> tuple[dict[str, pd.Series], set[str]]:
    """Read a table's date columns together, since one may settle another's day order.

    Cells that are no date become NaT. Also returns which of "local" (no zone stated) and
    "offset" (a zone other than UTC) were seen.
    """
    times = {name: _typed(cells) for name, cells in columns.items()}
    parts = {
        name: pd.concat(_split(columns[name].iloc[rows]) for rows in _blocks(columns[name]))
        for name, typed in times.items()
        if typed is None
    }
    dayfirst = conventions.dayfirst
    if dayfirst is None and parts:
        dayfirst = _day_order(parts, columns, file)
    parsed, seen = {}, set()
    for name, typed in times.items():
        if typed is None:
            blocks = [(parts[name].iloc[r], columns[name].iloc[r]) for r in _blocks(columns[name])]
            walls, easts = zip(
                *(_assemble(*block, bool(dayfirst)) for block in blocks), strict=True
            )
            typed = pd.concat(walls), pd.concat(easts)
        wall, east = typed
        local = east.isna() & wall.notna()
        seen |= {"local"} if local.any() else set()
        seen |= {"offset"} if east.fillna(0).any() else set()
        utc = wall - pd.to_timedelta(east.fillna(0), unit="min") if east.notna().any() else wall
        parsed[name] = utc.mask(local, _to_utc(wall, conventions.timezone)).astype(_UNIT)
    return parsed, seen


def read_moment(
    value: object, setting: str, conventions: Conventions, day_end: bool = False
) -> pd.Timestamp | None:
    """Read a date from a setting. With `day_end`, a bare date means the end of that day."""
    if value is None:
        return None
    text = str(value).strip()
    cells = pd.Series([text], dtype="str")
    if cells.str.match(r"\d{4}-?\d\d").all():
        moment = parse_times({setting: cells}, setting, conventions)[0][setting].iloc[0]
        if pd.notna(moment):
            whole_day = day_end and ":" not in text
            return moment + pd.Timedelta(days=1, microseconds=-1) if whole_day else moment
    raise UserError(f"{setting}={text} is not a date. Write it as YYYY-MM-DD.")


def _blocks(cells: pd.Series) -> list[slice]:
    """Parsing needs many times its input's memory, so a long column goes through in blocks."""
    return [slice(first, first + _BLOCK) for first in range(0, len(cells), _BLOCK)]


def _typed(cells: pd.Series) -> tuple[pd.Series, pd.Series] | None:
    """Wall time and minutes east of UTC, for columns that are already times or plain ISO."""
    if not pd.api.types.is_datetime64_any_dtype(cells):
        try:
            iso = pa.array(cells.mask(cells == "")).cast(pa.timestamp("us"))
        except pa.ArrowInvalid:
            return None
        cells = pd.Series(iso.to_numpy(zero_copy_only=False), index=cells.index)
    if cells.dt.tz is None:
        return cells, pd.Series(np.nan, index=cells.index)
    wall = cells.dt.tz_localize(None)
    return wall, (wall - cells.dt.tz_convert(None)).dt.total_seconds() / 60


def _split(cells: pd.Series) -> pd.DataFrame:
    """The parts of each cell as numbers, with month names and the date's shape marked."""
    text = cells.str.lower()
    if text.str.match("|".join(_COMPACT)).any():
        for pattern, plain in _COMPACT.items():
            text = text.str.replace(pattern, plain, regex=True)
    found = pc.extract_regex(pa.array(text), _DATE_TIME)

    def word(name: str) -> pd.Series:
        return pd.Series(pc.struct_field(found, name), index=cells.index, dtype="str").fillna("")

    def number(name: str) -> np.ndarray:
        digits = word(name).str.replace(",", ".")
        values = pa.array(digits.where((digits != "") & ~digits.str.isalpha())).cast(pa.float64())
        return values.to_numpy(zero_copy_only=False)

    names = ["a", "b", "c", "hour", "minute", "second", "east", "east_minute"]
    parts = pd.DataFrame({name: number(name) for name in names}, index=cells.index)
    for name in "ab":
        month = pc.index_in(pa.array(word(name).str[:3]), _MONTHS).fill_null(-1).to_numpy() + 1
        parts[f"{name}_named"] = month > 0
        parts[name] = parts[name].mask(month > 0, month)
    half = word("half").str[:1]
    parts["hour"] = parts.hour.mask(half != "", parts.hour % 12 + 12 * (half == "p"))
    east = (parts.east * 60 + parts.east_minute.fillna(0)) * np.where(word("sign") == "-", -1, 1)
    parts["east"] = east.mask(east.isna() & (word("zone") != ""), 0)
    parts["open"] = (parts.a <= 31) & parts.c.notna() & ~parts.a_named & ~parts.b_named
    clock = parts.pop("hour").fillna(0) * 60 + parts.pop("minute").fillna(0)
    parts["second"] = clock * 60 + parts.second.fillna(0)  # of the day
    return parts.drop(columns="east_minute").astype(
        dict.fromkeys(["a", "b", "c", "east"], "float32")
    )


def _day_order(
    parts: Mapping[str, pd.DataFrame], columns: Mapping[str, pd.Series], file: str
) -> bool:
    """Whether the day comes first, from the dates that read only one way."""
    dates = pd.concat({name: part.loc[part.open, ["a", "b"]] for name, part in parts.items()})
    first = (dates.a > 12) & (dates.b <= 12)
    second = (dates.b > 12) & (dates.a <= 12)
    doubtful = dates.index[(dates.a <= 12) & (dates.b <= 12) & (dates.a != dates.b)]
    for name, cells in columns.items():
        dated = cells[parts[name].open] if name in parts else cells[:0]
        if len(dated) and dated.str.match(_EITHER_END).all():
            raise UserError(
                f"{file}, line {dated.index[0]}: '{dated.iloc[0]}' in column '{name}' could start "
                "or end with its year. If it ends with it, set dataset.dayfirst=true or false. "
                "If not, export the years with four digits."
            )
    if first.any() and second.any():
        doubtful = dates.index[min(first, second, key=np.sum)]
        problem = "has its day and month in another order than other dates in the table"
    elif first.any() or second.any() or doubtful.empty:
        return bool(first.any())
    else:
        problem = "could be day first or month first"
    name, line = doubtful[0]
    raise UserError(
        f"{file}, line {line}: '{columns[name][line]}' in column '{name}' {problem}. "
        "Set dataset.dayfirst=true or dataset.dayfirst=false."
    )


def _assemble(parts: pd.DataFrame, cells: pd.Series, dayfirst: bool) -> tuple[pd.Series, pd.Series]:
    a, b, c = parts.a, parts.b, parts.c
    year_first = a > 31
    day_leads = parts.b_named | (parts.open & dayfirst)
    shapes = [year_first, c.isna() & ((b > 99) | parts.a_named), day_leads]
    year = np.select(shapes, [a, b, c], c)
    month = np.select(shapes, [b, a, b], a)
    day = np.select(shapes, [c.fillna(1), 1, a], b)
    # A two-digit year is at most ten years ahead, which leaves room for planned months.
    year = np.where(year < 100, year + np.where(year <= date.today().year - 1990, 2000, 1900), year)
    valid = (year >= 1900) & (year <= 2200) & (month >= 1) & (month <= 12) & (day >= 1)
    months = np.where(valid, (year - 1970) * 12 + month - 1, 0).astype("int64").astype("M8[M]")
    days = months.astype("M8[D]") + np.where(valid, day - 1, 0).astype("int64")
    valid &= (days.astype("M8[M]") == months) & (parts.second <= 86_400).to_numpy()
    wall = days.astype(_UNIT) + (parts.second * 1e6).round().to_numpy().astype("int64")
    times, east = pd.Series(wall, index=cells.index).where(valid), parts.east.astype(float)

    rest = cells[~valid]
    serial = rest[rest.str.fullmatch(r"[2-6]\d{4}([.,]\d+)?")].str.replace(",", ".").astype(float)
    times[serial.index] = _EXCEL_DAY_ZERO + pd.to_timedelta((serial * 86400).round(), unit="s")
    unix = rest[rest.str.fullmatch(r"1\d{9}(\d{3}|\.\d+)?")].astype(float)
    microseconds = (unix * np.where(unix > 1e11, 1e3, 1e6)).round().astype("int64")
    times[unix.index], east[unix.index] = microseconds.to_numpy().astype(_UNIT), 0
    return times, east


def _to_utc(wall: pd.Series, timezone: str | None) -> pd.Series:
    if timezone is None:
        return wall
    try:
        zone = ZoneInfo(timezone)
    except (KeyError, ValueError, OSError):
        raise UserError(
            f"dataset.timezone={timezone} is not a time zone. Use a name such as Europe/Berlin."
        ) from None
    # The repeated hour in autumn is read as its first, summer-time, pass.
    summer = np.ones(len(wall), bool)
    return wall.dt.tz_localize(zone, summer, nonexistent="shift_forward").dt.tz_convert(None)
