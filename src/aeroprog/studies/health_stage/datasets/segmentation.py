"""Split a flight into regimes: a Hampel filter, rules on the discretes, kernel change points.

Signals are sampled at 1 Hz, so an index is a second. Altitude is in feet.
"""

from collections.abc import Mapping

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.ndimage import median_filter

# The paper's ten, then the plainer names for what a recording's discretes cannot tell apart.
REGIMES = (
    *("engine_start", "warm_up", "run_up", "takeoff_roll", "climb"),
    *("cruise", "descent_start", "descent_middle", "approach", "landing"),
    *("ground", "descent"),
)
DISCRETES = ("engines_running", "flaps_extended", "takeoff_thrust", "airborne", "gear_down")
CODE = {name: code for code, name in enumerate(REGIMES)}
NO_REGIME = -1

BLOCK_S = 15  # the detector's cost is quadratic, and it finds the same breaks on block means
LEVEL_FT_PER_MIN = 250
BREAK_PENALTY = 2.0
MIN_FLIGHT_S = 120
MIN_HEIGHT_FT = 300
HIGHEST_AIRPORT_FT = 15_000
THRESHOLD_HEIGHT_FT = 50
ENGINE_START_S = 60
ROLLOUT_S = 30


class UnusableFlight(Exception):
    """A recording that cannot be split into regimes. The message says why."""


def segment(altitude: np.ndarray, discretes: Mapping[str, np.ndarray]) -> np.ndarray:
    """Each second's index into `REGIMES`, or `NO_REGIME` while parked and after the landing roll.

    `altitude` (n,) may have NaN and spikes. `discretes` holds booleans (n,) for any of `DISCRETES`.
    """
    known = np.isfinite(altitude)
    if known.sum() < MIN_FLIGHT_S:
        raise UnusableFlight(f"it has under {MIN_FLIGHT_S} seconds of altitude")
    if not known.all():
        altitude = np.interp(np.arange(len(altitude)), np.flatnonzero(known), altitude[known])
    altitude = hampel(altitude)
    lift_off, touchdown = _time_in_air(altitude, discretes.get("airborne"))
    top_of_climb, top_of_descent = lift_off + _cruise_bounds(altitude[lift_off:touchdown])

    regimes = np.full(len(altitude), NO_REGIME, np.int8)
    _label_departure(regimes[:lift_off], {name: on[:lift_off] for name, on in discretes.items()})
    regimes[lift_off:top_of_climb] = CODE["climb"]
    regimes[top_of_climb:top_of_descent] = CODE["cruise"]
    descent = slice(top_of_descent, touchdown)
    gear_down = discretes["gear_down"][descent] if "gear_down" in discretes else None
    _label_descent(regimes[descent], altitude[descent], gear_down)
    if touchdown < len(altitude):
        above_runway = altitude[:touchdown] > altitude[touchdown] + THRESHOLD_HEIGHT_FT
        regimes[max(_after_last(above_runway), top_of_descent) : touchdown + ROLLOUT_S] = CODE[
            "landing"
        ]
    return regimes


def hampel(x: np.ndarray, half_window: int = 5, deviations: float = 3.0) -> np.ndarray:
    """Replace each sample over `deviations` scaled MADs from its window's median by that median."""
    size = 2 * half_window + 1
    median = median_filter(x, size, mode="mirror")
    neighbours = sliding_window_view(np.pad(x, half_window, "reflect"), size).T
    # The MAD is below a limit when most deviations are, which needs no second sort.
    near = np.abs(neighbours - median, order="C") < np.abs(x - median) / (deviations * 1.4826)
    return np.where(near.sum(0, np.int16) > half_window, median, x)


def _time_in_air(altitude: np.ndarray, airborne: np.ndarray | None) -> tuple[int, int]:
    """First lift-off and last touchdown, or the recording's ends where it is cut off in the air."""
    if airborne is None:
        lift_off, touchdown = (
            _time_on_ground(altitude),
            len(altitude) - _time_on_ground(altitude[::-1]),
        )
    else:
        steady = np.convolve(airborne, np.ones(5), "same") >= 3  # a squat switch chatters
        lift_off, touchdown = _first(steady), _after_last(steady)
    if touchdown - lift_off < MIN_FLIGHT_S:
        raise UnusableFlight(f"it is airborne for under {MIN_FLIGHT_S} seconds")
    if np.ptp(altitude) < MIN_HEIGHT_FT and altitude.max() < HIGHEST_AIRPORT_FT:
        raise UnusableFlight(f"its altitude changes by under {MIN_HEIGHT_FT} ft")
    return lift_off, touchdown


def _time_on_ground(altitude: np.ndarray) -> int:
    """How long the first altitude lasts, if it can be an airport's: low, and left upwards."""
    height = altitude - np.median(altitude[:5])
    leaves = _first(np.abs(height) > MIN_HEIGHT_FT)
    if altitude[0] > HIGHEST_AIRPORT_FT or (leaves < len(height) and height[leaves] < 0):
        return 0
    seconds = _after_last(height[:leaves] < THRESHOLD_HEIGHT_FT)
    return seconds if seconds > BLOCK_S else 0


def _cruise_bounds(altitude: np.ndarray) -> np.ndarray:
    """Top of climb and of descent: the two change points that best give up, level, then down.

    So a step climb stays in the cruise, and a level-off or go-around in its climb or descent.
    """
    blocks = _block_means(altitude)
    motion = np.clip(np.gradient(blocks) * 60 / BLOCK_S / (2 * LEVEL_FT_PER_MIN), -1, 1)
    breaks = np.array([0, *_change_points(motion, pen=BREAK_PENALTY)])
    lengths = np.diff(breaks)
    direction = np.round(np.add.reduceat(motion, breaks[:-1]) / lengths)
    floor = blocks.min() if blocks.min() < HIGHEST_AIRPORT_FT else 0
    high = np.add.reduceat(blocks, breaks[:-1]) / lengths >= (floor + blocks.max()) / 2
    climbing, level, descending = (
        np.cumsum([0, *(lengths * kind)])
        for kind in (direction > 0, (direction == 0) & high, direction < 0)
    )
    agreement = (climbing - level)[:, None] + (level + descending[-1] - descending)
    first, last = np.unravel_index(np.triu(agreement + 1).argmax(), agreement.shape)
    seconds = np.append(breaks[:-1] * BLOCK_S, len(altitude))
    return seconds[[first, last]]


def _label_departure(regimes: np.ndarray, discretes: Mapping[str, np.ndarray]) -> None:
    regimes[:] = CODE["ground"]
    if "flaps_extended" in discretes:
        regimes[:] = CODE["warm_up"]
        regimes[_first(discretes["flaps_extended"]) :] = CODE["run_up"]
    if "engines_running" in discretes:
        running = _first(discretes["engines_running"])
        regimes[:running] = NO_REGIME
        regimes[max(running - ENGINE_START_S, 0) : running] = CODE["engine_start"]
    if "takeoff_thrust" in discretes:
        # The last application of thrust: earlier ones are engine checks or rejected take-offs.
        thrust = discretes["takeoff_thrust"]
        if end := _after_last(thrust):
            regimes[_after_last(~thrust[:end]) :] = CODE["takeoff_roll"]


def _label_descent(regimes: np.ndarray, altitude: np.ndarray, gear_down: np.ndarray | None) -> None:
    if gear_down is None:
        regimes[:] = CODE["descent"]
        return
    approach = _first(gear_down)
    regimes[:approach], regimes[approach:] = CODE["descent_start"], CODE["approach"]
    blocks = _block_means(altitude[:approach])
    if len(blocks) >= 4 and blocks.std() > 0:
        middle = _change_points(blocks / blocks.std(), n_bkps=1)[0]
        regimes[middle * BLOCK_S : approach] = CODE["descent_middle"]


def _change_points(x: np.ndarray, **stopping_rule: float) -> list[int]:
    """Where each segment ends. Given no gamma, ruptures would build an n × n matrix for one."""
    from ruptures import KernelCPD  # slow to import

    return list(KernelCPD("rbf", params={"gamma": 1.0}).fit_predict(x, **stopping_rule))


def _block_means(x: np.ndarray) -> np.ndarray:
    return x[: len(x) - len(x) % BLOCK_S].reshape(-1, BLOCK_S).mean(1)


def _first(on: np.ndarray) -> int:
    """The index of the first True, or the length if there is none."""
    return int(on.argmax()) if on.any() else len(on)


def _after_last(on: np.ndarray) -> int:
    """The index after the last True, or 0 if there is none."""
    return len(on) - _first(on[::-1])
