"""Every test metric, from the table of predictions alone."""

import numpy as np
import pandas as pd

from aeroprog.core.study import Described
from aeroprog.evaluation.ranking import mean_ranking_draws
from aeroprog.studies.part_removal.results.concordance import concordance, integrated_brier
from aeroprog.studies.part_removal.results.predictions import (
    CURVE_ROWS,
    curve_columns,
    curve_times,
    horizons_of,
    known_rows,
    spares_backtest,
)
from aeroprog.studies.part_removal.spares.scores import distribution_scores, plan_scores

PAPER_THRESHOLDS = (0.10, 0.25, 0.50)
SCORES = ["f1", "accuracy", "precision", "recall"]
WRONG_LEVEL = 1.25  # the factor by which the risks' sum may miss the removals without a caution


def metrics(table: pd.DataFrame) -> dict[str, float]:
    """Any subset of the rows will do, but the back-test of the plan stays that of the whole."""
    table = table.astype({"part_number": "category"})  # which is many times quicker to group
    known = known_rows(table)
    alert = table["alert"][table["label"].notna()]
    aucs = _auc_by_part_number(known)
    rare = aucs.index.isin(table["part_number"][table["rare"]].unique())
    f1 = alert_scores(known, alert)["f1"]
    f1_by_vote = alert_scores(known, known["risk"] >= 0.5)["f1"]
    values = {
        **_risk_metrics(known),
        **alert_scores(known.assign(part_number=0), alert)[SCORES].mean().to_dict(),
        "removals": known["label"].sum(),
        "auc_rare": aucs[rare].mean(),
        "auc_common": aucs[~rare].mean(),
        "f1_rare_at_0.50": f1_by_vote[aucs.index[rare]].mean(),
        "f1_by_part_number": f1.mean(),
        "f1_iqr": _interquartile_range(f1),
        **survival_metrics(table),
    }
    if "reconstruction_error" in table:
        values["reconstruction_mse"] = table["reconstruction_error"].mean()
    backtest = spares_backtest(table)
    for horizon in horizons_of(table):
        scores = _risk_metrics(known_rows(table, horizon))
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
    number, names = pd.factorize(rows["part_number"], sort=True)
    removed = rows["label"].to_numpy() == 1
    alerted = alert.to_numpy(bool)

    def count(chosen: np.ndarray) -> np.ndarray:
        return np.bincount(number[chosen], minlength=len(names))

    actual = count(removed)
    alerts = count(alerted)
    hits = count(removed & alerted)
    with np.errstate(invalid="ignore"):
        scores = {
            "actual": actual,
            "alerts": alerts,
            "expected": np.bincount(number, rows["risk"].to_numpy()),
            "f1": 2 * hits / (actual + alerts),
            "accuracy": 1 - (actual + alerts - 2 * hits) / np.bincount(number),
            "precision": hits / alerts,
            "recall": hits / actual,
        }
    return pd.DataFrame(scores, index=list(names))


def survival_metrics(table: pd.DataFrame) -> dict[str, float]:
    """The concordance by cause, and the integrated Brier score for any removal."""
    columns = curve_columns(table)
    rows = table[["duration", "cause", *columns]].dropna(subset=columns)
    if not columns or rows.empty:
        return {}
    times = curve_times(table)
    duration = rows["duration"].to_numpy(float)
    incidence = {
        name.removeprefix("incidence_"): np.array(rows[name].tolist(), float) for name in columns
    }
    values = {}
    for cause, curves in incidence.items():
        event = (rows["cause"] == cause).to_numpy()
        if (duration[event] < duration.max()).any():
            values[f"c_td_{cause}"] = concordance(curves, times, duration, event)
    values["c_td"] = pd.Series(values, dtype=float).mean()
    # Past the last removal but one, too few are still in view to weigh the censored by.
    steps = (times < duration.max()).sum() - 1
    if steps > 1:
        any_cause = np.sum([*incidence.values()], axis=0)[:, :steps]
        removed = (rows["cause"] != "").to_numpy()
        values["ibs"] = integrated_brier(any_cause, times[:steps], duration, removed)
    return values


def _auc_by_part_number(rows: pd.DataFrame) -> pd.Series:
    removed = rows["label"].to_numpy() == 1
    risk = rows["risk"].to_numpy()
    groups = rows.groupby("part_number", observed=True).indices
    return pd.Series({name: _auc(removed[i], risk[i]) for name, i in groups.items()}, dtype=float)


def _auc(removed: np.ndarray, risk: np.ndarray) -> float:
    stayed = np.sort(risk[~removed])
    below = np.searchsorted(stayed, risk[removed]) + np.searchsorted(stayed, risk[removed], "right")
    pairs = len(stayed) * len(below)
    return below.sum() / (2 * pairs) if pairs else np.nan


def _interquartile_range(scores: pd.Series) -> float:
    low, high = scores.quantile([0.25, 0.75])
    return high - low


def _risk_metrics(rows: pd.DataFrame) -> dict[str, float]:
    """A count ratio is the sum of risks, or the paper's count of alerts, over the removals."""
    actual = rows["label"].sum() or np.nan
    values = {
        "auc": mean_auc(rows),
        "pooled_auc": _auc(rows["label"].to_numpy() == 1, rows["risk"].to_numpy()),
        "brier": ((rows["risk"] - rows["label"]) ** 2).mean(),
        "count_ratio": rows["risk"].sum() / actual,
    }
    for threshold in PAPER_THRESHOLDS:
        scores = alert_scores(rows, rows["risk"] >= threshold)
        ratio = scores["alerts"].sum() / actual
        at_threshold = {name: scores[name].mean() for name in SCORES} | {
            "f1_iqr": _interquartile_range(scores["f1"]),
            "count_ratio": ratio,
            "count_error": abs(ratio - 1),
        }
        values |= {f"{name}_at_{threshold:.2f}": value for name, value in at_threshold.items()}
    return values
