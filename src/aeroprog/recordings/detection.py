"""Tell a discrete, an angle and a dropout from one channel's samples in one flight.

Every function takes the samples in time order, without NaN.
"""

import numpy as np
from scipy.ndimage import maximum_filter1d

# What recorders and exports write for "no value".
MARKERS = [-99, -999, -999.9, -999.99, -9999, -99999, -999999, -32767, -32768]
MARKERS += [999, 9999, 99999, 999999, 32767, 65535]
FEW_STATES = 8
MAX_STATES = 32
BRIEF_SAMPLES = 32  # a dropout lasts no longer than this, or than a hundredth of the flight
FULL_TURNS = (360.0, 2 * np.pi)


def is_discrete(values: np.ndarray) -> bool:
    """Whether the values are states, such as gear up and down, with nothing between them."""
    states = np.unique(values)
    if len(states) > MAX_STATES or len(values) < 3 * len(states):
        return False
    if len(states) <= 2:
        return True
    changes = np.diff(values)
    changes = changes[changes != 0]
    restless = len(changes) > 0.2 * len(values)
    # A coarse sensor also takes few values, but creeps or flickers from each to the next.
    creeping = (np.abs(changes) < 1.5 * np.diff(states).min()).mean()
    if (states == states.round()).all() and len(states) <= FEW_STATES:
        to_and_fro = 0.4 < (changes > 0).mean() < 0.6  # a frame counter is restless, but runs round
        return not (restless and to_and_fro and creeping > 0.75)
    return bool(not restless and creeping < 0.75)


def full_turn(values: np.ndarray) -> float | None:
    """360 or 2π, if the values run off one end of a circle and go on smoothly from the other."""
    for turn in FULL_TURNS:
        lowest = -turn / 2 if values.min() < 0 else 0
        slack = turn / 1000
        if values.min() < lowest - slack or values.max() > lowest + turn + slack:
            continue
        steps = np.abs(np.diff(values))
        crossings = steps > turn * 0.75
        if not crossings.any():
            continue
        nearby = maximum_filter1d(np.where(crossings, 0, steps), 11)[crossings]
        in_step = turn - steps[crossings] <= 3 * nearby + turn / 180
        calm = nearby < turn / 8  # a vibration also swings from one end of its range to the other
        if (in_step & calm).mean() >= 0.5:
            return turn
    return None


def marked(values: np.ndarray) -> np.ndarray:
    """Which samples hold a marker such as -999, far from every other value."""
    suspects = np.isin(values, MARKERS)
    if suspects.all():
        return values < 0
    if not suspects.any():
        return suspects
    rest = values[~suspects]
    return suspects & (_distance(values, rest) > np.ptp(rest) / 2)


def dropouts(values: np.ndarray) -> np.ndarray:
    """Which samples of a moving signal are a recorder's fixed value for "no data".

    Such a value is a marker or an end of the range, and the signal jumps there and back.
    A real peak is kept, however sharp: it does not reach the very same value twice.
    """
    found = np.zeros(len(values), bool)
    suspects = np.isin(values, [values.min(), values.max(), *MARKERS])
    rest = values[~suspects]
    if len(rest) < 3:
        return found
    span = np.ptp(rest)
    largest_step = np.abs(np.diff(rest)).max()
    for value in np.unique(values[suspects]):
        here = values == value
        distance = _distance(value, rest)
        wrong_sign = value < 0 < rest.min() and distance > 3 * span
        # However steady a supply is while it is on, it truly reads 0 while it is off.
        if wrong_sign or (value != 0 and distance > 1000 * span > 0):
            found |= here
            continue
        isolated = distance > span / 2
        least_jump = 0 if isolated else max(2 * largest_step, span / 10)
        runs = _brief_runs(values, here, least_jump)
        if len(runs) >= (1 if value == 0 or value in MARKERS else 2):
            if isolated and here.mean() < 0.3:
                found |= here
            for start, end in runs:
                found[start:end] = True
    return found


def _distance(values: np.ndarray, rest: np.ndarray) -> np.ndarray:
    """How far `values` lie outside the range of `rest`; negative inside it."""
    return np.maximum(rest.min() - values, values - rest.max())


def _brief_runs(values: np.ndarray, here: np.ndarray, least_jump: float) -> np.ndarray:
    """Starts and ends, (runs, 2), of the brief runs of `here` that begin and end with a jump."""
    runs = np.flatnonzero(np.diff(here, prepend=False, append=False)).reshape(-1, 2)
    jumps = np.concatenate([[np.inf], np.abs(np.diff(values)), [np.inf]])
    abrupt = jumps[runs].min(axis=1) > least_jump
    brief = runs[:, 1] - runs[:, 0] <= max(BRIEF_SAMPLES, len(values) / 100)
    # A short recording may well start or end at rest, so there a dropout must be briefer still.
    at_an_end = np.isinf(jumps[runs]).any(axis=1)
    brief &= ~at_an_end | (runs[:, 1] - runs[:, 0] <= len(values) / 100)
    return runs[abrupt & brief]
