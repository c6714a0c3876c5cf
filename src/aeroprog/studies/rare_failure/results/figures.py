"""The study's figures. `tables` holds each shown component's test predictions."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from aeroprog.evaluation.thresholds import threshold_curve
from aeroprog.reporting.plots import COLOURS, GREY, confusion, panels, plain_log

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

Tables = Mapping[str, pd.DataFrame]


def roc_curve(rows: pd.DataFrame) -> tuple[list[float], list[float]]:
    """False positive rates and recalls."""
    label = rows.label.to_numpy()
    curve = threshold_curve(label, rows.score.to_numpy())
    false_rate = curve.false_alerts / max(1, np.sum(label == 0))
    return [*false_rate, 1], [*curve.recall, 1]


def confusion_counts(rows: pd.DataFrame) -> np.ndarray:
    """(true, predicted) steps."""
    return np.bincount(2 * rows.label + rows.alert, minlength=4).reshape(2, 2)


def ranking_curves(models: Mapping[str, Tables]) -> "Figure":
    """ROC above and precision-recall below, a column per component and a line per model."""
    components = list(next(iter(models.values())))
    figure, axes = panels("roc_and_precision_recall", 2 * len(components), len(components), 2.5)
    for component, roc, precision in zip(components, axes, axes[len(components) :], strict=False):
        for name, tables in models.items():
            label = tables[component].label.to_numpy()
            curve = threshold_curve(label, tables[component].score.to_numpy())
            roc.plot(*roc_curve(tables[component]), label=name)
            precision.plot(curve.recall[1:], curve.precision[1:], drawstyle="steps-pre")
        roc.plot([0, 1], [0, 1], ":", color=GREY)
        roc.set(title=component, xlabel="false positive rate")
        precision.set(xlabel="recall", xlim=(0, 1), ylim=(0, 1.02))
    axes[0].set_ylabel("recall")
    axes[0].legend(loc="lower right")
    axes[len(components)].set_ylabel("precision")
    return figure


def confusion_matrices(tables: Tables) -> "Figure":
    figure, axes = panels("confusion_matrix", len(tables), 4, 2.1)
    for ax, (component, rows) in zip(axes, tables.items(), strict=True):
        confusion(ax, confusion_counts(rows), ["healthy", "failing"])
        ax.set_title(component)
    return figure


def diagnostics(predictions: pd.DataFrame, scores: pd.DataFrame) -> "Figure":
    """Calibration, misses against imbalance, and the reconstruction error by class."""
    has_errors = "reconstruction_error" in predictions
    figure, axes = panels("calibration_imbalance_reconstruction", 3 if has_errors else 2)
    _calibration(axes[0], predictions)
    _misses_against_imbalance(axes[1], scores)
    if has_errors:
        _reconstruction_errors(axes[2], predictions)
    return figure


def _calibration(ax: "Axes", predictions: pd.DataFrame) -> None:
    edges = [0, 0.003, 0.01, 0.03, 0.1, 0.3, 0.6, 1]
    means = predictions[["score", "label"]].groupby(pd.cut(predictions.score, edges)).mean()
    ax.loglog([1e-3, 1], [1e-3, 1], ":", color=GREY)
    ax.plot(means.score, means.label.where(means.label > 0), "o-")
    ax.set(title="Calibration", xlabel="predicted risk", ylabel="observed share")
    plain_log(ax.xaxis)
    plain_log(ax.yaxis)


def _misses_against_imbalance(ax: "Axes", scores: pd.DataFrame) -> None:
    ratio = 1 / scores.positive_share.where(scores.positive_share > 0) - 1
    ax.plot(ratio, scores.fnr, "o")
    for component in scores.index[:12]:
        point = (ratio[component], scores.fnr[component])
        ax.annotate(component, point, (4, 4), textcoords="offset points")
    ax.set(title="Misses against imbalance", xlabel="healthy steps per failing one")
    ax.set(ylabel="false negative rate", ylim=(0, 1.08))
    ax.margins(x=0.25)


def _reconstruction_errors(ax: "Axes", predictions: pd.DataFrame) -> None:
    errors = predictions.reconstruction_error
    bins = np.linspace(0, errors.quantile(0.998) + 1e-9, 25)
    for label, name in enumerate(["healthy", "before a failure"]):
        values = errors[predictions.label == label]
        counts, _ = np.histogram(values, bins)
        ax.stairs(counts / max(1, len(values)), bins, label=name)
    ax.set(title="Reconstruction error", xlabel="mean squared error", ylabel="share of steps")
    ax.locator_params("x", nbins=4)
    ax.legend()


def one_aircraft(tables: Tables, chosen: Mapping[str, float]) -> "Figure":
    """The aircraft with the most test removals, whether or not they were caught."""
    removals = pd.concat(tables.values()).groupby("asset").removal.nunique()
    asset = removals.idxmax()
    figure, (ax,) = panels("one_aircraft", height=2.6)
    for colour, (component, rows) in zip(COLOURS, tables.items(), strict=False):
        own = rows[rows.asset == asset]
        ax.plot(own.time, own.score, color=colour, linewidth=0.9, label=component)
        ax.axhline(chosen[component], color=colour, linestyle=":", linewidth=0.7)
        removed = own.removal.dropna().unique()
        ax.plot(removed, np.full(len(removed), 1.04), "v", color=colour)
    title = f"{asset}, the aircraft with the most removals (triangles). Dotted: the thresholds."
    ax.set(title=title, ylabel="risk", ylim=(0, 1.1))
    ax.legend(loc="center left", bbox_to_anchor=(1, 0.5))
    return figure
