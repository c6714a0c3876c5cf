"""Write tables so that users' text stays text, in a spreadsheet and in a path."""

import hashlib
import re
from pathlib import Path
from urllib.parse import quote

import pandas as pd
import pyarrow as pa
import pyarrow.csv

_FORMULA_START = r"^([=+\-@\t\r])"
_UNSAFE = re.compile(r"[^\w +,=()\[\].~-]")
MAX_STEM_BYTES = 240  # file systems allow 255


def write_csv(frame: pd.DataFrame, folder: Path, name: str) -> Path:
    """Write `folder`/`name`.csv. Text that a spreadsheet would run gets a leading apostrophe."""
    safe = frame.copy(deep=False)
    for column in frame.select_dtypes(["str", "object", "category"]):
        safe[column] = _as_literal(frame[column])
    safe.columns = _as_literal(frame.columns.to_series())
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / f"{_file_stem(name)}.csv"
    # The byte-order mark makes Excel read other than ASCII correctly.
    plain = all(safe[c].str.isascii().all() for c in safe.select_dtypes("str"))
    plain = plain and safe.columns.str.isascii().all()
    encoding = "utf-8" if plain else "utf-8-sig"
    if all(dtype.kind in "biuf" for dtype in safe.dtypes) and safe.shape[1] > 1:
        # Signals can be long, and Arrow writes numbers ten times faster.
        safe.head(0).to_csv(path, index=False, encoding=encoding, lineterminator="\n")
        with path.open("ab") as file:
            table = pa.Table.from_pandas(safe, preserve_index=False)
            pa.csv.write_csv(table, file, pa.csv.WriteOptions(include_header=False))
    else:
        safe.to_csv(path, index=False, encoding=encoding)
    return path


def _file_stem(name: str) -> str:
    """`name` in the letters of any script, with %XX for the signs that a path cannot hold."""
    stem = _UNSAFE.sub(lambda sign: quote(sign[0], safe="", errors="surrogateescape"), name)
    encoded = stem.encode()
    if len(encoded) <= MAX_STEM_BYTES:
        return stem
    digest = hashlib.sha256(encoded).hexdigest()[:8]  # keeps long names apart
    return f"{encoded[: MAX_STEM_BYTES - 9].decode(errors='ignore')}~{digest}"


def _as_literal(text: pd.Series) -> pd.Series:
    return text.astype("str").str.replace(_FORMULA_START, r"'\1", regex=True)
