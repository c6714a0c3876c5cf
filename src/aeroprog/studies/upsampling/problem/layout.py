"""How the training flights were recorded, and how any flight is laid out for filling.

A flight is a frame indexed by increasing seconds, with NaN where a channel has no sample.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from aeroprog.recordings.channels import Channel
from aeroprog.studies.upsampling.problem.sampling import (
    Packet,
    SparseFlight,
    same_rate,
    typical_step,
)

SNAP = 0.25  # of a new step: an added time this close to an existing row takes that row


@dataclass(frozen=True, kw_only=True)
class PacketLayout:
    packets: list[list[str]]  # the continuous channels and angles, grouped by clock
    steps: list[float]  # per packet, seconds between samples once thinned
    full_rate: list[str]
    factor: int
    max_gap: float
    held: list[str] = field(default_factory=list)  # discretes and constants: no model sees them
    known: dict[str, Channel] = field(default_factory=dict)  # kinds and invalid values

    @property
    def channels(self) -> list[str]:
        """Those that a model fills."""
        return [channel for packet in self.packets for channel in packet]

    @property
    def of_held(self) -> "PacketLayout":
        """The layout of the held channels, each on a clock of its own."""
        packets = [[name] for name in self.held]
        return replace(self, packets=packets, steps=[np.nan] * len(packets), full_rate=[], held=[])

    def alone(self, channel: str) -> "PacketLayout":
        """The layout of one channel, as if no other had been recorded."""
        number = next(n for n, packet in enumerate(self.packets) if channel in packet)
        return replace(self, packets=[[channel]], steps=[self.steps[number]], full_rate=[], held=[])

    def others(self, channel: str) -> list[str]:
        """The channels that can help to fill one."""
        return [name for name in self.channels + self.full_rate if name != channel]

    def channel(self, name: str) -> Channel:
        return self.known.get(name, Channel(kind="continuous"))

    def thin(self, flight: pd.DataFrame, phase: int = 0) -> tuple[SparseFlight, list[np.ndarray]]:
        """Keep every `factor`-th sample of each packet from `phase` on; also return the truth."""
        packets = []
        truths = []
        for channels in self.packets:
            time, truth = _recorded(flight, channels)
            knots = np.arange(phase, len(time), self.factor)
            for column, name in enumerate(channels):
                if self.channel(name).kind == "angle":
                    truth[:, column] = _as_kept_samples_turn(
                        truth[:, column], knots, self.channel(name)
                    )
            step = self.factor * typical_step(time)
            packets.append(self._packet(channels, time, knots, truth[knots], step))
            truths.append(truth)
        return SparseFlight(packets=packets, full_rate=self._inputs(flight)), truths

    def can_score(self, flight: pd.DataFrame) -> bool:
        sparse, truths = self.thin(flight)
        return any(p.removed(truth).any() for p, truth in zip(sparse.packets, truths, strict=True))

    def subdivide(self, flight: pd.DataFrame) -> SparseFlight:
        """Keep every sample, and add empty rows that raise each channel's rate `factor` times.

        A packet is broken up if its channels do not share a clock in this flight.
        """
        packets = []
        timeline = flight.index.to_numpy(float)
        for members in self.packets:
            for channels in _by_clock(flight, members):
                time, values = _recorded(flight, channels)
                step = typical_step(time)
                added = _between(time, step / self.factor, self.max_gap * step)
                finer = np.union1d(time, _snap(added, timeline, SNAP * step / self.factor))
                knots = finer.searchsorted(time)
                packets.append(self._packet(channels, finer, knots, values, step))
                timeline = np.union1d(timeline, finer)
        return SparseFlight(packets=packets, full_rate=self._inputs(flight))

    def on_timeline(self, flight: pd.DataFrame, channel: str, timeline: np.ndarray) -> Packet:
        """One channel on the rows `timeline`, which include the flight's own."""
        time, values = _recorded(flight, [channel])
        knots = timeline.searchsorted(time)
        return self._packet([channel], timeline, knots, values, typical_step(time))

    def off_clock(self, flight: SparseFlight) -> list[str]:
        """The channels that a flight records otherwise than models were trained and tested on."""
        steps = dict(zip(map(tuple, self.packets), self.steps, strict=True))
        names = []
        for packet in flight.packets:
            step = steps.get(tuple(packet.channels))
            if step is None or not (np.isnan(packet.step) or same_rate(packet.step, step)):
                names += packet.channels
        return names

    def _inputs(self, flight: pd.DataFrame) -> list[Packet]:
        return [
            self.on_timeline(flight, channel, flight[channel].dropna().index.to_numpy(float))
            for channel in self.full_rate
        ]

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


def _by_clock(flight: pd.DataFrame, channels: list[str]) -> list[list[str]]:
    """A packet's channels, grouped by their clocks in one flight."""
    counts = flight[channels].count()
    if counts.min() == len(flight):
        return [channels]
    timed = [name for name in channels if counts[name] > 1]
    groups = [members for members, _ in find_packets([flight], timed)]
    if len(groups) <= 1:
        return [channels]
    return groups + [[name] for name in channels if name not in timed]


def _recorded(flight: pd.DataFrame, channels: list[str]) -> tuple[np.ndarray, np.ndarray]:
    """The times and values, (rows, channels), of the rows on which any of `channels` is known."""
    values = np.column_stack([flight[name].to_numpy(float) for name in channels])
    rows = ~np.isnan(values).all(axis=1)
    return flight.index.to_numpy(float)[rows], values[rows]


def _as_kept_samples_turn(truth: np.ndarray, knots: np.ndarray, angle: Channel) -> np.ndarray:
    """Unwrap an angle by its kept samples alone: the hidden ones must not tell how it turned."""
    kept = knots[~np.isnan(truth[knots])]
    if len(kept) == 0:
        return truth
    line = np.interp(np.arange(len(truth)), kept, angle.unwrap(truth[kept]))
    return truth + angle.turn * np.rint((line - truth) / angle.turn)


def _between(time: np.ndarray, step: float, longest: float) -> np.ndarray:
    """Evenly spaced times, about `step` apart, inside every interval up to `longest` seconds."""
    spans = np.diff(time)
    parts = np.where(spans <= longest, np.rint(spans / step), 1).clip(min=1).astype(int)
    ends = np.concatenate([[0], parts.cumsum()])
    if ends[-1] == 0:
        return np.empty(0)
    return np.interp(np.delete(np.arange(ends[-1] + 1), ends), ends, time)


def _snap(times: np.ndarray, timeline: np.ndarray, tolerance: float) -> np.ndarray:
    """Reuse nearby rows, so that channels at related rates share the rows of the output."""
    if len(times) == 0:
        return times
    nearest = timeline[((timeline[1:] + timeline[:-1]) / 2).searchsorted(times)]
    return np.where(np.abs(nearest - times) <= tolerance, nearest, times)
