"""What a model must do, and all that a run learns and saves."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from typing import ClassVar

import numpy as np

from aeroprog.core.model import AnyModel
from aeroprog.studies.upsampling.problem.layout import PacketLayout
from aeroprog.studies.upsampling.problem.sampling import SparseFlight
from aeroprog.studies.upsampling.problem.sizes import Sizes
from aeroprog.studies.upsampling.problem.splits import Split


class Trained(ABC):
    @abstractmethod
    def fill(self, flight: SparseFlight) -> list[np.ndarray]:
        """Each packet's values, (rows, channels), filled wherever its linear fill is.

        Known samples stay exact. Angles come unwrapped, and discretes do not come at all.
        """

    def without_learning(self) -> "Trained":
        """The method for flights unlike the training ones, such as those at another rate.

        One that learns nothing, and so holds for any flight, returns itself.
        """
        return LinearFill()

    def reads_other_channels(self) -> bool:
        """Whether one channel's fill depends on another, as it never does in the paper."""
        return False


class Model(AnyModel):
    learns_from_flights: ClassVar[bool] = True

    @abstractmethod
    def fit(self, data: Split) -> Trained: ...


@dataclass
class LinearFill(Trained):
    """Stands in for a learned fill that cannot be trusted."""

    def fill(self, flight: SparseFlight) -> list[np.ndarray]:
        return [packet.linear for packet in flight.packets]


@dataclass
class Separately(Trained):
    """Shows each channel's method that channel and no other."""

    methods: dict[str, Trained]  # by channel

    def fill(self, flight: SparseFlight) -> list[np.ndarray]:
        fills = []
        for packet in flight.packets:
            columns = []
            for column, channel in enumerate(packet.channels):
                alone = SparseFlight(packets=[packet.only(column)], full_rate=[])
                columns += self.methods[channel].fill(alone)
            fills.append(np.hstack(columns))
        return fills


@dataclass
class PerChannel(Trained):
    """Fills each channel with the method chosen for it."""

    methods: dict[str, Trained]
    choice: dict[str, str]  # a method's name by channel
    runner_up: dict[str, str] = field(default_factory=dict)  # the best that learns nothing

    def fill(self, flight: SparseFlight) -> list[np.ndarray]:
        fills = {name: self.methods[name].fill(flight) for name in set(self.choice.values())}
        return [
            np.column_stack(
                [
                    fills[self.choice[channel]][number][:, column]
                    for column, channel in enumerate(packet.channels)
                ]
            )
            for number, packet in enumerate(flight.packets)
        ]

    def without_learning(self) -> Trained:
        if not any(learns(self.methods[name]) for name in self.choice.values()):
            return self
        methods = {name: method.without_learning() for name, method in self.methods.items()}
        return PerChannel(methods, self.choice | self.runner_up)

    def reads_other_channels(self) -> bool:
        return any(self.methods[name].reads_other_channels() for name in self.choice.values())


def learns(method: Trained) -> bool:
    return method.without_learning() is not method


@dataclass
class Fitted:
    layout: PacketLayout
    model: Trained
    sizes: Sizes = field(default_factory=dict)

    def method_for(self, flight: SparseFlight) -> Trained:
        """What was learned is used only on the clocks and at the rates where it was validated."""
        return self.model.without_learning() if self.layout.off_clock(flight) else self.model
