"""What `dataset.inputs=all` adds to an LSTM's window: each other channel's level and steps."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import torch
from torch import Tensor

from aeroprog.studies.upsampling.models.batches import as_tensor
from aeroprog.studies.upsampling.models.lstm_windows import Thinned, packets_of, rows_of
from aeroprog.studies.upsampling.models.ridge import root_mean_square
from aeroprog.studies.upsampling.problem.sampling import SparseFlight


@dataclass(frozen=True, kw_only=True)
class OtherChannels:
    names: list[str]
    spread: np.ndarray  # of each input of `others_around`, in training

    @classmethod
    def fit(cls, train: Thinned, channel: str, names: list[str], length: int) -> Self:
        around = others_in(train, channel, names, length)
        return cls(names=names, spread=root_mean_square(around, axis=(0, 1)))

    def beside(self, own: Tensor, around: np.ndarray, size: np.ndarray) -> Tensor:
        """(windows, steps, inputs), with the channel's own input first.

        The others shrink by the same `size` as it did, which keeps the relations between them.
        """
        others = as_tensor(around / self.spread / size[..., None])
        return torch.cat([own.unsqueeze(-1), others], dim=-1)


def others_around(flight: SparseFlight, names: list[str], times: np.ndarray) -> np.ndarray:
    """Linear fills at `times`, (windows, steps), and their steps, as (windows, steps, inputs).

    Each is centred in its window. It is 0 in a window where any of it is unknown.
    """
    ticks, places = np.unique(times, return_inverse=True)
    fills: dict[str, np.ndarray] = {}
    for source in [*flight.packets, *flight.full_rate]:
        fills |= zip(source.channels, source.linear_at(ticks).T, strict=True)
    levels = np.column_stack([fills[name] for name in names])[places.reshape(times.shape)]
    inputs = np.concatenate([levels, np.gradient(levels, axis=1)], axis=-1)
    return np.nan_to_num(inputs - inputs.mean(axis=1, keepdims=True))


def others_in(thinned: Thinned, channel: str, names: list[str], length: int) -> np.ndarray:
    """`others_around` each of the channel's windows, in the order of `windows_of`."""
    parts = [np.empty((0, length, 2 * len(names)))]
    for flight, packet, _ in packets_of(thinned, channel):
        rows, _ = rows_of(packet, packet.channels.index(channel), length)
        if len(rows):
            parts.append(others_around(flight, names, packet.time[rows]))
    return np.concatenate(parts)
