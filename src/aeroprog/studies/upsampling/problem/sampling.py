"""Which samples are known and which are to be filled, for scoring and for new flights alike.

A flight is a frame indexed by increasing seconds, with NaN where a channel has no sample.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

RATE_TOLERANCE = 0.25  # steps that differ by less than this share are the same rate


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

    def removed(self, truth: np.ndarray) -> np.ndarray:
        """Which samples can be scored: hidden by thinning, and outside long gaps."""
        return np.isnan(self.values) & ~np.isnan(truth + self.linear)


@dataclass(frozen=True, kw_only=True)
class SparseFlight:
    """All that a method may see of one flight."""

    packets: list[Packet]  # to fill
    full_rate: list[Packet]  # inputs only


@dataclass(frozen=True, kw_only=True)
class PacketLayout:
    """How the training flights were recorded, and how much of them is hidden."""

    packets: list[list[str]]
    steps: list[float]  # per packet, seconds between samples once thinned
    full_rate: list[str]
    factor: int
    max_gap: float

    @property
    def channels(self) -> list[str]:
        return [channel for packet in self.packets for channel in packet]

    def thin(self, flight: pd.DataFrame, phase: int = 0) -> tuple[SparseFlight, list[np.ndarray]]:
        """Keep every `factor`-th sample of each packet from `phase` on; also return the truth."""
        packets, truths = [], []
        for channels in self.packets:
            time, truth = _recorded(flight, channels)
            knots = np.arange(phase, len(time), self.factor)
            step = self.factor * typical_step(time)
            packets.append(self._packet(channels, time, knots, truth[knots], step))
            truths.append(truth)
        return SparseFlight(packets=packets, full_rate=self._inputs(flight)), truths

    def can_score(self, flight: pd.DataFrame) -> bool:
        sparse, truths = self.thin(flight)
        return any(p.removed(truth).any() for p, truth in zip(sparse.packets, truths, strict=True))

    def subdivide(self, flight: pd.DataFrame) -> SparseFlight:
        """Keep every sample, and add empty rows that raise each packet's rate `factor` times."""
        packets, timeline = [], flight.index.to_numpy(float)
        for channels in self.packets:
            time, values = _recorded(flight, channels)
            step = typical_step(time)
            added = _between(time, step / self.factor, self.max_gap * step)
            # Reusing nearby rows keeps channels at related rates on shared rows of the output.
            finer = np.union1d(time, _snap(added, timeline, RATE_TOLERANCE * step / self.factor))
            packets.append(self._packet(channels, finer, finer.searchsorted(time), values, step))
            timeline = np.union1d(timeline, finer)
        return SparseFlight(packets=packets, full_rate=self._inputs(flight))

    def _inputs(self, flight: pd.DataFrame) -> list[Packet]:
        packets = []
        for channel in self.full_rate:
            time, values = _recorded(flight, [channel])
            every = np.arange(len(time))
            packets.append(self._packet([channel], time, every, values, typical_step(time)))
        return packets

    def _packet(
        self,
        channels: list[str],
        time: np.ndarray,
        knots: np.ndarray,
        kept: np.ndarray,
        step: float,
    ) -> Packet:
        values = np.full((len(time), len(channels)), np.nan)
        values[knots] = kept
        return Packet(
            channels=channels,
            time=time,
            values=values,
            knots=knots,
            step=step,
            max_gap=self.max_gap,
        )


def find_packets(
    flights: Sequence[pd.DataFrame], channels: Sequence[str]
) -> list[tuple[list[str], float]]:
    """Group channels sampled at one rate on mostly the same rows; give each group's step."""
    shared = np.zeros((len(channels), len(channels)))  # rows on which both channels have a sample
    steps = []
    for flight in flights:
        present = flight[list(channels)].notna().to_numpy()
        shared += present.T.astype(np.float32) @ present.astype(np.float32)
        steps.append([typical_step(flight.index.to_numpy(float)[rows]) for rows in present.T])
    step = pd.DataFrame(steps).median().to_numpy()
    groups: dict[int, list[str]] = {}
    for own, channel in enumerate(channels):
        partners = (
            first
            for first in groups
            if same_rate(step[own], step[first])
            and 2 * shared[own, first] > min(shared[own, own], shared[first, first])
        )
        groups.setdefault(next(partners, own), []).append(channel)
    return [(members, float(step[first])) for first, members in groups.items()]


def _recorded(flight: pd.DataFrame, channels: list[str]) -> tuple[np.ndarray, np.ndarray]:
    values = flight.to_numpy(float)[:, [flight.columns.get_loc(name) for name in channels]]
    rows = ~np.isnan(values).all(axis=1)
    return flight.index.to_numpy(float)[rows], values[rows]


def _between(time: np.ndarray, step: float, longest: float) -> np.ndarray:
    """Evenly spaced times, about `step` apart, inside every interval up to `longest` seconds."""
    spans = np.diff(time)
    parts = np.where(spans <= longest, np.rint(spans / step), 1).clip(min=1).astype(int)
    ends = np.concatenate([[0], parts.cumsum()])
    if ends[-1] == 0:
        return np.empty(0)
    return np.interp(np.delete(np.arange(ends[-1] + 1), ends), ends, time)


def _snap(times: np.ndarray, timeline: np.ndarray, tolerance: float) -> np.ndarray:
    if len(times) == 0:
        return times
    nearest = timeline[((timeline[1:] + timeline[:-1]) / 2).searchsorted(times)]
    return np.where(np.abs(nearest - times) <= tolerance, nearest, times)
