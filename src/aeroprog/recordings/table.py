"""From a recording's raw cells to numbers, without the rows of units above and totals below."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np
import pandas as pd

from aeroprog.errors import UserError, listing
from aeroprog.tables import numbers
from aeroprog.tables.cells import OVERFLOW, key
from aeroprog.tables.columns import as_text, convert
from aeroprog.tables.findings import Findings
from aeroprog.tables.layout import Conventions, Kind

MAX_EXTRA_ROWS = 3  # of units under the header, and of totals at the end
SECONDS_PER_DAY = 86_400
_SUMMARY = r"(grand |sub)?(totals?|sum|mean|average|avg|min|max|minimum|maximum|count):?"
_TIME_OF_DAY = r"\d+:\d\d:\d\d([.,]\d+)?"


def spellings(headers: Collection[str], wanted: Collection[str]) -> dict[str, str]:
    """The wanted name of each header that differs from it only in case or punctuation."""
    by_key = {key(name): name for name in wanted if name not in headers}
    return {
        header: by_key[key(header)]
        for header in headers
        if header not in wanted and key(header) in by_key
    }


def sample_rows(cells: pd.DataFrame, file: str, findings: Findings) -> pd.DataFrame:
    """The named columns, and the rows that hold samples."""
    if OVERFLOW in cells:
        too_long = cells.pop(OVERFLOW)
        if too_long.any():
            raise UserError(f"{file}, line {too_long.idxmax()} has more cells than the header.")
    cells = _above_totals(cells, file, findings)
    named = [bool(key(header)) and not header.startswith("Unnamed: ") for header in cells.columns]
    return _below_units(cells.loc[:, named])


def read_channels(
    cells: pd.DataFrame,
    channels: Collection[str] | None,
    time: str | None,
    file: str,
    conventions: Conventions,
    findings: Findings,
) -> pd.DataFrame:
    """The time and float channels, indexed by line. Blank cells are NaN, and blank rows stay.

    `channels=None` takes every numeric column. The time is seconds or timestamps.
    """
    chosen = [name for name in cells if channels is None or name in channels or name == time]
    repeated = {name for name in chosen if chosen.count(name) > 1}
    if repeated:
        raise UserError(f"{file} has several columns named {listing(repeated)}. Rename them.")
    frame = None
    comma_separated = conventions.decimal != "comma" and cells.attrs.get("delimiter") == ","
    if comma_separated or _all_numbers(cells):
        frame = numbers.plain_floats(cells[chosen])  # as most recorders write, and much quicker
    if frame is None:
        frame = _convert(cells[chosen], time, channels is None, file, conventions, findings)
    if time is not None:
        timeless = frame[time].isna()
        findings.reject(file, frame.index[timeless & frame.notna().any(axis=1)], "has no time")
        return frame[~timeless]
    if _ends_in_sums(frame):
        findings.reject(file, frame.index[-1:], "is a row of totals")
        return frame.iloc[:-1]
    return frame


def read_others(cells: pd.DataFrame, file: str, conventions: Conventions) -> pd.DataFrame:
    """Columns that are only passed on: numbers where every cell is one, else as they are."""
    cells = cells.loc[:, ~cells.columns.duplicated()]
    others = cells.copy(deep=False)
    for name in cells.select_dtypes(["str", "object"]):
        text = as_text(cells[name])
        others[name] = text.mask(text == "")
        try:
            converted = convert(cells[[name]], {name: "any"}, file, conventions)
        except UserError:
            continue  # its decimal mark is in doubt, and text loses nothing
        if converted.kinds[name] == "number" and not converted.unreadable:
            others[name] = converted.values[name]
    return others


def _convert(
    cells: pd.DataFrame,
    time: str | None,
    skip_text: bool,
    file: str,
    conventions: Conventions,
    findings: Findings,
) -> pd.DataFrame:
    if time is not None:
        cells[time] = _as_seconds(cells[time])
    kinds: dict[str, Kind] = {name: "clock" if name == time else "number" for name in cells}
    # One flight has too few dates to show which end of 14/01/21 is the year.
    conventions = replace(conventions, yearfirst=bool(conventions.yearfirst))
    converted = convert(cells, kinds, file, conventions)
    frame = converted.values
    if time in converted.unreadable and not frame[time].count():
        line, cell = next(converted.unreadable[time].items())
        raise UserError(
            f"{file}, line {line}: '{cell}' in column '{time}' is not seconds, H:MM:SS or a "
            "timestamp. Correct that column, or name another as the time."
        )
    for column, bad in converted.unreadable.items():
        if skip_text and column != time and len(bad) > frame[column].count():
            note_once(findings, f"The column {column} is not numeric, so it is no channel.")
            frame = frame.drop(columns=column)
        else:
            findings.reject(file, bad.index, f"{column} '" + bad + "' is unreadable: left blank")
    return frame


def note_once(findings: Findings, note: str) -> None:
    """Add a note that every file of a fleet would repeat."""
    if note not in findings.notes:
        findings.notes.append(note)


def _as_seconds(clock: pd.Series) -> pd.Series:
    """Durations and times of day as seconds, which count on past midnight. Others as they are."""
    if pd.api.types.is_timedelta64_dtype(clock):
        return clock.dt.total_seconds()
    sample = as_text(clock.head(1000))
    if not sample.str.fullmatch(_TIME_OF_DAY).sum() > (sample != "").sum() / 2:
        return clock
    text = as_text(clock)
    text = text[text.str.fullmatch(_TIME_OF_DAY)].str.replace(",", ".")
    seconds = pd.to_timedelta(text, errors="coerce").dt.total_seconds().dropna()
    counted_on = np.unwrap(seconds, period=SECONDS_PER_DAY)
    return pd.Series(counted_on, seconds.index).reindex(clock.index)


def _all_numbers(cells: pd.DataFrame) -> bool:
    return all(dtype.kind in "biuf" for dtype in cells.dtypes)


def _below_units(cells: pd.DataFrame) -> pd.DataFrame:
    """Drop the rows under the header that give units or types: words, and no number."""
    if _all_numbers(cells):
        return cells
    for _ in range(min(MAX_EXTRA_ROWS, len(cells))):
        row = as_text(cells.iloc[0])
        words = row[~numbers.is_missing(row)]
        if words.empty or words.str.match(r"[-+.]?\d+([^/\d]|$|/\d)").any():
            break
        cells = cells.iloc[1:]
    return cells


def _above_totals(cells: pd.DataFrame, file: str, findings: Findings) -> pd.DataFrame:
    """Drop the last rows if they are labelled as a spreadsheet's summary, such as "Total"."""
    if _all_numbers(cells) or len(cells) <= MAX_EXTRA_ROWS:
        return cells
    last = np.char.lower(np.char.strip(cells.tail(MAX_EXTRA_ROWS + 1).to_numpy().astype(str)))
    labels = pd.Series(last.ravel()).str.fullmatch(_SUMMARY).to_numpy().reshape(last.shape)
    # A column of states may say "MAX" on every row, and is then no label.
    is_new = last[1:] != last[:-1]
    labelled = np.flatnonzero((labels[1:] & is_new).any(axis=1))
    if len(labelled) == 0:
        return cells
    end = len(cells) - MAX_EXTRA_ROWS + labelled[0]
    findings.reject(file, cells.index[end:], "is a row of totals")
    return cells.iloc[:end]


def _ends_in_sums(frame: pd.DataFrame) -> bool:
    """Whether the last row holds the sums of the columns above it, with no label."""
    if len(frame) < 10:
        return False
    last = frame.iloc[-1].dropna()
    above = frame.iloc[:-1][last.index]
    stands_out = (last.abs() > above.abs().max()).any()
    return bool(stands_out and np.allclose(last, above.sum(), rtol=1e-3, atol=0.01))
