"""What a table should hold, and what the user says about how theirs is written."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

import pandas as pd

Source = Path | Mapping[str, pd.DataFrame]

# id: text whose spellings that differ only in case or spacing are one value
# time: a date, with or without a time of day; comes out in UTC with no zone attached
# hours: a number, or H:MM
# clock: numbers if the column holds numbers, else times
# any: numbers if the column holds numbers, else ids
Kind = Literal["id", "text", "time", "number", "hours", "clock", "any"]


@dataclass(frozen=True)
class Layout:
    """The columns of one table."""

    required: Mapping[str, Kind]
    optional: Mapping[str, Kind] = field(default_factory=dict)
    may_be_blank: tuple[str, ...] = ()  # of the required columns; optional ones always may
    others: Kind | None = None  # how to read further columns; None leaves them out
    counted: bool = False  # one coarse `time` may hold several like rows, if other columns differ


@dataclass(kw_only=True)
class Names:
    """Where a table is, and what its columns are called there."""

    file: str | None = None
    sheet: str | None = None
    columns: dict[str, str] = field(default_factory=dict)


@dataclass(kw_only=True)
class Conventions:
    """The settings that settle what a file leaves open."""

    tables: dict[str, Names] = field(default_factory=dict)
    dayfirst: bool | None = None
    decimal: Literal["point", "comma"] | None = None
    timezone: str | None = None
