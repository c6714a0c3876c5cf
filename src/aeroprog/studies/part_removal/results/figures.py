"""The paper's figures, and those of the spares plan."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from aeroprog.reporting.plots import COLOURS, GREY, panels
from aeroprog.studies.part_removal.fitted import Trained
from aeroprog.studies.part_removal.results.metrics import PAPER_THRESHOLDS, SCORES, alert_scores
from aeroprog.studies.part_removal.results.predictions import RARE_REMOVALS

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

SHOWN_PART_NUMBERS = 25


def records_per_part_number(removals: Mapping[str, int]) -> "Figure":
    figure, (ax,) = panels("records_per_part_number", height=2.2)
    counts = sorted(removals.values(), reverse=True)
    ax.stairs(counts, np.arange(len(counts) + 1) + 0.5, fill=True)
    ax.axhline(RARE_REMOVALS, color=GREY, linestyle="--", label=f"rare: under {RARE_REMOVALS}")
    ax.set(xlabel="part numbers, most removed first", ylabel="removals in training")
    ax.locator_params("x", integer=True)
    ax.legend()
    return figure


def score_boxes(name: str, rows: Mapping[str, Mapping[str, pd.DataFrame]]) -> "Figure":
    """A row of four panels for each key of `rows`, with a box for each `alert_scores` in it."""
    is_crowded = any(len(boxes) > 4 for boxes in rows.values())
    height = 2.8 if is_crowded else 2.2
    figure, axes = panels(name, 4 * len(rows), columns=4, height=height, sharey=True)
    for index, (title, boxes) in enumerate(rows.items()):
        axes[4 * index].set(ylabel=title, ylim=(-0.03, 1.03))
        for ax, score in zip(axes[4 * index :], SCORES, strict=False):
            values = [scores[score].dropna() for scores in boxes.values()]
            ax.boxplot(values, tick_labels=list(boxes), widths=0.6, flierprops={"markersize": 2})
            ax.set_title("F1" if score == "f1" else score)
            ax.tick_params("x", labelsize=8, labelrotation=90 if is_crowded else 0)
    return figure


def predicted_against_actual(rows: pd.DataFrame) -> "Figure":
    figure, axes = panels(
        "predicted_against_actual", 4, columns=4, height=2.6, sharex=True, sharey=True
    )
    sums = alert_scores(rows, rows["alert"])
    counts = {"sum of risks": sums["expected"]}
    counts |= {
        f"risk ≥ {t:.2f}": alert_scores(rows, rows["risk"] >= t)["alerts"] for t in PAPER_THRESHOLDS
    }
    for ax, (title, predicted) in zip(axes, counts.items(), strict=True):
        against_diagonal(ax, sums["actual"], predicted)
        ax.set(
            title=f"{title}: {predicted.sum():,.0f} for {sums['actual'].sum():,}",
            xlabel="actual removals",
        )
    axes[0].set_ylabel("predicted")
    return figure


def calibration(tables: Mapping[str, pd.DataFrame]) -> "Figure":
    figure, axes = panels("calibration", len(tables), sharey=True, sharex=True)
    for ax, (name, table) in zip(axes, tables.items(), strict=True):
        rows = table.dropna(subset="label")
        tenths = rows.groupby(np.ceil(rows["risk"].rank(pct=True) * 10))[["risk", "label"]].mean()
        ax.axline((0, 0), slope=1, color=GREY, linewidth=1)
        ax.plot(tenths["risk"], tenths["label"], "o-", markersize=4)
        ax.set(title=name, xlabel="mean risk, by tenth")
    axes[0].set_ylabel("share removed")
    return figure


def survival_curves(model: Trained, lives: pd.DataFrame, unit: str) -> "Figure":
    """The model's mean curve beside the records', for the part numbers with most removals."""
    names = lives.loc[lives["cause"] != "", "part_number"].value_counts().index[:4]
    figure, axes = panels("survival_curves", len(names), columns=4, height=2.4, sharey=True)
    for ax, name in zip(axes, names, strict=True):
        rows = lives[lives["part_number"] == name]
        times = np.linspace(0, rows["exit"].quantile(0.98), 60)
        new = rows.sample(min(len(rows), 300), random_state=0).assign(age=0.0, rate=1.0)
        curves = 1 - np.sum(list(model.incidence_by_cause(new, times).values()), axis=0)
        ax.fill_between(times, *np.quantile(curves, [0.1, 0.9], axis=0), alpha=0.2, linewidth=0)
        ax.plot(times, curves.mean(0), label="model")
        ax.step(*kaplan_meier(rows), where="post", color="black", linewidth=1, label="Kaplan-Meier")
        ax.set(
            title=name,
            xlabel=f"{unit} since installation",
            xlim=(0, times[-1] or 1),
            ylim=(0, 1.02),
        )
        ax.locator_params("x", nbins=4)
    axes[0].set_ylabel("still installed")
    axes[0].legend()
    return figure


def kaplan_meier(lives: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """Times and survival, where a life is at risk only between its entry and its exit."""
    times, removals = np.unique(lives.loc[lives["cause"] != "", "exit"], return_counts=True)
    at_risk = np.searchsorted(np.sort(lives["entry"]), times, "right") - np.searchsorted(
        np.sort(lives["exit"]), times
    )
    return np.append(0, times), np.append(1, np.cumprod(1 - removals / at_risk))


def importances(rankings: Mapping[str, pd.Series]) -> "Figure":
    figure, axes = panels("feature_importances", len(rankings))
    for ax, (measure, values) in zip(axes, rankings.items(), strict=True):
        shown = values.nlargest(12).iloc[::-1]
        ax.barh([str(name)[:30] for name in shown.index], shown)
        ax.set_xlabel(measure)
        ax.locator_params("x", nbins=4)
    return figure


def backtest(periods: Mapping[str, pd.DataFrame]) -> "Figure":
    figure, axes = panels("spares_backtest", len(periods), columns=4, sharex=True, sharey=True)
    for ax, (horizon, rows) in zip(axes, periods.items(), strict=True):
        ax.vlines(rows["actual"], rows["low"], rows["high"], alpha=0.25, linewidth=1)
        against_diagonal(ax, rows["actual"], rows["expected"])
        ax.set(title=horizon.replace("_", " "), xlabel="actual removals")
    axes[0].set_ylabel("expected, with 90% interval")
    return figure


def demand(plan: pd.DataFrame, horizon: str) -> "Figure":
    rows = plan[plan["horizon"] == horizon].nlargest(SHOWN_PART_NUMBERS, "expected").iloc[::-1]
    figure, (removals, stock) = panels("demand", 2, height=1.0 + 0.16 * len(rows), sharey=True)
    place = np.arange(len(rows))
    removals.hlines(place, rows["low"], rows["high"], alpha=0.4, linewidth=4)
    removals.plot(rows["expected"], place, "o", markersize=4, label="expected")
    last_year = rows["last_year"].to_numpy(float, na_value=np.nan)
    removals.plot(last_year, place, "x", color="black", markersize=4, label="last year")
    removals.legend(loc="lower right")
    removals.set_yticks(place, rows["part_number"].str.slice(0, 24))
    removals.set(title=f"Removals within {horizon.replace('_', ' ')}, with 90% interval", xlim=0)
    stock.bar_label(stock.barh(place, rows["stock"], color=COLOURS[2]), padding=2, fontsize=8)
    stock.set_title("Spares to own")
    stock.locator_params("x", integer=True)
    return figure


def against_diagonal(ax: "Axes", actual: pd.Series, predicted: pd.Series) -> None:
    """On axes that are linear near zero and logarithmic beyond."""
    from matplotlib.ticker import StrMethodFormatter

    top = 1.5 * max(actual.max(), predicted.max(), 1)
    ax.plot([0, top], [0, top], color=GREY, linewidth=1)
    ax.plot(actual, predicted, ".", markersize=4)
    ax.set(xscale="symlog", yscale="symlog")
    for axis in (ax.xaxis, ax.yaxis):
        axis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
