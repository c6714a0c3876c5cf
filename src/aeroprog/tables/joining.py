"""Join a table's files and sheets into one frame, and remember where each row came from."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from aeroprog.errors import listing, unknown
from aeroprog.tables.cells import key
from aeroprog.tables.columns import as_text
from aeroprog.tables.findings import Findings
from aeroprog.tables.layout import Layout, Names
from aeroprog.tables.mapping import Mapped, Mapper
from aeroprog.tables.pieces import Piece


@dataclass
class Lines:
    """How a joined table's rows are numbered: line L of `files[i]` is row `offsets[i]` + L."""

    files: list[str]
    offsets: np.ndarray

    @property
    def label(self) -> str:
        """What messages call the whole table."""
        return listing(self.files, 2)

    def locate(self, rows: Sequence[int]) -> pd.DataFrame:
        """The `file` and `line` of each row."""
        piece = np.searchsorted(self.offsets, rows) - 1
        lines = np.asarray(rows, int) - self.offsets[piece]
        return pd.DataFrame({"file": np.array(self.files, object)[piece], "line": lines})


def join(
    table: str, layout: Layout, names: Names, pieces: list[Piece], findings: Findings
) -> tuple[Mapped, Lines]:
    """The pieces' cells, still raw, so that one piece can settle another's dates and decimals."""
    known = [*layout.required, *layout.optional]
    strangers = [column for column in [*names.columns, *names.constants] if column not in known]
    if strangers:
        raise unknown(f"column of dataset.tables.{table} named", strangers[0], known)
    headers = [set(map(key, piece.cells.columns)) for piece in pieces]
    parts = [
        Mapper(table, layout, names, piece).apply(_needed(layout, names, own, headers))
        for piece, own in zip(pieces, headers, strict=True)
    ]

    last_lines = [piece.cells.index.max() if len(piece.cells) else 0 for piece in pieces]
    lines = Lines([piece.label for piece in pieces], np.cumsum([0, *last_lines[:-1]]))
    joined = Mapped(
        cells=_stack([part.cells for part in parts], lines),
        unused=_stack([part.unused for part in parts], lines),
        too_long=_stack([part.too_long.to_frame("flag") for part in parts], lines).flag,
        filtered=sum(part.filtered for part in parts),
        unmatched=set.intersection(*(part.unmatched for part in parts)),
        notes=[],
    )
    delimiters = {piece.cells.attrs.get("delimiter") for piece in pieces}
    joined.cells.attrs["delimiter"] = delimiters.pop() if len(delimiters) == 1 else None
    _report(table, joined, parts, lines, findings)
    return joined, lines


def _needed(layout: Layout, names: Names, own: set[str], headers: list[set[str]]) -> set[str]:
    """The columns that the piece with the header `own` must have, given all pieces' headers."""
    needed = layout.required.keys() - layout.may_be_blank
    for ours in [*layout.may_be_blank, *names.columns]:
        theirs = key(names.columns.get(ours, ours))
        example = next((header for header in headers if theirs in header), None)
        # A column that only this piece has may be the missing one, under another name.
        if example is None or (ours in layout.required and own - example):
            needed.add(ours)
    return needed


def _stack(frames: list[pd.DataFrame], lines: Lines) -> pd.DataFrame:
    """One under another. A column whose type differs between them becomes text."""
    if len(frames) == 1:
        return frames[0]
    types = defaultdict(set)
    for frame in frames:
        for column, dtype in frame.dtypes.items():
            types[column].add(dtype)
    renumbered = []
    for frame, offset in zip(frames, lines.offsets, strict=True):
        texts = {column: as_text(frame[column]) for column in frame if len(types[column]) > 1}
        renumbered.append(frame.assign(**texts).set_axis(frame.index + offset))
    return pd.concat(renumbered)


def _report(
    table: str, joined: Mapped, parts: list[Mapped], lines: Lines, findings: Findings
) -> None:
    """Say each thing once, however many pieces it is true of."""
    files_by_note = defaultdict(list)
    for file, part in zip(lines.files, parts, strict=True):
        for note in part.notes:
            files_by_note[note].append(file)
        for column in joined.cells.columns.difference(part.cells.columns):
            files_by_note[f"there is no column {column}, so it is blank there."].append(file)
    for note, files in files_by_note.items():
        findings.notes.append(f"{listing(files, 2)}: {note}")
    if joined.filtered:
        findings.notes.append(
            f"{lines.label}: the filters of dataset.tables.{table} keep {len(joined.cells):,} "
            f"rows, and leave out {joined.filtered:,}."
        )
    if joined.unmatched:
        findings.warnings.append(
            f"{lines.label}: no row matches {listing(sorted(joined.unmatched))}. "
            f"Check the spelling in dataset.tables.{table}."
        )
