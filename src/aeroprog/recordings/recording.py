"""Read one flight's recording, a table or a NASA DASHlink file."""

from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd

from aeroprog.errors import UserError, listing
from aeroprog.recordings import clock, table
from aeroprog.recordings.dashlink import on_one_timeline, read_dashlink
from aeroprog.tables.cells import SUFFIXES, frame_cells, read_cells, unpacked_name
from aeroprog.tables.findings import Findings
from aeroprog.tables.layout import Conventions


class NoClock(UserError):
    """A table has no time column, and the user gave no rate."""


@dataclass(frozen=True, kw_only=True)
class Timing:
    """Where a table's time comes from."""

    column: str = "time"  # holds seconds, H:MM:SS or timestamps
    rate_hz: float | None = None  # rows per second, of a table without that column
    setting: str = "dataset.time_column"  # by which the user names the column


@dataclass(frozen=True, kw_only=True)
class Recording:
    """One flight. Each channel keeps its own clock: it is NaN wherever it has no sample."""

    signals: pd.DataFrame  # floats, indexed by increasing seconds
    time_column: str = "time"  # as the file spells it
    start: pd.Timestamp | None = None  # second 0, if the file has timestamps
    others: pd.DataFrame = field(default_factory=pd.DataFrame)  # further columns, on the same rows
    headers: list[str] = field(default_factory=list)  # every column, in the file's order


def list_recordings(folder: Path, findings: Findings) -> list[Path]:
    """A folder's recordings in name order. Whatever else it holds is named, unless hidden."""
    visible = sorted(path for path in folder.iterdir() if path.name[0] not in "~.")
    paths = [path for path in visible if path.is_file() and _is_recording(path)]
    settings = folder / "experiment"  # where a template keeps its config
    unread = sorted(path.name for path in set(visible) - {*paths, settings})
    if unread:
        findings.notes.append(f"Not a recording, so not read: {listing(unread)}.")
    return paths


def _is_recording(path: Path) -> bool:
    inner = unpacked_name(path)
    is_table = inner.suffix.lower() in SUFFIXES or (inner != path and not inner.suffix)
    is_prose = path.stem.lower() in ("readme", "license", "licence", "notes")
    return (is_table and not is_prose) or path.suffix.lower() == ".mat"


def read_recording(
    source: Path | pd.DataFrame,
    conventions: Conventions,
    findings: Findings,
    *,
    timing: Timing,
    channels: Collection[str] | None = None,
    name: str | None = None,
    keep_others: bool = False,
) -> Recording:
    """Read `channels`, under the spelling given; those that the file lacks are left out.

    None reads every numeric column. Values are as recorded: `channels.clean` blanks dropouts.
    Raises UserError if the file cannot be read, and NoClock if nothing tells its time.
    """
    if isinstance(source, Path) and source.suffix.lower() == ".mat":
        return _read_mat(source, channels, timing, keep_others)
    wanted = [timing.column, *(channels or ())]
    if isinstance(source, Path):
        file = name or source.name
        cells = read_cells(source, wanted, findings)
    else:
        file = name or "the recording"
        cells = frame_cells(source)
    cells = table.sample_rows(cells, file, findings)
    renamed = table.spellings(list(cells), wanted)
    cells = cells.rename(columns=renamed)
    time = _time_column(list(cells), timing, file, findings)
    rows = table.read_channels(cells, channels, time, file, conventions, findings)
    seconds, start = _pop_seconds(rows, time, timing, file, findings)
    signals = clock.by_second(seconds, rows, file, findings)
    others = pd.DataFrame(index=signals.index)
    further = cells.loc[rows.index, ~cells.columns.isin([time, *rows])] if keep_others else others
    if len(further.columns):
        passed_on = table.read_others(further, file, conventions)
        others = clock.by_second(seconds, passed_on, file, Findings())
    as_spelled = {new: old for old, new in renamed.items()}
    return Recording(
        signals=signals,
        time_column=as_spelled.get(time, time) if time else timing.column,
        start=start,
        others=others,
        headers=list(cells),
    )


def _read_mat(
    path: Path, channels: Collection[str] | None, timing: Timing, keep_others: bool
) -> Recording:
    recorded = read_dashlink(path)
    renamed = table.spellings(recorded, channels or ())
    recorded = {renamed.get(name, name): channel for name, channel in recorded.items()}
    chosen = [name for name in recorded if channels is None or name in channels]
    frame = on_one_timeline(recorded if keep_others else {name: recorded[name] for name in chosen})
    return Recording(
        signals=frame[chosen],
        time_column=timing.column,
        others=frame.drop(columns=chosen),
        headers=list(recorded),
    )


def _time_column(headers: list[str], timing: Timing, file: str, findings: Findings) -> str | None:
    """The column that holds the time, or None if the rate gives it."""
    if timing.column in headers:
        return timing.column
    if timing.rate_hz:
        return None
    guess = clock.clock_column(headers) if timing.column == "time" else None
    if guess is None:
        raise NoClock(
            f"{file} has no column {timing.column}; it has {listing(headers)}. Name the time "
            f"column with {timing.setting}=NAME, or give the sample rate with "
            "dataset.rate_hz=ROWS_PER_SECOND."
        )
    note = f"The first column, {guess}, is the time. {timing.setting} names another."
    table.note_once(findings, note)
    return guess


def _pop_seconds(
    rows: pd.DataFrame, time: str | None, timing: Timing, file: str, findings: Findings
) -> tuple[np.ndarray, pd.Timestamp | None]:
    """Take the time out of `rows`, as each row's seconds and the timestamp of second 0."""
    if time is None:
        assert timing.rate_hz
        return np.arange(len(rows)) / timing.rate_hz, None
    times = rows.pop(time)
    start = None
    if pd.api.types.is_datetime64_any_dtype(times):
        start = times.min()
        seconds = (times - start).dt.total_seconds().to_numpy(float)
    elif clock.counts_days(times.to_numpy(float)):
        raise UserError(
            f"{file}: the column {time} holds a spreadsheet's day numbers, such as "
            f"{times.iloc[0]:.6f}. Format it as a date with a time of day, and export it again."
        )
    else:
        seconds = clock.count_on(times.to_numpy(float), rows, file, findings)
    spread = clock.spread_within_ticks(seconds, rows)
    if spread is not seconds:
        table.note_once(findings, f"Rows that share a {time} are spread evenly up to the next.")
    return spread, start
