"""Find a recording's legs, by its `airborne` discrete or else by its altitude. All ours.

A leg runs from one stop on the ground to the next. A go-around, a touch-and-go or a diversion
has no stop, and so stays within its leg.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise
from statistics import median

import numpy as np

from aeroprog.studies.health_stage.datasets.altitude import (
    BLOCK_S,
    HIGHEST_AIRPORT_FT,
    MIN_FLIGHT_S,
    Profile,
    UnusableFlight,
    after_last,
    block_means,
    first,
    runs,
)

Discretes = Mapping[str, np.ndarray]  # booleans (seconds,), by name

MIN_HEIGHT_FT = 300  # above the runway, of anything that counts as a flight
THRESHOLD_HEIGHT_FT = 50
CLIMB_OUT_S = 90  # is enough to gain MIN_HEIGHT_FT
ENGINE_START_S = 60
ROLLOUT_S = 30
TOUCH_AND_GO_S = 60  # on the ground, at most
LONGEST_DEPARTURE_S = 1800  # after a stop in which the engines are not seen to start
MAX_LEG_HOURS = 24

# A stop, as the altitude alone shows it, is the flat bottom of a valley.
STOP_SPREAD_FT = 150
STOP_DEPTH_FT = 1000
STOP_S = 180
# A valley well above the file's lowest altitude may be a hold. It must be deeper and longer.
HIGH_STOP_DEPTH_FT = 5000
HIGH_STOP_S = 600


@dataclass
class Leg:
    """Seconds of the recording. Where no ground is seen, `lift_off` or `touchdown` is an end."""

    start: int
    lift_off: int
    touchdown: int
    stop: int


def find_legs(profile: Profile, discretes: Discretes) -> list[Leg]:
    if "airborne" in discretes:
        candidates = _by_squat_switch(profile, discretes["airborne"])
    else:
        candidates = _by_altitude(profile.feet, discretes.get("gear_down"))
    long_enough = [leg for leg in candidates if leg.touchdown - leg.lift_off >= MIN_FLIGHT_S]
    if not long_enough:
        raise UnusableFlight(f"it is airborne for under {MIN_FLIGHT_S} seconds")
    legs = [leg for leg in long_enough if is_flown(profile.feet[leg.lift_off : leg.touchdown])]
    if not legs:
        raise UnusableFlight(f"its altitude changes by under {MIN_HEIGHT_FT} ft")
    if any(leg.touchdown - leg.lift_off > MAX_LEG_HOURS * 3600 for leg in legs):
        raise UnusableFlight(f"a leg lasts over {MAX_LEG_HOURS} hours: its time is not in seconds")
    for earlier, later in pairwise(legs):
        parting = _parting(earlier.touchdown, later.lift_off, discretes.get("engines_running"))
        earlier.stop = min(earlier.stop, parting)
        later.start = max(later.start, parting)
    return legs


def is_flown(feet: np.ndarray) -> bool:
    """Whether the altitude shows a flight. A squat switch also opens on jacks."""
    return bool(np.ptp(feet) >= MIN_HEIGHT_FT or feet.max() >= HIGHEST_AIRPORT_FT)


def steady(airborne: np.ndarray) -> np.ndarray:
    """The majority of every five seconds, as a squat switch chatters."""
    padded = np.concatenate([[0, 0], airborne, [0, 0]], dtype=np.int8)
    votes = np.zeros(len(airborne), np.int8)
    for shift in range(5):
        votes += padded[shift : shift + len(airborne)]
    return votes >= 3


def time_at_first_altitude(feet: np.ndarray) -> int:
    """How long the first altitude lasts, if it can be an airport's: low, and left upwards."""
    height = _above_start(feet)
    leaves = first(np.abs(height) > MIN_HEIGHT_FT)
    if feet[0] > HIGHEST_AIRPORT_FT or (leaves < len(height) and height[leaves] < 0):
        return 0
    seconds = after_last(height[:leaves] < THRESHOLD_HEIGHT_FT)
    return seconds if seconds > BLOCK_S else 0


def time_on_ground(feet: np.ndarray) -> int:
    """The seconds before lift-off, judged against the runway, which may lie above the gate."""
    leaves = first(np.abs(_above_start(feet)) > MIN_HEIGHT_FT)
    on_runway = max(leaves - CLIMB_OUT_S, 0)
    rolling = time_at_first_altitude(feet[on_runway:])
    return on_runway + rolling if rolling else 0


def _above_start(feet: np.ndarray) -> np.ndarray:
    return feet - median(feet[:5].tolist())


def _by_squat_switch(profile: Profile, airborne: np.ndarray) -> list[Leg]:
    legs: list[Leg] = []
    for lift_off, touchdown in runs(steady(airborne)):
        if legs and not _can_be_a_stop(profile[legs[-1].touchdown : lift_off]):
            legs[-1].touchdown = touchdown
        else:
            legs.append(Leg(0, lift_off, touchdown, len(airborne)))
    return legs


def _can_be_a_stop(between: Profile) -> bool:
    if len(between.feet) <= TOUCH_AND_GO_S or between.feet.min() > HIGHEST_AIRPORT_FT:
        return False
    return bool((between.level() | between.in_gap).mean() > 0.5)


def _by_altitude(feet: np.ndarray, gear_down: np.ndarray | None) -> list[Leg]:
    end = len(feet)
    last_touchdown = end - time_on_ground(feet[::-1])
    legs = [Leg(0, time_on_ground(feet), last_touchdown, end)]
    for arrival, departure, is_certain in _stops(feet, gear_down):
        parked = min(arrival + CLIMB_OUT_S, departure)
        rolling = max(departure - CLIMB_OUT_S, arrival)
        touchdown = parked - time_on_ground(feet[:parked][::-1])
        lift_off = rolling + time_on_ground(feet[rolling:])
        legs[-1].touchdown = touchdown
        legs.append(Leg(0, lift_off, last_touchdown, end))
        if not is_certain:  # so that no hold is ever averaged as a taxi or a landing
            legs[-2].stop = touchdown
            legs[-1].start = lift_off
    return legs


def _stops(feet: np.ndarray, gear_down: np.ndarray | None) -> list[tuple[int, int, bool]]:
    """Each stop's first and last second, roughly, and whether it is certainly no hold."""
    from scipy.signal import find_peaks  # slow to import

    blocks = block_means(feet)
    bottoms, shapes = find_peaks(-blocks, prominence=STOP_DEPTH_FT)
    stops: list[tuple[int, int, bool]] = []
    for bottom, depth in zip(bottoms, shapes["prominences"], strict=True):
        above = blocks > blocks[bottom] + STOP_SPREAD_FT
        arrival = after_last(above[:bottom]) * BLOCK_S
        departure = (int(bottom) + first(above[bottom:])) * BLOCK_S
        is_new = not stops or arrival >= stops[-1][1]
        if not is_new or departure - arrival < STOP_S or blocks[bottom] > HIGHEST_AIRPORT_FT:
            continue
        if gear_down is not None:
            if gear_down[arrival:departure].mean() > 0.9:
                stops.append((arrival, departure, True))
        elif blocks[bottom] < blocks.min() + STOP_DEPTH_FT:
            stops.append((arrival, departure, True))
        elif depth >= HIGH_STOP_DEPTH_FT and departure - arrival >= HIGH_STOP_S:
            stops.append((arrival, departure, False))
    return stops


def _parting(touchdown: int, lift_off: int, engines_running: np.ndarray | None) -> int:
    """The second of a stop at which the next leg begins: its engine start, or else halfway."""
    earliest = min(touchdown + ROLLOUT_S, lift_off)
    if engines_running is not None:
        shut_down = runs(~engines_running[earliest:lift_off])
        if shut_down:
            stopped, started = shut_down[-1]
            return earliest + max(stopped, started - ENGINE_START_S)
    return max((touchdown + lift_off) // 2, lift_off - LONGEST_DEPARTURE_S, earliest)
