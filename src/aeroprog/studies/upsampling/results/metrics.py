"""Scores of a predictions table. Summaries cover continuous channels and angles only."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from aeroprog.evaluation.intervals import resample
from aeroprog.studies.upsampling.problem.cleaning import MOVING

PEAK_SHARE = 0.01
ROUNDING = 1e-12  # an error below this share of the signal's size is floating-point noise
LEAST_RATIO = 1e-4  # in a geometric mean; one ratio of 0 would hide all the others


def sape(truth: np.ndarray, estimate: np.ndarray) -> np.ndarray:
    """Symmetric absolute percentage errors (Eq. 11), 0 to 200; 0 where both values are zero."""
    size = (np.abs(truth) + np.abs(estimate)) / 2
    return 100 * np.abs(truth - estimate) / np.where(size > 0, size, 1)


def channel_scores(predictions: pd.DataFrame) -> pd.DataFrame:
    """A row per channel. It has no ratio if it is held, or if there is nothing to improve on."""
    channels = predictions.groupby("channel", sort=False)
    return pd.DataFrame({name: _scores(rows) for name, rows in channels}).T.rename_axis("channel")


def _scores(rows: pd.DataFrame) -> dict[str, float]:
    truth = rows.truth.to_numpy()
    estimate = rows.estimate.to_numpy()
    error = (estimate - truth) ** 2
    linear = rows.linear.to_numpy() if _is_interpolated(rows) else truth
    linear_error = (linear - truth) ** 2
    noise = ROUNDING**2 * np.mean(truth**2)
    # Peaks are the samples furthest from their own flight's median.
    height = np.abs(truth - rows.groupby("flight").truth.transform("median").to_numpy())
    peaks = height >= np.quantile(height, 1 - PEAK_SHARE)
    percentages = sape(truth, estimate)
    linear_percentage = sape(truth, linear).mean()
    low, median, high = np.percentile(percentages, [25, 50, 75])
    unexplained = _ratio(error.mean(), truth.var(), noise)
    return {
        "mse_vs_linear": _ratio(error.mean(), linear_error.mean(), noise),
        "r2": 1 - unexplained,
        "unexplained": unexplained,  # tells an R² of 0.9999 from one of 0.99999
        "rmse": np.sqrt(error.mean()),
        "sape_mean": percentages.mean(),
        "sape_vs_linear": _ratio(percentages.mean(), linear_percentage, 100 * ROUNDING),
        "sape_median": median,
        "sape_iqr": high - low,
        "peak_rmse": np.sqrt(error[peaks].mean()),
        "peak_mse_vs_linear": _ratio(error[peaks].mean(), linear_error[peaks].mean(), noise),
    }


def _is_interpolated(rows: pd.DataFrame) -> bool:
    """Whether one channel moves between kept samples, so that forward fill is not exact."""
    return rows.kind.iloc[0] in MOVING and bool((rows.truth != rows.last_kept).any())


def _ratio(value: float, reference: float, noise: float) -> float:
    return value / reference if reference > noise else np.nan


def geometric_mean(ratios: Iterable[float]) -> float:
    """Of the ratios that are defined; NaN if none is."""
    defined = [max(ratio, LEAST_RATIO) for ratio in ratios if not np.isnan(ratio)]
    return float(np.prod(np.power(defined, 1 / len(defined)))) if defined else np.nan


def mse_vs_linear(predictions: pd.DataFrame) -> float:
    """The headline score."""
    sums = _squared_errors(predictions).groupby(predictions.channel).sum()
    return geometric_mean((sums.estimate / sums.linear)[sums.linear > sums.noise])


def score_draws(predictions: pd.DataFrame) -> np.ndarray:
    """The headline score under each resampling of the flights."""
    flight, counts = resample(predictions.flight)
    errors = _squared_errors(predictions)
    sums = errors.groupby([flight, predictions.channel]).sum().unstack(fill_value=0)
    own, linear, noise = (counts @ sums[name].to_numpy() for name in errors)
    ratios = own / np.where(linear > noise, linear, np.nan)
    return np.array([geometric_mean(draw) for draw in ratios])


def _squared_errors(predictions: pd.DataFrame) -> pd.DataFrame:
    """The estimate's, the linear fill's and rounding's; 0 in channels that have no ratio."""
    errors = predictions[["estimate", "linear"]].sub(predictions.truth, axis=0) ** 2
    errors["noise"] = (ROUNDING * predictions.truth) ** 2
    counted = [name for name, rows in predictions.groupby("channel") if _is_interpolated(rows)]
    return errors.mul(predictions.channel.isin(counted), axis=0)


def metrics(predictions: pd.DataFrame) -> dict[str, float]:
    """Summaries over the channels, then every score as SCORE/CHANNEL."""
    scores = channel_scores(predictions)
    moving_rows = predictions[predictions.kind.isin(MOVING)]
    moving = scores.loc[moving_rows.channel.unique()]
    difficulty = pd.DataFrame({"roughness": _roughness(moving_rows), "error": moving.unexplained})
    overall = {
        "mse_vs_linear": geometric_mean(moving.mse_vs_linear),
        "worst_mse_vs_linear": moving.mse_vs_linear.max(),
        "peak_mse_vs_linear": geometric_mean(moving.peak_mse_vs_linear),
        "r2": moving.r2.mean(),
        "sape_mean": moving.sape_mean.mean(),
        "sape_vs_linear": geometric_mean(moving.sape_vs_linear),
        "roughness_vs_error": difficulty.corr("spearman").roughness["error"],
        "roughness_slope": _log_slope(difficulty),
    }
    each = {f"{score}/{name}": value for score in scores for name, value in scores[score].items()}
    return overall | each


def _log_slope(difficulty: pd.DataFrame) -> float:
    """The power of roughness with which the error grows. A rank correlation soon stops at 1."""
    logs = np.log(difficulty[(difficulty > 0).all(axis=1)])
    if logs.roughness.nunique() < 2:
        return np.nan
    return logs.error.cov(logs.roughness) / logs.roughness.var()


def _roughness(predictions: pd.DataFrame) -> pd.Series:
    """Per channel, the spread of the step that follows a kept sample, over the channel's own."""
    removed = predictions[predictions.time > predictions.last_kept_time]
    first = removed.drop_duplicates(["flight", "channel", "last_kept_time"])
    steps = (first.truth - first.last_kept).groupby(first.channel).std()
    return steps / predictions.groupby("channel").truth.std()
