"""The contract for a source of data."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from pathlib import Path
from typing import ClassVar, Literal

import pandas as pd

from aeroprog.errors import UserError, listing
from aeroprog.tables.findings import Findings
from aeroprog.tables.folder import named_files, possible_files, unread
from aeroprog.tables.layout import Conventions, Source
from aeroprog.tables.writing import write_csv

Origin = Literal["simulated", "public", "own", "example"]  # the last is a template's tables


@dataclass(kw_only=True)
class Records:
    """Clean tables, what reading them turned up, and the period that they cover."""

    tables: dict[str, pd.DataFrame]
    findings: Findings = field(default_factory=Findings)
    start: pd.Timestamp | None = None
    end: pd.Timestamp | None = None

    def write_checks(self, folder: Path) -> list[Path]:
        """Write what `aeroprog check` shows of these records beyond text, such as a picture."""
        return []


@dataclass(kw_only=True)
class Dataset(Conventions, ABC):
    """A layout of the user's own files.

    Simulated and public data subclass their study's own-files class and override `source`,
    so that every kind of data passes through the same `read`.
    """

    origin: ClassVar[Origin] = "own"
    names_files: ClassVar[bool] = False  # whether its tables lead to further files
    credit: ClassVar[str] = ""
    # The settings that describe an export, which predict may change. Training fixed the others.
    adjustable: ClassVar[set[str]] = {"tables", "dayfirst", "yearfirst", "decimal", "timezone"}
    # The settings that bounded the training data, and that predict therefore leaves unset.
    training_only: ClassVar[frozenset[str]] = frozenset()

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
        """The records of a training run."""
        return self.read_whole(self.source())

    def read_whole(self, source: Source) -> Records:
        """`read`, as training and prediction both call it: what it left unread is named."""
        records = self.read(source)
        used = records.findings.used
        if not used:  # a data set that opens its files by itself also accounts for them
            return records
        if isinstance(source, Path):
            left = unread(source, used)
        else:
            left = [name for name in source if Path(name) not in used]
        if left:
            records.findings.notes.append(f"These are not read: {listing(left, 30)}.")
        return records

    def files(self) -> list[Path]:
        """The files that decide what `load` returns. Their contents fingerprint the data."""
        source = self.source() if self.origin == "own" else None
        if not isinstance(source, Path):
            return []
        files = set(possible_files(source))
        for table in self.tables.values():
            files.update(named_files(source, table.file))
        return sorted(files)

    def write(self, folder: Path) -> None:
        """Write simulated tables in the own-files layout."""
        source = self.source()
        assert not isinstance(source, Path), "only frames can be written"
        for name, frame in source.items():
            write_csv(frame, folder, name)
