"""Split written dates into numbers, and put the numbers together once their order is known."""

from datetime import date

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

UNIT = "datetime64[us]"
_MONTHS = pa.array(
    ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
)
_PART = r"\d{1,4}|[a-z]{3,9}"
_GAP = r"(?:st|nd|rd|th)?[-/., ]+"
_DATE_TIME = (
    r"^(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*[.,]? +)?"
    rf"(?P<a>{_PART}){_GAP}(?P<b>{_PART})(?:{_GAP}(?P<c>\d{{1,4}}))?\.?"
    r"(?:(?:t|,? +(?:at +)?)(?P<hour>\d{1,2})[:.](?P<minute>[0-5]\d)"
    r"(?:[:.](?P<second>[0-5]\d(?:[.,]\d+)?))? ?(?P<half>[ap]\.?m\.?)?)?"
    r" ?(?P<zone>z|utc|gmt)? ?(?:(?P<sign>[-+])(?P<east>\d\d):?(?P<east_minute>\d\d)?)?$"
)
_COMPACT = {  # rewritten in this order, so that the pattern above reads them
    r"^((?:19|20)\d\d)(\d\d)(\d\d)[t ]?(\d\d)(\d\d)(\d\d)": r"\1-\2-\3 \4:\5:\6",  # 20210114093000
    r"^((?:19|20)\d\d)(\d\d)(\d\d)($| )": r"\1-\2-\3\4",  # 20210114
    r"^((?:19|20)\d\d)(0[1-9]|1[0-2])$": r"\1-\2",  # 202101
    r"^(\d\d?)([a-z]{3})(\d\d)": r"\1-\2-\3",  # 14jan21
    r"^(\d+[-/. ]\w+[-/. ]\d+)[t ]([0-2]\d)([0-5]\d)($| ?z| ?utc)": r"\1 \2:\3\4",  # ... 0930z
}
_EXCEL_DAY_ZERO = pd.Timestamp("1899-12-30")


def split(cells: pd.Series) -> pd.DataFrame:
    """A row of parts for each cell.

    a, b, c: the date's numbers as written, NaN where there is none
    a_named, b_named: whether that number was a month's name
    a_padded: whether a has two digits, as a short year has
    open: whether a and b could be the day and the month in either order
    second: of the day
    east: minutes east of UTC, NaN if no zone is stated
    """
    text = cells.str.lower()
    if text.str.match("|".join(_COMPACT)).any():
        for pattern, plain in _COMPACT.items():
            text = text.str.replace(pattern, plain, regex=True)
    found = pc.extract_regex(pa.array(text), _DATE_TIME)

    def word(name: str) -> pd.Series:
        return pd.Series(pc.struct_field(found, name), index=cells.index, dtype="str").fillna("")

    def number(name: str) -> pd.Series:
        written = word(name).str.replace(",", ".")
        digits = written.where((written != "") & ~written.str.isalpha())
        values = pa.array(digits).cast(pa.float64()).to_numpy(zero_copy_only=False)
        return pd.Series(values, index=cells.index)

    parts = pd.DataFrame({name: number(name) for name in "abc"})
    for name in "ab":
        month = pc.index_in(pa.array(word(name).str[:3]), _MONTHS).fill_null(-1).to_numpy() + 1
        parts[f"{name}_named"] = month > 0
        parts[name] = parts[name].mask(month > 0, month)
    parts["a_padded"] = word("a").str.len() == 2
    parts["open"] = (parts.a <= 31) & parts.c.notna() & ~parts.a_named & ~parts.b_named

    half = word("half").str[:1]
    hour = number("hour").fillna(0)
    hour = hour.mask(half != "", hour % 12 + 12 * (half == "p"))
    parts["second"] = (hour * 60 + number("minute").fillna(0)) * 60 + number("second").fillna(0)

    sign = np.where(word("sign") == "-", -1, 1)
    east = sign * (number("east") * 60 + number("east_minute").fillna(0))
    parts["east"] = east.mask(east.isna() & (word("zone") != ""), 0)
    return parts.astype(dict.fromkeys(["a", "b", "c", "east"], "float32"))


def assemble(parts: pd.DataFrame, cells: pd.Series, dayfirst: bool) -> pd.DataFrame:
    """Each cell's `wall` time, NaT if it is no date, and its minutes `east` of UTC."""
    year_leads = parts.a > 31
    has_no_day = parts.c.isna() & ((parts.b > 99) | parts.a_named)
    day_leads = parts.b_named | (parts.open & dayfirst)
    shapes = [year_leads, has_no_day, day_leads]  # otherwise the month leads
    year = full_year(np.select(shapes, [parts.a, parts.b, parts.c], parts.c))
    month = np.select(shapes, [parts.b, parts.a, parts.b], parts.a)
    day = np.select(shapes, [parts.c.fillna(1), 1, parts.a], parts.b)

    valid = (year >= 1900) & (year <= 2200) & (month >= 1) & (month <= 12) & (day >= 1)
    months = np.where(valid, (year - 1970) * 12 + month - 1, 0).astype("int64").astype("M8[M]")
    days = months.astype("M8[D]") + np.where(valid, day - 1, 0).astype("int64")
    valid &= days.astype("M8[M]") == months  # 30 February has run over into March
    valid &= (parts.second <= 86_400).to_numpy()
    microseconds = (parts.second * 1e6).round().to_numpy().astype("int64")
    wall = pd.Series(days.astype(UNIT) + microseconds, index=cells.index).where(valid)
    times = pd.DataFrame({"wall": wall, "east": parts.east.astype(float)})
    _read_counted_times(times, cells[~valid])
    return times


def full_year(year: np.ndarray) -> np.ndarray:
    """A two-digit year is at most ten years ahead, which leaves room for planned months."""
    century = np.where(year + 2000 <= date.today().year + 10, 2000, 1900)
    return np.where(year < 100, year + century, year)


def _read_counted_times(times: pd.DataFrame, cells: pd.Series) -> None:
    """Fill in the cells that are Excel's count of days, or Unix's of seconds or milliseconds."""
    days = cells[cells.str.fullmatch(r"[2-6]\d{4}([.,]\d+)?")].str.replace(",", ".").astype(float)
    elapsed = pd.to_timedelta((days * 86_400).round(), unit="s")
    times.loc[days.index, "wall"] = _EXCEL_DAY_ZERO + elapsed

    unix = cells[cells.str.fullmatch(r"1\d{9}(\d{3}|\.\d+)?")].astype(float)
    microseconds = (unix * np.where(unix > 1e11, 1e3, 1e6)).round().astype("int64")
    times.loc[unix.index, "wall"] = microseconds.to_numpy().astype(UNIT)
    times.loc[unix.index, "east"] = 0
