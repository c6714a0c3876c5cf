"""The verdicts as a figure, and sections as Markdown and LaTeX."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

import pandas as pd

from aeroprog.claims.verdicts import FAILS, HOLDS, INCONCLUSIVE, UNTESTED
from aeroprog.reporting.page import Section, cell_text
from aeroprog.reporting.plots import COLOURS, GREY, panels

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MARKS = {
    HOLDS: ("o", COLOURS[2]),
    FAILS: ("X", COLOURS[1]),
    INCONCLUSIVE: ("s", GREY),
    UNTESTED: ("_", GREY),
}


def verdict_figure(verdicts: pd.DataFrame) -> "Figure":
    """A line per claim, with a mark for each data set that tested it."""
    from textwrap import shorten

    lines = verdicts.claim.nunique() + 2 * verdicts.study.nunique()
    figure, (ax,) = panels("verdicts", height=0.19 * lines + 0.6)
    y = 0.0
    for study, claims in verdicts.groupby("study", sort=False):
        y += 1.6
        ax.text(0, y, study, weight="bold", va="center")
        for says, rows in claims.groupby("claim", sort=False):
            y += 1
            ax.text(0, y, shorten(says, 84, placeholder="…"), va="center", size=8)
            for i, row in enumerate(rows.itertuples()):
                marker, colour = _MARKS[row.verdict]
                x = 0.58 + 0.14 * i
                ax.plot(x, y, marker, color=colour, clip_on=False)
                ax.text(x + 0.012, y, row.data, va="center", size=7, color="#444")
    for word, (marker, colour) in _MARKS.items():
        ax.plot([], [], marker, color=colour, label=word)
    ax.legend(ncols=4, loc="lower right", bbox_to_anchor=(1, 0.985))
    ax.set(xlim=(0, 1), ylim=(y + 1, 0.5))
    ax.axis("off")
    return figure


def markdown(title: str, sections: Iterable[Section]) -> str:
    """The text and tables of a page."""
    blocks = [f"# {title}"]
    for section in sections:
        texts = [_markdown(p) for p in section.parts if isinstance(p, str | pd.DataFrame)]
        blocks += [f"## {section.title}", *texts]
    return "\n\n".join(blocks) + "\n"


def _markdown(part: str | pd.DataFrame) -> str:
    if isinstance(part, str):
        return part
    rows = [part.columns, ["---"] * part.shape[1], *part.astype(object).to_numpy()]
    cells = ([cell_text(value).replace("|", r"\|") for value in row] for row in rows)
    return "\n".join(f"| {' | '.join(row)} |" for row in cells)


def latex(table: pd.DataFrame) -> str:
    text = table.astype(object).map(cell_text)
    styled = text.style.format(escape="latex").format_index(escape="latex", axis=1)
    return styled.hide().to_latex(hrules=True)
