"""One flight's file, a table or a NASA DASHlink .mat, as signals at 1 Hz."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from aeroprog.core.cache import Cache, cache_key, code_key
from aeroprog.errors import UserError, listing
from aeroprog.recordings.recording import Timing, read_recording
from aeroprog.studies.health_stage.datasets.flights import Channels
from aeroprog.studies.health_stage.datasets.segmentation import UnusableFlight
from aeroprog.tables.findings import Findings
from aeroprog.tables.layout import Conventions

MAX_HOURS = 24
_CODE = code_key(__file__, "recordings.py", "../../../tables/*.py", "../../../recordings/*.py")

Samples = dict[str, tuple[np.ndarray, np.ndarray]]  # column: (seconds, values)


@dataclass(frozen=True)
class Format:
    """How to read a fleet's recordings."""

    channels: Channels
    conventions: Conventions
    time_column: str
    rate_hz: float  # of a table that has no time column


@dataclass(frozen=True)
class RecordedFlight:
    name: str
    path: Path
    content: bytes  # a digest
    format: Format

    def fingerprint(self) -> bytes:
        form = self.format
        marks = form.conventions.decimal, form.conventions.dayfirst, form.conventions.timezone
        return cache_key(
            _CODE, self.content, repr((self.path.suffix, form.time_column, form.rate_hz, marks))
        )

    def read(self, findings: Findings) -> dict[str, np.ndarray]:
        if not self.path.is_file():
            raise UnusableFlight("there is no such file")
        try:
            samples = self._samples(findings)
            if absent := [name for name in self.format.channels.required if name not in samples]:
                found = read_recording(
                    self.path, self.format.conventions, Findings(), timing=Timing(rate_hz=1)
                ).headers
                raise UnusableFlight(
                    f"it has no column {listing(absent)}. Found: {listing(found, 30)}. "
                    "Name the columns in dataset.altitude and dataset.pairs"
                )
        except (UserError, OSError) as error:
            raise UnusableFlight(str(error).rstrip(".")) from None
        return _per_second(samples)

    def _samples(self, findings: Findings) -> Samples:
        form, cells = self.format, Findings()
        timing = Timing(column=form.time_column, rate_hz=form.rate_hz)
        frame = read_recording(
            self.path, form.conventions, cells, timing=timing, channels=form.channels.columns
        ).signals
        if len(rejected := cells.rejected):
            first = rejected.iloc[0]
            findings.notes.append(
                f"{len(rejected):,} rows are faulty, first line {first['line']}: {first['reason']}"
            )
        seconds = (frame.index - frame.index.min()).to_numpy(float)
        return {column: (seconds, frame[column].to_numpy(float)) for column in frame.columns}


def recorded_flights(
    folder: Path, names: Sequence[str], form: Format, cache: Cache
) -> list[RecordedFlight]:
    paths = [(folder / name.replace("\\", "/")).absolute() for name in names]
    files = zip(names, paths, cache.contents(paths), strict=True)
    return [RecordedFlight(name, path, content, form) for name, path, content in files]


def _per_second(samples: Samples) -> dict[str, np.ndarray]:
    """The mean of each second's samples; NaN for a second with none."""
    length = int(max(seconds.max(initial=0) for seconds, _ in samples.values())) + 1
    if length > MAX_HOURS * 3600:
        raise UnusableFlight(f"its time spans over {MAX_HOURS} hours, or is not in seconds")
    signals = {}
    for column, (seconds, values) in samples.items():
        known = np.isfinite(values)
        second = seconds[known].astype(int)
        with np.errstate(invalid="ignore"):
            signals[column] = np.bincount(second, values[known], length) / np.bincount(
                second, None, length
            )
    return signals
