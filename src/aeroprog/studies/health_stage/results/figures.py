"""The study's figures."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from aeroprog.reporting.plots import COLOURS, GREY, confusion, legend_on_top, panels
from aeroprog.studies.health_stage.problem.features import Inputs
from aeroprog.studies.health_stage.problem.lives import end_times, life_slices
from aeroprog.studies.health_stage.problem.stages import Stages
from aeroprog.studies.health_stage.results import metrics

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

PHONE_INCHES = 4.8  # the width of a figure whose text can still be read on a phone
LEGEND_INCHES = 0.6


def stage_colours(stages: Stages) -> np.ndarray:
    """Blue for a long life, through to red for the last stage."""
    from matplotlib import colormaps

    return colormaps["turbo"](np.linspace(0.1, 0.95, stages.count))


def indicators(unit: Inputs, names: Mapping[str, int]) -> "Figure":
    """One unit's indicators (name: column), with their trends and its maintenance."""
    figure, axes = panels("indicators", len(names), columns=1, height=1.7, sharex=True)
    rows = unit.rows
    time = rows["time"]
    last = rows.drop_duplicates("life", keep="last")
    ends = end_times(last)
    for ax, (name, column) in zip(axes, names.items(), strict=True):
        ax.plot(time, unit.values[:, column], ".", color=GREY, markersize=2.5, label="reading")
        if not np.array_equal(unit.trend, unit.values):
            for life in life_slices(rows["life"]):
                ax.plot(time.iloc[life], unit.trend[life, column], color=COLOURS[0], label="ACD")
        for end in ends[last["removed"]]:
            ax.axvline(end, color=COLOURS[1], label="removal")
        for end in ends[:-1][~last["removed"][:-1]]:
            ax.axvline(end, color="black", linestyle=":", linewidth=1, label="scheduled")
        ax.set(title=f"{unit_name(rows.iloc[0])}: {name}", ylabel="deviations")
    handles, labels = axes[0].get_legend_handles_labels()
    legend = dict(zip(labels, handles, strict=True))
    axes[0].legend(legend.values(), legend, loc="lower right", bbox_to_anchor=(1, 0.97), ncols=4)
    return figure


def weibull(length: np.ndarray, removed: np.ndarray, unit: str) -> "Figure":
    """The time to removal, with other lives censored, and its maximum-likelihood Weibull."""
    from scipy.stats import CensoredData, ecdf, weibull_min

    figure, (ax,) = panels("weibull", height=2.4)
    lives = CensoredData.right_censored(length, ~removed)
    age = np.linspace(0, length.max())
    seen = ecdf(lives).sf
    ax.step([0, *seen.quantiles], [1, *seen.probabilities], where="post", label="Kaplan–Meier")
    shape, _, scale = weibull_min.fit(lives, 1.0, floc=0, scale=length.mean())
    label = f"Weibull: shape {shape:.2f}, scale {scale:,.0f} {unit}"
    ax.plot(age, np.exp(-((age / scale) ** shape)), label=label)
    ax.set(xlabel=f"{unit} since maintenance", ylabel="share not removed", ylim=(0, 1.02))
    ax.legend()
    return figure


def confusion_matrix(predictions: pd.DataFrame, stages: Stages) -> "Figure":
    figure, (ax,) = panels("confusion_matrix", height=3.2)
    names = [f"{stage}: {name}" for stage, name in enumerate(stages.names)]
    confusion(ax, metrics.confusion_counts(*metrics.scored(predictions)), names)
    return figure


def ranking_curves(predictions: pd.DataFrame, stages: Stages) -> "Figure":
    """ROC and precision-recall curves of each stage against the rest."""
    from sklearn.metrics import precision_recall_curve, roc_curve

    figure, (roc, pr) = panels("roc_and_precision_recall", 2, height=4)
    stage, probabilities = metrics.scored(predictions)
    scores = metrics.metrics(predictions)
    colours = stage_colours(stages)
    grid = np.linspace(0, 1, 201)  # of false positive rates, on which the curves are averaged
    curves = []
    for k in np.unique(stage):
        false, true, _ = roc_curve(stage == k, probabilities[:, k])
        curves.append(np.interp(grid, false, true))
        roc.plot(false, true, color=colours[k], label=f"stage {k}: {scores[f'auc/stage_{k}']:.2f}")
        precision, recall, _ = precision_recall_curve(stage == k, probabilities[:, k])
        label = f"stage {k}: {scores[f'ap/stage_{k}']:.2f}"
        pr.step(recall[:-1], precision[:-1], where="post", color=colours[k], label=label)
    pooled = stage[:, None] == np.arange(stages.count)
    false, true, _ = roc_curve(pooled.ravel(), probabilities.ravel())
    roc.plot(false, true, "k:", label=f"micro: {scores['micro_auc']:.2f}")
    roc.plot(grid, np.mean(curves, 0), "k--", label=f"macro: {scores['macro_auc']:.2f}")
    roc.plot([0, 1], [0, 1], color=GREY, linewidth=0.6)
    roc.set(title="ROC, with AUC", xlabel="1 − specificity", ylabel="sensitivity")
    pr.set(title="Precision-recall, with AP", xlabel="recall", ylabel="precision", ylim=(0, 1.02))
    roc.legend(loc="lower right")
    pr.legend(loc="upper left", bbox_to_anchor=(1, 1))
    return figure


def risk_plots(lives: Sequence[pd.DataFrame], stages: Stages) -> "Figure":
    """The stage probabilities of lives that ended in a removal, over their true stages."""
    figure, axes = panels("risk_plots", len(lives), height=2.3, sharey=True)
    colours = stage_colours(stages)
    for ax, life in zip(axes, lives, strict=True):
        for column, colour, name in zip(stages.columns, colours, stages.names, strict=True):
            marker = "." if len(life) < 3 else None
            ax.plot(life["age"], life[column], color=colour, marker=marker, label=name)
        _mark_true_stages(ax, life.iloc[0], stages)
        ax.set(title=unit_name(life.iloc[0]), xlabel=f"{stages.unit} since maintenance")
        ax.locator_params(nbins=4)
    axes[0].set(ylabel="probability", ylim=(0, 1.02))
    axes[0].lines[0].set_label(f"{stages.names[0]} {stages.unit} left")
    legend_on_top(figure)
    return figure


def stacked_risks(lives: Sequence[pd.DataFrame], stages: Stages) -> "Figure":
    """The stage probabilities of current lives, with the last stage at the bottom."""
    from matplotlib.ticker import PercentFormatter

    figure, axes = panels("risk_plots", len(lives), columns=2, height=1.5, sharey=True)
    figure.set_size_inches(PHONE_INCHES, figure.get_figheight() + LEGEND_INCHES)
    colours = stage_colours(stages)[::-1]
    for ax, life in zip(axes, lives, strict=True):
        # Each reading holds until the next. The last is given a width, so that it shows.
        age = life["age"].to_numpy()
        edges = np.append(age, age[-1] + max(0.06 * age[-1], 1))
        shares = life[stages.columns[::-1]].to_numpy()
        shares = np.vstack([shares, shares[-1]])
        ax.stackplot(edges, shares.T, colors=colours, labels=stages.names[::-1], step="post")
        ax.set(title=unit_name(life.iloc[0]), xlim=(0, edges[-1]), ylim=(0, 1))
        ax.locator_params("x", nbins=4, integer=True)
    for ax in axes[-2:]:
        ax.set_xlabel(f"{stages.unit} since maintenance")
    axes[0].set_yticks([0, 0.5, 1])
    axes[0].yaxis.set_major_formatter(PercentFormatter(1))
    handles, labels = axes[0].get_legend_handles_labels()
    figure.legend(handles, labels, loc="upper center", ncols=4, title=f"{stages.unit} left")
    figure.set_layout_engine("tight", rect=(0, 0, 1, 1 - LEGEND_INCHES / figure.get_figheight()))
    return figure


def _mark_true_stages(ax: "Axes", first: pd.Series, stages: Stages) -> None:
    removal = first["age"] + first["remaining"]
    bounds = np.maximum([0, *(removal - stages.edges[::-1]), removal], first["age"])
    for start, stop, colour in zip(bounds, bounds[1:], stage_colours(stages), strict=False):
        ax.axvspan(start, stop, color=colour, alpha=0.12, linewidth=0)
    ax.axvline(removal, color="black", linewidth=1)


def unit_name(row: pd.Series) -> str:
    return f"{row['asset']} {row['side']}".strip()
