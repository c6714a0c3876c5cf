"""K nearest neighbours in time (Section 2.2.2.4).

a time --> the k nearest kept samples --> weights 1 / distance (Eq. 1) --> weighted mean (Eq. 2)

The paper has k = 8. Ours: a stretch with fewer samples uses them all.
"""

from dataclasses import dataclass

import numpy as np
from pydantic import PositiveInt

from aeroprog.studies.upsampling.models.interpolation import Interpolation


@dataclass(kw_only=True)
class Neighbours(Interpolation):
    k: PositiveInt

    def interpolate(self, time: np.ndarray, values: np.ndarray, wanted: np.ndarray) -> np.ndarray:
        from sklearn.neighbors import KNeighborsRegressor

        # The brute-force search squares the times, which loses precision on a large clock.
        nearest = KNeighborsRegressor(
            min(self.k, len(time)), weights="distance", algorithm="kd_tree"
        )
        return nearest.fit(time[:, None], values).predict(wanted[:, None])
