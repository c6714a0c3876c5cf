"""Self-contained HTML pages. All text is escaped, and a page can load nothing from outside."""

import base64
import io
import warnings
from collections.abc import Iterable, Sequence
from numbers import Integral, Real
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MAX_ROWS = 2000  # of one table on a page


class Section:
    """A heading over paragraphs, tables, figures and PNG files, in the order given."""

    def __init__(self, title: str, *parts: "str | pd.DataFrame | Figure | Path") -> None:
        self.title, self.parts = title, parts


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


def _block(part: "str | pd.DataFrame | Figure | Path", figures: Path | None) -> dict[str, Any]:
    if isinstance(part, str):
        return {"text": part}
    if isinstance(part, pd.DataFrame):
        shown = part.head(MAX_ROWS).astype(object)
        return {
            "columns": [str(column).replace("_", " ") for column in part.columns],
            "numeric": [pd.api.types.is_numeric_dtype(dtype) for dtype in part.dtypes],
            "rows": [[cell_text(value) for value in row] for row in shown.to_numpy()],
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
