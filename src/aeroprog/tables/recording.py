"""Read one flight's recording: numeric channels, a row per tick of the recorder's clock."""

from collections.abc import Collection
from pathlib import Path

import numpy as np
import pandas as pd

from aeroprog.errors import UserError, listing
from aeroprog.tables import numbers
from aeroprog.tables.cells import OVERFLOW, SUFFIXES, frame_cells, key, read_cells
from aeroprog.tables.columns import as_text, convert
from aeroprog.tables.dashlink import read_dashlink
from aeroprog.tables.findings import Findings
from aeroprog.tables.layout import Conventions, Kind


def list_recordings(folder: Path) -> list[Path]:
    """A folder's recordings in name order, without hidden files and spreadsheets' lock files."""
    paths = (path for path in folder.iterdir() if path.suffix.lower() in (*SUFFIXES, ".mat"))
    return sorted(path for path in paths if path.is_file() and path.name[0] not in "~.")


def read_recording(
    source: Path | pd.DataFrame,
    conventions: Conventions,
    findings: Findings,
    channels: Collection[str] | None = None,
    time: str = "time",
    name: str | None = None,
) -> pd.DataFrame:
    """Float channels in file order, indexed by line. Blank cells are NaN, and blank rows stay.

    `channels` picks columns, under the spelling given; those that the file lacks are left out.
    None takes every numeric column. The column `time`, if the file has it, holds seconds,
    H:MM:SS or timestamps, and rows without one are rejected.
    """
    if isinstance(source, Path) and source.suffix.lower() == ".mat":
        file, cells = name or source.name, frame_cells(read_dashlink(source, channels, time))
    elif isinstance(source, Path):
        file, cells = name or source.name, read_cells(source, [time, *(channels or ())])
    else:
        file, cells = name or "the recording", frame_cells(source)
    if OVERFLOW in cells and (too_long := cells.pop(OVERFLOW)).any():
        raise UserError(f"{file}, line {too_long.idxmax()} has more cells than the header.")
    named = [bool(key(header)) and not header.startswith("Unnamed: ") for header in cells.columns]
    cells = _below_units(cells.loc[:, named])
    exact = {wanted for wanted in [time, *(channels or ())] if wanted in cells}
    spelling = {key(wanted): wanted for wanted in {time, *(channels or ())} - exact}
    cells = cells.rename(columns=lambda c: c if c in exact else spelling.get(key(c), c))
    chosen = [c for c in cells.columns if channels is None or c in channels or c == time]
    if repeated := {c for c in chosen if chosen.count(c) > 1}:
        raise UserError(f"{file} has several columns named {listing(repeated)}. Rename them.")
    comma_separated = conventions.decimal != "comma" and cells.attrs.get("delimiter") == ","
    if comma_separated or _all_numbers(cells):
        plain = numbers.plain_floats(cells[chosen])
        if plain is not None:  # as most recorders write, and several times quicker to read
            return plain
    if time in cells:
        cells[time] = _as_seconds(cells[time])
    kinds: dict[str, Kind] = {c: "clock" if c == time else "number" for c in chosen}
    converted = convert(cells, kinds, file, conventions)
    frame = converted.values
    if time in converted.unreadable and not frame[time].count():
        line, cell = next(converted.unreadable[time].items())
        raise UserError(
            f"{file}, line {line}: '{cell}' in column '{time}' is not seconds, H:MM:SS or a "
            "timestamp. Correct that column, or name another as the time."
        )
    for column, bad in converted.unreadable.items():
        if channels is None and column != time and len(bad) > frame[column].count():
            findings.notes.append(f"{file}: the column {column} is not numeric, and is not used.")
            frame = frame.drop(columns=column)
        else:
            findings.reject(file, bad.index, f"{column} '" + bad + "' is unreadable: left blank")
    if time in frame and frame[time].hasnans:
        timeless = frame[time].isna()
        findings.reject(file, frame.index[timeless & frame.notna().any(axis=1)], "has no time")
        frame = frame[~timeless]
    return frame


def _as_seconds(clock: pd.Series) -> pd.Series:
    """Durations and times of day as seconds, which count on past midnight. Others as they are."""
    if pd.api.types.is_timedelta64_dtype(clock):
        return clock.dt.total_seconds()
    pattern, sample = r"\d+:\d\d:\d\d([.,]\d+)?", as_text(clock.head(1000))
    if not sample.str.fullmatch(pattern).sum() > (sample != "").sum() / 2:
        return clock
    text = as_text(clock)
    text = text[text.str.fullmatch(pattern)].str.replace(",", ".")
    seconds = pd.to_timedelta(text, errors="coerce").dt.total_seconds().dropna()
    return pd.Series(np.unwrap(seconds, period=86_400), seconds.index).reindex(clock.index)


def _all_numbers(cells: pd.DataFrame) -> bool:
    return all(dtype.kind in "biuf" for dtype in cells.dtypes)


def _below_units(cells: pd.DataFrame) -> pd.DataFrame:
    """Drop the rows under the header that give units or types: words, and no number."""
    for _ in range(0 if _all_numbers(cells) else min(3, len(cells))):
        row = as_text(cells.iloc[0])
        words = row[~numbers.is_missing(row)]
        if words.empty or words.str.match(r"[-+.]?\d+([^/\d]|$|/\d)").any():
            break
        cells = cells.iloc[1:]
    return cells
