"""What the methods that learn nothing share: each channel is filled from its own samples."""

from abc import abstractmethod
from typing import Self

import numpy as np

from aeroprog.studies.upsampling.fitted import Model, Trained
from aeroprog.studies.upsampling.problem.sampling import Packet, SparseFlight
from aeroprog.studies.upsampling.problem.splits import Split


class Interpolation(Model, Trained):
    """Fills one stretch between long gaps at a time."""

    learns_from_flights = False

    @abstractmethod
    def interpolate(self, time: np.ndarray, values: np.ndarray, wanted: np.ndarray) -> np.ndarray:
        """The signal at the times `wanted`, which lie between those of two or more samples."""

    def fit(self, data: Split) -> Self:
        return self

    def without_learning(self) -> Self:
        return self

    def fill(self, flight: SparseFlight) -> list[np.ndarray]:
        return [self._fill_packet(packet) for packet in flight.packets]

    def _fill_packet(self, packet: Packet) -> np.ndarray:
        filled = packet.values.copy()
        for column in range(len(packet.channels)):
            for time, values, span in packet.stretches(column):
                rows = span.start + np.flatnonzero(np.isnan(filled[span, column]))
                if len(rows):
                    filled[rows, column] = self.interpolate(time, values, packet.time[rows])
        return filled
