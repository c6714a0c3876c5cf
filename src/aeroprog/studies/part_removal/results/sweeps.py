"""The tables and figures of the study's sweeps."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from aeroprog.core.outcome import Outcome
from aeroprog.core.sweep import Summary, Sweep, by_settings
from aeroprog.evaluation.intervals import Interval, over_seeds
from aeroprog.reporting.page import Section, percent
from aeroprog.reporting.plots import panels
from aeroprog.studies.part_removal.results.metrics import PAPER_THRESHOLDS, SCORES
from aeroprog.studies.part_removal.results.plan_page import in_words
from aeroprog.studies.part_removal.results.predictions import spares_backtest
from aeroprog.studies.part_removal.spares.scores import plan_scores

if TYPE_CHECKING:
    from matplotlib.axes import Axes

NO_ENCODER = "no encoder"


@dataclass(kw_only=True)
class LatentDimSweep(Sweep):
    """Reconstruction error against classification score, with rare part numbers apart."""

    def summarise(self, outcomes: list[Outcome]) -> Summary:
        table = self.table(outcomes)
        if "model.latent_dim" in table:
            table["model.latent_dim"] = table["model.latent_dim"].fillna(NO_ENCODER)
        settings = table.iloc[:, : list(table.columns).index("seeds")]
        names = [" ".join(map(str, row)) for row in settings.to_numpy()]
        titles = {
            "test/reconstruction_mse": "reconstruction error",
            "test/auc_common": "AUC, common part numbers",
            "test/auc_rare": "AUC, rare part numbers",
        }
        figure, axes = panels("latent_dim", len(titles))
        for ax, (metric, title) in zip(axes, titles.items(), strict=True):
            if metric in table:
                _intervals(ax, names, list(table[metric]))
            ax.set(title=title, xlabel="latent size")
        text = (
            "Means over seeds, with 95% intervals. The code follows a layer of 32 units, so a "
            "size of 64 adds no capacity. A rare part number has under 100 removals in the "
            "training data."
        )
        finding = _latent_finding(outcomes)
        section = Section("Latent size", text, table, figure, *filter(None, [finding]))
        return Summary(table, [section], finding=finding)


@dataclass(kw_only=True)
class HorizonSweep(Sweep):
    """The paper's comparison by model, horizon and threshold, from one fit for each model."""

    def summarise(self, outcomes: list[Outcome]) -> Summary:
        rows = []
        for labels, group in by_settings(outcomes):
            names = [
                key.split("/")[1]
                for key in group[0].metrics
                if key.count("/") == 2 and key.startswith("test/")
            ]
            for horizon in sorted(set(names), key=_days):
                for threshold in PAPER_THRESHOLDS:
                    keys = {
                        name: f"test/{horizon}/{name}_at_{threshold:.2f}"
                        for name in [*SCORES, "count_ratio"]
                    }
                    scores = {
                        name: over_seeds([o.metrics.get(key, np.nan) for o in group])
                        for name, key in keys.items()
                    }
                    rows.append(
                        labels | {"horizon": horizon, "threshold": f"{threshold:.2f}"} | scores
                    )
        if not rows:
            return super().summarise(outcomes)
        table = pd.DataFrame(rows)
        settings = list(table.columns[: list(table.columns).index("horizon")])
        figure, axes = panels("f1_by_horizon", len(PAPER_THRESHOLDS), sharey=True)
        for ax, (level, part) in zip(axes, table.groupby("threshold"), strict=True):
            for name, line in part.groupby(settings, sort=False, dropna=False):
                _intervals(
                    ax,
                    list(line["horizon"].str.replace("_", " ")),
                    list(line["f1"]),
                    " ".join(map(str, name)),
                )
            ax.set_title(f"F1 at risk ≥ {level}")
        axes[-1].legend()
        text = (
            "Scores are means over part numbers, then over seeds. The count ratio is alerts over "
            "removals."
        )
        overall = super().summarise(outcomes).sections
        return Summary(table, [*overall, Section("By horizon and threshold", text, figure, table)])


@dataclass(kw_only=True)
class SparesSweep(Sweep):
    """The back-test of the spares plan, pooled over seeds: one fleet has too few busy periods."""

    def summarise(self, outcomes: list[Outcome]) -> Summary:
        rows = []
        for labels, group in by_settings(outcomes):
            backtests = [spares_backtest(outcome.predictions()) for outcome in group]
            for horizon in backtests[0]:
                fleets = [backtest[horizon] for backtest in backtests]
                plans = sum(periods["as_of"].nunique() for periods in fleets)
                rows.append(labels | {"horizon": horizon} | plan_scores(pd.concat(fleets), plans))
        if not rows:
            return super().summarise(outcomes)
        table = pd.DataFrame(rows)
        settings = list(table.columns[: list(table.columns).index("horizon")])
        shown = {
            "horizon": table["horizon"].map(in_words),
            "expected / actual": table["demand_ratio"],
            "error / last year's": table["error_ratio"],
            "90% range covered": table["coverage"].map(percent),
            "service level": table["service_level"].map(percent),
            "last year's rule, same units": table["same_units_service_level"].map(percent),
            "units held": table["units"].round(),
        }
        section = Section("Spares plan, pooled over seeds", table[settings].assign(**shown))
        last = table.iloc[-1]
        finding = (
            f"Over {in_words(last['horizon'])}, the plan has {last['error_ratio']:.2f} of the "
            f"error of last year's count, and serves {percent(last['service_level'])} of removals."
        )
        return Summary(table, [section], finding=finding)


def _latent_finding(outcomes: list[Outcome]) -> str:
    """The best size against the worst, and against no encoder. "" if other settings vary too."""
    groups = by_settings(outcomes)
    if any(list(labels) != ["model.latent_dim"] for labels, _ in groups):
        return ""
    by_size = {
        labels["model.latent_dim"] or NO_ENCODER: {
            outcome.job.settings["seed"]: outcome.metrics.get("test/auc") for outcome in group
        }
        for labels, group in groups
    }
    aucs = pd.DataFrame(by_size, dtype=float)
    means = aucs.drop(columns=NO_ENCODER, errors="ignore").mean().dropna()
    if means.empty:
        return ""
    best = means.idxmax()
    rivals = {f"size {means.idxmin()}": means.idxmin(), NO_ENCODER: NO_ENCODER}
    gaps = [
        _gap_in_words(over_seeds(aucs[best] - aucs[column]), name)
        for name, column in rivals.items()
        if column != best and column in aucs
    ]
    return (
        f"The best latent size is {best}, with an AUC of {means[best]:.3f}: {' and '.join(gaps)}."
    )


def _gap_in_words(gap: Interval, rival: str) -> str:
    """`gap` is paired by seed, and positive where the rival is behind."""
    if gap.low > 0:
        return f"it beats {rival} ({gap:+.3f})"
    if gap.high < 0:
        return f"it loses to {rival} ({gap:+.3f})"
    return f"it cannot be told from {rival} ({gap:+.3f})"


def _intervals(
    ax: "Axes", names: list[str], values: list[Interval], label: str | None = None
) -> None:
    errors = [value.high - value.value for value in values]
    ax.errorbar(
        range(len(names)), [v.value for v in values], errors, fmt="o-", capsize=2, label=label
    )
    ax.set_xticks(range(len(names)), names)


def _days(horizon: str) -> int:
    length, unit = horizon.split("_")
    return int(length) * (30 if unit.startswith("month") else 1)
