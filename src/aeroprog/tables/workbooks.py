"""Read the sheets of an Excel or OpenDocument workbook into cells."""

import io
from contextlib import suppress
from datetime import timedelta

import pandas as pd
from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    MergedCellsNotSupported,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from aeroprog.errors import UserError
from aeroprog.tables.text import HEADER_WITHIN


class Sheet:
    """One sheet, with the same `head` and `cells` as `DelimitedText`."""

    def __init__(self, sheet: CalamineSheet, hidden: bool) -> None:
        self.hidden = hidden
        self.values = pd.DataFrame(sheet.to_python(skip_empty_area=False), dtype=object)
        with suppress(MergedCellsNotSupported):  # in .ods files
            self._fill_merged(sheet)
        self.text = self.values.map(_cell_text).astype("str")
        self.head: list[list[str]] = self.text.head(HEADER_WITHIN).to_numpy().tolist()

    def cells(self, first_row: int, width: int) -> pd.DataFrame:
        """The rows from `first_row` on, by line: `width` columns, then whether a row has more."""
        values = self.values.iloc[first_row:]
        text = self.text.iloc[first_row:]
        cells = pd.DataFrame({i: _keep_numbers(values[i], text[i]) for i in text.columns})
        beyond = cells.columns[width:]
        cells = cells.reindex(columns=range(width)).assign(overflow=text[beyond].ne("").any(axis=1))
        cells.index += 1
        cells.attrs["hidden"] = self.hidden
        return cells

    def _fill_merged(self, sheet: CalamineSheet) -> None:
        """A cell that is merged over several rows holds its value for each of them."""
        rows, columns = self.values.shape
        for (top, left), (bottom, _) in sheet.merged_cell_ranges:
            if top < rows and left < columns:
                self.values.iloc[top : bottom + 1, left] = self.values.iat[top, left]


def read_workbook(content: bytes, file: str) -> dict[str, Sheet]:
    """The worksheets, by name."""
    sheets = {}
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        for about in book.sheets_metadata:
            if about.typ == SheetTypeEnum.WorkSheet:
                sheet = book.get_sheet_by_name(about.name, load_merged_cells=True)
                sheets[about.name] = Sheet(sheet, about.visible != SheetVisibleEnum.Visible)
    except CalamineError as error:
        raise UserError(
            f"{file} cannot be read as a workbook ({error}). Some systems give that name to XML, "
            "HTML or text. Open it in Excel, and save it as .xlsx with no password."
        ) from None
    return sheets


def _cell_text(cell: object) -> str:
    if isinstance(cell, timedelta):  # a format such as [h]:mm:ss.000
        minutes, milliseconds = divmod(round(cell.total_seconds() * 1000), 60_000)
        clock = f"{minutes // 60}:{minutes % 60:02}:{milliseconds / 1000:06.3f}"
        return clock.removesuffix(".000")
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    return str(cell)


def _keep_numbers(values: pd.Series, text: pd.Series) -> pd.Series:
    """A column of numbers with decimals stays numbers: their decimal mark is not in doubt."""
    filled = values[text != ""]
    numeric = pd.api.types.infer_dtype(filled) in ("floating", "mixed-integer-float")
    if numeric and text.str.contains(".", regex=False).any():
        return filled.astype(float).reindex(values.index)
    return text
