"""The table of test predictions, which holds all that the metrics need."""

import numpy as np
import pandas as pd

from aeroprog.studies.upsampling.fitted import Fitted
from aeroprog.studies.upsampling.problem.layout import PacketLayout
from aeroprog.studies.upsampling.problem.sampling import Packet
from aeroprog.studies.upsampling.problem.splits import Flights


def table(
    fitted: Fitted, flights: Flights, *, with_kept: bool = False, with_held: bool = True
) -> pd.DataFrame:
    """Thin the flights and fill them again: a row per removed sample, in physical units.

    Beside the truth and the estimate stand the linear fill and the last kept sample. For an angle
    these three lie within half a turn of the truth, so a difference is an error on the circle.
    `with_kept` adds rows for the kept samples, whose error is zero.
    """
    layout = fitted.layout
    parts = []
    for name, flight in flights.items():
        sparse, truths = layout.thin(flight)
        fills = fitted.method_for(sparse).fill(sparse)
        restored = list(zip(sparse.packets, truths, fills, strict=True))
        if with_held:
            states, true_states = layout.of_held.thin(flight)
            held = [packet.held for packet in states.packets]
            restored += zip(states.packets, true_states, held, strict=True)
        for packet, truth, filled in restored:
            scored = packet.removed(truth) | (with_kept & ~np.isnan(packet.values))
            parts.append(_rows(name, packet, truth, filled, scored, layout))
    return pd.concat(parts, ignore_index=True)


def _rows(
    flight: str,
    packet: Packet,
    truth: np.ndarray,
    filled: np.ndarray,
    scored: np.ndarray,
    layout: PacketLayout,
) -> pd.DataFrame:
    channels = [layout.channel(name) for name in packet.channels]
    on_circle = np.column_stack([c.wrap(truth[:, n]) for n, c in enumerate(channels)])
    columns, rows = np.nonzero(scored.T)
    turns = (truth - on_circle)[rows, columns]
    kept = packet.last_known[rows, columns]
    return pd.DataFrame(
        {
            "flight": flight,
            "time": packet.time[rows],
            "channel": pd.Index(packet.channels).take(columns),
            "truth": on_circle[rows, columns],
            "estimate": filled[rows, columns] - turns,
            "linear": packet.linear[rows, columns] - turns,
            "last_kept_time": packet.time[kept],
            "last_kept": packet.values[kept, columns] - turns,
            "kind": pd.Index([channel.kind for channel in channels]).take(columns),
        }
    )
