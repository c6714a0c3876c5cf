"""Raise one new flight's rate."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from aeroprog.studies.upsampling.datasets.own import OwnSignals
from aeroprog.studies.upsampling.fitted import Fitted, learns
from aeroprog.studies.upsampling.problem.cleaning import MOVING, CleanFlight, clean_flight
from aeroprog.studies.upsampling.problem.layout import PacketLayout
from aeroprog.studies.upsampling.problem.sampling import SparseFlight
from aeroprog.studies.upsampling.problem.sizes import unusual_channels


@dataclass(frozen=True, kw_only=True)
class FilledFlight:
    values: pd.DataFrame  # by second: recorded samples and estimates
    estimated: pd.DataFrame  # on the same rows, True where a channel's value is an estimate
    recorded: CleanFlight
    sparse: SparseFlight
    unusual: list[str]  # channels that are far larger or smaller than in training
    learned: bool  # whether a learned fill was used


def fill_flight(fitted: Fitted, signals: pd.DataFrame, dataset: OwnSignals) -> FilledFlight:
    layout = fitted.layout
    columns = layout.channels + layout.held + layout.full_rate
    recorded = clean_flight(signals.reindex(columns=columns), dataset, layout.known)
    flight = recorded.unwrapped()
    sparse = layout.subdivide(flight)
    unusual = unusual_channels(sparse, layout, fitted.sizes) + _other_circles(recorded, layout)
    method = fitted.model.without_learning() if unusual else fitted.method_for(sparse)

    # Held channels add no rows, unless there are no others.
    packets = sparse.packets or layout.of_held.subdivide(flight).packets
    timeline = np.unique(np.concatenate([flight.index, *(packet.time for packet in packets)]))
    estimates = {}
    for packet, filled in zip(sparse.packets, method.fill(sparse), strict=True):
        rows = timeline.searchsorted(packet.time)
        for column, name in enumerate(packet.channels):
            estimates[name] = np.full(len(timeline), np.nan)
            estimates[name][rows] = filled[:, column]
    for name in layout.channels + layout.held:
        # This flight may show a kind that training did not: a constant may start to move.
        kind = recorded.channels[name].kind
        if kind == "discrete" or name in layout.held:
            packet = layout.on_timeline(flight, name, timeline)
            estimates[name] = (packet.linear if kind in MOVING else packet.held)[:, 0]

    values = recorded.signals.reindex(timeline)
    estimated = {}
    for name, estimate in estimates.items():
        known = values[name].to_numpy()
        lowest, highest = dataset.valid_range.get(name, (-np.inf, np.inf))
        in_range = recorded.channels[name].wrap(estimate).clip(lowest, highest)
        estimated[name] = np.isnan(known) & ~np.isnan(estimate)
        values[name] = np.where(estimated[name], in_range, known)
    return FilledFlight(
        values=values,
        estimated=pd.DataFrame(estimated, timeline),
        recorded=recorded,
        sparse=sparse,
        unusual=unusual,
        learned=learns(method),
    )


def _other_circles(flight: CleanFlight, layout: PacketLayout) -> list[str]:
    """Angles that are in radians where training had degrees, or the reverse."""
    return [
        name
        for name, trained in layout.known.items()
        if trained.kind == "angle" and flight.channels.get(name, trained).turn != trained.turn
    ]
