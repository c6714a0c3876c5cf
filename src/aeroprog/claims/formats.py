"""Sections as Markdown, and tables as LaTeX."""

from collections.abc import Iterable

import pandas as pd
from matplotlib.figure import Figure

from aeroprog.reporting.page import Section, cell_text


def markdown(title: str, illustrated: Iterable[Section], plain: Iterable[Section]) -> str:
    """The `plain` sections come last and without figures, or not at all if they have no table."""
    blocks = [f"# {title}"]
    for section in illustrated:
        blocks.append(f"## {section.title}")
        for part in section.parts:
            if isinstance(part, Figure):
                name = str(part.get_label())
                blocks.append(f"![{name.replace('_', ' ')}](figures/{name}.png)")
            elif isinstance(part, str | pd.DataFrame):
                blocks.append(_markdown(part))
    for section in plain:
        if any(isinstance(part, pd.DataFrame) for part in section.parts):
            texts = [part for part in section.parts if isinstance(part, str | pd.DataFrame)]
            blocks += [f"## {section.title}", *map(_markdown, texts)]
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
