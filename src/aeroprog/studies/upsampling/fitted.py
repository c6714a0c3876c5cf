"""What a model must do, and all that a run learns and saves."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np

from aeroprog.core.model import AnyModel
from aeroprog.studies.upsampling.problem.sampling import PacketLayout, SparseFlight
from aeroprog.studies.upsampling.problem.splits import Split


class Trained(ABC):
    @abstractmethod
    def fill(self, flight: SparseFlight) -> list[np.ndarray]:
        """Each packet's values, filled wherever its linear fill is; known samples stay exact."""


class Model(AnyModel):
    @abstractmethod
    def fit(self, data: Split) -> Trained: ...


@dataclass
class PerChannel(Trained):
    """Fills each channel with the method chosen for it."""

    methods: dict[str, Trained]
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
class Fitted:
    layout: PacketLayout
    model: Trained
