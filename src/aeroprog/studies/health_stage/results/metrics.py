"""Test metrics, from the predictions table alone. Rows with no known stage are not scored."""

import numpy as np
import pandas as pd

from aeroprog.evaluation.intervals import from_draws, resample
from aeroprog.evaluation.ranking import ranking


def scored(predictions: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """The known stages (rows,) and their rows' probabilities (rows, stages)."""
    known = predictions[predictions["stage"].notna()]
    return known["stage"].to_numpy(int), known.filter(regex=r"^p_\d+$").to_numpy()


def confusion_counts(stage: np.ndarray, probabilities: np.ndarray) -> np.ndarray:
    """(true, predicted) counts, where the predicted stage is the likeliest."""
    count = probabilities.shape[1]
    pairs = stage * count + probabilities.argmax(1)
    return np.bincount(pairs, minlength=count**2).reshape(count, count)


def per_stage(predictions: pd.DataFrame) -> pd.DataFrame:
    """Each stage against the rest. A ratio with nothing below the line is NaN."""
    stage, probabilities = scored(predictions)
    counts = confusion_counts(stage, probabilities)
    hits = pd.Series(counts.diagonal())
    actual = counts.sum(1)
    called = counts.sum(0)
    correct_rejections = len(stage) - actual - called + hits
    ranks = [ranking(stage == k, score) for k, score in enumerate(probabilities.T)]
    return pd.DataFrame(ranks, columns=["ap", "auc"]).assign(
        sensitivity=hits / actual,
        specificity=correct_rejections / (len(stage) - actual),
        precision=hits / called,
        accuracy=(hits + correct_rejections) / len(stage),
        f1=2 * hits / (actual + called),
    )


def metrics(predictions: pd.DataFrame) -> dict[str, float]:
    """`macro_auc` is the mean over the stages that occur; `micro_auc` pools every stage's pairs."""
    stage, probabilities = scored(predictions)
    stages = per_stage(predictions)
    pooled = stage[:, None] == np.arange(probabilities.shape[1])
    values = {
        "macro_auc": stages["auc"].mean(),
        "micro_auc": ranking(pooled.ravel(), probabilities.ravel())[1],
        "last_stage_auc": stages["auc"].iloc[-1],
        "removals": len(predictions[["asset", "side", "removal"]].dropna().drop_duplicates()),
        "accuracy": np.mean(probabilities.argmax(1) == stage),
    }
    timed = predictions.dropna(subset="remaining_life")
    error = timed["expected_life"] - timed["remaining_life"]
    values["rmse_all_readings"] = np.sqrt(error.pow(2).mean())
    if pd.api.types.is_numeric_dtype(predictions["time"]):  # the C-MAPSS convention
        last = timed["time"] == timed.groupby("asset")["time"].transform("max")
        values["rmse"] = np.sqrt(error[last].pow(2).mean())
    for name in stages:
        values |= {f"{name}/stage_{k}": value for k, value in stages[name].items()}
    return {name: float(value) for name, value in values.items()}


def auc_draws(predictions: pd.DataFrame) -> np.ndarray:
    """(stages, draws): each stage's AUC under each resampling of the assets."""
    from aeroprog.studies.health_stage.results.resampled_auc import resampled_auc  # loads numba

    stage, probabilities = scored(predictions)
    unit, counts = resample(predictions.loc[predictions["stage"].notna(), "asset"])
    aucs = [resampled_auc(stage == k, p, unit, counts) for k, p in enumerate(probabilities.T)]
    return np.array(aucs)


def score_draws(predictions: pd.DataFrame) -> np.ndarray:
    """Macro AUC under each resampling of the assets."""
    return pd.DataFrame(auc_draws(predictions)).mean().to_numpy()


def found_no_signal(predictions: pd.DataFrame) -> bool:
    """The verdict's "No signal found". With too few assets to tell, this is false."""
    return bool(from_draws(score_draws(predictions)).low <= 0.5)
