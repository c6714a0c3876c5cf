"""Turn a file into a frame of raw cells under its header, indexed by line number."""

import csv
import io
import re
from collections.abc import Callable, Collection, Sequence
from itertools import islice
from pathlib import Path
from unicodedata import normalize

import chardet
import clevercsv
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from aeroprog.errors import UserError, listing

TEXT, WORKBOOKS = (".csv", ".tsv", ".txt"), (".xlsx", ".xlsm", ".xls", ".ods")
SUFFIXES = (*TEXT, *WORKBOOKS, ".parquet")
MAX_BYTES = 2 * 1024**3
HEADER_WITHIN = 50  # lines
OVERFLOW = "\0overflow"  # a column that marks rows with more cells than the header
_LETTER = re.compile(r"[^\W\d_]")


def key(name: object) -> str:
    """A name without the case, spacing and punctuation that people vary."""
    return re.sub(r"[\W_]+", "", normalize("NFKC", str(name)).casefold())


def read_cells(path: Path, wanted: Collection[str] = (), sheet: str | None = None) -> pd.DataFrame:
    """Read the table whose header best matches the `wanted` column names."""
    try:
        if path.stat().st_size > MAX_BYTES:
            raise UserError(f"{path.name} is over the limit of 2 GiB. Export a shorter period.")
        if path.suffix.lower() == ".parquet":
            return frame_cells(pd.read_parquet(path))
        if path.suffix.lower() in WORKBOOKS:
            return _workbook_cells(path, wanted, sheet)
        return _text_cells(path, wanted)
    except (UserError, MemoryError):
        raise
    except Exception as error:  # each file library has its own errors for a damaged file
        reason = str(error).partition("\n")[0]
        raise UserError(f"{path.name} cannot be read ({reason}). Export it again.") from None


def frame_cells(frame: pd.DataFrame) -> pd.DataFrame:
    """Number a frame's rows as a file's would be, with a named index as columns."""
    cells = frame.reset_index(drop=not any(frame.index.names)).rename(columns=str)
    return cells.set_axis(pd.RangeIndex(2, len(cells) + 2))


def _header_rank(wanted: Collection[str]) -> Callable[[Sequence[str]], tuple[int, int]]:
    """A header has the most wanted names; failing that, the most cells that are words."""
    keys = {key(name) for name in wanted}

    def rank(row: Sequence[str]) -> tuple[int, int]:
        words = list(filter(_LETTER.search, row))
        return len(keys & set(map(key, words))), len(words)

    return rank


def _find_header(rows: Sequence[Sequence[str]], wanted: Collection[str], file: str) -> int:
    filled = [i for i, row in enumerate(rows) if any(cell.strip() for cell in row)]
    if not filled:
        raise UserError(f"{file} is empty. Export it again, with a header row.")
    rank = _header_rank(wanted)
    return max(filled, key=lambda i: rank(rows[i]))


def _names(header: Sequence[str]) -> list[str]:
    return [" ".join(name.strip().lstrip("#").split()) for name in header]


def _workbook_cells(path: Path, wanted: Collection[str], sheet: str | None) -> pd.DataFrame:
    sheets = pd.read_excel(
        path, sheet_name=None, header=None, dtype=object, na_filter=False, engine="calamine"
    )
    texts = {name: grid.map(_cell_text).astype("str") for name, grid in sheets.items()}
    heads = {name: grid.head(HEADER_WITHIN).to_numpy().tolist() for name, grid in texts.items()}
    if sheet is None:
        rank = _header_rank(wanted)
        matches = {name: max(map(rank, head))[0] for name, head in heads.items() if head}
        best = [name for name in matches if matches[name] == max(matches.values())]
    else:
        best = [name for name in sheets if key(name) == key(sheet)]
    if len(best) != 1:
        raise UserError(
            f"{path.name} has the sheets {listing(sheets)}, and no single one holds the table. "
            "Name it with dataset.tables.TABLE.sheet=SHEET, or save it as a file of its own."
        )
    header = _find_header(heads[best[0]], wanted, path.name)
    cells = sheets[best[0]].iloc[header + 1 :]
    columns = [_typed(cells[i], texts[best[0]][i].iloc[header + 1 :]) for i in cells]
    names = _names(heads[best[0]][header])
    return pd.concat(columns, axis=1).set_axis(names, axis=1).set_axis(cells.index + 1)


def _cell_text(cell: object) -> str:
    if hasattr(cell, "total_seconds"):  # a duration, such as [h]:mm
        minutes, seconds = divmod(round(cell.total_seconds()), 60)
        return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    return str(cell)


def _typed(cells: pd.Series, text: pd.Series) -> pd.Series:
    """Keep a workbook's numbers as numbers: their decimal mark is not in doubt."""
    filled = cells[text != ""]
    numeric = pd.api.types.infer_dtype(filled) in ("floating", "mixed-integer-float")
    return filled.astype(float).reindex(cells.index) if numeric else text


def _text_cells(path: Path, wanted: Collection[str]) -> pd.DataFrame:
    raw = path.read_bytes()
    text = raw.decode(chardet.detect(raw, max_bytes=len(raw) + 1)["encoding"] or "utf-8")
    lines = list(islice(io.StringIO(text[:1_000_000], newline=""), HEADER_WITHIN))
    dialect = clevercsv.Sniffer().sniff("".join(lines), delimiters=",;\t|") if lines else None
    delimiter = (dialect and dialect.delimiter) or ","
    rows = [next(csv.reader([line], delimiter=delimiter), []) for line in lines]
    header = _find_header(rows, wanted, path.name)
    body = text[sum(map(len, lines[: header + 1])) :]
    cells = _split(body, delimiter, len(rows[header]), path.name)
    cells.index += header + 2
    cells.attrs["delimiter"] = delimiter
    return cells.set_axis([*_names(rows[header]), OVERFLOW], axis=1)


def _split(body: str, delimiter: str, width: int, file: str) -> pd.DataFrame:
    """Split text into `width` columns and an overflow flag, indexed by lines from 0."""
    ragged: dict[int, list[str]] = {}

    def set_aside(row: pa.csv.InvalidRow) -> str:
        ragged[row.number - 1] = next(csv.reader([row.text], delimiter=delimiter))
        return "skip"

    names = [str(i) for i in range(width)]
    table = pa.csv.read_csv(
        pa.py_buffer((body + "\n").encode()),
        pa.csv.ReadOptions(column_names=names, use_threads=False),
        pa.csv.ParseOptions(
            delimiter=delimiter,
            newlines_in_values=True,
            ignore_empty_lines=False,
            invalid_row_handler=set_aside,
        ),
        pa.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.large_string())),
    )
    cells = table.to_pandas().assign(overflow=False)
    if ragged:
        cells.index = np.delete(np.arange(len(cells) + len(ragged)), list(ragged))
        padded = [[*(row + [""] * width)[:width], any(row[width:])] for row in ragged.values()]
        extra = pd.DataFrame(padded, index=list(ragged), columns=cells.columns)
        cells = pd.concat([cells, extra]).sort_index()
    if '"' in body:
        breaks = sum(pc.count_substring(pa.array(cells[name]), "\n").to_numpy() for name in names)
        if np.max(breaks) > HEADER_WITHIN or (np.ravel(breaks)[-1] and body.count('"') % 2):
            raise UserError(f'{file} has a quotation mark (") that is never closed. Remove it.')
        cells.index += np.cumsum(breaks) - breaks
    # The added line break ends the last row, or makes an empty one.
    return cells.iloc[:-1] if not body or body.endswith("\n") else cells
