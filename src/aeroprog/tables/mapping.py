"""Take a table's columns and rows from one file or sheet, as the user's mapping says."""

import re
from collections.abc import Collection
from dataclasses import dataclass

import pandas as pd

from aeroprog.errors import UserError, listing
from aeroprog.tables.cells import OVERFLOW, key
from aeroprog.tables.columns import as_text
from aeroprog.tables.layout import Layout, Names, as_list
from aeroprog.tables.pieces import Piece, matches

_DATE_NAME = re.compile(r"((?<![A-Za-z])(?i:date)|Date)(?![a-z])")  # but not "updated"
_TIME_OF_DAY = r"(?i)(\d\d?:\d\d(:\d\d([.,]\d+)?)? ?([ap]m|z|utc)?|\d{4} ?(z|utc))"
_BARE_TIME_OF_DAY = r"([01]?\d|2[0-3])?[0-5]?\d"  # a spreadsheet turns 0815 into 815


@dataclass
class Mapped:
    """One piece's rows, indexed by line. Empty rows and repeated headers are left out."""

    cells: pd.DataFrame  # raw, under our names
    unused: pd.DataFrame  # the other named columns
    too_long: pd.Series  # whether a row has more cells than the header
    filtered: int  # how many rows `where` and `unless` left out
    unmatched: set[str]  # their values that no row has
    notes: list[str]


class Mapper:
    """Applies a table's mapping to one of its pieces."""

    def __init__(self, table: str, layout: Layout, names: Names, piece: Piece) -> None:
        self.setting = f"dataset.tables.{table}"
        self.layout = layout
        self.names = names
        self.piece = piece
        self.cells = piece.cells.drop(columns=OVERFLOW, errors="ignore")
        self.headers = list(self.cells.columns)
        self.used: set[int] = set()  # positions in `headers`
        self.unmatched: set[str] = set()
        self.notes: list[str] = []

    def apply(self, needed: Collection[str]) -> Mapped:
        """The piece under our names. It is an error if it lacks a `needed` column."""
        columns = self._known_columns(needed)
        if "time" in columns:
            columns["time"] = self._with_date(columns["time"])
        wanted = self._wanted_rows(columns)
        unused = self._take_others(columns)
        filled = self._filled_rows()
        kept = filled & wanted
        too_long = self.piece.cells.get(OVERFLOW, pd.Series(False, self.cells.index))
        return Mapped(
            cells=pd.DataFrame(columns)[kept],
            unused=unused[kept],
            too_long=too_long[kept],
            filtered=int((filled & ~wanted).sum()),
            unmatched=self.unmatched,
            notes=self.notes,
        )

    def _take(self, header: str) -> pd.Series | None:
        """The column of that name, if there is one. An exact spelling goes before a loose one."""
        found = [i for i, name in enumerate(self.headers) if name == header]
        found = found or [i for i, name in enumerate(self.headers) if key(name) == key(header)]
        if len(found) > 1:
            raise UserError(
                f"{self.piece.label} has several columns named '{header}'. Rename all but one."
            )
        self.used.update(found)
        return self.cells.iloc[:, found[0]] if found else None

    def _need(self, header: str, remedy: str) -> pd.Series:
        cells = self._take(header)
        if cells is None:
            raise UserError(
                f"{self.piece.label} has no column '{header}'. "
                f"Found: {listing(filter(None, self.headers), 30)}. {remedy}."
            )
        return cells

    def _known_columns(self, needed: Collection[str]) -> dict[str, pd.Series]:
        columns = {}
        for ours in [*self.layout.required, *self.layout.optional]:
            theirs = self.names.columns.get(ours, ours)
            cells: pd.Series | None
            if ours in self.names.constants:
                cells = self._constant(ours)
            elif ours in needed:
                cells = self._need(theirs, f"Map one with {self.setting}.columns.{ours}=NAME")
            else:
                cells = self._take(theirs)
            if cells is not None:
                columns[ours] = cells
        return columns

    def _constant(self, ours: str) -> pd.Series:
        fields = {"file": self.piece.stem, "sheet": self.piece.sheet}
        text = pd.Series("", self.cells.index, dtype="str")
        for part in re.split(r"(\{.+?\})", self.names.constants[ours]):
            name = part[1:-1]
            if part != f"{{{name}}}":
                text += part
            elif name in fields:
                text += fields[name]
            else:
                text += as_text(self._need(name, f"Correct {self.setting}.constants.{ours}"))
        return text

    def _with_date(self, time: pd.Series) -> pd.Series:
        """Put the table's one date column before bare times of day."""
        dates = [name for name in self.headers if _DATE_NAME.search(name) and name != time.name]
        sample = as_text(time.head(1000))
        sample = sample[sample.str.match(r"\d")]
        pattern = _TIME_OF_DAY
        if self.layout.required.get("time") == "time":  # elsewhere, 815 may count cycles
            pattern += f"|{_BARE_TIME_OF_DAY}"
        if len(dates) != 1 or sample.str.fullmatch(pattern).sum() <= len(sample) / 2:
            return time
        clock = as_text(time)
        clock = clock.mask(clock.str.fullmatch(r"\d{1,3}"), clock.str.zfill(4))
        clock = clock.str.replace(r"^(\d\d)(\d\d)(\D*)$", r"\1:\2\3", regex=True)
        day = as_text(self._take(dates[0])).str.removesuffix(" 00:00:00")
        self.notes.append(f"the time is {dates[0]} and {time.name} together.")
        return (day + " " + clock).str.strip()

    def _wanted_rows(self, columns: dict[str, pd.Series]) -> pd.Series:
        """The rows that pass every `where`, and no `unless`. Either names our column or theirs."""
        wanted = pd.Series(True, self.cells.index)
        for setting, filters in {"where": self.names.where, "unless": self.names.unless}.items():
            for column, patterns in filters.items():
                cells = columns.get(column)
                if cells is None:
                    cells = self._need(column, f"Correct {self.setting}.{setting}")
                listed = self._listed(as_text(cells), as_list(patterns), f"{setting}.{column}")
                wanted &= listed if setting == "where" else ~listed
        return wanted

    def _listed(self, text: pd.Series, patterns: list[str], setting: str) -> pd.Series:
        values = text.unique().tolist()
        listed = []
        for pattern in patterns:
            found = [value for value in values if matches(value, [pattern])]
            if not found:
                self.unmatched.add(f"{setting}={pattern}")
            listed += found
        return text.isin(listed)

    def _take_others(self, columns: dict[str, pd.Series]) -> pd.DataFrame:
        """Add further columns if the layout reads them. Name the rest, and return those."""
        known = {*self.layout.required, *self.layout.optional}
        unused = {}
        nameless = []
        for i, header in enumerate(self.headers):
            cells = self.cells.iloc[:, i]
            if i in self.used:
                continue
            if not key(header) or header.startswith("Unnamed: "):
                if as_text(cells).ne("").any():
                    nameless.append(f"column {i + 1} (no name)")
            elif self.layout.others is None or header.casefold() in {*columns, *known}:
                unused[header] = cells
            else:
                columns[header.casefold()] = cells
                self.used.add(i)
        if unused or nameless:
            self.notes.append(f"these columns are not used: {listing([*unused, *nameless], 100)}.")
        return pd.DataFrame(unused, self.cells.index)

    def _filled_rows(self) -> pd.Series:
        """The rows in which some used cell is neither empty nor a repeat of its header."""
        blank = pd.Series(True, self.cells.index)
        for i in sorted(self.used):  # each column looks only at the rows that are still in doubt
            text = as_text(self.cells.iloc[:, i][blank])
            blank[blank] = text.isin(["", self.headers[i]]).to_numpy()
        return ~blank
