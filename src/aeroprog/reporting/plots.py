"""The plot style, and the figures that every study has."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from aeroprog.core.journal import Curve
from aeroprog.evaluation.thresholds import cost
from aeroprog.settings import Threshold

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

# Okabe and Ito's palette, which stays distinct under colour blindness.
COLOURS = ["#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#B8A800"]
GREY = "#8A8F98"


def style() -> AbstractContextManager[None]:
    """Figures are made and saved inside this, which leaves a notebook's own style alone."""
    import matplotlib as mpl
    from matplotlib.rcsetup import cycler

    return mpl.rc_context(
        {
            "axes.prop_cycle": cycler(color=COLOURS),
            "axes.spines.top": False,
            "axes.spines.right": False,
            "axes.titlesize": 10,
            "axes.titlelocation": "left",
            "axes.titley": 1.0,  # a fixed place saves measuring every tick label
            "date.converter": "concise",
            "font.size": 9,
            "legend.frameon": False,
            "legend.fontsize": 8,
            "lines.linewidth": 1.4,
            "text.parse_math": False,  # a user's $ stays a $
        }
    )


def panels(
    name: str, count: int = 1, columns: int = 3, height: float = 2.8, **shared: Any
) -> "tuple[Figure, list[Axes]]":
    """A page-wide figure with `count` axes. `name` becomes its file name."""
    from matplotlib.figure import Figure

    columns = max(1, min(columns, count))
    rows = max(1, -(-count // columns))
    figure = Figure(figsize=(9.6, height * rows), layout="tight", label=name)
    axes = list(figure.subplots(rows, columns, squeeze=False, **shared).flat)
    for spare in axes[count:]:
        spare.remove()
    return figure, axes[:count]


def plain_log(axis: Any) -> None:
    """Label a log axis (`ax.xaxis` or `ax.yaxis`) in plain numbers: mathtext is off, and slow."""
    from matplotlib.ticker import NullFormatter, StrMethodFormatter

    axis.set_major_formatter(StrMethodFormatter("{x:g}"))
    axis.set_minor_formatter(NullFormatter())


def confusion(ax: "Axes", counts: np.ndarray, classes: Sequence[str]) -> None:
    """Draw (true, predicted) counts, shaded by their share of the true class."""
    shares = counts / np.maximum(counts.sum(1, keepdims=True), 1)
    ax.imshow(shares, cmap="Blues", vmin=0, vmax=1, aspect="auto")
    for (row, column), count in np.ndenumerate(counts):
        colour = "white" if shares[row, column] > 0.55 else "black"
        ax.text(column, row, f"{count:,}", ha="center", va="center", color=colour)
    ax.set_xticks(range(len(classes)), classes)
    ax.set_yticks(range(len(classes)), classes)
    ax.set(xlabel="predicted", ylabel="true")


def loss_curves(curves: Iterable[Curve]) -> "Figure":
    """Training and validation loss of up to eight networks."""
    shown = list(curves)[:8]
    figure, axes = panels("loss_curves", len(shown), columns=4, height=2.2)
    for ax, curve in zip(axes, shown, strict=True):
        epochs = range(1, len(curve.train) + 1)
        ax.plot(epochs, curve.train, ".-", markersize=3, label="training")
        ax.plot(epochs, curve.validation, ".-", markersize=3, label="validation")
        ax.set(title=curve.name, xlabel="epoch")
        ax.locator_params(nbins=4)
        ax.locator_params("x", integer=True)
    axes[0].legend()
    return figure


def legend_on_top(figure: "Figure") -> None:
    handles, labels = figure.axes[0].get_legend_handles_labels()
    figure.legend(handles, labels, loc="upper center", ncols=10, columnspacing=1)
    figure.set_layout_engine("tight", rect=(0, 0, 1, 1 - 0.25 / figure.get_figheight()))


def threshold_and_cost(
    curves: Mapping[str, pd.DataFrame], chosen: Mapping[str, float], rule: Threshold
) -> "Figure":
    """For each `threshold_curve`: its scores, and its cost beside that of doing nothing."""
    count = len(curves)
    figure, axes = panels("threshold_and_cost", 2 * count, max(count, 2), 2.4)
    for (title, curve), scores, costs in zip(curves.items(), axes, axes[count:], strict=False):
        total = cost(curve, rule)
        for metric in ("precision", "recall", "f1"):
            scores.plot(curve.threshold[1:], curve[metric][1:], label=metric)
        costs.plot(curve.threshold, total, drawstyle="steps-post", label="acting on alerts")
        costs.axhline(total[0], color=COLOURS[1], label="doing nothing")
        for ax in (scores, costs):
            ax.axvline(chosen[title], linestyle=":", color=GREY, label="chosen")
            ax.set(xlabel="threshold", xlim=(0, 1.01))
        scores.set(title=title, ylim=(0, 1.3), yticks=[0, 0.5, 1])
        costs.set_ylim(0, 1.6 * max(total[0], 1))
    axes[0].legend(loc="upper center", ncols=2)
    axes[count].set_ylabel("cost")
    axes[count].legend(loc="lower right")
    return figure
