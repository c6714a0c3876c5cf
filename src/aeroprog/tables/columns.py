"""Convert raw cells to the kind that each column should have."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
from pandas.api.types import is_datetime64_any_dtype, is_float_dtype, is_numeric_dtype

from aeroprog.tables import numbers
from aeroprog.tables.dates import parse_times
from aeroprog.tables.layout import Conventions, Kind

_COMPACT_DATE = r"(19|20)\d\d(0[1-9]|1[0-2])(0[1-9]|[12]\d|3[01])"  # no count of cycles is so high


@dataclass
class Converted:
    """Typed columns. A cell that is filled but unreadable is missing in `values`."""

    values: pd.DataFrame
    unreadable: dict[str, pd.Series]  # the text of those cells, by column and line
    kinds: dict[str, Kind]  # with "any" and "clock" settled
    zones: set[str]


def as_text(cells: pd.Series) -> pd.Series:
    """Cells as trimmed text, with "" for none and 7 for the float 7.0."""
    text = cells.astype("str").fillna("").str.strip()
    return text.str.removesuffix(".0") if is_float_dtype(cells) else text


def convert(
    cells: pd.DataFrame, kinds: Mapping[str, Kind], file: str, conventions: Conventions
) -> Converted:
    """Convert the columns that `kinds` names."""
    settled = {name: _settle(cells[name], kind) for name, kind in kinds.items()}
    text = {
        name: as_text(cells[name]) if kind in ("id", "text") else _plain(as_text(cells[name]))
        for name, kind in settled.items()
        if not _has_kind(cells[name], kind)
    }
    dates = {name: text.get(name, cells[name]) for name in settled if settled[name] == "time"}
    values, zones = parse_times(dates, file, conventions)
    numeric = {name: text[name] for name in text if settled[name] in ("number", "hours")}
    mark = conventions.decimal or numbers.decimal_mark(numeric, file, cells.attrs.get("delimiter"))
    unreadable = {}
    for name, kind in settled.items():
        if kind in ("id", "text"):
            values[name] = text[name].mask(text[name] == "")
        elif name in numeric:
            parse = numbers.parse_hours if kind == "hours" else numbers.parse_numbers
            values[name] = parse(text[name], mark)
        elif kind != "time":
            floats = cells[name].astype(float)
            values[name] = floats.mask(infinite := np.isinf(floats))
            if infinite.any():
                unreadable[name] = as_text(floats[infinite])
    for name in text:
        lost = text[name][values[name].isna()] if values[name].hasnans else text[name][:0]
        if len(lost) and len(filled := lost[~numbers.is_missing(lost)]):
            unreadable[name] = filled
    frame = pd.DataFrame({name: values[name] for name in kinds}, index=cells.index)
    return Converted(frame, unreadable, settled, zones)


def _plain(text: pd.Series) -> pd.Series:
    """Full-width digits and no-break spaces as ordinary ones."""
    return text if text.str.isascii().all() else text.str.normalize("NFKC")


def _has_kind(cells: pd.Series, kind: Kind) -> bool:
    if kind == "time":
        return bool(is_datetime64_any_dtype(cells))
    return kind in ("number", "hours") and is_numeric_dtype(cells)


def _settle(cells: pd.Series, kind: Kind) -> Kind:
    if kind not in ("any", "clock"):
        return kind
    if is_datetime64_any_dtype(cells):
        return "time" if kind == "clock" else "id"
    if kind == "clock" and as_text(cells.head(1000)).str.fullmatch(_COMPACT_DATE).mean() > 0.5:
        return "time"
    enough = 0.5 if kind == "clock" else 0.8  # types such as 737 and A320 are ids
    if is_numeric_dtype(cells) or numbers.numeric_share(_plain(as_text(cells))) >= enough:
        return "number"
    return "time" if kind == "clock" else "id"
