"""Network inputs: windows for the paper's LSTMs, and one row per interval for our own model."""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.ndimage import maximum_filter1d

from aeroprog.studies.upsampling.problem.layout import PacketLayout
from aeroprog.studies.upsampling.problem.sampling import Packet, SparseFlight, same_rate

LONGEST_INTERVAL = 1.5  # in steps; a longer one has lost a knot and is left to the linear fill


def windows(spans: list[slice], length: int) -> tuple[np.ndarray, np.ndarray]:
    """Rows of overlapping windows, (windows, length), and where each row gets its one estimate.

    A recurrent network is poor until it has warmed up, so an eighth at each end is context only.
    No window leaves its span: the first and last rows are repeated instead.
    """
    margin = length // 8
    rows = []
    counted = []
    steps = np.arange(length) - margin
    stride = length - 2 * margin
    for span in spans:
        wanted = np.arange(span.start, span.stop, stride)[:, None] + steps
        rows.append(wanted.clip(span.start, span.stop - 1))
        counted.append((steps >= 0) & (steps < stride) & (wanted < span.stop))
    return np.vstack(rows), np.vstack(counted)


@dataclass(frozen=True)
class Intervals:
    """What surrounds each interval between two knots of one packet."""

    changes: np.ndarray  # (intervals, inputs): differences of every channel nearby, 0 if unknown
    levels: np.ndarray  # (intervals, all channels), NaN if unknown
    regular: np.ndarray  # (intervals,): no knot is missing


def describe_intervals(
    flight: SparseFlight, layout: PacketLayout, number: int, context: int
) -> Intervals | None:
    """Describe packet `number`'s intervals by all channels, `context` intervals to each side.

    None if it has no interval, or is not at the layout's rate: what holds between channels at
    one rate, such as velocity's change per step for an acceleration, is wrong at another.
    """
    packet = flight.packets[number]
    step = layout.steps[number]
    if len(packet.knots) < 2 or not same_rate(packet.step, step):
        return None
    sources = [*flight.packets, *flight.full_rate]
    others = zip(flight.packets, layout.steps, strict=True)
    faster = [other for other, own in others if own < step and not same_rate(own, step)]
    edges = packet.time[packet.knots]
    lengths = np.diff(edges) / packet.step
    at_edges = np.hstack([source.linear_at(edges) for source in sources])
    slopes = np.diff(at_edges, axis=0) / lengths.clip(min=0.5)[:, None]
    slopes[lengths > packet.max_gap] = 0
    changes = [_with_neighbours(slopes, context)]
    for source in [*faster, *flight.full_rate]:
        changes.append(_with_neighbours(_bends(source, edges, layout.factor), 1))
    return Intervals(
        changes=np.hstack(changes),
        levels=(at_edges[1:] + at_edges[:-1]) / 2,
        regular=lengths <= LONGEST_INTERVAL,
    )


def linear_errors(packet: Packet, truth: np.ndarray, factor: int) -> np.ndarray:
    """Truth minus the linear fill of a thinned packet, (intervals, factor - 1, channels)."""
    return (truth - packet.linear)[packet.knots[:-1, None] + np.arange(1, factor)]


def add_corrections(packet: Packet, corrections: np.ndarray) -> np.ndarray:
    """The linear fill plus `corrections`, shaped like `linear_errors`. Knots are not touched."""
    factor = corrections.shape[1] + 1
    rows = np.delete(np.arange(packet.knots[-1] + 1), packet.knots)
    rows = rows[rows > packet.knots[0]]
    interval = packet.knots.searchsorted(rows) - 1
    left = packet.knots[interval]
    right = packet.knots[interval + 1]
    place = np.rint((rows - left) / (right - left) * factor).astype(int).clip(1, factor - 1)
    steps = np.diff(packet.values[packet.knots], axis=0)
    # A value that holds exactly, such as a parked aircraft's zero speed, must stay as it is.
    moving = maximum_filter1d(steps != 0, 3, axis=0)
    filled = packet.linear.copy()
    filled[rows] += corrections[interval, place - 1] * (moving & ~np.isnan(steps))[interval]
    return filled


def _bends(source: Packet, edges: np.ndarray, factor: int) -> np.ndarray:
    """How far `source` departs from a straight line inside each interval."""
    shares = np.arange(factor + 1) / factor
    times = np.interp(np.arange((len(edges) - 1) * factor + 1) / factor, range(len(edges)), edges)
    inside = sliding_window_view(source.linear_at(times), factor + 1, axis=0)[::factor]
    chord = inside[..., :1] * (1 - shares) + inside[..., -1:] * shares
    return (inside - chord)[..., 1:-1].reshape(len(inside), -1)


def _with_neighbours(rows: np.ndarray, reach: int) -> np.ndarray:
    padded = np.zeros((len(rows) + 2 * reach, rows.shape[1]))
    padded[reach : reach + len(rows)] = np.where(np.isnan(rows), 0, rows)
    return np.hstack([padded[shift : shift + len(rows)] for shift in range(2 * reach + 1)])
