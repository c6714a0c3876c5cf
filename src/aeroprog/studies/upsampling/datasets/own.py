"""The user's own flights, one recording each."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Literal

import pandas as pd
from pydantic import BeforeValidator, Field, PositiveFloat

from aeroprog.core.dataset import Dataset, Records
from aeroprog.errors import UserError, listing
from aeroprog.recordings.channels import ChannelSettings
from aeroprog.recordings.recording import Recording, Timing, list_recordings, read_recording
from aeroprog.studies.upsampling.datasets.copies import find_copies
from aeroprog.tables.cells import unpacked_name
from aeroprog.tables.findings import Findings
from aeroprog.tables.layout import Names, Source

TIME_SETTING = "dataset.tables.flights.columns.time"


@dataclass(kw_only=True)
class SignalRecords(Records):
    """Flights that are read on demand, so that filling a fleet holds one flight at a time."""

    dataset: "OwnSignals"
    sources: Mapping[str, Path | pd.DataFrame]  # by flight name, in order
    flights: dict[str, pd.DataFrame] = field(default_factory=dict)  # all signals, for training
    skipped: dict[str, str] = field(default_factory=dict)  # the reason, by file

    def stream(
        self, channels: Sequence[str] | None, keep_others: bool = False
    ) -> Iterator[tuple[str, Recording]]:
        """Each flight, with those of `channels` that it has; None reads all.

        A flight that is empty or unreadable is named and skipped.
        """
        rows = 0
        for name, source in self.sources.items():
            file = source.name if isinstance(source, Path) else name
            try:
                recording = self._read(source, file, channels, keep_others)
            except UserError as error:
                self.skipped[file] = str(error)
                self.findings.reject(file, [None], f"the flight is skipped: {error}")
                continue
            rows += len(recording.signals)
            yield name, recording
        count = len(self.sources) - len(self.skipped)
        if count == 0:
            raise UserError(next(iter(self.skipped.values())))
        self.findings.read.append({"table": "flights", "files": count, "rows": rows})
        if self.skipped:
            self.findings.warnings.append(
                f"Skipped, as empty or unreadable: {listing(self.skipped, 6)}. "
                f"{next(iter(self.skipped.values()))}"
            )

    def read_all(self) -> None:
        """Fill `flights`, in which a flight and its copies count once."""
        dataset = self.dataset
        named = [*(dataset.channels or ()), *dataset.full_rate]
        recordings = dict(self.stream(named if dataset.channels else None))
        if len(self.skipped) > len(recordings):
            raise UserError(
                f"Only {len(recordings):,} of {len(self.sources):,} flights can be read. "
                f"{next(iter(self.skipped.values()))}"
            )
        self.flights = {name: recording.signals for name, recording in recordings.items()}
        found = dict.fromkeys(name for signals in self.flights.values() for name in signals)
        unused = dict.fromkeys(
            name
            for recording in recordings.values()
            for name in recording.headers
            if name not in found and name not in (recording.time_column, dataset.time_column)
        )
        missing = [name for name in named if name not in found]
        if missing:
            raise UserError(
                f"No flight has the channel {listing(missing)}. Choose dataset.channels and "
                f"dataset.full_rate from: {listing([*found, *unused], 40)}."
            )
        dataset.check_names(found)
        if unused and dataset.channels:
            self.findings.notes.append(f"Not in dataset.channels, so not used: {listing(unused)}.")
        copies = find_copies(self.flights)
        for copy, original in copies.items():
            del self.flights[copy]
            self.findings.reject(copy, [None], f"is a copy of {original}, which counts once")
        if copies:
            self.findings.notes.append(f"Copies of other flights, left out: {listing(copies, 6)}.")

    def _read(
        self,
        source: Path | pd.DataFrame,
        file: str,
        channels: Sequence[str] | None,
        keep_others: bool,
    ) -> Recording:
        dataset = self.dataset
        recording = read_recording(
            source,
            dataset,
            self.findings,
            timing=Timing(
                column=dataset.time_column, rate_hz=dataset.rate_hz, setting=TIME_SETTING
            ),
            channels=channels,
            name=file,
            keep_others=keep_others,
        )
        if not recording.signals.count().any():
            asked = listing(channels, 6) if channels else "any numeric channel"
            raise UserError(
                f"{file} has no samples of {asked}. Its columns are {listing(recording.headers)}."
            )
        return recording


def _as_list(names: object) -> object:
    """One name, or a list such as [v[0],v[1]], whose brackets Hydra's grammar leaves as text."""
    if not isinstance(names, str):
        return names
    if names.startswith("["):
        return [name.strip() for name in names[1:-1].split(",")]
    return [names]


ChannelNames = Annotated[list[str], BeforeValidator(_as_list)]


@dataclass(kw_only=True)
class OwnSignals(Dataset, ChannelSettings):
    """A folder with one file per flight."""

    adjustable = Dataset.adjustable | {"rate_hz", "kinds", "invalid", "valid_range"}

    channels: ChannelNames | None = None  # to fill; None takes every numeric column
    full_rate: ChannelNames = field(default_factory=list)  # never thinned: inputs only
    inputs: Literal["paper", "all"] | None = None  # None leaves it to each model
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
        findings = Findings()
        sources: Mapping[str, Path | pd.DataFrame]
        if isinstance(source, Path):
            sources = _by_flight_name(list_recordings(source, findings))
        else:
            sources = {name: source[name] for name in sorted(source)}
        if not sources:
            raise UserError(
                "There are no recordings. Give a folder with one CSV, TSV, Excel, Parquet or "
                "DASHlink file per flight."
            )
        return SignalRecords(tables={}, findings=findings, dataset=self, sources=sources)

    def load(self) -> SignalRecords:
        records = self.read(self.source())
        records.read_all()
        return records


def _by_flight_name(paths: list[Path]) -> dict[str, Path]:
    """A flight is named after its file, without the suffix unless two files need it."""
    stems = {path: unpacked_name(path).stem for path in paths}
    counts = Counter(stems.values())
    return {stem if counts[stem] == 1 else path.name: path for path, stem in stems.items()}
