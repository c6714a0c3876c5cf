"""Flights as one recording each: the user's own, or simulated sorties."""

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
from aeroprog.recordings.recording import Timing, list_recordings, read_recording
from aeroprog.settings import Share
from aeroprog.studies.upsampling.datasets.simulator import RATE_HZ, simulate_sortie
from aeroprog.tables.findings import Findings
from aeroprog.tables.layout import Names, Source

Recording: TypeAlias = Path | pd.DataFrame
TIME_SETTING = "dataset.tables.flights.columns.time"
MAX_SIMULATED_ROWS = 20_000_000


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
        dataset = self.dataset
        timing = Timing(column=dataset.time_column, rate_hz=dataset.rate_hz, setting=TIME_SETTING)
        rows = count = 0
        for name, source in self.sources.items():
            file = source.name if isinstance(source, Path) else name
            recording = read_recording(
                source, dataset, self.findings, timing=timing, channels=channels, name=file
            )
            if not recording.signals.count().any():
                self.findings.reject(file, [None], f"has no samples of {_asked(channels)}")
                continue
            rows += len(recording.signals)
            count += 1
            yield Flight(name, recording.signals, recording.start)
        self.findings.read.append({"table": "flights", "files": count, "rows": rows})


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
            paths = list_recordings(source, Findings())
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
