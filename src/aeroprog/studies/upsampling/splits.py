"""Split the flights, learn how they were recorded, and audit the result."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from aeroprog.errors import UserError, listing
from aeroprog.evaluation.intervals import MIN_UNITS
from aeroprog.studies.upsampling.datasets import Flight, Recordings
from aeroprog.studies.upsampling.sampling import Layout, find_packets, same_rate
from aeroprog.study import Audit

Flights = dict[str, pd.DataFrame]
HELD_OUT = 19 / 138  # the paper's share of flights for validation, and again for testing
PIECES = 36  # that one or two flights are cut into: the fewest that give five test pieces
MAX_CHANNELS = 200
FEW_VALUES = 8  # a channel with no more distinct values than this is probably a discrete


@dataclass(frozen=True, kw_only=True)
class Splits:
    """Flights by name. All have the layout's channels, then its full-rate ones, as columns."""

    layout: Layout
    train: Flights
    validation: Flights
    test: Flights
    unusable: list[str]  # channels with too few training samples to learn their rate

    @property
    def parts(self) -> dict[str, Flights]:
        return {"training": self.train, "validation": self.validation, "test": self.test}


def split(records: Recordings) -> Splits:
    """Split in name order, 100 to 19 to 19. The layout comes from the training flights alone."""
    dataset = records.dataset
    found = dict.fromkeys(name for flight in records.flights for name in flight.signals)
    channels = [c for c in dict.fromkeys(dataset.channels or found) if c not in dataset.full_rate]
    full_rate = list(dict.fromkeys(dataset.full_rate))
    if len(channels) + len(full_rate) > MAX_CHANNELS:
        raise UserError(
            f"The flights have {len(found)} channels, and the limit is {MAX_CHANNELS}. "
            "List those to fill in dataset.channels."
        )
    flights = [
        (name, f.reindex(columns=channels + full_rate)) for name, f in _units(records.flights)
    ]
    held_out = max(1, round(len(flights) * HELD_OUT))
    train = dict(flights[: -2 * held_out])
    lengths = pd.DataFrame(
        [flight[channels].count() for flight in train.values()], columns=channels
    )
    usable = [name for name in channels if lengths[name].max() > dataset.factor]
    packets = find_packets(list(train.values()), usable) if usable else []
    layout = Layout(
        packets=[members for members, _ in packets],
        steps=[step * dataset.factor for _, step in packets],
        full_rate=full_rate,
        factor=dataset.factor,
        max_gap=dataset.max_gap,
    )
    return Splits(
        layout=layout,
        train=train,
        validation=dict(flights[-2 * held_out : -held_out]),
        test=dict(flights[-held_out:]),
        unusable=[name for name in channels if name not in usable],
    )


def _units(flights: Sequence[Flight]) -> list[tuple[str, pd.DataFrame]]:
    """Whole flights; or, with too few for three splits, consecutive pieces of them."""
    if len(flights) >= 3:
        return [(flight.name, flight.signals) for flight in flights]
    return [
        (f"{flight.name} piece {number:02}", flight.signals.iloc[rows])
        for flight in flights
        for number, rows in enumerate(
            np.array_split(np.arange(len(flight.signals)), PIECES // len(flights)), 1
        )
    ]


def audit(records: Recordings) -> Audit:
    """Per channel: its rate, its long gaps, and the samples that can be scored in each split."""
    splits = split(records)
    layout = splits.layout
    table = pd.DataFrame(0, index=layout.channels, columns=[*splits.parts, "long gaps"])
    off_rate, incomplete = [], []
    for part, flights in splits.parts.items():
        counts = np.zeros((len(table), 2), int)
        for name, flight in flights.items():
            sparse, truths = layout.thin(flight)
            packets = list(zip(sparse.packets, truths, layout.steps, strict=True))
            scored = [count for p, truth, _ in packets for count in p.removed(truth).sum(axis=0)]
            gaps = [p.long_gaps(c) for p in sparse.packets for c in range(len(p.channels))]
            counts += np.column_stack([scored, gaps]).astype(int)
            if any(len(p.knots) > 1 and not same_rate(p.step, step) for p, _, step in packets):
                off_rate.append(name)
            if 0 in scored:
                incomplete.append(name)
        table[[part, "long gaps"]] += counts
    rates = [
        layout.factor / step
        for members, step in zip(layout.packets, layout.steps, strict=True)
        for _ in members
    ]
    table.insert(0, "rate (Hz)", rates)
    discrete = [
        channel
        for channel in layout.channels
        if len(values := _first_values(splits.train, channel)) > 1 and len(values) <= FEW_VALUES
    ]
    concerns = {
        "Too few training samples to learn from, so left out": splits.unusable,
        "Flights with nothing to score in some channel": incomplete,
        "Flights at another rate than most, which cross_channel fills linearly": off_rate,
        "Channels with a handful of values, which interpolation will blur": discrete,
    }
    warnings = [f"{what}: {listing(names)}." for what, names in concerns.items() if names]
    if len(records.flights) < 3:
        warnings.append(
            "With fewer than three flights, consecutive pieces stand in for flights: "
            "that is too few to conclude anything about other flights."
        )
    elif len(splits.test) < MIN_UNITS:
        warnings.append(f"Test flights: {len(splits.test)}, too few to conclude anything.")
    return Audit(table.rename_axis("channel").reset_index(), warnings)


def _first_values(flights: Flights, channel: str) -> set[float]:
    """A channel's distinct values, or just enough of them to show that they are many."""
    values: set[float] = set()
    for flight in flights.values():
        values.update(flight[channel].dropna().unique()[: FEW_VALUES + 1])
        if len(values) > FEW_VALUES:
            break
    return values
