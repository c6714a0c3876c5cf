"""Gather a table's pieces: the files and sheets that hold its rows."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path

import pandas as pd

from aeroprog.errors import UserError, listing
from aeroprog.tables import folder
from aeroprog.tables.cells import count_wanted, key, read_sheets, unpacked_name
from aeroprog.tables.findings import Findings
from aeroprog.tables.layout import Layout, Names, as_list


@dataclass
class Piece:
    """The raw cells of one file, sheet or frame, indexed by line."""

    label: str  # what messages call it
    cells: pd.DataFrame
    stem: str = ""  # its file's name, without the suffix
    sheet: str = ""


def matches(text: str, patterns: Iterable[str]) -> bool:
    """Whether the text is one of the patterns, whatever its case. Only * and ? are special."""
    literal = (pattern.strip().casefold().replace("[", "[[]") for pattern in patterns)
    return any(fnmatchcase(text.strip().casefold(), pattern) for pattern in literal)


class TableFolder:
    """The tables of one folder. Each file or sheet that may belong to one is read, or named."""

    def __init__(
        self,
        path: Path,
        layouts: Mapping[str, Layout],
        names: Mapping[str, Names],
        findings: Findings,
    ) -> None:
        self.path = path
        self.layouts = layouts
        self.names = names
        self.findings = findings
        self.files = {table: folder.table_files(path, table, names[table]) for table in layouts}

    def has(self, table: str) -> bool:
        if self.files[table] or self.names[table].file:
            return True
        self._refuse_lookalikes(table)
        return False

    def pieces(self, table: str) -> list[Piece]:
        self._refuse_lookalikes(table)
        files = self.files[table]
        if not files:
            expected = listing(as_list(self.names[table].file)) or f"{table}.csv"
            raise UserError(
                f"{self.path} has no file for the table '{table}' ({expected}). "
                f"Found: {listing(folder.unread(self.path, [])) or 'nothing'}. "
                f"Name one with dataset.tables.{table}.file=FILE."
            )
        pieces = []
        for file in files:
            found = self._pieces_of(table, file)
            lacking = [self._lacking(table, piece.cells) for piece in found]
            is_readme = file.suffix.lower() == ".txt" and lacking == [self._needed(table)]
            if is_readme and len(files) > 1:
                continue
            self.findings.used.add(file)
            pieces += found
            if any(lacking):  # the mapping will name the column, so the other files can wait
                break
        if not pieces:
            raise UserError(
                f"{files[0].name} is empty, or has no header. Export it again, with a header row."
            )
        return pieces

    def _pieces_of(self, table: str, file: Path) -> list[Piece]:
        label = folder.label(file, self.path)
        stem = unpacked_name(file).stem
        sheets = self._read(table, file)
        if not sheets:
            self.findings.reject(label, [None], "is empty")
            return []
        if "" in sheets:
            return [Piece(label, sheets[""], stem)]
        chosen = self._choose_sheets(table, file, sheets)
        others = [name for name in sheets if name not in chosen]
        if others:
            self.findings.notes.append(
                f"{label}: these sheets are not read as '{table}': {listing(others, 30)}."
            )
        return [
            Piece(f"{label}, sheet {name}" if len(chosen) > 1 else label, sheets[name], stem, name)
            for name in chosen
        ]

    def _choose_sheets(self, table: str, file: Path, sheets: dict[str, pd.DataFrame]) -> list[str]:
        """Those that `sheet` names, else every visible one that has the table's columns."""
        patterns = as_list(self.names[table].sheet)
        if patterns:
            found = [
                [name for name in sheets if key(name) == key(pattern) or matches(name, [pattern])]
                for pattern in patterns
            ]
            chosen = [name for name in sheets if any(name in names for names in found)]
            chosen = chosen if all(found) else []
        else:
            chosen = self._fitting_sheets(table, sheets)
            is_shared = any(file in self.files[other] for other in self.files if other != table)
            if is_shared and len(chosen) > 1:  # another table's sheet may have these columns too
                chosen = [name for name in chosen if key(table) in key(name)]
        if not chosen:
            raise UserError(
                f"{file.name} has the sheets {listing(sheets)}. "
                f"Name those of the table '{table}' with dataset.tables.{table}.sheet=[SHEET,...]."
            )
        return chosen

    def _fitting_sheets(self, table: str, sheets: dict[str, pd.DataFrame]) -> list[str]:
        """A summary may share a column or two, so a sheet needs half as many as the best one."""
        visible = [name for name, cells in sheets.items() if not cells.attrs["hidden"]]
        lacks = {name: len(self._lacking(table, sheets[name])) for name in visible or sheets}
        complete = [name for name in lacks if lacks[name] == min(lacks.values())]
        wanted = set(map(key, self._wanted(table)))
        counts = {name: count_wanted(sheets[name].columns, wanted) for name in complete}
        return [name for name in complete if counts[name] >= max(counts.values()) / 2]

    def _read(self, table: str, file: Path) -> dict[str, pd.DataFrame]:
        return read_sheets(file, self._wanted(table), self.names[table].header)

    def _wanted(self, table: str) -> list[str]:
        """The headers that the layout and the mapping name."""
        layout = self.layouts[table]
        names = self.names[table]
        ours = [*layout.required, *layout.optional]
        theirs = [names.columns.get(column, column) for column in ours]
        return [*theirs, *names.where, *names.unless]

    def _needed(self, table: str) -> set[str]:
        """The keys of the headers that each piece of the table must have."""
        layout = self.layouts[table]
        names = self.names[table]
        ours = layout.required.keys() - {*layout.may_be_blank, *names.constants}
        return {key(names.columns.get(column, column)) for column in ours}

    def _lacking(self, table: str, cells: pd.DataFrame) -> set[str]:
        return self._needed(table) - set(map(key, cells.columns))

    def _refuse_lookalikes(self, table: str) -> None:
        """Stop at a file that nothing reads, but whose name and columns are like the table's."""
        taken = {file for files in self.files.values() for file in files}
        ours = self.files[table]
        setting = f"dataset.tables.{table}.file"
        for file in folder.lookalikes(self.path, table, self.names[table], taken):
            label = folder.label(file, self.path)
            if not ours and (folder.is_misspelt(file, table) or self._fits(table, file)):
                raise UserError(
                    f"{label} looks like the table '{table}'. To read it, set {setting}='{label}'. "
                    f'To do without that table, set {setting}="[]".'
                )
            if ours and self._fits(table, file):
                first = ours[0] if len(ours) == 1 else ours[0].parent
                own = folder.label(first, self.path)
                raise UserError(
                    f"{label} looks like more of the table '{table}'. Set {setting}="
                    f"\"['{own}','{label}']\" to read both, or \"['{own}']\" to leave it out. "
                    "In a name, * stands for any text."
                )

    def _fits(self, table: str, file: Path) -> bool:
        try:
            sheets = self._read(table, file)
        except UserError:  # it is no table, and is named with the other unread files
            return False
        return any(not self._lacking(table, cells) for cells in sheets.values())
