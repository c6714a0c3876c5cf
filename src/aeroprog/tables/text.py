"""Split delimited text, such as CSV, into cells."""

import csv
import io
from itertools import islice

import chardet
import clevercsv
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from aeroprog.errors import UserError

HEADER_WITHIN = 50  # lines


class DelimitedText:
    """A file's text, whose first rows can be searched for the header before the rest is split."""

    def __init__(self, content: bytes, file: str) -> None:
        encoding = chardet.detect(content, max_bytes=len(content) + 1)["encoding"]
        if encoding is None:
            raise UserError(f"{file} is not text. Export it again, as CSV or .xlsx.")
        self.file = file
        self.text = content.decode(encoding)
        start = io.StringIO(self.text[:1_000_000], newline="")
        self.lines = list(islice(start, HEADER_WITHIN))
        dialect = clevercsv.Sniffer().sniff("".join(self.lines), delimiters=",;\t|")
        # A file of one column has no delimiter.
        self.delimiter = dialect.delimiter if dialect and dialect.delimiter else ","

        self.head: list[list[str]] = []
        self._lines_before = [0]  # each row of `head`: a quoted cell can hold line breaks
        rows = csv.reader(self.lines, delimiter=self.delimiter)
        for row in rows:
            self.head.append(row)
            self._lines_before.append(rows.line_num)

    def cells(self, first_row: int, width: int) -> pd.DataFrame:
        """The rows from `first_row` on, by line: `width` columns, then whether a row has more."""
        skipped = self._lines_before[first_row]
        body = self.text[sum(map(len, self.lines[:skipped])) :]
        cells = _split(body, self.delimiter, width)
        if '"' in body:
            cells.index += self._quoted_breaks_above(cells.iloc[:, :width], body)
        # The line break that `_split` adds ends the last row, or makes an empty one.
        if not body or body.endswith("\n"):
            cells = cells.iloc[:-1]
        cells.index += skipped + 1
        cells.attrs["delimiter"] = self.delimiter
        return cells

    def _quoted_breaks_above(self, cells: pd.DataFrame, body: str) -> np.ndarray:
        """For each row, how many line breaks the cells of the rows above it hold."""
        breaks = np.zeros(len(cells), int)
        for name in cells:
            breaks += pc.count_substring(pa.array(cells[name]), "\n").to_numpy()
        runs_to_the_end = breaks[-1] > 0 and body.count('"') % 2 == 1
        if runs_to_the_end or breaks.max() > HEADER_WITHIN:
            raise UserError(
                f'{self.file} has a quotation mark (") that is never closed. Remove it.'
            )
        return np.cumsum(breaks) - breaks


def _split(body: str, delimiter: str, width: int) -> pd.DataFrame:
    """Split text into `width` columns and an overflow flag, with rows numbered from 0."""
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
    if not ragged:
        return cells
    cells.index = np.delete(np.arange(len(cells) + len(ragged)), list(ragged))
    padded = [[*(row + [""] * width)[:width], any(row[width:])] for row in ragged.values()]
    extra = pd.DataFrame(padded, index=list(ragged), columns=cells.columns)
    return pd.concat([cells, extra]).sort_index()
