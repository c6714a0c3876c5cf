"""What a table should hold, and what the user says about how theirs is written."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

import pandas as pd

Source = Path | Mapping[str, pd.DataFrame]

# id: text whose spellings that differ only in case or spacing are one value
# file: text that names one of the folder's files, which then counts as read
# time: a date, with or without a time of day; comes out in UTC with no zone attached
# month: a time that stands for its calendar month, and so is not converted to UTC
# hours: a number, or H:MM
# clock: numbers if the column holds numbers, else times
# any: numbers if the column holds numbers, else ids
Kind = Literal["id", "text", "file", "time", "month", "number", "hours", "clock", "any"]


@dataclass(frozen=True)
class Layout:
    """The columns of one table."""

    required: Mapping[str, Kind]
    optional: Mapping[str, Kind] = field(default_factory=dict)
    may_be_blank: tuple[str, ...] = ()  # of the required columns; optional ones always may
    others: Kind | None = None  # how to read further columns; None leaves them out
    counted: bool = False  # like rows with coarse times all count, if unused columns differ
    keeps_repeats: bool = False  # the caller decides which like rows are one


@dataclass(kw_only=True)
class Names:
    """Where a table is, what its columns are called there, and which of its rows are meant.

    In `file`, `sheet`, `where` and `unless`, * stands for any text and ? for one character.
    """

    file: str | list[str] | None = None  # files or folders
    sheet: str | list[str] | None = None
    header: list[str] | None = None  # the columns' names, for files that have none
    columns: dict[str, str] = field(default_factory=dict)  # our name: theirs
    # Our name: its text, in which {file}, {sheet} and {THEIR COLUMN} are filled in.
    constants: dict[str, str] = field(default_factory=dict)
    where: dict[str, str | list[str]] = field(default_factory=dict)  # column: the values to keep
    unless: dict[str, str | list[str]] = field(default_factory=dict)  # column: those to leave out
    blank: str | list[str] | None = None  # further words for "no date yet", such as En service


@dataclass(kw_only=True)
class Conventions:
    """The settings that settle what a file leaves open."""

    tables: dict[str, Names] = field(default_factory=dict)
    dayfirst: bool | None = None
    yearfirst: bool | None = None
    decimal: Literal["point", "comma"] | None = None
    timezone: str | None = None


def as_list(setting: str | list[str] | None) -> list[str]:
    """The values of a setting that takes one or several."""
    return [setting] if isinstance(setting, str) else list(setting or [])
