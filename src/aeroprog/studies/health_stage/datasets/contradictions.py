"""Hold each discrete against the altitude, which catches a reversed sense or a wrong limit."""

import numpy as np

from aeroprog.studies.health_stage.datasets.altitude import (
    HIGHEST_AIRPORT_FT,
    Profile,
    UnusableFlight,
)
from aeroprog.studies.health_stage.datasets.legs import Discretes, time_on_ground

STEEP_FT_PER_MIN = 400  # no taxiway, and no change in the weather
HIGHEST_FLAPS_FT = 20_000  # airliners keep flaps and gear up above it
MIN_EVIDENCE_S = 60


class Contradiction(UnusableFlight):
    """A discrete says what the altitude rules out."""


def check_discretes(profile: Profile, discretes: Discretes) -> None:
    """Raise `Contradiction` if a discrete is wrong for much of a time when its state is certain."""
    climbing = profile.climbing(STEEP_FT_PER_MIN)
    descending = profile.descending(STEEP_FT_PER_MIN)
    flying = climbing | descending | (profile.feet > HIGHEST_AIRPORT_FT)
    high = profile.feet > HIGHEST_FLAPS_FT
    on_ground = _on_ground_at_both_ends(profile.feet)
    rules = [  # the discrete, its certain state, when, the share that may be wrong, in words
        ("airborne", True, flying, 0.2, "in flight"),
        ("airborne", False, on_ground, 0.9, "on the ground"),
        ("gear_down", True, on_ground, 0.9, "on the ground"),
        ("gear_down", False, high, 0.5, f"above {HIGHEST_FLAPS_FT:,} ft"),
        ("flaps_extended", False, high, 0.5, f"above {HIGHEST_FLAPS_FT:,} ft"),
        ("engines_running", True, climbing, 0.5, "in the climb"),
        ("takeoff_thrust", False, descending, 0.5, "in the descent"),
    ]
    for name, state, when, tolerance, words in rules:
        if name not in discretes:
            continue
        certain = when & ~profile.in_gap
        seconds = np.count_nonzero(certain)
        wrong = np.count_nonzero(certain & (discretes[name] != state))
        if seconds >= MIN_EVIDENCE_S and wrong > tolerance * seconds:
            raise Contradiction(
                f"{name} contradicts the altitude: it is {'false' if state else 'true'} {words}. "
                f"Check the column and the limit in dataset.discretes.{name}, and whether it "
                "should be `above` or `below`"
            )


def _on_ground_at_both_ends(feet: np.ndarray) -> np.ndarray:
    """The taxi out and in, if there are both. One alone may be level flight that was cut off."""
    on_ground = np.zeros(len(feet), bool)
    taxi_out = time_on_ground(feet)
    taxi_in = time_on_ground(feet[::-1])
    if min(taxi_out, taxi_in) >= MIN_EVIDENCE_S and taxi_out < len(feet):
        on_ground[:taxi_out] = True
        on_ground[-taxi_in:] = True
    return on_ground
