"""Read a folder of named tables into typed frames, and account for every row."""

from collections.abc import Mapping
from pathlib import Path
from unicodedata import normalize

import numpy as np
import pandas as pd

from aeroprog.errors import UserError, listing, unknown
from aeroprog.tables.cells import frame_cells
from aeroprog.tables.columns import Converted, as_text, convert
from aeroprog.tables.findings import CellError, Findings
from aeroprog.tables.folder import is_misspelt
from aeroprog.tables.joining import Lines, join
from aeroprog.tables.layout import Conventions, Layout, Names, Source, as_list
from aeroprog.tables.pieces import Piece, TableFolder, matches

_EXPECTED = {
    "time": "a date",
    "month": "a month",
    "number": "a number",
    "hours": "a number or H:MM",
}
_TOTALS = r"(?i)(grand |fleet |sub-?)?totals?:?"
# What exports write in place of a removal date that has not come yet.
_NO_DATE_YET = [
    "in*service",
    "still *",
    "on*wing",
    "installed",
    "fitted",
    "not removed",
    "active",
    "current",
    "open",
    "present",
    # Placeholders that are no date at all, such as 31.12.9999, 00.00.0000 and 1/0/1900.
    "*9999*",
    "*1899*",
    "*1900*",
    "0000*",
    "00?00?00*",
    "0",
]


class Reader:
    """Reads the tables of one source.

    Frames are indexed by line number. In a table of several files or sheets, the numbers count
    on from one to the next: `reject` and `place` turn them back into a file and a line.
    """

    def __init__(
        self, source: Source, layouts: Mapping[str, Layout], conventions: Conventions
    ) -> None:
        strangers = sorted(conventions.tables.keys() - layouts.keys())
        if strangers:
            raise unknown("table in dataset.tables named", strangers[0], layouts)
        self.source = source
        self.layouts = layouts
        self.conventions = conventions
        self.findings = Findings()
        self._names = {name: conventions.tables.get(name, Names()) for name in layouts}
        self._lines: dict[str, Lines] = {}
        self._spellings: dict[str, dict[str, str]] = {}
        self._zones: set[str] = set()
        if isinstance(source, Path):
            self._folder = TableFolder(source, layouts, self._names, self.findings)

    def optional(self, name: str) -> pd.DataFrame | None:
        """The table, or None if the source has none."""
        return self.table(name) if self.has(name) else None

    def has(self, name: str) -> bool:
        if isinstance(self.source, Path):
            return self._folder.has(name)
        strangers = self.source.keys() - self.layouts.keys()
        misspelt = [given for given in strangers if is_misspelt(Path(given), name)]
        if misspelt and name not in self.source:
            raise unknown("table", misspelt[0], self.layouts)
        return name in self.source

    def table(self, name: str) -> pd.DataFrame:
        """The table's sound rows, without repeats. Absent optional columns stay absent."""
        layout = self.layouts[name]
        raw, lines = join(name, layout, self._names[name], self._pieces(name), self.findings)
        self._lines[name] = lines
        file = lines.label
        cells = self.reject(name, raw.cells, raw.too_long, "has more cells than the header")
        totals = as_text(cells.iloc[:, 0]).str.fullmatch(_TOTALS)
        cells = self.reject(name, cells, totals, "is a row of totals")
        converted = self._convert(name, cells)
        frame = self._drop_unreadable(name, converted, len(raw.cells) - totals.sum())
        for column, kind in converted.kinds.items():
            if kind == "id":
                frame[column] = self._one_spelling(frame[column], column, file)
            elif kind == "file" and isinstance(self.source, Path):
                listed = frame[column].dropna().str.replace("\\", "/")
                self.findings.used.update(self.source / path for path in listed)
        repeats = _repeated(frame) & (not layout.keeps_repeats)
        if layout.counted and raw.unused.size and repeats.any():
            repeats = self._true_repeats(frame, raw.unused, repeats, file)
        frame = self.reject(name, frame, repeats, "repeats an earlier row")
        self.findings.read.append(
            {"table": name, "file": file, "rows": len(raw.cells), "columns": listing(frame.columns)}
        )
        return frame

    def reject(self, name: str, frame: pd.DataFrame, bad: pd.Series, reason: str) -> pd.DataFrame:
        """Leave out the `bad` rows of table `name`, and record each with its line."""
        if not bad.any():
            return frame
        self._record(name, pd.Series(reason, frame.index[bad]))
        return frame[~bad]

    def place(self, name: str, row: int) -> str:
        """Where a row of table `name` came from, such as "removals.csv, line 7"."""
        file, line = self._lines[name].locate([row]).iloc[0]
        return f"{file}, line {line}"

    def _record(self, name: str, reasons: pd.Series) -> None:
        rows = self._lines[name].locate(reasons.index).assign(reason=reasons.to_numpy())
        for file, part in rows.groupby("file"):
            self.findings.reject(file, part.line, part.reason)

    def _pieces(self, name: str) -> list[Piece]:
        if isinstance(self.source, Path):
            return self._folder.pieces(name)
        if name not in self.source:
            raise UserError(f"The table '{name}' is needed. Given: {listing(self.source)}.")
        self.findings.used.add(Path(name))
        frame = self.source[name]
        if frame.shape == (0, 0):  # as from an empty list of rows, which names no columns
            theirs = self._names[name].columns
            frame = pd.DataFrame(columns=[theirs.get(c, c) for c in self.layouts[name].required])
        return [Piece(name, frame_cells(frame), name)]

    def _convert(self, name: str, cells: pd.DataFrame) -> Converted:
        layout = self.layouts[name]
        file = self._lines[name].label
        known = {**layout.required, **layout.optional}
        kinds = {column: known.get(column, layout.others or "text") for column in cells}
        try:
            converted = convert(cells, kinds, file, self.conventions)
        except CellError as error:
            _, row, problem = error.args
            raise UserError(f"{self.place(name, row)}: {problem}") from None
        self.findings.notes += converted.notes
        self._zones |= converted.zones
        if self._zones == {"local", "offset"} and self.conventions.timezone is None:
            raise UserError(
                f"{file}: some times state an offset from UTC and others, here or in another "
                "table, state none. Give the zone of the latter, as in dataset.timezone=UTC."
            )
        return converted

    def _drop_unreadable(self, name: str, converted: Converted, rows: int) -> pd.DataFrame:
        """Leave out the rows that lack a required value, and stop if those are most of `rows`."""
        layout = self.layouts[name]
        frame = converted.values
        for column, bad in converted.unreadable.items():
            if column in layout.may_be_blank and converted.kinds[column] == "time":
                bad = self._without_no_date_yet(name, column, bad, rows)
            expected = _EXPECTED[converted.kinds[column]]
            reasons = f"{column} '" + bad[bad.index.isin(frame.index)] + f"' is not {expected}"
            if column in layout.required or (column in layout.optional and len(bad) > rows / 2):
                frame = frame.drop(reasons.index)
            else:  # the row's event is still worth having
                reasons += ": only that cell is left out"
            self._record(name, reasons)
        for column in layout.required:
            if column not in layout.may_be_blank:
                frame = self.reject(name, frame, frame[column].isna(), f"{column} is empty")
        if len(frame) < rows / 2:
            lines = self._lines[name]
            rejected = self.findings.rejected
            first = rejected[rejected.file.isin(lines.files)].iloc[0]
            where = f"{first.file}, " if len(lines.files) > 1 else ""
            raise UserError(
                f"Most rows of {lines.label} cannot be read. The first is {where}line "
                f"{first.line}: {first.reason}. Correct the file, or dataset.tables.{name}.columns."
            )
        return frame

    def _without_no_date_yet(self, name: str, column: str, bad: pd.Series, rows: int) -> pd.Series:
        """The unreadable cells of a date that may be blank, without words such as "In service"."""
        patterns = [*_NO_DATE_YET, *as_list(self._names[name].blank)]
        words = [text for text in bad.unique() if matches(text, patterns)]
        if words:
            self.findings.notes.append(
                f"{self._lines[name].label}: in column {column}, '{listing(words)}' means that "
                "there is no date yet."
            )
        bad = bad[~bad.isin(words)]
        # If a frequent word meant that too, rejecting its rows would drop the parts that last.
        counts = bad.value_counts()
        if len(counts) and counts.max() > max(2, rows / 20):
            word = counts.idxmax()
            raise UserError(
                f"{self.place(name, bad.eq(word).idxmax())}: '{word}' in column '{column}' is not "
                f"a date. If it means that there is none yet, set dataset.tables.{name}.blank="
                f"'{word}'. To leave out its {counts.max():,} rows, set "
                f"dataset.tables.{name}.unless.{column}='{word}'."
            )
        return bad

    def _true_repeats(
        self, frame: pd.DataFrame, unused: pd.DataFrame, alike: pd.Series, file: str
    ) -> pd.Series:
        """Where times give only the day or the hour, other columns can tell like rows apart."""
        times = frame.select_dtypes("datetime")
        for column in times:
            known = times[column].dropna()
            # Coarse times are on a quarter hour in every time zone.
            if (known == known.dt.floor("15min")).mean() < 0.9:
                return alike
        others = unused.astype("str").set_axis(range(unused.shape[1]), axis=1)
        repeats = frame.join(others).duplicated()
        count = alike.sum() - repeats.sum()
        if count:
            self.findings.notes.append(
                f"{file}: {count:,} rows differ from an earlier one only in "
                f"{listing(unused.columns)}. Their times are coarse, so each one counts. If they "
                "are repeats, delete those columns."
            )
        return repeats

    def _one_spelling(self, values: pd.Series, column: str, file: str) -> pd.Series:
        """Give ids that differ only in case or spacing one spelling, across all tables."""
        spellings = self._spellings.setdefault(column, {})
        counts = values.value_counts().sort_index().sort_values(ascending=False, kind="stable")
        changes = {}
        for value in counts.index:
            usual = spellings.setdefault(fold(value), " ".join(value.split()))
            if usual != value:
                changes[value] = usual
        if not changes:
            return values
        merged = listing((f"'{old}' as '{new}'" for old, new in changes.items()), 3)
        self.findings.notes.append(f"{file}: in column {column}, read {merged}.")
        return values.map(changes).astype("str").fillna(values)


def _repeated(frame: pd.DataFrame) -> pd.Series:
    """`frame.duplicated()`. Hashing is slow, so only the rows that share a time are hashed."""
    times = frame.select_dtypes("datetime")
    if times.empty:
        return frame.duplicated()
    ticks = times.iloc[:, 0].to_numpy().view(np.int64)
    order = np.argsort(ticks, kind="stable")
    ties = np.flatnonzero(np.diff(ticks[order]) == 0)
    shares_time = np.zeros(len(frame), bool)
    shares_time[order[ties]] = True
    shares_time[order[ties + 1]] = True
    repeated = np.zeros(len(frame), bool)
    repeated[shares_time] = frame[shares_time].duplicated()
    return pd.Series(repeated, frame.index)


def fold(identifier: str) -> str:
    """What all spellings of an id share. Match a trained model's ids with it."""
    return "".join(normalize("NFKC", identifier).casefold().split())
