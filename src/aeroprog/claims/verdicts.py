"""From paired scores to holds, does not hold, or inconclusive."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from aeroprog.evaluation.intervals import Interval, over_seeds

HOLDS = "holds"
FAILS = "does not hold"
INCONCLUSIVE = "inconclusive"
UNTESTED = "not tested"
MIN_SEEDS = 3
MIN_EVENTS = 10


@dataclass(kw_only=True)
class Contest:
    """A claimed winner against one rival."""

    gains: np.ndarray  # per seed; positive favours the claim, and NaN is a missing score
    sampling_error: float = 0.0  # standard error from test data that all the seeds share
    events: float = np.inf
    winner_cut_short: bool = False  # a shortened schedule left its network still improving
    rival_cut_short: bool = False


@dataclass(frozen=True)
class Verdict:
    word: str
    effect: Interval
    reason: str = ""


def judge(contests: Sequence[Contest]) -> tuple[Verdict, int]:
    """The verdict, and which contest decided it. A claim holds only against every rival."""
    verdicts = [_judge(contest) for contest in contests]
    order = [(FAILS, INCONCLUSIVE, HOLDS).index(verdict.word) for verdict in verdicts]
    worst = int(np.lexsort(([verdict.effect.value for verdict in verdicts], order))[0])
    return verdicts[worst], worst


def _judge(contest: Contest) -> Verdict:
    gains = contest.gains[np.isfinite(contest.gains)]
    mean = over_seeds(gains)
    half = float(np.hypot(mean.high - mean.value, 1.96 * contest.sampling_error))
    effect = Interval(mean.value, mean.value - half, mean.value + half)
    if len(gains) < MIN_SEEDS:
        return Verdict(INCONCLUSIVE, effect, f"{len(gains)} seeds are too few")
    if contest.events < MIN_EVENTS:
        return Verdict(INCONCLUSIVE, effect, f"{contest.events:.0f} test events are too few")
    if half < 1e-12 and mean.value:
        return Verdict(INCONCLUSIVE, effect, "every seed repeats one measurement")
    if effect.low <= 0 < effect.high:
        return Verdict(INCONCLUSIVE, effect, "the interval includes zero")
    won = effect.low > 0
    if contest.rival_cut_short if won else contest.winner_cut_short:
        return Verdict(INCONCLUSIVE, effect, "the losing network was still improving")
    return Verdict(HOLDS if won else FAILS, effect)
