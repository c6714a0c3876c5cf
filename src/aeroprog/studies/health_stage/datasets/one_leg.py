"""The regimes that models saved in format 1 were trained on, and must still be given.

A file is one leg, from its first lift-off to its last touchdown, and no second is left out.
"""

import numpy as np

from aeroprog.studies.health_stage.datasets.altitude import (
    MIN_FLIGHT_S,
    UnusableFlight,
    after_last,
    first,
    hampel,
    known_seconds,
)
from aeroprog.studies.health_stage.datasets.legs import (
    MIN_HEIGHT_FT,
    Discretes,
    is_flown,
    steady,
    time_at_first_altitude,
)
from aeroprog.studies.health_stage.datasets.segmentation import SegmentedLeg, label_leg


def segment_as_one_leg(altitude: np.ndarray, discretes: Discretes) -> list[SegmentedLeg]:
    seconds = known_seconds(altitude)
    feet = hampel(np.interp(np.arange(len(altitude)), seconds, altitude[seconds]))
    if "airborne" in discretes:
        airborne = steady(discretes["airborne"])
        air = slice(first(airborne), after_last(airborne))
    else:
        air = slice(time_at_first_altitude(feet), len(feet) - time_at_first_altitude(feet[::-1]))
    if air.stop - air.start < MIN_FLIGHT_S:
        raise UnusableFlight(f"it is airborne for under {MIN_FLIGHT_S} seconds")
    if not is_flown(feet):
        raise UnusableFlight(f"its altitude changes by under {MIN_HEIGHT_FT} ft")
    return [SegmentedLeg(0, label_leg(feet, discretes, air))]
