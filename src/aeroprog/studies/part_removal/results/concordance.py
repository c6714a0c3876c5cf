"""Scores of survival curves. They are pycox's, without its seconds of importing and compiling.

`incidence` is (subjects, times): each one's chance of the event by each of the rising `times`.
"""

import numpy as np


def concordance(
    incidence: np.ndarray, times: np.ndarray, duration: np.ndarray, event: np.ndarray
) -> float:
    """Antolini's index, with pycox's adjustment for ties (`adj_antolini`)."""
    step = (np.searchsorted(times, duration, "right") - 1).clip(0)
    credit = 0.0
    pairs = 0
    for column in np.unique(step[event]):
        risk = incidence[:, column]
        own = event & (step == column)
        # Most subjects outlast the whole step, and sorting counts those pairs at once.
        later = np.sort(risk[step > column])
        below = np.searchsorted(later, risk[own]) + np.searchsorted(later, risk[own], "right")
        near = step == column
        near_credit, near_pairs = _pair_by_pair(risk[near], duration[near], event[near])
        credit += below.sum() / 2 + near_credit
        pairs += len(later) * own.sum() + near_pairs
    return credit / pairs if pairs else np.nan


def integrated_brier(
    incidence: np.ndarray, times: np.ndarray, duration: np.ndarray, event: np.ndarray
) -> float:
    """The mean over time of the Brier score, weighted by the inverse chance of being in view."""
    ends, end = np.unique(duration, return_inverse=True)
    at_risk = np.bincount(end)[::-1].cumsum()[::-1]
    in_view = np.append(1, np.cumprod(1 - np.bincount(end, ~event) / at_risk))

    has_ended = duration[:, None] <= times
    weight_once_ended = event / in_view[end]
    weight_until_then = 1 / in_view[np.searchsorted(ends, times, "right")]
    weights = np.where(has_ended, weight_once_ended[:, None], weight_until_then)
    brier = np.average((incidence - has_ended) ** 2, axis=0, weights=weights)
    return float(np.trapezoid(brier, times) / np.ptp(times))


def _pair_by_pair(risk: np.ndarray, duration: np.ndarray, event: np.ndarray) -> tuple[float, int]:
    """The credit and the number of comparable pairs. A pair with tied times counts twice."""
    lead = (np.sign(risk[event, None] - risk) + 1) / 2
    is_tied = duration[event, None] == duration
    counts = (duration[event, None] < duration) + 2 * (is_tied & ~event)
    # Two events at one time should have the same risk. Each event is also tied with itself.
    both = is_tied & event
    tied_credit = np.where(lead[both] == 0.5, 1, 0.5).sum() - event.sum()
    return (counts * lead).sum() + tied_credit, counts.sum() + both.sum() - event.sum()
