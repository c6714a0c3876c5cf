"""A fitted method with the layout that it was fitted on, and its table of predictions."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np
import pandas as pd

from aeroprog.studies.upsampling.sampling import Layout, Packet, SparseFlight
from aeroprog.studies.upsampling.splits import Flights


class Method(Protocol):
    def fill(self, flight: SparseFlight) -> list[np.ndarray]:
        """Each packet's values, filled wherever its linear fill is; known samples stay exact."""


@dataclass
class PerChannel:
    """Fills each channel with the method chosen for it."""

    methods: dict[str, Method]
    choice: dict[str, str]  # a method's name by channel

    def fill(self, flight: SparseFlight) -> list[np.ndarray]:
        fills = {name: method.fill(flight) for name, method in self.methods.items()}
        return [
            np.column_stack(
                [fills[self.choice[name]][number][:, n] for n, name in enumerate(packet.channels)]
            )
            for number, packet in enumerate(flight.packets)
        ]


@dataclass
class Upsampler:
    layout: Layout
    method: Method

    def restore(self, flights: Flights, *, with_kept: bool = False) -> pd.DataFrame:
        """Thin the flights and fill them again: a row per removed sample, in physical units.

        Beside the truth and the estimate stand the linear fill and the last kept sample.
        `with_kept` adds rows for the kept samples, whose error is zero.
        """
        tables = []
        for name, flight in flights.items():
            sparse, truths = self.layout.thin(flight)
            fills = self.method.fill(sparse)
            for packet, truth, filled in zip(sparse.packets, truths, fills, strict=True):
                scored = packet.removed(truth) | (with_kept & ~np.isnan(packet.values))
                tables.append(_rows(name, packet, truth, filled, scored))
        return pd.concat(tables, ignore_index=True)


def _rows(
    flight: str, packet: Packet, truth: np.ndarray, filled: np.ndarray, scored: np.ndarray
) -> pd.DataFrame:
    columns, rows = np.nonzero(scored.T)
    known_rows = np.where(np.isnan(packet.values), 0, np.arange(len(truth))[:, None])
    kept = np.maximum.accumulate(known_rows)[rows, columns]
    return pd.DataFrame(
        {
            "flight": flight,
            "time": packet.time[rows],
            "channel": pd.Index(packet.channels).take(columns),
            "truth": truth[rows, columns],
            "estimate": filled[rows, columns],
            "linear": packet.linear[rows, columns],
            "last_kept_time": packet.time[kept],
            "last_kept": packet.values[kept, columns],
        }
    )
