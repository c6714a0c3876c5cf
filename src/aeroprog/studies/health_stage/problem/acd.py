"""Average conditional displacement (ACD): the monotone trend of a noisy series.

Vamoş, "Automatic algorithm for monotone trend removal", Physical Review E 75, 036705, 2007.

The values are sorted into bins, and each bin's slope is the mean step that the series takes there.
If all slopes have one sign, they are joined into a curve, which is taken out of the series. If
not, the series is smoothed. That repeats until what is left is below the noise.
"""

import numba
import numpy as np

MIN_LENGTH = 5  # a shorter series gets its mean
SAMPLES_PER_BIN = 14  # at least, where there are more than two bins
MAX_ROUNDS = 20
MAX_SHIFTS = 16  # placements of a curve in time that are tried
MAX_COUNTED = 128  # samples; see `_stable_order`

_compile = numba.njit(cache=True, nogil=True, error_model="numpy")


def trends(life: np.ndarray, window: int | None, wanted: np.ndarray, every: int = 1) -> np.ndarray:
    """The trend of each column of `life` (readings, indicators), skipping NaN.

    Each value comes from the past `window` readings; with None, from all of them. It is
    worked out at least for the last known value up to each of the rows that `wanted` marks. With
    a window, only one known value in `every` gets a trend.
    """
    fitted = np.full(life.shape, np.nan)
    for column, values in enumerate(life.T):
        known = np.isfinite(values)
        if not known.any():
            continue
        rows = np.flatnonzero(known)
        if window:
            latest = (known.cumsum()[wanted] - 1).clip(0)
            ends = np.unique(latest - latest % every)
            fitted[rows[ends], column] = past_trend(values[known], window, ends)
        else:
            fitted[rows, column] = monotone_trend(values[known])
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
    trend = np.zeros(n)
    spread = x.max() - x.min()
    if n < MIN_LENGTH or spread == 0:
        return trend + x.mean()
    noise = _noise_level(x)
    bins = max(2, round(min(spread / noise, n // SAMPLES_PER_BIN)))
    residual = x.copy()
    smoothings = 0
    for _ in range(MAX_ROUNDS):
        before = residual.std()
        component = _monotone_component(residual, bins)
        if len(component) == 0:
            smoothings += 1
            residual = _moving_average(residual, min(smoothings, max(n // 10, 1)))
        elif _is_monotone(trend + component):
            trend = trend + component
            residual = residual - component
        else:
            break
        after = residual.std()
        if after < noise / np.sqrt(n) or after > before:
            break
    return trend + (x.mean() - trend.mean())


@_compile
def _noise_level(x: np.ndarray) -> float:
    """The noise's deviation, from differences at a lag where it is no longer correlated."""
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
    slopes, spans, levels = _bin_slopes(x, bins)
    rising = slopes.max() > 0
    falling = slopes.min() < 0
    if rising == falling:
        return np.empty(0)
    times = np.zeros(bins + 1)
    for piece in range(bins):
        b = piece if rising else bins - 1 - piece
        width = levels[b + 1] - levels[b]
        duration = min(width / abs(slopes[b]), spans[b]) if width > 0 else 0.0
        times[piece + 1] = times[piece] + duration
    return _closest_placement(x, times, levels if rising else levels[::-1].copy())


@_compile
def _bin_slopes(x: np.ndarray, bins: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For bins of equal count: the mean step, the time from first to last sample, and the edges."""
    n = len(x)
    order = _stable_order(x)
    slopes = np.empty(bins)
    spans = np.empty(bins)
    levels = np.empty(bins + 1)
    levels[0] = x[order[0]]
    for b in range(bins):
        start = b * n // bins
        stop = (b + 1) * n // bins
        total = 0.0
        steps = 0
        first = n
        last = 0
        for i in order[start:stop]:
            # A step counts in the bins of both its ends.
            before = max(i - 1, 0)
            after = min(i + 1, n - 1)
            total = total + x[after] - x[before]
            steps += after - before
            first = min(first, i)
            last = max(last, i)
        slopes[b] = total / steps
        spans[b] = last - first
        levels[b + 1] = (x[order[stop - 1]] + x[order[min(stop, n - 1)]]) / 2
    return slopes, spans, levels


@_compile
def _stable_order(x: np.ndarray) -> np.ndarray:
    """A stable argsort. For a short series, counting each value's rank is quicker than sorting."""
    if len(x) > MAX_COUNTED:
        return np.argsort(x, kind="mergesort")
    order = np.full(len(x), -1)
    for i, value in enumerate(x):
        rank = 0
        for j in range(len(x)):
            rank += x[j] < value
        while order[rank] >= 0:  # an earlier, equal value is there
            rank += 1
        order[rank] = i
    return order


@_compile
def _closest_placement(x: np.ndarray, times: np.ndarray, levels: np.ndarray) -> np.ndarray:
    """Lay a piecewise-linear curve over `x`, stretched or shifted, whichever is closest."""
    n = len(x)
    slack = times[-1] - (n - 1)
    shifts = min(int(abs(slack)) + 2, MAX_SHIFTS)
    best = np.empty(n)
    curve = np.empty(n)
    least_error = np.inf
    for trial in range(shifts + 1):
        stretched = trial == shifts
        start = 0.0 if stretched else slack * trial / (shifts - 1)
        step = times[-1] / (n - 1) if stretched else 1.0
        piece = 0
        error = 0.0
        for i in range(n):
            time = min(max(start + step * i, 0.0), times[-1])
            while time > times[piece + 1]:
                piece += 1
            share = (time - times[piece]) / max(times[piece + 1] - times[piece], 1e-300)
            curve[i] = levels[piece] + share * (levels[piece + 1] - levels[piece])
            error += (curve[i] - x[i]) ** 2
            if error >= least_error:
                break
        if error < least_error:
            best, curve = curve, best  # a swap, which saves a copy
            least_error = error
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
