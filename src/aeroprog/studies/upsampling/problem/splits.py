"""Split the flights, and learn how they were recorded."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from aeroprog.errors import UserError
from aeroprog.studies.upsampling.datasets.own import Flight, SignalRecords
from aeroprog.studies.upsampling.problem.sampling import PacketLayout, find_packets

Flights = dict[str, pd.DataFrame]
HELD_OUT = 19 / 138  # the paper's share of flights for validation, and again for testing
PIECES = 36  # that one or two flights are cut into: the fewest that give five test pieces
MAX_CHANNELS = 200


@dataclass(frozen=True, kw_only=True)
class Split:
    """Flights by name. All have the layout's channels, then its full-rate ones, as columns."""

    records: SignalRecords
    layout: PacketLayout
    train: Flights
    validation: Flights
    test: Flights
    unusable: list[str]  # channels with too few training samples to learn their rate

    @property
    def parts(self) -> dict[str, Flights]:
        return {"training": self.train, "validation": self.validation, "test": self.test}


def split(records: SignalRecords) -> Split:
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
    layout = PacketLayout(
        packets=[members for members, _ in packets],
        steps=[step * dataset.factor for _, step in packets],
        full_rate=full_rate,
        factor=dataset.factor,
        max_gap=dataset.max_gap,
    )
    return Split(
        records=records,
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
