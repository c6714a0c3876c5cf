"""The table of test predictions, which holds all that the metrics need."""

import numpy as np
import pandas as pd

from aeroprog.studies.upsampling.fitted import Fitted
from aeroprog.studies.upsampling.problem.sampling import Packet
from aeroprog.studies.upsampling.problem.splits import Flights


def table(fitted: Fitted, flights: Flights, *, with_kept: bool = False) -> pd.DataFrame:
    """Thin the flights and fill them again: a row per removed sample, in physical units.

    Beside the truth and the estimate stand the linear fill and the last kept sample.
    `with_kept` adds rows for the kept samples, whose error is zero.
    """
    tables = []
    for name, flight in flights.items():
        sparse, truths = fitted.layout.thin(flight)
        fills = fitted.model.fill(sparse)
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
