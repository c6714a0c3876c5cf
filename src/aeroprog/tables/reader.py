"""Read a folder of named tables into typed frames, and account for every row."""

import re
from collections.abc import Mapping
from pathlib import Path
from unicodedata import normalize

import pandas as pd

from aeroprog.errors import UserError, listing, unknown
from aeroprog.tables.cells import OVERFLOW, SUFFIXES, frame_cells, key, read_cells
from aeroprog.tables.columns import as_text, convert
from aeroprog.tables.findings import Findings
from aeroprog.tables.layout import Conventions, Kind, Layout, Names, Source

_EXPECTED = {"time": "a date", "number": "a number", "hours": "a number or H:MM"}
_DATE_NAME = re.compile(r"((?<![A-Za-z])(?i:date)|Date)(?![a-z])")  # but not "updated"
_TIME_OF_DAY = r"(?i)\d\d?:\d\d(:\d\d([.,]\d+)?)? ?([ap]m|z|utc)?"


class Reader:
    """Reads the tables of one source. Frames are indexed by line number in their file."""

    def __init__(
        self, source: Source, layouts: Mapping[str, Layout], conventions: Conventions
    ) -> None:
        self.source, self.layouts, self.conventions = source, layouts, conventions
        self.findings = Findings()
        self._files: dict[str, str] = {}
        self._spellings: dict[str, dict[str, str]] = {}
        self._zones: set[str] = set()
        for name in conventions.tables.keys() - layouts.keys():
            raise unknown("table in dataset.tables named", name, layouts)

    def optional(self, name: str) -> pd.DataFrame | None:
        """The table, or None if the source has none."""
        return self.table(name) if self.has(name) else None

    def has(self, name: str) -> bool:
        if isinstance(self.source, Path):
            return self._names(name).file is not None or bool(self._candidates(name))
        return name in self.source

    def table(self, name: str) -> pd.DataFrame:
        """The table's sound rows, without repeats. Absent optional columns stay absent."""
        layout = self.layouts[name]
        cells = self._cells(name)
        file = self._files[name]
        too_long = cells.pop(OVERFLOW) if OVERFLOW in cells else pd.Series(False, cells.index)
        cells, kinds, unused = self._select(name, cells)
        rows = len(cells)
        cells = self.reject(name, cells, too_long[cells.index], "has more cells than the header")
        converted = convert(cells, kinds, file, self.conventions)
        self._check_zones(converted.zones, file)
        frame = converted.values
        for column, bad in converted.unreadable.items():
            expected = _EXPECTED[converted.kinds[column]]
            reasons = f"{column} '" + bad[bad.index.isin(frame.index)] + f"' is not {expected}"
            if column in layout.required or (column in layout.optional and len(bad) > rows / 2):
                frame = frame.drop(reasons.index)
            else:  # the row's event is still worth having
                reasons += ": only that cell is left out"
            self.findings.reject(file, reasons.index, reasons)
        for column in layout.required:
            if column not in layout.may_be_blank:
                frame = self.reject(name, frame, frame[column].isna(), f"{column} is empty")
        if len(frame) < rows / 2:
            first = self.findings.rejected.query("file == @file").iloc[0]
            raise UserError(
                f"Most rows of {file} cannot be read. The first is line {first.line}: "
                f"{first.reason}. Correct the file, or its dataset.tables.{name}.columns."
            )
        for column, kind in converted.kinds.items():
            if kind == "id":
                frame[column] = self._one_spelling(frame[column], column, file)
        repeats = frame.duplicated()
        if layout.counted and unused.size and repeats.any():
            repeats = self._true_repeats(frame, unused, repeats, file)
        frame = self.reject(name, frame, repeats, "repeats an earlier row")
        self.findings.read.append(
            {"table": name, "file": file, "rows": rows, "columns": listing(frame.columns)}
        )
        return frame

    def reject(self, name: str, frame: pd.DataFrame, bad: pd.Series, reason: str) -> pd.DataFrame:
        """Leave out the `bad` rows of table `name`, and record each with its line."""
        if not bad.any():
            return frame
        self.findings.reject(self._files[name], frame.index[bad], reason)
        return frame[~bad]

    def _names(self, name: str) -> Names:
        return self.conventions.tables.get(name, Names())

    def _candidates(self, name: str) -> list[Path]:
        assert isinstance(self.source, Path)
        if file := self._names(name).file:
            return [path for path in [self.source / file] if path.is_file()]
        tables = (path for path in self.source.iterdir() if path.suffix.lower() in SUFFIXES)
        return sorted(p for p in tables if key(p.stem) == key(name) and p.name[0] not in "~.")

    def _cells(self, name: str) -> pd.DataFrame:
        if not isinstance(self.source, Path):
            if name not in self.source:
                raise UserError(f"The table '{name}' is needed. Given: {listing(self.source)}.")
            self._files[name] = name
            return frame_cells(self.source[name])
        paths, names, layout = self._candidates(name), self._names(name), self.layouts[name]
        if len(paths) != 1:
            found = paths or sorted(p for p in self.source.iterdir() if p.is_file())
            problem = "several files for" if paths else "no file for"
            raise UserError(
                f"{self.source} has {problem} the table '{name}' ({names.file or name + '.csv'}). "
                f"Found: {listing(p.name for p in found) or 'nothing'}. "
                f"Name one with dataset.tables.{name}.file=FILE."
            )
        self._files[name] = paths[0].name
        wanted = [
            names.columns.get(column, column) for column in (*layout.required, *layout.optional)
        ]
        return read_cells(paths[0], wanted, names.sheet)

    def _select(
        self, name: str, cells: pd.DataFrame
    ) -> tuple[pd.DataFrame, dict[str, Kind], pd.DataFrame]:
        """The layout's columns under our names, their kinds, and the other named columns.

        Empty rows and repeated headers are left out.
        """
        layout, mapped, file = self.layouts[name], self._names(name).columns, self._files[name]
        known = {**layout.required, **layout.optional}
        for column in mapped.keys() - known.keys():
            raise unknown(f"column in dataset.tables.{name}.columns named", column, known)
        headers = list(cells.columns)
        places: dict[str, int] = {}
        for column in known:
            theirs = mapped.get(column, column)
            found = [i for i, header in enumerate(headers) if key(header) == key(theirs)]
            found = [i for i in found if headers[i] == theirs] or found
            if len(found) > 1:
                raise UserError(f"{file} has several columns named '{theirs}'. Rename all but one.")
            if found:
                places[column] = found[0]
            elif column in layout.required or column in mapped:
                raise UserError(
                    f"{file} has no column '{theirs}'. "
                    f"Found: {listing(filter(None, headers), 30)}. "
                    f"Map one with dataset.tables.{name}.columns.{column}=NAME."
                )
        kinds = {column: known[column] for column in places}
        joined = self._join_date(cells, places["time"], file) if "time" in places else None
        ignored = {}
        for i, header in enumerate(headers):
            if i in (*places.values(), joined) or not key(header) or header.startswith("Unnamed: "):
                continue
            if layout.others is None or header.casefold() in {*places, *known}:
                ignored[i] = header
            else:
                places[header.casefold()], kinds[header.casefold()] = i, layout.others
        if ignored:
            self.findings.notes.append(
                f"{file}: these columns are not used: {listing(ignored.values())}."
            )
        chosen = cells.iloc[:, list(places.values())].set_axis(list(places), axis=1)
        blank = pd.Series(True, cells.index)
        for column in chosen:  # each column looks only at the rows that are still in doubt
            text = as_text(chosen.loc[blank, column])
            blank[blank] = ((text == "") | (text == headers[places[column]])).to_numpy()
        return chosen[~blank], kinds, cells.iloc[:, list(ignored)]

    def _true_repeats(
        self, frame: pd.DataFrame, unused: pd.DataFrame, alike: pd.Series, file: str
    ) -> pd.Series:
        """Where times give only the day or the hour, other columns can tell like rows apart."""
        # Such times are on a quarter hour in every time zone.
        if (frame["time"] == frame["time"].dt.floor("15min")).mean() < 0.9:
            return alike
        others = unused.astype("str").set_axis(range(unused.shape[1]), axis=1)
        repeats = frame.join(others).duplicated()
        if count := alike.sum() - repeats.sum():
            self.findings.notes.append(
                f"{file}: {count:,} rows differ from an earlier one only in "
                f"{listing(unused.columns)}. Their times are coarse, so each one counts. If they "
                "are repeats, delete those columns."
            )
        return repeats

    def _join_date(self, cells: pd.DataFrame, place: int, file: str) -> int | None:
        """Put the table's one date column before bare times of day, and return its position."""
        dates = [i for i, header in enumerate(cells) if _DATE_NAME.search(header) and i != place]
        sample = as_text(cells.iloc[:1000, place]).loc[lambda text: text.str.match(r"\d")]
        if len(dates) != 1 or not sample.str.fullmatch(_TIME_OF_DAY).sum() > len(sample) / 2:
            return None
        date, clock = cells.columns[dates[0]], cells.columns[place]
        day, time = (as_text(cells.iloc[:, i]) for i in (dates[0], place))
        both = (day.str.removesuffix(" 00:00:00") + " " + time).str.strip()
        cells.isetitem(place, both.mask(time == clock, time))  # a repeated header stays one
        self.findings.notes.append(f"{file}: the time is {date} and {clock} together.")
        return dates[0]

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

    def _check_zones(self, zones: set[str], file: str) -> None:
        self._zones |= zones
        if self._zones == {"local", "offset"} and self.conventions.timezone is None:
            raise UserError(
                f"{file}: some times state an offset from UTC and others, here or in another "
                "table, state none. Give the zone of the latter, as in dataset.timezone=UTC."
            )


def fold(identifier: str) -> str:
    """What all spellings of an id share. Match a trained model's ids with it."""
    return "".join(normalize("NFKC", identifier).casefold().split())
