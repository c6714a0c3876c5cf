"""Self-contained HTML pages. All text is escaped, and a page can load nothing from outside."""

import base64
import io
import warnings
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from numbers import Integral, Real
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MAX_ROWS = 2000  # of one table on a page
PROSE_LENGTH = 26  # characters, above which a cell with spaces may wrap


@dataclass(frozen=True)
class Link:
    """A table's cell that leads somewhere. Never make the address from a user's text."""

    text: str
    address: str

    def __str__(self) -> str:
        return self.text


class Section:
    """A heading over paragraphs, tables, figures and PNG files, in the order given."""

    def __init__(self, title: str, *parts: "str | pd.DataFrame | Figure | Path") -> None:
        self.title = title
        self.parts = parts


def cell_text(value: Any) -> str:
    """A table's value as people read it."""
    if pd.isna(value):
        return "–"
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, pd.Timestamp):
        return f"{value:%Y-%m-%d %H:%M}".removesuffix(" 00:00")
    if isinstance(value, Integral):
        return f"{value:,}"
    if isinstance(value, Real):
        size = abs(float(value))
        return format(value, ",.0f" if size >= 1000 else ".3f" if 0.01 <= size < 1 else ".3g")
    return str(value)


def percent(share: float) -> str:
    """A share as people read it. Only what is certain is 0% or 100%."""
    if pd.isna(share):
        return "–"
    if 0 < share < 0.001:
        return "<0.1%"
    if 0.999 < share < 1:
        return ">99.9%"
    is_near_an_end = 0 < share < 0.095 or 0.99 < share < 1
    return f"{share:.1%}" if is_near_an_end else f"{share:.0%}"


def write_page(
    path: Path,
    title: str,
    banners: Sequence[str],
    sections: Iterable[Section],
    figures: Path | None = None,
) -> None:
    """Write the page, and its figures as PNG files too if `figures` names a folder.

    `banners` say where the data came from, and are repeated on every printed sheet.
    """
    from jinja2 import Environment, PackageLoader

    template = Environment(loader=PackageLoader(__package__, "."), autoescape=True)
    blocks = [(s.title, [_block(part, figures) for part in s.parts]) for s in sections]
    html = template.get_template("page.html").render(title=title, banners=banners, sections=blocks)
    path.write_text(html, encoding="utf-8")


def _cell(value: Any) -> dict[str, str]:
    """A cell's text, its link, and whether it is prose, which alone may wrap."""
    text = cell_text(value)
    is_prose = len(text) > PROSE_LENGTH and " " in text and not text.endswith("]")
    address = value.address if isinstance(value, Link) else ""
    return {"text": text, "address": address, "kind": "prose" if is_prose else "word"}


def _block(part: "str | pd.DataFrame | Figure | Path", figures: Path | None) -> dict[str, Any]:
    if isinstance(part, str):
        return {"text": part}
    if isinstance(part, pd.DataFrame):
        shown = part.head(MAX_ROWS).astype(object)
        return {
            "columns": [str(column).replace("_", " ") for column in part.columns],
            "numeric": [pd.api.types.is_numeric_dtype(dtype) for dtype in part.dtypes],
            "rows": [[_cell(value) for value in row] for row in shown.to_numpy()],
            "hidden": len(part) - len(shown),
        }
    if isinstance(part, Path):
        return {"png": base64.b64encode(part.read_bytes()).decode(), "alt": part.stem}
    picture = io.BytesIO()
    with warnings.catch_warnings():  # about missing glyphs and cramped labels
        warnings.simplefilter("ignore", UserWarning)
        part.savefig(picture, format="png", dpi=110, pil_kwargs={"compress_level": 3})
    if figures:
        figures.mkdir(exist_ok=True)
        (figures / f"{part.get_label()}.png").write_bytes(picture.getvalue())
    alt = str(part.get_label()).replace("_", " ")
    return {"png": base64.b64encode(picture.getvalue()).decode(), "alt": alt}
