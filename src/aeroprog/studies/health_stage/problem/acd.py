"""Average conditional displacement (ACD): the monotone trend of a noisy series.

Vamoş, "Automatic algorithm for monotone trend removal", Physical Review E 75, 036705, 2007.
"""

import numba
import numpy as np

MAX_ROUNDS = 20
MAX_SHIFTS = 16

_compile = numba.njit(cache=True, nogil=True, error_model="numpy")


def trends(life: np.ndarray, window: int | None, wanted: np.ndarray) -> np.ndarray:
    """The trend of each column of `life` (readings, indicators), skipping NaN.

    Each value comes from the past `window` readings; with None, from all of them. It is
    worked out at least for the last known value up to each of the rows that `wanted` marks.
    """
    fitted = np.full(life.shape, np.nan)
    for column, values in enumerate(life.T):
        known = np.isfinite(values)
        if known.any():
            x, rows = values[known], np.flatnonzero(known)
            if window:
                ends = np.unique(known.cumsum()[wanted] - 1).clip(0)
                fitted[rows[ends], column] = past_trend(x, window, ends)
            else:
                fitted[rows, column] = monotone_trend(x)
    return fitted


@_compile
def past_trend(x: np.ndarray, window: int, ends: np.ndarray) -> np.ndarray:
    """At each of the positions `ends`, the trend fitted to the `window` samples of `x` up to it."""
    levels = np.empty(len(ends))
    for k, i in enumerate(ends):
        levels[k] = monotone_trend(x[max(i + 1 - window, 0) : i + 1])[-1]
    return levels


@_compile
def monotone_trend(x: np.ndarray) -> np.ndarray:
    """The trend (n,) of finite float64 `x` (n,). Each of its values depends on all of `x`."""
    n = len(x)
    trend, spread = np.zeros(n), x.max() - x.min()
    if n >= 5 and spread > 0:
        noise = _noise_level(x)
        bins = max(2, round(min(spread / noise, n // 14)))
        residual, smoothings = x.copy(), 0
        for _ in range(MAX_ROUNDS):
            before = residual.std()
            component = _monotone_component(residual, bins)
            if len(component) == 0:
                smoothings += 1
                residual = _moving_average(residual, min(smoothings, max(n // 10, 1)))
            elif _is_monotone(trend + component):
                trend, residual = trend + component, residual - component
            else:
                break
            after = residual.std()
            if after < noise / np.sqrt(n) or after > before:
                break
    return trend + (x.mean() - trend.mean())


@_compile
def _noise_level(x: np.ndarray) -> float:
    lag = _levelling_lag(x) or _levelling_lag(x[1:] - x[:-1]) or 1
    return (x[lag:] - x[:-lag]).std() / np.sqrt(2)


@_compile
def _levelling_lag(x: np.ndarray) -> int:
    """The first lag where the sum of squared differences stops growing, or 0 if none does."""
    previous = -1.0
    for lag in range(1, len(x) // 2 + 1):
        total = 0.0
        for i in range(lag, len(x)):
            total += (x[i] - x[i - lag]) ** 2
        if total <= previous:
            return lag - 1
        previous = total
    return 0


@_compile
def _monotone_component(x: np.ndarray, bins: int) -> np.ndarray:
    """The curve whose slope at each level is the mean step there; empty if signs disagree."""
    n = len(x)
    order = np.argsort(x, kind="mergesort")
    slopes, spans, levels = np.empty(bins), np.empty(bins), np.empty(bins + 1)
    levels[0] = x[order[0]]
    for b in range(bins):
        start, stop = b * n // bins, (b + 1) * n // bins
        total, steps, first, last = 0.0, 0, n, 0
        for i in order[start:stop]:
            before, after = max(i - 1, 0), min(i + 1, n - 1)
            total, steps = total + x[after] - x[before], steps + after - before
            first, last = min(first, i), max(last, i)
        slopes[b], spans[b] = total / steps, last - first
        levels[b + 1] = (x[order[stop - 1]] + x[order[min(stop, n - 1)]]) / 2
    rising, falling = slopes.max() > 0, slopes.min() < 0
    if rising == falling:
        return np.empty(0)
    times = np.zeros(bins + 1)
    for k in range(bins):
        b = k if rising else bins - 1 - k
        width = levels[b + 1] - levels[b]
        times[k + 1] = times[k] + (min(width / abs(slopes[b]), spans[b]) if width > 0 else 0.0)
    return _closest_placement(x, times, levels if rising else levels[::-1].copy())


@_compile
def _closest_placement(x: np.ndarray, times: np.ndarray, levels: np.ndarray) -> np.ndarray:
    """Lay a piecewise-linear curve over `x`, stretched or shifted, whichever is closest."""
    n = len(x)
    slack = times[-1] - (n - 1)
    shifts = min(int(abs(slack)) + 2, MAX_SHIFTS)
    best, curve, least = np.empty(n), np.empty(n), np.inf
    for trial in range(shifts + 1):
        start, step = (
            (0.0, times[-1] / (n - 1)) if trial == shifts else (slack * trial / (shifts - 1), 1.0)
        )
        piece, error = 0, 0.0
        for i in range(n):
            t = min(max(start + step * i, 0.0), times[-1])
            while t > times[piece + 1]:
                piece += 1
            share = (t - times[piece]) / max(times[piece + 1] - times[piece], 1e-300)
            curve[i] = levels[piece] + share * (levels[piece + 1] - levels[piece])
            error += (curve[i] - x[i]) ** 2
        if error < least:
            best, curve, least = curve, best, error
    return best


@_compile
def _moving_average(x: np.ndarray, half_width: int) -> np.ndarray:
    smooth = np.empty(len(x))
    for i in range(len(x)):
        smooth[i] = x[max(i - half_width, 0) : i + half_width + 1].mean()
    return smooth


@_compile
def _is_monotone(x: np.ndarray) -> bool:
    steps = x[1:] - x[:-1]
    return steps.min() >= 0 or steps.max() <= 0
