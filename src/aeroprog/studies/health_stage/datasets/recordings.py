"""One flight's file, a table or a NASA DASHlink .mat, as clean signals at 1 Hz."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd

from aeroprog.core.cache import Cache, cache_key, code_key
from aeroprog.errors import UserError, listing
from aeroprog.recordings.channels import Channel, ChannelSettings, clean, per_second
from aeroprog.recordings.recording import Timing, read_recording
from aeroprog.studies.health_stage.datasets.altitude import UnusableFlight
from aeroprog.studies.health_stage.datasets.flights import Columns, Signals
from aeroprog.tables.findings import Findings
from aeroprog.tables.layout import Conventions

MAX_DAYS = 14  # that one file may span
_CODE = code_key(__file__, "../../../tables/*.py", "../../../recordings/*.py")
_NAME = "the file"  # what the reader calls it, so that one note serves many files


@dataclass(frozen=True)
class Format:
    """How to read a fleet's recordings."""

    columns: Columns
    conventions: Conventions
    timing: Timing
    channels: ChannelSettings


@dataclass(frozen=True)
class RecordedFlight:
    name: str
    path: Path
    content: bytes  # a digest
    format: Format

    def fingerprint(self) -> bytes:
        return cache_key(_CODE, self.content, repr((self.path.suffixes, self.format)))

    def read(self, findings: Findings) -> Signals:
        samples = self._samples(findings)
        columns = self.format.columns
        if columns.format_1_rules:
            as_recorded = dict.fromkeys(samples.columns, Channel(kind="continuous"))
            return Signals(per_second(samples, as_recorded))
        settings = self.format.channels
        settings = replace(settings, kinds=settings.kinds | {columns.altitude: "continuous"})
        cleaned, channels = clean(samples, settings)
        blanked = {name: int(samples[name].count() - cleaned[name].count()) for name in channels}
        return Signals(per_second(cleaned, channels), channels, blanked)

    def _samples(self, findings: Findings) -> pd.DataFrame:
        """The named columns as recorded, by second."""
        if not self.path.is_file():
            raise UnusableFlight("there is no such file")
        columns = self.format.columns
        of_file = Findings()
        try:
            recording = read_recording(
                self.path,
                self.format.conventions,
                of_file,
                timing=self.format.timing,
                channels=columns.named,
                name=_NAME,
            )
        except (UserError, OSError) as error:
            raise UnusableFlight(str(error).rstrip(".")) from None
        samples = recording.signals
        absent = [name for name in columns.required if name not in samples]
        if absent:
            raise UnusableFlight(
                f"it has no column {listing(absent)}. Found: {listing(recording.headers, 30)}. "
                "Name the columns in dataset.altitude, dataset.pairs and dataset.sensors"
            )
        if samples.empty:
            raise UnusableFlight("it has no rows")
        if not samples.index[-1] - samples.index[0] <= MAX_DAYS * 86_400:
            raise UnusableFlight(f"its time spans over {MAX_DAYS} days, or is not in seconds")
        notes = [*of_file.warnings, *of_file.notes]
        findings.notes += [note.removeprefix(f"{_NAME}: ") for note in notes]
        timing = self.format.timing
        is_table = self.path.suffix.lower() != ".mat"
        if is_table and timing.rate_hz and timing.column not in recording.headers:
            findings.notes.append(
                f"There is no column {timing.column}, so dataset.rate_hz={timing.rate_hz:g} "
                "gives the time."
            )
        rejected = of_file.rejected
        if len(rejected):
            line, reason = rejected.iloc[0][["line", "reason"]]
            findings.notes.append(
                f"{len(rejected):,} rows are faulty, first line {line}: {reason}."
            )
        return samples


def path_of(folder: Path, name: str) -> Path:
    """Where the table of flights says that a recording is. It may have been made on Windows."""
    return folder / name.replace("\\", "/")


def recorded_flights(
    folder: Path, names: Sequence[str], form: Format, cache: Cache
) -> list[RecordedFlight]:
    paths = [path_of(folder, name).absolute() for name in names]
    files = zip(names, paths, cache.contents(paths), strict=True)
    return [RecordedFlight(name, path, content, form) for name, path, content in files]
