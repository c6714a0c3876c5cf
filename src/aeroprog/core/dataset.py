"""The contract for a source of data."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from pathlib import Path
from typing import ClassVar, Literal

import pandas as pd

from aeroprog.errors import UserError
from aeroprog.tables.cells import key
from aeroprog.tables.dates import read_moment
from aeroprog.tables.findings import Findings
from aeroprog.tables.layout import Conventions, Source
from aeroprog.tables.writing import write_csv

Origin = Literal["simulated", "public", "own"]


@dataclass(kw_only=True)
class Records:
    """Clean tables, what reading them turned up, and the period that they cover."""

    tables: dict[str, pd.DataFrame]
    findings: Findings = field(default_factory=Findings)
    start: pd.Timestamp | None = None
    end: pd.Timestamp | None = None


@dataclass(kw_only=True)
class Dataset(Conventions, ABC):
    """A layout of the user's own files.

    Simulated and public data subclass their study's own-files class and override `source`,
    so that every kind of data passes through the same `read`.
    """

    origin: ClassVar[Origin] = "own"
    credit: ClassVar[str] = ""
    # The settings that describe an export, which predict may change. Training fixed the others.
    adjustable: ClassVar[set[str]] = {"tables", "dayfirst", "decimal", "timezone"}

    path: str | None = None

    @abstractmethod
    def read(self, source: Source) -> Records:
        """Read a folder, or frames by table name, in this layout."""

    def source(self) -> Source:
        """What a training run reads."""
        if self.path is None:
            raise UserError("dataset.path is needed. Set it to the folder that holds your tables.")
        folder = Path(self.path).expanduser()
        if not folder.is_dir():
            raise UserError(f"dataset.path={self.path} is not a folder. Set it to one.")
        return folder

    def load(self) -> Records:
        return self.read(self.source())

    def files(self) -> list[Path]:
        """The files that decide what `load` returns. Their contents fingerprint the data."""
        source = self.source() if self.origin == "own" else None
        if not isinstance(source, Path):
            return []
        named = (source / table.file for table in self.tables.values() if table.file)
        return sorted({path for path in [*source.iterdir(), *named] if path.is_file()})

    def write(self, folder: Path) -> None:
        """Write simulated tables in the own-files layout."""
        source = self.source()
        assert not isinstance(source, Path), "only frames can be written"
        for name, frame in source.items():
            write_csv(frame, folder, name)


@dataclass(kw_only=True)
class DatedDataset(Dataset, ABC):
    """Maintenance records, which cover a period and give reasons for removals."""

    adjustable = Dataset.adjustable | {"records_start", "records_end", "scheduled_reasons"}

    records_start: str | None = None
    records_end: str | None = None
    scheduled_reasons: list[str] = field(default_factory=lambda: ["scheduled"])

    def period(self, *times: pd.Series) -> tuple[pd.Timestamp, pd.Timestamp]:
        """What was observed: the two settings, else the range of `times`.

        A few dates in the future are mistyped years, and must not stretch the range.
        """
        tomorrow = pd.Timestamp.now() + pd.Timedelta(days=1)
        times = tuple(t[t <= tomorrow] if 0 < (t > tomorrow).mean() < 0.1 else t for t in times)
        seen = pd.concat([column.agg(["min", "max"]) for column in times])
        start = read_moment(self.records_start, "dataset.records_start", self) or seen.min()
        end = read_moment(self.records_end, "dataset.records_end", self, day_end=True) or seen.max()
        if not start <= end:
            raise UserError(
                f"There are no records between {start} and {end}. "
                "Check the tables, dataset.records_start, and dataset.records_end or --as-of."
            )
        return start, end

    def is_scheduled(self, reasons: pd.Series) -> pd.Series:
        """Which removals were planned. Any other reason, or none, is a failure."""
        planned = set(map(key, self.scheduled_reasons))
        return reasons.isin(
            [reason for reason in reasons.dropna().unique() if key(reason) in planned]
        )


def uncovered(
    removals: pd.Series, start: pd.Timestamp, end: pd.Timestamp, days: float
) -> list[str]:
    """A warning for each end of a period that the times of `removals` leave implausibly empty.

    A wait of up to `days` is always plausible.
    """
    if (intervals := len(times := removals.drop_duplicates()) - 1) < 2:
        return []
    first, last = times.min(), times.max()
    # At a steady rate, as estimated from these intervals, a longer wait has a chance of 1 in 1,000.
    longest = max((last - first).days * (1000 ** (1 / intervals) - 1), days)
    return [
        f"Gap: no removal between {begin:%Y-%m-%d} and {until:%Y-%m-%d}, so that time counts as "
        f"healthy. If the export does not cover it, set dataset.records_{edge}={day:%Y-%m-%d}."
        for edge, day, begin, until in [("start", first, start, first), ("end", last, last, end)]
        if (until - begin).days > longest
    ]
