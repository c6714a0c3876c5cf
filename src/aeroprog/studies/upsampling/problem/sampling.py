"""Which samples are known and which are to be filled, for scoring and for new flights alike."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

RATE_TOLERANCE = 0.1  # steps that differ by less than this share are the same rate


def typical_step(time: np.ndarray) -> float:
    """Seconds between samples, unmoved by jitter and gaps; NaN for fewer than two samples."""
    return float(np.median(np.diff(time))) if len(time) > 1 else np.nan


def same_rate(step: float, other: float) -> bool:
    return abs(step - other) <= RATE_TOLERANCE * other


@dataclass(frozen=True, kw_only=True)
class Packet:
    """Channels that share a clock, as on a data bus, laid out at the higher rate."""

    channels: list[str]
    time: np.ndarray  # (rows,) seconds
    values: np.ndarray  # (rows, channels), NaN where unknown
    knots: np.ndarray  # the rows that the slow clock recorded
    step: float  # typical seconds between knots
    max_gap: float  # in steps: known samples further apart than this are never joined

    def known(self, column: int) -> tuple[np.ndarray, np.ndarray]:
        """Times and values of one channel's known samples."""
        values = self.values[self.knots, column]
        present = ~np.isnan(values)
        return self.time[self.knots[present]], values[present]

    def only(self, column: int) -> "Packet":
        return replace(self, channels=[self.channels[column]], values=self.values[:, [column]])

    def stretches(self, column: int) -> Iterator[tuple[np.ndarray, np.ndarray, slice]]:
        """Known times, known values and the rows they span, for each run with no long gap."""
        time, values = self.known(column)
        cuts = np.flatnonzero(np.diff(time) > self.max_gap * self.step) + 1
        for first, end in zip([0, *cuts], [*cuts, len(time)], strict=True):
            if end - first > 1:
                start, last = np.searchsorted(self.time, time[[first, end - 1]])
                yield time[first:end], values[first:end], slice(start, last + 1)

    def long_gaps(self, column: int) -> int:
        return int((np.diff(self.known(column)[0]) > self.max_gap * self.step).sum())

    def linear_at(self, times: np.ndarray) -> np.ndarray:
        """Every channel at increasing `times`, (times, channels); NaN in long gaps and outside."""
        result = np.full((len(times), len(self.channels)), np.nan)
        for column in range(len(self.channels)):
            for time, values, _ in self.stretches(column):
                inside = slice(times.searchsorted(time[0]), times.searchsorted(time[-1], "right"))
                result[inside, column] = np.interp(times[inside], time, values)
        return result

    @cached_property
    def linear(self) -> np.ndarray:
        """The linear fill of `values`. Every method fills exactly the samples that this fills."""
        return np.where(np.isnan(self.values), self.linear_at(self.time), self.values)

    @cached_property
    def last_known(self) -> np.ndarray:
        """For each row and channel, the latest row with a known sample."""
        rows = np.arange(len(self.time))[:, None]
        return np.maximum.accumulate(np.where(np.isnan(self.values), 0, rows))

    @property
    def held(self) -> np.ndarray:
        """The fill of discretes: each state lasts until the next sample."""
        states = np.take_along_axis(self.values, self.last_known, axis=0)
        return np.where(np.isnan(self.linear), np.nan, states)

    def removed(self, truth: np.ndarray) -> np.ndarray:
        """Which samples can be scored: hidden by thinning, and outside long gaps."""
        return np.isnan(self.values) & ~np.isnan(truth + self.linear)


@dataclass(frozen=True, kw_only=True)
class SparseFlight:
    """All that a method may see of one flight."""

    packets: list[Packet]  # to fill
    full_rate: list[Packet]  # inputs only
