"""Split the flights, and learn from the training ones how they were recorded."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from aeroprog.errors import UserError
from aeroprog.recordings.channels import Channel, agree, clean
from aeroprog.studies.upsampling.datasets.own import OwnSignals, SignalRecords
from aeroprog.studies.upsampling.problem.cleaning import MOVING, CleaningNotes, clean_flight
from aeroprog.studies.upsampling.problem.layout import PacketLayout, find_packets
from aeroprog.studies.upsampling.problem.sizes import Sizes, usual_sizes

Flights = dict[str, pd.DataFrame]
HELD_OUT = 19 / 138  # the paper's share of flights for validation, and again for testing
MIN_FLIGHTS = 3  # one for each split; fewer are cut into pieces
PIECES = 36  # the fewest that give five test pieces
MAX_CHANNELS = 200


@dataclass(frozen=True, kw_only=True)
class Split:
    """Clean flights by name, with the same columns, and with angles unwrapped."""

    records: SignalRecords
    layout: PacketLayout
    train: Flights
    validation: Flights
    test: Flights
    unusable: list[str]  # channels with too few training samples to learn their rate
    sizes: Sizes

    @property
    def parts(self) -> dict[str, Flights]:
        return {"training": self.train, "validation": self.validation, "test": self.test}

    @property
    def in_pieces(self) -> bool:
        """Whether consecutive pieces of one or two flights stand in for flights."""
        return len(self.records.flights) < MIN_FLIGHTS

    @property
    def inputs(self) -> str | None:
        """`dataset.inputs`: whether no model, or every network, reads the other channels."""
        return self.records.dataset.inputs

    def without_test(self) -> "Split":
        """With the test flights among the training ones, for the model that `predict` uses."""
        every = [*self.train.values(), *self.validation.values(), *self.test.values()]
        sizes = usual_sizes(every, self.layout)
        return replace(self, train=self.train | self.test, test={}, sizes=sizes)


def split(records: SignalRecords) -> Split:
    """Split in name order, 100 to 19 to 19."""
    dataset = records.dataset
    full_rate = list(dict.fromkeys(dataset.full_rate))
    found = dict.fromkeys(name for flight in records.flights.values() for name in flight)
    channels = [name for name in dict.fromkeys(dataset.channels or found) if name not in full_rate]
    if len(channels) + len(full_rate) > MAX_CHANNELS:
        raise UserError(
            f"The flights have {len(found)} channels, and the limit is {MAX_CHANNELS}. "
            "List those to fill in dataset.channels."
        )
    flights, known = _cleaned(records, channels + full_rate)
    if len(flights) < MIN_FLIGHTS:
        flights = _pieces(flights)
    train, validation, test = _three_ways(flights)
    longest = pd.DataFrame([flight.count() for flight in train.values()]).max()
    usable = [name for name in channels if longest[name] > dataset.factor]
    layout = _layout(train, usable, known, dataset)
    return Split(
        records=records,
        layout=layout,
        train=train,
        validation=validation,
        test=test,
        unusable=[name for name in channels if name not in usable],
        sizes=usual_sizes(train.values(), layout),
    )


def _cleaned(records: SignalRecords, columns: list[str]) -> tuple[Flights, dict[str, Channel]]:
    """Every flight cleaned, and the channels' kinds as the training flights show them."""
    recorded = {name: flight.reindex(columns=columns) for name, flight in records.flights.items()}
    train = _three_ways(recorded)[0] if len(recorded) >= MIN_FLIGHTS else recorded
    known = agree(clean(flight, records.dataset)[1] for flight in train.values())
    flights = {}
    cleaning = CleaningNotes()
    for name, signals in recorded.items():
        flight = clean_flight(signals, records.dataset, known)
        cleaning.add(flight)
        flights[name] = flight.unwrapped()
    notes = records.findings.notes
    notes += [note for note in cleaning.notes() if note not in notes]
    return flights, known


def _three_ways(flights: Flights) -> tuple[Flights, Flights, Flights]:
    in_order = list(flights.items())
    count = max(1, round(len(in_order) * HELD_OUT))
    return (
        dict(in_order[: -2 * count]),
        dict(in_order[-2 * count : -count]),
        dict(in_order[-count:]),
    )


def _pieces(flights: Flights) -> Flights:
    pieces = {}
    for name, flight in flights.items():
        row_ranges = np.array_split(np.arange(len(flight)), PIECES // len(flights))
        for number, rows in enumerate(row_ranges, 1):
            pieces[f"{name} piece {number:02}"] = flight.iloc[rows]
    return pieces


def _layout(
    train: Flights, channels: list[str], known: dict[str, Channel], dataset: OwnSignals
) -> PacketLayout:
    moving = [name for name in channels if known[name].kind in MOVING]
    packets = find_packets(list(train.values()), moving)
    return PacketLayout(
        packets=[members for members, _ in packets],
        steps=[step * dataset.factor for _, step in packets],
        full_rate=list(dict.fromkeys(dataset.full_rate)),
        factor=dataset.factor,
        max_gap=dataset.max_gap,
        held=[name for name in channels if name not in moving],
        known=known,
    )
