"""Flights as one recording each: the user's own, or simulated sorties."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, TypeAlias

import numpy as np
import pandas as pd
from pydantic import BeforeValidator, Field, PositiveFloat, PositiveInt

from aeroprog.core.dataset import Dataset, Records
from aeroprog.errors import UserError, listing
from aeroprog.settings import Share
from aeroprog.studies.upsampling.datasets.simulator import RATE_HZ, simulate_sortie
from aeroprog.tables.cells import OVERFLOW, read_cells
from aeroprog.tables.findings import Findings
from aeroprog.tables.layout import Names, Source
from aeroprog.tables.recording import list_recordings, read_recording

Recording: TypeAlias = Path | pd.DataFrame
TIME_SETTING = "dataset.tables.flights.columns.time"
MAX_SIMULATED_ROWS = 20_000_000
_CLOCK_NAME = re.compile(r"time|(?<![a-z])(t|secs?|seconds?|utc|date)(?![a-z])", re.IGNORECASE)


@dataclass(frozen=True)
class Flight:
    name: str
    signals: pd.DataFrame  # indexed by increasing seconds; NaN where a channel has no sample
    start: pd.Timestamp | None = None  # second 0, if the file has timestamps


@dataclass(kw_only=True)
class SignalRecords(Records):
    """Flights that are read on demand, so that filling a fleet holds one flight at a time."""

    dataset: "OwnSignals"
    sources: Mapping[str, Recording]  # by flight name, in order
    flights: list[Flight] = field(default_factory=list)  # all of them, for training only

    def stream(self, channels: Sequence[str] | None) -> Iterator[Flight]:
        """Each flight that has rows, with those of `channels` that it has; None reads all."""
        time, rows, count = self.dataset.time_column, 0, 0
        for name, source in self.sources.items():
            file = source.name if isinstance(source, Path) else name
            frame = read_recording(source, self.dataset, self.findings, channels, time, file)
            if time not in frame and (clock := self._other_clock(source, file)):
                note = f"The first column, {clock}, is the time. {TIME_SETTING} names another."
                self.findings.notes.append(note)
                time = clock
                frame = read_recording(source, self.dataset, Findings(), channels, time, file)
            if frame.drop(columns=time, errors="ignore").dropna(how="all").empty:
                self.findings.reject(file, [None], f"has no samples of {_asked(channels)}")
                continue
            rows, count = rows + len(frame), count + 1
            yield self._timed(name, file, frame, time)
        self.findings.read.append({"table": "flights", "files": count, "rows": rows})

    def _other_clock(self, source: Recording, file: str) -> str | None:
        """The name of the time column of a file that lacks the expected one."""
        if self.dataset.rate_hz:
            return None
        cells = read_cells(source, []) if isinstance(source, Path) else source
        headers = [str(name) for name in cells.columns if name != OVERFLOW and str(name).strip()]
        if headers and not self.dataset.tables and _CLOCK_NAME.search(headers[0]):
            return headers[0]
        raise UserError(
            f"{file} has no column {self.dataset.time_column}; it has {listing(headers)}. Name "
            f"the time column with {TIME_SETTING}=NAME, or give the sample rate with "
            "dataset.rate_hz=ROWS_PER_SECOND."
        )

    def _timed(self, name: str, file: str, frame: pd.DataFrame, time: str) -> Flight:
        if time not in frame:
            assert self.dataset.rate_hz
            return Flight(name, frame.set_axis(np.arange(len(frame)) / self.dataset.rate_hz))
        clock, start = frame.pop(time), None
        if pd.api.types.is_datetime64_any_dtype(clock):
            start = clock.min()
            clock = (clock - start).dt.total_seconds()
        if clock.is_monotonic_increasing and clock.is_unique:
            return Flight(name, frame.set_axis(clock.to_numpy(float)), start)
        # A bus logs each packet on a row of its own, so rows may share a time without clashing.
        repeats = frame.notna() & (frame.notna().groupby(clock).cumsum() > 1)
        reason = "repeats an earlier row's time: the earlier values are kept"
        self.findings.reject(file, frame.index[repeats.any(axis=1)], reason)
        return Flight(name, frame.groupby(clock.to_numpy(float)).first(), start)


def _asked(channels: Sequence[str] | None) -> str:
    return listing(channels, 6) if channels else "any numeric channel"


def _as_list(names: object) -> object:
    """One name, or a list such as [v[0],v[1]], whose brackets Hydra's grammar leaves as text."""
    if not isinstance(names, str):
        return names
    return [name.strip() for name in names[1:-1].split(",")] if names[:1] == "[" else [names]


Channels = Annotated[list[str], BeforeValidator(_as_list)]


@dataclass(kw_only=True)
class OwnSignals(Dataset):
    """A folder with one file per flight."""

    adjustable = Dataset.adjustable | {"rate_hz"}

    channels: Channels | None = None  # to fill; None takes every numeric column
    full_rate: Channels = field(default_factory=list)  # never thinned: inputs only
    factor: Annotated[int, Field(ge=2)] = 4
    max_gap: Annotated[float, Field(ge=1.5, le=100)] = 2.5  # in steps of the slow recording
    rate_hz: PositiveFloat | None = None  # rows per second, for files with no time column

    def __post_init__(self) -> None:
        if self.tables not in ({}, {"flights": Names(columns={"time": self.time_column})}):
            raise UserError(f"Of dataset.tables, recordings read only {TIME_SETTING}.")

    @property
    def time_column(self) -> str:
        return self.tables.get("flights", Names()).columns.get("time", "time")

    def read(self, source: Source) -> SignalRecords:
        sources: Mapping[str, Recording]
        if isinstance(source, Path):
            paths = list_recordings(source)
            stems = Counter(path.stem for path in paths)
            sources = {path.stem if stems[path.stem] == 1 else path.name: path for path in paths}
        else:
            sources = dict(sorted(source.items()))
        if not sources:
            raise UserError(
                "There are no recordings. Give a folder with one CSV, TSV, Excel, Parquet or "
                "DASHlink file per flight."
            )
        return SignalRecords(tables={}, dataset=self, sources=sources)

    def load(self) -> SignalRecords:
        records = self.read(self.source())
        named = [*(self.channels or ()), *self.full_rate]
        records.flights = list(records.stream(named if self.channels else None))
        found = {name for flight in records.flights for name in flight.signals}
        if missing := [name for name in named if name not in found]:
            first = next(self.read(self.source()).stream(None), None)
            raise UserError(
                f"No flight has the channel {listing(missing)}. Choose dataset.channels and "
                f"dataset.full_rate from: {listing(first.signals if first else [], 40)}."
            )
        return records


@dataclass(kw_only=True)
class SimulatedSorties(OwnSignals):
    origin = "simulated"

    sorties: PositiveInt = 138
    seconds: Annotated[float, Field(ge=1)] = 120
    signal: Share = 1.0
    seed: int = 0

    def source(self) -> Source:
        if self.sorties * self.seconds * RATE_HZ > MAX_SIMULATED_ROWS:
            raise UserError(
                f"The simulator makes up to {MAX_SIMULATED_ROWS:,} rows, at {RATE_HZ} a second. "
                "Lower dataset.sorties or dataset.seconds."
            )
        rng, digits = np.random.default_rng(self.seed), len(str(self.sorties))
        return {
            f"sortie_{number:0{digits}}": simulate_sortie(rng, self.seconds, self.signal)
            for number in range(1, self.sorties + 1)
        }
