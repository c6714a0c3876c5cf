"""Scores of a predictions table."""

from collections.abc import Iterable, Mapping

import numpy as np
import pandas as pd

from aeroprog.evaluation.intervals import resample

PEAK_SHARE = 0.01
TIE = 0.01  # squared errors within this share of the best always count as equal
ROUNDING = 1e-12  # an error below this share of the signal's size is floating-point noise


def sape(truth: np.ndarray, estimate: np.ndarray) -> np.ndarray:
    """Symmetric absolute percentage errors, 0 to 200; 0 where both values are zero."""
    size = (np.abs(truth) + np.abs(estimate)) / 2
    return 100 * np.abs(truth - estimate) / np.where(size > 0, size, 1)


def channel_scores(predictions: pd.DataFrame) -> pd.DataFrame:
    """A row per channel. A ratio is NaN where linear interpolation is exact."""
    channels = predictions.groupby("channel", sort=False)
    return pd.DataFrame({name: _scores(rows) for name, rows in channels}).T.rename_axis("channel")


def _scores(rows: pd.DataFrame) -> dict[str, float]:
    truth, estimate = rows.truth.to_numpy(), rows.estimate.to_numpy()
    error, linear_error = (estimate - truth) ** 2, (rows.linear.to_numpy() - truth) ** 2
    noise = ROUNDING**2 * np.mean(truth**2)
    # Peaks are the samples furthest from their own flight's median.
    height = np.abs(truth - rows.groupby("flight").truth.transform("median").to_numpy())
    peaks = height >= np.quantile(height, 1 - PEAK_SHARE)
    percentages = sape(truth, estimate)
    low, median, high = np.percentile(percentages, [25, 50, 75])
    return {
        "mse_vs_linear": _ratio(error.mean(), linear_error.mean(), noise),
        "r2": 1 - _ratio(error.mean(), truth.var(), noise),
        "rmse": np.sqrt(error.mean()),
        "sape_mean": percentages.mean(),
        "sape_median": median,
        "sape_iqr": high - low,
        "peak_rmse": np.sqrt(error[peaks].mean()),
        "peak_mse_vs_linear": _ratio(error[peaks].mean(), linear_error[peaks].mean(), noise),
    }


def _ratio(value: float, reference: float, noise: float) -> float:
    return value / reference if reference > noise else np.nan


def geometric_mean(ratios: Iterable[float]) -> float:
    """Of the ratios that are defined; NaN if none is."""
    defined = [ratio for ratio in ratios if not np.isnan(ratio)]
    return float(np.prod(np.power(defined, 1 / len(defined)))) if defined else np.nan


def metrics(predictions: pd.DataFrame) -> dict[str, float]:
    """Summaries over the channels, then every score as SCORE/CHANNEL."""
    scores = channel_scores(predictions)
    overall = {
        "mse_vs_linear": geometric_mean(scores.mse_vs_linear),
        "worst_mse_vs_linear": scores.mse_vs_linear.max(),
        "peak_mse_vs_linear": geometric_mean(scores.peak_mse_vs_linear),
        "r2": scores.r2.mean(),
        "sape_mean": scores.sape_mean.mean(),
    }
    channels = pd.DataFrame({"step": _roughness(predictions), "error": -scores.r2})
    overall["roughness_vs_error"] = channels.corr("spearman").step["error"]
    each = {f"{score}/{name}": v for score in scores for name, v in scores[score].items()}
    return overall | each


def _roughness(predictions: pd.DataFrame) -> pd.Series:
    """Per channel, the spread of the step that follows a kept sample, over the channel's own."""
    removed = predictions[predictions.time > predictions.last_kept_time]
    first = removed.drop_duplicates(["flight", "channel", "last_kept_time"])
    steps = (first.truth - first.last_kept).groupby(first.channel).std()
    return steps / predictions.groupby("channel").truth.std()


def score_draws(predictions: pd.DataFrame) -> np.ndarray:
    """The headline score under each resampling of the flights."""
    flight, counts = resample(predictions.flight)
    errors = predictions[["estimate", "linear"]].sub(predictions.truth, axis=0) ** 2
    errors["noise"] = (ROUNDING * predictions.truth) ** 2
    sums = errors.groupby([flight, predictions.channel]).sum().unstack(fill_value=0)
    own, linear, noise = (counts @ sums[name].to_numpy() for name in errors)
    ratios = own / np.where(linear > noise, linear, np.nan)
    return np.array([geometric_mean(draw) for draw in ratios])


def simplest_of_the_best(methods: Mapping[str, pd.DataFrame]) -> dict[str, str]:
    """Per channel, the first method within one standard error of the best, paired over flights."""
    errors = pd.DataFrame(
        {
            name: ((t.estimate - t.truth) ** 2).groupby([t.channel, t.flight]).sum()
            for name, t in methods.items()
        }
    )
    first = next(iter(methods.values()))
    noise = ((ROUNDING * first.truth) ** 2).groupby(first.channel).sum()
    choice = {}
    for channel, by_flight in errors.groupby("channel"):
        best = by_flight[by_flight.mean().idxmin()]
        excess = by_flight.sub(best, axis=0)
        slack = np.fmax(excess.sem(), TIE * best.mean() + noise[str(channel)])
        choice[str(channel)] = str((excess.mean() <= slack).idxmax())
    return choice
