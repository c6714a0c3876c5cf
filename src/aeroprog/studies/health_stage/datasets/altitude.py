"""A recording's altitude, less its faults, and what it shows of the aircraft's motion.

Signals are sampled at 1 Hz, so an index is a second. Altitude is in feet.
"""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.ndimage import median_filter

MIN_FLIGHT_S = 120
BLOCK_S = 15  # the detector's cost is quadratic, and it finds the same breaks on block means
HIGHEST_AIRPORT_FT = 15_000
LEVEL_FT_PER_MIN = 250  # anything slower can be level flight
MOVING_FT_PER_MIN = 100  # anything faster can be a climb or a descent
RATE_SPAN_S = 20
FASTEST_FT_PER_S = 100
MIN_STRETCH = 30  # samples; so few between two impossible jumps are not believed
LONGEST_GAP_S = 60  # that is bridged


class UnusableFlight(Exception):
    """A recording that cannot be split into regimes. The message says why."""


@dataclass(frozen=True)
class Profile:
    """Arrays (seconds,). The rates are those of the `RATE_SPAN_S` before and after each second.

    With two one-sided rates, a climb ends at the very second at which level flight begins.
    """

    feet: np.ndarray  # filtered, with gaps bridged
    in_gap: np.ndarray  # too far from any sample to tell what the aircraft did
    lower_rate: np.ndarray  # feet per minute
    higher_rate: np.ndarray

    @classmethod
    def of(cls, altitude: np.ndarray) -> "Profile":
        """From recorded altitude, which may have NaN, spikes and stretches of a false value."""
        seconds = known_seconds(altitude)
        feet = hampel(altitude[seconds])
        believed = _believable(seconds, feet)
        in_gap = np.zeros(len(altitude), bool)
        if believed.sum() < len(altitude):
            if believed.sum() < MIN_FLIGHT_S:
                raise UnusableFlight("its altitude jumps faster than an aircraft can climb")
            seconds = seconds[believed]
            feet = np.interp(np.arange(len(altitude)), seconds, feet[believed])
            for gap in np.flatnonzero(np.diff(seconds) > LONGEST_GAP_S):
                in_gap[seconds[gap] + 1 : seconds[gap + 1]] = True
        # The first and last rates stand for those that would reach beyond the recording.
        rate = (feet[RATE_SPAN_S:] - feet[:-RATE_SPAN_S]) * (60 / RATE_SPAN_S)
        before = np.concatenate([np.full(RATE_SPAN_S, rate[0]), rate])
        after = np.concatenate([rate, np.full(RATE_SPAN_S, rate[-1])])
        return cls(feet, in_gap, np.minimum(before, after), np.maximum(before, after))

    def __getitem__(self, part: slice) -> "Profile":
        return Profile(
            self.feet[part], self.in_gap[part], self.lower_rate[part], self.higher_rate[part]
        )

    def climbing(self, ft_per_min: float = MOVING_FT_PER_MIN) -> np.ndarray:
        return self.lower_rate > ft_per_min

    def descending(self, ft_per_min: float = MOVING_FT_PER_MIN) -> np.ndarray:
        return self.higher_rate < -ft_per_min

    def level(self) -> np.ndarray:
        return np.minimum(np.abs(self.lower_rate), np.abs(self.higher_rate)) < LEVEL_FT_PER_MIN


def known_seconds(altitude: np.ndarray) -> np.ndarray:
    seconds = np.flatnonzero(np.isfinite(altitude))
    if len(seconds) < MIN_FLIGHT_S:
        raise UnusableFlight(f"it has under {MIN_FLIGHT_S} seconds of altitude")
    return seconds


def hampel(x: np.ndarray, half_window: int = 5, deviations: float = 3.0) -> np.ndarray:
    """Replace each sample over `deviations` scaled MADs from its window's median by that median."""
    size = 2 * half_window + 1
    median = median_filter(x, size, mode="mirror")
    neighbours = sliding_window_view(np.pad(x, half_window, "reflect"), size).T
    distances = np.subtract(neighbours, median, order="C")
    # The MAD is below a limit when most distances are, which needs no second sort.
    near = np.abs(distances, out=distances) < np.abs(x - median) / (deviations * 1.4826)
    return np.where(near.sum(0, np.int16) > half_window, median, x)


def _believable(seconds: np.ndarray, feet: np.ndarray) -> np.ndarray:
    """False where only impossible jumps reach a frozen or brief stretch, as zeros at power-up.

    A change of the altimeter's setting is a jump too, but the altitude moves on both sides of it.
    """
    believed = np.ones(len(feet), bool)
    reach = FASTEST_FT_PER_S * (np.diff(seconds) + 1)
    jumps = np.flatnonzero(np.abs(np.diff(feet)) > reach) + 1
    if len(jumps):
        for start, stop in zip([0, *jumps], [*jumps, len(feet)], strict=True):
            believed[start:stop] = stop - start >= MIN_STRETCH and np.ptp(feet[start:stop]) > 0
    return believed


def block_means(x: np.ndarray) -> np.ndarray:
    """The mean of each whole `BLOCK_S`."""
    return x[: len(x) - len(x) % BLOCK_S].reshape(-1, BLOCK_S).mean(1)


def first(on: np.ndarray) -> int:
    """The index of the first True, or the length if there is none."""
    return int(on.argmax()) if on.any() else len(on)


def after_last(on: np.ndarray) -> int:
    """The index after the last True, or 0 if there is none."""
    return len(on) - first(on[::-1])


def runs(on: np.ndarray) -> list[list[int]]:
    """The start and stop of each stretch of True."""
    padded = np.concatenate([[False], on, [False]])
    return np.flatnonzero(padded[1:] != padded[:-1]).reshape(-1, 2).tolist()
