"""Every test metric, from the table of predictions alone."""

import warnings

import numpy as np
import pandas as pd

from aeroprog.evaluation.ranking import mean_ranking_draws, ranking
from aeroprog.studies.part_removal.results.predictions import (
    at_horizon,
    curve_columns,
    curve_grid,
    horizons_of,
    spares_of,
)

PAPER_THRESHOLDS = (0.10, 0.25, 0.50)
SCORES = ["f1", "accuracy", "precision", "recall"]
BUSY_PERIOD = 10  # expected removals; an interval on fewer is too coarse to test


def metrics(table: pd.DataFrame) -> dict[str, float]:
    known = table.dropna(subset="label")
    aucs = _auc_by_part_number(known)
    rare = known.groupby("part_number")["rare"].first()
    f1 = alert_scores(known, known["alert"])["f1"]
    values = {
        **_risk_metrics(known),
        **alert_scores(known.assign(part_number=""), known["alert"])[SCORES].iloc[0].to_dict(),
        "removals": known["label"].sum(),
        "auc_rare": aucs[rare].mean(),
        "auc_common": aucs[~rare].mean(),
        "f1_by_part_number": f1.mean(),
        "f1_iqr": f1.quantile(0.75) - f1.quantile(0.25),
        **survival_metrics(table),
    }
    if "reconstruction_error" in table:
        values["reconstruction_mse"] = table["reconstruction_error"].mean()
    for horizon in horizons_of(table):
        scores = _risk_metrics(at_horizon(table, horizon).dropna(subset="label"))
        if f"stock_{horizon}" in table:
            scores |= spares_metrics(spares_of(table, horizon))
        values |= {f"{horizon}/{name}": value for name, value in scores.items()}
    return {str(name): float(value) for name, value in values.items() if np.isfinite(value)}


def mean_auc(rows: pd.DataFrame) -> float:
    """The mean over part numbers: pooled, merely knowing each one's rate would look like skill."""
    return float(_auc_by_part_number(rows).mean())


def score_draws(table: pd.DataFrame) -> np.ndarray:
    rows = table.dropna(subset="label")
    return mean_ranking_draws(rows["label"], rows["risk"], rows["asset"], rows["part_number"])[1]


def alert_scores(rows: pd.DataFrame, alert: pd.Series) -> pd.DataFrame:
    """SCORES and counts by part number. A score whose denominator is zero is NaN."""
    removed = rows["label"] == 1
    flags = {
        "rows": 1,
        "actual": removed,
        "alerts": alert,
        "hits": removed & alert,
        "expected": rows["risk"],
    }
    sums = pd.DataFrame(flags).groupby(rows["part_number"]).sum()
    return sums.assign(
        f1=2 * sums["hits"] / (sums["actual"] + sums["alerts"]),
        accuracy=1 - (sums["actual"] + sums["alerts"] - 2 * sums["hits"]) / sums["rows"],
        precision=sums["hits"] / sums["alerts"],
        recall=sums["hits"] / sums["actual"],
    )


def spares_metrics(periods: pd.DataFrame, plans: int | None = None) -> dict[str, float]:
    """Demand over actual removals, the interval's coverage, and each plan's service and units.

    Units are a mean over `plans`: by default, one for each date.
    """
    busy = periods[periods["expected"] >= BUSY_PERIOD]
    actual = periods["actual"].sum() or np.nan
    values = {
        "coverage": busy["actual"].between(busy["low"], busy["high"]).mean(),
        "busy_periods": len(busy),
    }
    for plan in ("", "last_year_"):
        values[f"{plan}demand_ratio"] = periods[f"{plan}expected"].sum() / actual
        values[f"{plan}service_level"] = periods[f"{plan}served"].sum() / actual
        values[f"{plan}units"] = periods[f"{plan}stock"].sum() / (
            plans or periods["as_of"].nunique()
        )
    return values


def survival_metrics(table: pd.DataFrame) -> dict[str, float]:
    """pycox's adjusted Antolini concordance by cause, and its Brier score for any removal."""
    columns = curve_columns(table)
    if not columns:
        return {}
    from pycox.evaluation import EvalSurv

    rows = table.dropna(subset=columns)
    grid, duration = curve_grid(rows), rows["duration"].to_numpy(float)
    incidence = {
        name.removeprefix("incidence_"): np.stack(list(rows[name]), 1).astype(float)
        for name in columns
    }

    def evaluation(curves: np.ndarray, event: pd.Series, censoring: str | None = None) -> EvalSurv:
        # EvalSurv takes one kind of event at a time: cause codes give it a wrong Brier score.
        return EvalSurv(pd.DataFrame(1 - curves, grid), duration, event.to_numpy(float), censoring)

    values = {
        f"c_td_{cause}": evaluation(curves, rows["cause"] == cause).concordance_td("adj_antolini")
        for cause, curves in incidence.items()
        if (rows.loc[rows["cause"] == cause, "duration"] < duration.max()).any()
    }
    values["c_td"] = pd.Series(values, dtype=float).mean()
    # Past the last removal but one, too few are still in view to weigh the censored by.
    times = grid[grid < duration.max()][:-1]
    if len(times) > 1:
        with warnings.catch_warnings():  # about replacing a start time of 0
            warnings.simplefilter("ignore", UserWarning)
            any_cause = evaluation(np.sum([*incidence.values()], 0), rows["cause"] != "", "km")
        # pycox's own integral calls a function that scipy has removed.
        values["ibs"] = np.trapezoid(any_cause.brier_score(times), times) / np.ptp(times)
    return values


def _auc_by_part_number(rows: pd.DataFrame) -> pd.Series:
    label, risk = rows["label"].to_numpy(), rows["risk"].to_numpy()
    groups = rows.groupby("part_number").indices
    return pd.Series(
        {name: ranking(label[i], risk[i])[1] for name, i in groups.items()}, dtype=float
    )


def _risk_metrics(rows: pd.DataFrame) -> dict[str, float]:
    """A count ratio is the sum of risks, or the paper's count of alerts, over the removals."""
    actual = rows["label"].sum() or np.nan
    values = {
        "auc": mean_auc(rows),
        "pooled_auc": mean_auc(rows.assign(part_number="")),
        "brier": ((rows["risk"] - rows["label"]) ** 2).mean(),
        "count_ratio": rows["risk"].sum() / actual,
    }
    for threshold in PAPER_THRESHOLDS:
        scores = alert_scores(rows, rows["risk"] >= threshold)
        ratio = scores["alerts"].sum() / actual
        at_threshold = scores[SCORES].mean().to_dict() | {
            "count_ratio": ratio,
            "count_error": abs(ratio - 1),
        }
        values |= {f"{name}_at_{threshold:.2f}": value for name, value in at_threshold.items()}
    return values
