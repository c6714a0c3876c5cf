"""Linear, quadratic and cubic interpolation (Sections 2.2.2.1 to 2.2.2.3).

kept samples --> SciPy's not-a-knot spline of degree 1, 2 or 3 --> its values at the other times

Ours: the spline runs through the recorded times, however they jitter, and a stretch with too
few samples gets a lower degree.
"""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
from pydantic import Field
from scipy.interpolate import make_interp_spline

from aeroprog.studies.upsampling.models.interpolation import Interpolation


@dataclass(kw_only=True)
class Spline(Interpolation):
    degree: Annotated[int, Field(ge=1, le=5)]

    def interpolate(self, time: np.ndarray, values: np.ndarray, wanted: np.ndarray) -> np.ndarray:
        degree = min(self.degree, len(time) - 1)
        if degree == 1:
            return np.interp(wanted, time, values)
        return make_interp_spline(time, values, degree)(wanted)
