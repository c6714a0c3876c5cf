"""Convert raw cells to the kind that each column should have."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
from pandas.api.types import is_datetime64_any_dtype, is_float_dtype, is_numeric_dtype

from aeroprog.tables import numbers
from aeroprog.tables.dates import parse_times
from aeroprog.tables.layout import Conventions, Kind

_TEXTS = ("id", "text", "file")
_DATES = ("time", "month")
_NUMBERS = ("number", "hours")
_COMPACT_DATE = r"(19|20)\d\d(0[1-9]|1[0-2])(0[1-9]|[12]\d|3[01])"  # no count of cycles is so high


@dataclass
class Converted:
    """Typed columns. A cell that is filled but unreadable is missing in `values`."""

    values: pd.DataFrame
    unreadable: dict[str, pd.Series]  # the text of those cells, by column and line
    kinds: dict[str, Kind]  # with "any" and "clock" settled
    zones: set[str]  # as in `Times`
    notes: list[str]  # what was assumed


def as_text(cells: pd.Series) -> pd.Series:
    """Cells as trimmed text, with "" for none and 7 for the float 7.0."""
    text = cells.astype("str").fillna("").str.strip()
    return text.str.removesuffix(".0") if is_float_dtype(cells) else text


def convert(
    cells: pd.DataFrame, kinds: Mapping[str, Kind], file: str, conventions: Conventions
) -> Converted:
    """Convert the columns that `kinds` names."""
    settled = {name: _settle(cells[name], kind) for name, kind in kinds.items()}
    text = {}  # of the columns that are not typed yet
    for name, kind in settled.items():
        if kind in _TEXTS:
            text[name] = as_text(cells[name])
        elif not _has_kind(cells[name], kind):
            text[name] = _plain(as_text(cells[name]))

    dates = {name: text.get(name, cells[name]) for name in settled if settled[name] in _DATES}
    months = [name for name in settled if settled[name] == "month"]
    times = parse_times(dates, file, conventions, months)
    numeric = {name: text[name] for name in text if settled[name] in _NUMBERS}
    mark = conventions.decimal or numbers.decimal_mark(numeric, file, cells.attrs.get("delimiter"))

    values = {}
    unreadable = {}
    for name, kind in settled.items():
        if kind in _DATES:
            values[name] = times.values[name]
        elif kind in _TEXTS:
            values[name] = text[name].mask(text[name] == "")
        elif name in text:
            parse = numbers.parse_hours if kind == "hours" else numbers.parse_numbers
            values[name] = parse(text[name], mark)
        else:
            floats = cells[name].astype(float)
            values[name] = floats.mask(np.isinf(floats))
        if kind not in _TEXTS and values[name].hasnans:
            lost = _plain(as_text(cells[name][values[name].isna() & cells[name].notna()]))
            lost = lost[~numbers.is_missing(lost)]
            if len(lost):
                unreadable[name] = lost
    frame = pd.DataFrame(values, index=cells.index)
    return Converted(frame, unreadable, settled, times.zones, times.notes)


def _plain(text: pd.Series) -> pd.Series:
    """Full-width digits and no-break spaces as ordinary ones."""
    return text if text.str.isascii().all() else text.str.normalize("NFKC")


def _has_kind(cells: pd.Series, kind: Kind) -> bool:
    if kind in _DATES:
        return bool(is_datetime64_any_dtype(cells))
    return bool(is_numeric_dtype(cells))


def _settle(cells: pd.Series, kind: Kind) -> Kind:
    """Decide from the cells what an "any" or "clock" column holds."""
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
