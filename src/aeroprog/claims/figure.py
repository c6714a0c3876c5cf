"""A paper's effects with their intervals, in one picture."""

from textwrap import wrap

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from aeroprog.claims.verdicts import FAILS, HOLDS, TIED
from aeroprog.reporting.plots import COLOURS, GREY

REACH = 60  # margins; what lies further is drawn at the edge
ROW_INCHES = 0.165
LINE_CHARACTERS = 66
_COLOURS = {HOLDS: COLOURS[2], FAILS: COLOURS[1], TIED: COLOURS[0]}


def effects_figure(name: str, verdicts: pd.DataFrame) -> Figure:
    """A row for each test. The metrics differ, so each effect is measured in its own margins."""
    claims = [
        (wrap(_label(rows), LINE_CHARACTERS), rows)
        for _, rows in verdicts.groupby("claim", sort=False)
    ]
    height = sum(max(len(lines), len(rows)) + 0.4 for lines, rows in claims)
    inches = ROW_INCHES * height + 0.6
    figure = Figure(figsize=(9.6, inches), label=f"effects_{name}")
    ax = figure.add_axes((0.56, 0.5 / inches, 0.29, 1 - 0.6 / inches))
    top = 0.0
    for lines, rows in claims:
        for number, line in enumerate(lines):
            _write(ax, -1.9, top + number, line, color="black")
        for number, row in enumerate(rows.to_dict("records")):
            _draw_test(ax, top + number, pd.Series(row))
        top += max(len(lines), len(rows)) + 0.4
        edge = top - 0.7
        across = ax.get_yaxis_transform()
        ax.plot([-1.9, 1.5], [edge, edge], color="#E4E6EA", lw=0.6, transform=across, clip_on=False)
    ax.axvspan(-1, 1, color="#EDEFF2", zorder=0)
    ax.axvline(0, color=GREY, lw=0.6, zorder=1)
    ax.set_xscale("symlog", linthresh=1, linscale=0.5)
    ax.set_xticks([-10, -1, 0, 1, 10], ["−10", "−1", "0", "1", "10"])
    ax.set(xlim=(-REACH, REACH), ylim=(height - 0.7, -0.7), yticks=[])
    ax.minorticks_off()
    ax.set_xlabel("effect, in margins: right favours the claim. Real data is in bold.", size=8)
    ax.spines["left"].set_visible(False)
    return figure


def _label(rows: pd.DataFrame) -> str:
    first = rows.iloc[0]
    return f"We ask: {first['claim']}" if first["kind"] == "our question" else first["claim"]


def _draw_test(ax: Axes, y: float, row: pd.Series) -> None:
    colour = _COLOURS.get(row["verdict"], GREY)
    weight = "bold" if row.get("real") is True else "normal"
    _write(ax, -0.02, y, row["data"], color="#333", ha="right", weight=weight)
    _write(ax, 1.03, y, row["verdict"], color=colour)
    if pd.isna(row.get("gain")):
        return
    unit = row["gain_margin"] or abs(row["gain"]) or 1
    ends = np.array([row["gain"], row["gain_low"], row["gain_high"]]) / unit
    value, low, high = ends.clip(-REACH, REACH)
    ax.plot([low, high], [y, y], color=colour)
    ax.plot(value, y, "o", color=colour, markersize=3.5, clip_on=False)


def _write(ax: Axes, x: float, y: float, text: str, **style: str) -> None:
    """`x` is in widths of the axes."""
    label = ax.text(x, y, text, transform=ax.get_yaxis_transform(), va="center", size=8)
    label.set(**style)
