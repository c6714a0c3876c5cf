"""Split a recording into regimes (Baptista and Prendinger, 2023, Section 4.2 and Table 1).

altitude --> Hampel filter --> legs --> rules on the discretes, kernel change points --> regimes
                                                  --> less the seconds that contradict their regime

Ours: the legs, the rules themselves, and the last step. An index is a second; altitude is in feet.
"""

from dataclasses import dataclass

import numpy as np

from aeroprog.studies.health_stage.datasets.altitude import (
    BLOCK_S,
    HIGHEST_AIRPORT_FT,
    LEVEL_FT_PER_MIN,
    Profile,
    after_last,
    block_means,
    first,
)
from aeroprog.studies.health_stage.datasets.contradictions import check_discretes
from aeroprog.studies.health_stage.datasets.legs import (
    ENGINE_START_S,
    ROLLOUT_S,
    THRESHOLD_HEIGHT_FT,
    Discretes,
    find_legs,
)

REGIMES = (
    "engine_start",
    "warm_up",
    "run_up",
    "takeoff_roll",
    "climb",
    "cruise",
    "descent_start",
    "descent_middle",
    "approach",
    "landing",
    # Not the paper's: they stand for the regimes that a recording's discretes cannot tell apart.
    "ground",
    "descent",
)
DISCRETES = ("engines_running", "flaps_extended", "takeoff_thrust", "airborne", "gear_down")
CODE = {name: code for code, name in enumerate(REGIMES)}
NO_REGIME = -1

BREAK_PENALTY = 2.0
LONGEST_ROLL_S = 120
GO_AROUND_FT = 500  # regained, from the lower half of a flight's height
MUCH_LEFT_OUT = 1 / 3  # of the time in the air


@dataclass(frozen=True)
class SegmentedLeg:
    start: int  # the second of the recording at which `regimes` begins
    regimes: np.ndarray  # each second's index into REGIMES, or NO_REGIME
    left_out: int = 0  # seconds that contradict the regime around them
    oddities: tuple[str, ...] = ()  # what a person should look at

    @property
    def seconds(self) -> slice:
        return slice(self.start, self.start + len(self.regimes))


def segment(altitude: np.ndarray, discretes: Discretes) -> list[SegmentedLeg]:
    """A recording's legs. Raises `UnusableFlight`.

    `altitude` (n,) may have NaN and spikes. `discretes` holds booleans (n,) for any of `DISCRETES`.
    """
    whole = Profile.of(altitude)
    check_discretes(whole, discretes)
    segmented = []
    for leg in find_legs(whole, discretes):
        seconds = slice(leg.start, leg.stop)
        profile = whole[seconds]
        states = {name: on[seconds] for name, on in discretes.items()}
        air = slice(leg.lift_off - leg.start, leg.touchdown - leg.start)
        regimes = label_leg(profile.feet, states, air)
        wrong = _contradicted(regimes, profile, states, air)
        regimes[wrong] = NO_REGIME
        oddities = _oddities(regimes, profile.feet, air)
        segmented.append(SegmentedLeg(leg.start, regimes, int(wrong.sum()), oddities))
    return segmented


def label_leg(feet: np.ndarray, discretes: Discretes, air: slice) -> np.ndarray:
    """Each second's regime, as one unbroken stretch for each. `air` is lift-off to touchdown."""
    lift_off = air.start
    touchdown = air.stop
    top_of_climb, top_of_descent = lift_off + _cruise_bounds(feet[air])
    regimes = np.full(len(feet), NO_REGIME, np.int8)
    _label_departure(regimes[:lift_off], {name: on[:lift_off] for name, on in discretes.items()})
    regimes[lift_off:top_of_climb] = CODE["climb"]
    regimes[top_of_climb:top_of_descent] = CODE["cruise"]
    descent = slice(top_of_descent, touchdown)
    gear_down = discretes["gear_down"][descent] if "gear_down" in discretes else None
    _label_descent(regimes[descent], feet[descent], gear_down)
    if touchdown < len(feet):
        above_runway = feet[:touchdown] > feet[touchdown] + THRESHOLD_HEIGHT_FT
        threshold = max(after_last(above_runway), top_of_descent)
        regimes[threshold : touchdown + ROLLOUT_S] = CODE["landing"]
    return regimes


def _contradicted(
    regimes: np.ndarray, profile: Profile, discretes: Discretes, air: slice
) -> np.ndarray:
    """The seconds in which the aircraft does not do what their regime says."""
    descending = profile.descending()
    fits = {
        "climb": profile.climbing(),
        "cruise": profile.level() & (profile.feet >= _halfway_up(profile.feet[air])),
        "descent": descending,
        "descent_start": descending,
        "descent_middle": descending,
    }
    if "gear_down" in discretes:  # an approach may well level off
        fits["approach"] = discretes["gear_down"] & ~profile.climbing()
    if "engines_running" in discretes:
        fits |= dict.fromkeys(["ground", "warm_up", "run_up"], discretes["engines_running"])
    wrong = profile.in_gap & (regimes != NO_REGIME)
    for name, fitting in fits.items():
        wrong |= (regimes == CODE[name]) & ~fitting
    rolling = regimes == CODE["takeoff_roll"]
    if np.count_nonzero(rolling) > LONGEST_ROLL_S:  # that thrust was an engine check
        wrong |= rolling
    return wrong


def _oddities(regimes: np.ndarray, feet: np.ndarray, air: slice) -> tuple[str, ...]:
    blocks = block_means(feet[air])
    highest_before = np.maximum.accumulate(blocks)
    highest_after = np.maximum.accumulate(blocks[::-1])[::-1]
    in_a_dip = np.minimum(highest_before, highest_after) - blocks > GO_AROUND_FT
    flown = regimes[air]
    takes_off = air.start > 0
    lands = air.stop < len(feet)
    descents = (CODE["descent"], CODE["descent_start"], CODE["approach"])
    found = {
        "no take-off": not takes_off,
        "no landing": not lands,
        "no climb": takes_off and CODE["climb"] not in flown,
        "no descent": lands and not any(code in flown for code in descents),
        "a go-around or a diversion": (in_a_dip & (blocks < _halfway_up(blocks))).any(),
        "over a third of the flight in no regime": np.mean(flown == NO_REGIME) > MUCH_LEFT_OUT,
    }
    return tuple(oddity for oddity, is_found in found.items() if is_found)


def _halfway_up(feet: np.ndarray) -> float:
    """The lowest that a cruise can be: level flight below it is a hold or a circuit."""
    floor = feet.min() if feet.min() < HIGHEST_AIRPORT_FT else 0
    return float(floor + feet.max()) / 2


def _cruise_bounds(feet: np.ndarray) -> np.ndarray:
    """Top of climb and of descent: the two change points that best give up, level, then down."""
    blocks = block_means(feet)
    motion = np.clip(np.gradient(blocks) * 60 / BLOCK_S / (2 * LEVEL_FT_PER_MIN), -1, 1)
    breaks = np.array([0, *_change_points(motion, pen=BREAK_PENALTY)])
    lengths = np.diff(breaks)
    direction = np.round(np.add.reduceat(motion, breaks[:-1]) / lengths)
    high = np.add.reduceat(blocks, breaks[:-1]) / lengths >= _halfway_up(blocks)

    def blocks_before_each_break(of_kind: np.ndarray) -> np.ndarray:
        return np.cumsum([0, *(lengths * of_kind)])

    climbing = blocks_before_each_break(direction > 0)
    level = blocks_before_each_break((direction == 0) & high)
    descending = blocks_before_each_break(direction < 0)
    # agreement[i, j] counts the blocks that climb before break i, are level from there to
    # break j, and descend after it. Only i <= j can win.
    agreement = (climbing - level)[:, None] + (level + descending[-1] - descending)
    best = np.unravel_index(np.triu(agreement + 1).argmax(), agreement.shape)
    seconds = np.append(breaks[:-1] * BLOCK_S, len(feet))
    return seconds[list(best)]


def _label_departure(regimes: np.ndarray, discretes: Discretes) -> None:
    regimes[:] = CODE["ground"]
    if "flaps_extended" in discretes:
        regimes[:] = CODE["warm_up"]
        regimes[first(discretes["flaps_extended"]) :] = CODE["run_up"]
    if "engines_running" in discretes:
        running = first(discretes["engines_running"])
        regimes[:running] = NO_REGIME
        regimes[max(running - ENGINE_START_S, 0) : running] = CODE["engine_start"]
    if "takeoff_thrust" in discretes and discretes["takeoff_thrust"].any():
        # The last application of thrust: earlier ones are engine checks or rejected take-offs.
        thrust = discretes["takeoff_thrust"]
        applied = after_last(~thrust[: after_last(thrust)])
        regimes[applied:] = CODE["takeoff_roll"]


def _label_descent(regimes: np.ndarray, feet: np.ndarray, gear_down: np.ndarray | None) -> None:
    if gear_down is None:
        regimes[:] = CODE["descent"]
        return
    approach = first(gear_down)
    regimes[:approach] = CODE["descent_start"]
    regimes[approach:] = CODE["approach"]
    blocks = block_means(feet[:approach])
    if len(blocks) >= 4 and blocks.std() > 0:
        middle = _change_points(blocks / blocks.std(), n_bkps=1)[0]
        regimes[middle * BLOCK_S : approach] = CODE["descent_middle"]


def _change_points(x: np.ndarray, **stopping_rule: float) -> list[int]:
    """Where each segment ends. Given no gamma, ruptures would build an n × n matrix for one."""
    from ruptures import KernelCPD  # slow to import

    return list(KernelCPD("rbf", params={"gamma": 1.0}).fit_predict(x, **stopping_rule))
