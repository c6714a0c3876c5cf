"""Turn a file into a frame of raw cells under its header, indexed by line number."""

import csv
import io
import lzma
import re
import zipfile
import zlib
from collections.abc import Collection, Sequence
from itertools import zip_longest
from pathlib import Path
from unicodedata import normalize

import clevercsv
import pandas as pd
import pyarrow as pa
from pandas.io.common import get_handle

from aeroprog.errors import UserError, listing
from aeroprog.tables.findings import Findings
from aeroprog.tables.text import DelimitedText
from aeroprog.tables.workbooks import Sheet, read_workbook

WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
SUFFIXES = (".csv", ".tsv", ".txt", *WORKBOOKS, ".parquet")
COMPRESSED = (".gz", ".bz2", ".xz", ".zip")
MAX_BYTES = 2 * 1024**3
OVERFLOW = "\0overflow"  # a column that marks rows with more cells than the header
_LETTER = re.compile(r"[^\W\d_]")
_NUMBER_OR_DATE = re.compile(r"[-+.]?\d")
# What the libraries raise for a damaged file. zipfile raises RuntimeError for a password.
_DAMAGED = (
    OSError,
    EOFError,
    ValueError,
    RuntimeError,
    clevercsv.Error,
    csv.Error,
    lzma.LZMAError,
    zipfile.BadZipFile,
    zlib.error,
    pa.ArrowException,
)

Row = Sequence[str]


def key(name: object) -> str:
    """A name without the case, spacing and punctuation that people vary."""
    return re.sub(r"[\W_]+", "", normalize("NFKC", str(name)).casefold())


def unpacked_name(path: Path) -> Path:
    """`messages.csv` for `messages.csv.gz`."""
    return path.with_suffix("") if path.suffix.lower() in COMPRESSED else path


def read_cells(path: Path, wanted: Collection[str], findings: Findings) -> pd.DataFrame:
    """Read a file's one table: the sheet whose header has most of the `wanted` column names."""
    sheets = read_sheets(path, wanted)
    if not sheets:
        raise UserError(f"{path.name} is empty. Export it again, with a header row.")
    keys = set(map(key, wanted))
    matches = {name: count_wanted(cells.columns, keys) for name, cells in sheets.items()}
    best = [name for name in sheets if matches[name] == max(matches.values())]
    if len(best) != 1:
        raise UserError(
            f"{path.name} has the sheets {listing(sheets)}, and no single one holds the table. "
            "Save it as a file of its own."
        )
    cells = sheets.pop(best[0])
    note = f"These sheets of workbooks are not read: {listing(sheets)}."
    if sheets and note not in findings.notes:  # once, however many flights have them
        findings.notes.append(note)
    if best[0]:  # in a workbook, no row is longer than the header
        del cells[OVERFLOW]
    return cells


def read_sheets(
    path: Path, wanted: Collection[str], header: Row | None = None
) -> dict[str, pd.DataFrame]:
    """Each sheet that is not empty, by name. A file that is no workbook has one, named "".

    The header is found with the help of the `wanted` names, unless `header` gives it.
    """
    suffix = unpacked_name(path).suffix.lower()
    try:
        content = _unpack(path)
        if suffix == ".parquet":
            return {"": frame_cells(pd.read_parquet(io.BytesIO(content)))}
        if not content:
            return {}
        grids: dict[str, Sheet | DelimitedText] = {}
        if suffix in WORKBOOKS:
            grids.update(read_workbook(content, path.name))
        else:
            grids[""] = DelimitedText(content, path.name)
        del content  # frees its memory for the cells
        return {
            name: _under_header(grid, wanted, header)
            for name, grid in grids.items()
            if any(cell.strip() for row in grid.head for cell in row)
        }
    except _DAMAGED as error:
        reason = str(error).partition("\n")[0]
        raise UserError(
            f"{path.name} cannot be read ({reason}). Export it again, as one plain file."
        ) from None


def frame_cells(frame: pd.DataFrame) -> pd.DataFrame:
    """Number a frame's rows as a file's would be, with a named index as columns."""
    cells = frame.reset_index(drop=not any(frame.index.names)).rename(columns=str)
    return cells.set_axis(pd.RangeIndex(2, len(cells) + 2))


def _unpack(path: Path) -> bytes:
    if _unpacked_size(path) > MAX_BYTES:
        raise UserError(
            f"{path.name} holds more than the limit of 2 GiB. Split it into several files."
        )
    with get_handle(path, "rb", compression="infer", is_text=False) as file:
        return file.handle.read()


def _unpacked_size(path: Path) -> int:
    """In bytes, found without holding the content. Counting stops past the limit."""
    if path.suffix.lower() in (".zip", *WORKBOOKS) and zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            return sum(member.file_size for member in archive.infolist())
    if path.suffix.lower() not in COMPRESSED:
        return path.stat().st_size
    size = 0
    with get_handle(path, "rb", compression="infer", is_text=False) as file:
        while size <= MAX_BYTES:
            block = file.handle.read(2**20)
            if not block:
                break
            size += len(block)
    return size


def _under_header(
    grid: Sheet | DelimitedText, wanted: Collection[str], header: Row | None
) -> pd.DataFrame:
    first_row = 0
    if header is None:
        rows = [[" ".join(cell.strip().lstrip("#").split()) for cell in row] for row in grid.head]
        header, first_row = _find_header(rows, set(map(key, wanted)))
    return grid.cells(first_row, len(header)).set_axis([*header, OVERFLOW], axis=1)


def count_wanted(names: Row, keys: set[str]) -> int:
    """How many of `keys` a header has."""
    return len(keys & set(map(key, names)))


def _find_header(rows: Sequence[Row], keys: set[str]) -> tuple[Row, int]:
    """The columns' names, and the first row below them.

    A header has the most wanted names; failing that, the most cells that are words. The row
    below or above it is part of it if the two together name more columns.
    """

    def rank(line: int) -> tuple[int, int, bool]:
        words = list(filter(_LETTER.search, rows[line]))
        return count_wanted(words, keys), len(words), any(rows[line])

    best = max(range(len(rows)), key=rank)
    single = rows[best]
    for other in (best + 1, best - 1):
        if not 0 <= other < len(rows) or not any(rows[other]):
            continue
        if any(map(_NUMBER_OR_DATE.match, rows[other])):
            continue
        top, bottom = sorted([best, other])
        both = _join_rows(rows[top], rows[bottom], keys)
        gained = count_wanted(both, keys) - count_wanted(single, keys)
        more_names = len(set(both) - {""}) > len(set(single) - {""})
        is_title_or_data = rows[other][0] not in ("", single[0])
        if gained > 0 or (gained == 0 and more_names and not is_title_or_data):
            return both, bottom + 1
    return single, best + 1


def _join_rows(top: Row, bottom: Row, keys: set[str]) -> Row:
    """Name each column by both rows, or by one alone if that is a wanted name."""
    names = []
    group = ""  # an upper cell also heads the columns to its right that have only a lower one
    for upper, lower in zip_longest(top, bottom, fillvalue=""):
        if lower in ("", upper):
            group = ""
            names.append(upper)
            continue
        group = upper or group
        joined = f"{group} {lower}".strip()
        choices = [joined, lower, upper] if bottom.count(lower) == 1 else [joined, upper]
        names.append(next((name for name in choices if key(name) in keys), joined))
    return names
