"""Our rules for decimal marks, thousands marks and H:MM."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
import pyarrow as pa

from aeroprog.tables.findings import CellError

MISSING = ["", "na", "n/a", "#n/a", "nan", "nat", "null", "none", "-", "--", "–", "—", "?", r"\n"]

_EXPONENT = r"([eE][-+]?\d+)?"
_GROUPED = r"[1-9]\d{0,2}(?:%s\d{2,3})*%s\d{3}"
_SPELLINGS = {
    "point": rf"[-+]?((\d+|{_GROUPED % (',', ',')})(\.\d*)?|\.\d+){_EXPONENT}",
    "comma": rf"[-+]?((\d+|{_GROUPED % ('[.]', '[.]')})(,\d*)?|,\d+){_EXPONENT}",
}
_DRESSING = [
    (" ?[$€£¥] ?", ""),
    (r"(\d)[ '’](\d{3})", r"\1\2"),
    (r"(\d)[ '’](\d{3})", r"\1\2"),  # again, since the groups of a million overlap
    ("−", "-"),
    (r"^\((.+)\)$", r"-\1"),  # (3.5)
    ("^([^-]+)-$", r"-\1"),  # 3.5-
]
_CLOCK = r"(\d+):([0-5]\d)(?::([0-5]\d(?:\.\d+)?))?"


def is_missing(text: pd.Series) -> pd.Series:
    """Which cells of a date or number column say that there is no value."""
    return text.isna() | text.str.lower().isin(MISSING)


def numeric_share(text: pd.Series) -> float:
    """The share of a column's distinct values that are numbers, and not codes with a leading 0."""
    values = _bare(text[~is_missing(text)].head(10_000).drop_duplicates())
    numbers = values.str.fullmatch("|".join(_SPELLINGS.values())) & ~values.str.match(r"0\d")
    return float(numbers.mean()) if len(values) else 1.0


def decimal_mark(columns: Mapping[str, pd.Series], file: str, delimiter: str | None) -> str:
    """Settle "point" or "comma" from the cells that read only one way."""
    doubtful: tuple[str, pd.Series] | None = None
    votes = {"point": 0, "comma": 0}
    for name, text in columns.items():
        if delimiter == "," and not text.str.contains(",", regex=False).any():
            votes["point"] += int(text.str.contains(".", regex=False).sum())
            continue
        marked = _bare(text[text.str.contains("[.,]")])
        point = marked.str.fullmatch(_SPELLINGS["point"])
        comma = marked.str.fullmatch(_SPELLINGS["comma"])
        votes["point"] += int((point & ~comma).sum())
        votes["comma"] += int((comma & ~point).sum())
        if (point & comma).any():
            doubtful = name, marked[point & comma]
    is_settled = max(votes.values()) > 10 * min(votes.values())
    if doubtful and not is_settled:
        name, cells = doubtful
        raise CellError(
            file,
            cells.index[0],
            f"'{cells.iloc[0]}' in column '{name}' could have a decimal mark or a thousands mark. "
            "Set dataset.decimal=point or dataset.decimal=comma.",
        )
    return "comma" if votes["comma"] > votes["point"] else "point"


def parse_numbers(text: pd.Series, mark: str) -> pd.Series:
    """Floats, with NaN for cells that are missing or are no finite number."""
    if mark == "point":
        try:
            return _floats(text.mask(text == ""))
        except pa.ArrowInvalid:
            pass  # not plain numbers throughout, so every cell is checked
    bare = _bare(text).str.lower().replace({"true": "1", "false": "0"})
    thousands = "," if mark == "point" else "."
    valid = bare.where(bare.str.fullmatch(_SPELLINGS[mark]))
    return _floats(valid.str.replace(thousands, "").str.replace(",", "."))


def plain_floats(cells: pd.DataFrame) -> pd.DataFrame | None:
    """The whole table as floats, if every cell is a plain finite number."""
    try:
        values = {
            name: pa.array(text).cast(pa.float64()).to_numpy() for name, text in cells.items()
        }
    except pa.ArrowInvalid:
        return None
    finite = all(np.isfinite(column).all() for column in values.values())
    return pd.DataFrame(values, index=cells.index) if finite else None


def parse_hours(text: pd.Series, mark: str) -> pd.Series:
    """Hours, written as numbers or as H:MM."""
    parts = text[text.str.fullmatch(_CLOCK)].str.extract(_CLOCK).astype(float).fillna(0)
    return parse_numbers(text, mark).fillna(parts @ np.array([1, 1 / 60, 1 / 3600]))


def _bare(text: pd.Series) -> pd.Series:
    """Undo the ways in which spreadsheets dress a number."""
    for pattern, plain in _DRESSING:
        text = text.str.replace(pattern, plain, regex=True)
    return text


def _floats(text: pd.Series) -> pd.Series:
    values = pa.array(text).cast(pa.float64()).to_numpy(zero_copy_only=False)
    return pd.Series(np.where(np.isfinite(values), values, np.nan), index=text.index)
