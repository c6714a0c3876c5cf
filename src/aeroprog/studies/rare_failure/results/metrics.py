"""Scores by step and by event, from a predictions table sorted by component, asset and time."""

import numpy as np
import pandas as pd

from aeroprog.evaluation.intervals import from_draws, resample
from aeroprog.evaluation.losses import log_loss
from aeroprog.evaluation.ranking import chance_ap_draws, mean_ranking_draws, ranking_draws
from aeroprog.studies.rare_failure.results.episodes import false_alert_terms

Draws = dict[str, dict[str, np.ndarray]]  # by component and metric; draw 0 is the data as it is

# These are summed over components. The other metrics are averaged.
_TOTALS = ("caught", "removals", "first_caught", "first_removals")


def by_component(predictions: pd.DataFrame) -> dict[str, pd.DataFrame]:
    return {str(name): rows for name, rows in predictions.groupby("component", observed=True)}


def component_draws(predictions: pd.DataFrame) -> Draws:
    """By component, each metric under each resampling of the aircraft."""
    unit, counts = resample(predictions.asset)
    groups = by_component(predictions.assign(unit=unit))
    with np.errstate(invalid="ignore", divide="ignore"):
        return {name: _draws(rows, counts) for name, rows in groups.items()}


def _draws(rows: pd.DataFrame, counts: np.ndarray) -> dict[str, np.ndarray]:
    """One component's (draws,) metrics. `counts` is (draws, aircraft), from `resample`."""
    unit = rows.unit.to_numpy()
    score = rows.score.to_numpy()
    label = rows.label.to_numpy(bool)
    alert = rows.alert.to_numpy(bool)

    def total(values: np.ndarray | pd.Series, units: np.ndarray | pd.Series = unit) -> np.ndarray:
        return counts @ np.bincount(units, values, counts.shape[1])

    hits = total(label & alert)
    misses = total(label & ~alert)
    false = total(~label & alert)
    quiet = total(~label & ~alert)
    steps = hits + misses + false + quiet
    precision = hits / np.maximum(hits + false, 1)
    recall = hits / (hits + misses)
    no_failures = np.isnan(recall)
    ap, auc = ranking_draws(label, score, unit, counts)
    half_recall_score = np.median(score[label]) if label.any() else np.inf
    fpr_at_half_recall = total(~label & (score >= half_recall_score)) / (quiet + false)
    # One quiet step parts two episodes as well as many do, and most steps are quiet.
    kept = alert | np.append(True, alert[:-1])
    levels, amounts, positions = false_alert_terms(rows[kept], alert[kept].astype(float))
    false_alerts = total(amounts * (levels > 0), unit[kept][positions])
    warned = rows[label]
    warned = warned.assign(lead=warned.steps_to_removal.where(warned.alert))
    events = warned.groupby(["unit", "removal", "first_failure"], as_index=False).lead.max()
    caught = total(events.lead.notna(), events.unit)
    return {
        "ap": ap,
        "auc": auc,
        "precision": np.where(no_failures, np.nan, precision),
        "recall": recall,
        "f1": np.where(no_failures, np.nan, 2 * hits / (2 * hits + false + misses)),
        "g_mean_precision_recall": np.sqrt(precision * recall),
        "g_mean_sensitivity_specificity": np.sqrt(recall * quiet / (quiet + false)),
        "fpr": false / (quiet + false),
        "fnr": 1 - recall,
        "missed_share": misses / steps,
        "fpr_at_half_recall": np.where(no_failures, np.nan, fpr_at_half_recall),
        "brier": total((score - label) ** 2) / steps,
        "log_loss": total(log_loss(label, score)) / steps,
        "mean_risk": total(score) / steps,
        "positive_share": (hits + misses) / steps,
        "caught": caught,
        "removals": total(np.ones(len(events)), events.unit),
        "first_caught": total(events.lead.notna() & events.first_failure, events.unit),
        "first_removals": total(events.first_failure, events.unit),
        "alert_share": (hits + false) / steps,
        "false_alerts_per_1000": 1000 * false_alerts / steps,
        "lead_steps": total(events.lead.fillna(0), events.unit) / caught,
    }


def overall_draws(draws: Draws) -> dict[str, np.ndarray]:
    """Each metric over the components for which it is defined."""
    overall = {}
    for metric in next(iter(draws.values())):
        table = pd.DataFrame({name: values[metric] for name, values in draws.items()})
        combined = table.sum(axis=1) if metric in _TOTALS else table.mean(axis=1)
        overall[metric] = combined.to_numpy()
    return overall


def metrics(predictions: pd.DataFrame) -> dict[str, float]:
    draws = component_draws(predictions)
    overall = overall_draws(draws)
    scores = {metric: values[0] for metric, values in overall.items()}
    for metric in ("ap", "auc"):
        interval = from_draws(overall[metric])
        scores |= {f"{metric}_low": interval.low, f"{metric}_high": interval.high}
    if "reconstruction_error" in predictions:
        healthy, failing = predictions.groupby("label").reconstruction_error.mean().reindex([0, 1])
        scores["reconstruction_error_ratio"] = failing / healthy
    for name, own in draws.items():
        scores |= {f"by_component/{name}/{metric}": values[0] for metric, values in own.items()}
    return scores


def score_draws(rows: pd.DataFrame) -> np.ndarray:
    """Mean AP under each resampling of the aircraft."""
    return mean_ranking_draws(rows.label, rows.score, rows.asset, rows.component)[0]


def chance_draws(predictions: pd.DataFrame) -> np.ndarray:
    """`score_draws` for steps in a random order."""
    unit, counts = resample(predictions.asset)
    label = predictions.label.to_numpy()
    members = predictions.groupby("component").indices.values()
    draws = [chance_ap_draws(label[rows], unit[rows], counts) for rows in members]
    return pd.DataFrame(draws).mean().to_numpy()


def shows_no_signal(predictions: pd.DataFrame) -> bool:
    """Whether the verdict is "No signal found". With too little test data it is not."""
    return from_draws(score_draws(predictions) - chance_draws(predictions)).low <= 0
