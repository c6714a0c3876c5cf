"""Repeat the last recorded sample. It is not in the paper: it is the floor for any method."""

from dataclasses import dataclass

import numpy as np

from aeroprog.studies.upsampling.models.interpolation import Interpolation


@dataclass(kw_only=True)
class ForwardFill(Interpolation):
    def interpolate(self, time: np.ndarray, values: np.ndarray, wanted: np.ndarray) -> np.ndarray:
        return values[time.searchsorted(wanted) - 1]
