"""Every test metric, from the table of predictions alone."""

import warnings

import numpy as np
import pandas as pd

from aeroprog.core.study import Described
from aeroprog.evaluation.ranking import mean_ranking_draws, ranking
from aeroprog.studies.part_removal.results.predictions import (
    CURVE_ROWS,
    at_horizon,
    curve_columns,
    curve_grid,
    horizons_of,
    spares_backtest,
)
from aeroprog.studies.part_removal.spares.scores import distribution_scores, plan_scores

PAPER_THRESHOLDS = (0.10, 0.25, 0.50)
SCORES = ["f1", "accuracy", "precision", "recall"]
WRONG_LEVEL = 1.25  # the factor by which the risks' sum may miss the removals without a caution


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
    backtest = spares_backtest(table)
    for horizon in horizons_of(table):
        scores = _risk_metrics(at_horizon(table, horizon).dropna(subset="label"))
        if horizon in backtest:
            scores |= plan_scores(backtest[horizon]) | distribution_scores(backtest[horizon])
        values |= {f"{horizon}/{name}": value for name, value in scores.items()}
    return {str(name): float(value) for name, value in values.items() if np.isfinite(value)}


def described(table: pd.DataFrame) -> dict[str, Described]:
    known = table.dropna(subset="label")
    rows = f"{len(known):,} test rows, of which {known['label'].sum():,.0f} came off"
    return {
        "auc": Described(
            "AUC",
            "how often a part that came off had a higher risk than one of the same part number "
            f"that stayed, as a mean over part numbers, on {rows}. Chance gives 0.5.",
        ),
        "f1": Described(
            "F1", "the balance of right alerts and caught removals, on those rows together."
        ),
        "c_td": Described(
            "concordance",
            "how often the part that came off first had the higher risk at that time, across part "
            f"numbers, on at most {CURVE_ROWS:,} test rows. Only survival models have it.",
        ),
    }


def cautions(table: pd.DataFrame) -> list[str]:
    """Whether the risks were far too high or too low, which no ranking score shows."""
    known = table.dropna(subset="label")
    expected = known["risk"].sum()
    actual = known["label"].sum()
    is_chance = abs(expected - actual) < 3 * np.sqrt(expected + 1)
    if is_chance or 1 / WRONG_LEVEL < actual / max(expected, 1) < WRONG_LEVEL:
        return []
    return [
        f"On the test rows the risks added up to {expected:,.0f} removals, and {actual:,.0f} "
        "followed. Use them to order the parts, and take counts from the spares plan."
    ]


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


def survival_metrics(table: pd.DataFrame) -> dict[str, float]:
    """pycox's adjusted Antolini concordance by cause, and its Brier score for any removal."""
    columns = curve_columns(table)
    if not columns:
        return {}
    from pycox.evaluation import EvalSurv

    rows = table.dropna(subset=columns)
    grid = curve_grid(rows)
    duration = rows["duration"].to_numpy(float)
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
    label = rows["label"].to_numpy()
    risk = rows["risk"].to_numpy()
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
