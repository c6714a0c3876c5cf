"""Methods that learn nothing: forward fill, the three splines, and nearest neighbours in time."""

from abc import abstractmethod
from dataclasses import dataclass
from typing import Annotated, Self

import numpy as np
from pydantic import Field, PositiveInt
from scipy.interpolate import make_interp_spline

from aeroprog.studies.upsampling.fitted import Model, Trained
from aeroprog.studies.upsampling.problem.sampling import SparseFlight
from aeroprog.studies.upsampling.problem.splits import Split


class Interpolation(Model, Trained):
    """Fills each channel from its own samples, one stretch between long gaps at a time."""

    @abstractmethod
    def interpolate(self, time: np.ndarray, values: np.ndarray, wanted: np.ndarray) -> np.ndarray:
        """The signal at the times `wanted`, which lie between those of two or more samples."""

    def fit(self, data: Split) -> Self:
        return self

    def fill(self, flight: SparseFlight) -> list[np.ndarray]:
        fills = [packet.values.copy() for packet in flight.packets]
        for packet, filled in zip(flight.packets, fills, strict=True):
            for column in range(len(packet.channels)):
                for time, values, span in packet.stretches(column):
                    rows = span.start + np.flatnonzero(np.isnan(filled[span, column]))
                    if len(rows):
                        filled[rows, column] = self.interpolate(time, values, packet.time[rows])
        return fills


@dataclass(kw_only=True)
class ForwardFill(Interpolation):
    def interpolate(self, time: np.ndarray, values: np.ndarray, wanted: np.ndarray) -> np.ndarray:
        return values[time.searchsorted(wanted) - 1]


@dataclass(kw_only=True)
class Spline(Interpolation):
    """SciPy's not-a-knot spline. A stretch with too few samples gets a lower degree."""

    degree: Annotated[int, Field(ge=1, le=5)]

    def interpolate(self, time: np.ndarray, values: np.ndarray, wanted: np.ndarray) -> np.ndarray:
        degree = min(self.degree, len(time) - 1)
        if degree == 1:
            return np.interp(wanted, time, values)
        return make_interp_spline(time, values, degree)(wanted)


@dataclass(kw_only=True)
class Neighbours(Interpolation):
    """The mean of the `k` samples nearest in time, weighted by inverse distance."""

    k: PositiveInt

    def interpolate(self, time: np.ndarray, values: np.ndarray, wanted: np.ndarray) -> np.ndarray:
        from sklearn.neighbors import KNeighborsRegressor

        # The brute-force search squares the times, which loses precision on a large clock.
        nearest = KNeighborsRegressor(
            min(self.k, len(time)), weights="distance", algorithm="kd_tree"
        )
        return nearest.fit(time[:, None], values).predict(wanted[:, None])
