"""Scores by step and by event, from a predictions table sorted by component, asset and time."""

import numpy as np
import pandas as pd

from aeroprog.evaluation.intervals import from_draws, resample
from aeroprog.evaluation.ranking import mean_ranking_draws, ranking_draws
from aeroprog.evaluation.thresholds import threshold_curve

_TOTALS = ("caught", "removals")  # summed over components; the other metrics are averaged


def by_component(predictions: pd.DataFrame) -> dict[str, pd.DataFrame]:
    return {str(name): rows for name, rows in predictions.groupby("component", observed=True)}


def _episode_terms(rows: pd.DataFrame, score: np.ndarray) -> tuple[np.ndarray, ...]:
    """Levels, signs and row positions: the signs at or above a threshold sum to its false alerts.

    Consecutive alerts are one episode, which is false if none of its steps precedes a failure.
    Episodes are alerts less the links between neighbouring alerts. True episodes are, likewise,
    positive alerts less the unbroken stretches from one positive to the next.
    """
    asset = pd.factorize(rows.asset)[0]
    links = np.append(np.where(np.diff(asset) == 0, np.minimum(score[:-1], score[1:]), -1), -1)
    positives = np.flatnonzero(rows.label)
    stretches = np.minimum.reduceat(links, positives) if len(positives) else links[:0]
    everywhere = np.arange(len(rows))
    terms = [(score, 1, everywhere), (links, -1, everywhere)]
    terms += [(score[positives], -1, positives), (stretches, 1, positives)]
    columns = [(levels, np.full(len(levels), sign), at) for levels, sign, at in terms]
    return tuple(np.concatenate(column) for column in zip(*columns, strict=True))


def event_curve(rows: pd.DataFrame) -> pd.DataFrame:
    """One component's threshold curve, counting missed removals and false episodes."""
    score = rows.score.to_numpy()
    curve = threshold_curve(rows.label.to_numpy(), score)
    peaks = np.sort(rows.groupby(["asset", "removal"], observed=True).score.max())
    levels, signs, _ = _episode_terms(rows, score)
    order = np.argsort(levels)
    above = np.append(np.cumsum(signs[order][::-1])[::-1], 0)
    false = above[np.searchsorted(levels[order], curve.threshold)]
    return curve.assign(missed=np.searchsorted(peaks, curve.threshold), false_alerts=false)


def component_draws(predictions: pd.DataFrame) -> dict[str, dict[str, np.ndarray]]:
    """By component, each metric under each resampling of the aircraft."""
    unit, counts = resample(predictions.asset)
    groups = by_component(predictions.assign(unit=unit))
    with np.errstate(invalid="ignore", divide="ignore"):
        return {name: _draws(rows, counts) for name, rows in groups.items()}


def _draws(rows: pd.DataFrame, counts: np.ndarray) -> dict[str, np.ndarray]:
    unit, score = rows.unit.to_numpy(), rows.score.to_numpy()
    label, alert = rows.label.to_numpy(bool), rows.alert.to_numpy(bool)

    def total(values: np.ndarray | pd.Series, units: np.ndarray | pd.Series = unit) -> np.ndarray:
        return counts @ np.bincount(units, values, counts.shape[1])

    hits, misses = total(label & alert), total(label & ~alert)
    false, quiet = total(~label & alert), total(~label & ~alert)
    steps = hits + misses + false + quiet
    precision, recall = hits / np.maximum(hits + false, 1), hits / (hits + misses)
    ap, auc = ranking_draws(label, score, unit, counts)
    half = np.median(score[label]) if label.any() else np.inf
    levels, signs, at = _episode_terms(rows, alert.astype(float))
    warned = rows[label].assign(lead=rows.steps_to_removal.where(rows.alert))
    events = warned.groupby(["unit", "removal"], as_index=False).lead.max()
    caught = total(events.lead.notna(), events.unit)
    return {
        "ap": ap,
        "auc": auc,
        "precision": np.where(np.isnan(recall), np.nan, precision),
        "recall": recall,
        "f1": np.where(np.isnan(recall), np.nan, 2 * hits / (2 * hits + false + misses)),
        "g_mean_precision_recall": np.sqrt(precision * recall),
        "g_mean_sensitivity_specificity": np.sqrt(recall * quiet / (quiet + false)),
        "fpr": false / (quiet + false),
        "fnr": 1 - recall,
        "fpr_at_half_recall": total(~label & (score >= half)) / (quiet + false) + 0 * recall,
        "brier": total((score - label) ** 2) / steps,
        "mean_risk": total(score) / steps,
        "positive_share": (hits + misses) / steps,
        "caught": caught,
        "removals": total(np.ones(len(events)), events.unit),
        "false_alerts_per_1000": 1000 * total(signs * (levels > 0), unit[at]) / steps,
        "lead_steps": total(events.lead.fillna(0), events.unit) / caught,
    }


def overall_draws(draws: dict[str, dict[str, np.ndarray]]) -> dict[str, np.ndarray]:
    """Each metric over the components for which it is defined."""
    overall = {}
    for metric in next(iter(draws.values())):
        table = pd.DataFrame({name: values[metric] for name, values in draws.items()})
        overall[metric] = (
            table.sum(axis=1) if metric in _TOTALS else table.mean(axis=1)
        ).to_numpy()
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
