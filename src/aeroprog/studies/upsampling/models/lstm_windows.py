"""What the LSTMs see: windows of one channel's linear fill, and how they are scaled."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
from torch import Tensor

from aeroprog.studies.upsampling.models.batches import as_tensor, examples
from aeroprog.studies.upsampling.problem.features import windows
from aeroprog.studies.upsampling.problem.layout import PacketLayout
from aeroprog.studies.upsampling.problem.sampling import Packet, SparseFlight
from aeroprog.studies.upsampling.problem.splits import Flights

INPUT_GAIN = 4  # the first layer's orthogonal weights are small, so its input is made large
TINY = 1e-30  # stands in for a size of zero

Thinned = list[tuple[SparseFlight, list[np.ndarray]]]  # each flight with its packets' truths


@dataclass(frozen=True, kw_only=True)
class Windows:
    """One channel's examples, each (windows, steps), in physical units."""

    linear: np.ndarray
    truth: np.ndarray  # NaN where it is unknown, or where a step is context only
    hidden: np.ndarray  # True where thinning removed the sample


@dataclass(frozen=True, kw_only=True)
class Standardised:
    """The paper's scaling (Section 2.2.1): the network gives the whole standardised signal."""

    mean: float
    spread: float

    def inputs(self, linear: np.ndarray) -> Tensor:
        return as_tensor((linear - self.mean) / self.spread)

    def estimate(self, linear: np.ndarray, outputs: np.ndarray) -> np.ndarray:
        return outputs * self.spread + self.mean

    def examples(self, seen: Windows) -> tuple[Tensor, Tensor, Tensor]:
        inputs = (seen.linear - self.mean) / self.spread
        return examples(inputs, (seen.truth - self.mean) / self.spread)

    def size(self, linear: np.ndarray) -> np.ndarray:
        """Every window has the same scale."""
        return np.ones((len(linear), 1))


@dataclass(frozen=True, kw_only=True)
class Centred:
    """Ours: each window is centred and scaled, and the network gives the linear fill's error.

    A velocity is thousands of times that error, so a network that must give the whole signal
    spends its training on copying its input. The window's level is put back, compressed, since a
    channel may behave otherwise at another level.
    """

    spread: float  # within a training window, as a root mean square
    error: float  # of the linear fill on the training windows, likewise
    mean: float  # of all the training windows together
    overall_spread: float

    @classmethod
    def fit(cls, seen: Windows) -> "Centred":
        spread = np.sqrt(seen.linear.var(axis=1).mean())
        errors = np.nan_to_num(seen.truth - seen.linear)[seen.hidden]
        error = np.sqrt(np.square(errors).sum() / max(len(errors), 1))
        return cls(
            spread=max(float(spread), TINY),
            error=max(float(error), TINY),
            mean=float(seen.linear.mean()),
            overall_spread=max(float(seen.linear.std()), TINY),
        )

    def inputs(self, linear: np.ndarray) -> Tensor:
        level = linear.mean(axis=1, keepdims=True)
        shape = INPUT_GAIN * (linear - level) / (self.size(linear) * self.spread * np.sqrt(2))
        return as_tensor(shape + np.arcsinh((level - self.mean) / self.overall_spread))

    def estimate(self, linear: np.ndarray, outputs: np.ndarray) -> np.ndarray:
        return linear + outputs * self.size(linear) * self.error

    def examples(self, seen: Windows) -> tuple[Tensor, Tensor, Tensor]:
        """The weights undo each window's scale, so the loss is still the plain squared error."""
        size = self.size(seen.linear)
        errors = np.where(seen.hidden, seen.truth - seen.linear, np.nan)
        _, targets, known = examples(seen.linear, errors / (size * self.error))
        return self.inputs(seen.linear), targets, known * as_tensor(size**2)

    def size(self, linear: np.ndarray) -> np.ndarray:
        """(windows, 1), and 1 for a typical one. Its floor keeps a quiet window's noise small."""
        return np.sqrt((1 + linear.var(axis=1, keepdims=True) / self.spread**2) / 2)


Scaling = Standardised | Centred


def thin(flights: Flights, layout: PacketLayout, phases: Iterable[int] = (0,)) -> Thinned:
    return [layout.thin(flight, phase) for phase in phases for flight in flights.values()]


def packets_of(thinned: Thinned, channel: str) -> Iterator[tuple[SparseFlight, Packet, np.ndarray]]:
    """Each flight, with the packet that holds `channel` and that packet's truth."""
    for flight, truths in thinned:
        for packet, truth in zip(flight.packets, truths, strict=True):
            if channel in packet.channels:
                yield flight, packet, truth


def rows_of(packet: Packet, column: int, length: int) -> tuple[np.ndarray, np.ndarray]:
    """One channel's `windows`, none of which crosses a long gap. There may be none."""
    spans = [span for _, _, span in packet.stretches(column)]
    if not spans:
        return np.empty((0, length), int), np.empty((0, length), bool)
    return windows(spans, length)


def windows_of(thinned: Thinned, channel: str, length: int) -> Windows:
    linear = []
    truth = []
    hidden = []
    for _, packet, true_values in packets_of(thinned, channel):
        column = packet.channels.index(channel)
        rows, counted = rows_of(packet, column, length)
        linear.append(packet.linear[rows, column])
        truth.append(np.where(counted, true_values[rows, column], np.nan))
        hidden.append(counted & np.isnan(packet.values[rows, column]))
    return Windows(linear=np.vstack(linear), truth=np.vstack(truth), hidden=np.vstack(hidden))
