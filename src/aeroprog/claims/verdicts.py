"""From paired scores to an interval, and from an interval to a verdict."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import stdtrit

from aeroprog.evaluation.intervals import MIN_UNITS, Interval
from aeroprog.evaluation.jackknife import jackknife_variance

HOLDS = "holds"
FAILS = "does not hold"
TIED = "no material difference"
INCONCLUSIVE = "inconclusive"
NO_EVIDENCE = "no evidence"
UNTESTED = "not tested"
WORDS = (HOLDS, FAILS, TIED, INCONCLUSIVE, NO_EVIDENCE, UNTESTED)

MIN_SEEDS = 3  # two can agree by chance, which would make an interval far too narrow
MIN_EVENTS = 10
NO_EFFECT = Interval(np.nan, np.nan, np.nan)


@dataclass(frozen=True)
class Contest:
    """A claimed winner against one rival. A positive gain favours the claim."""

    gains: np.ndarray  # (seeds,)
    # (groups,): the mean gain without each group of test units. None where each seed has new data.
    left_out: np.ndarray | None = None

    @cached_property
    def mean(self) -> float:
        return float(self.gains.mean()) if len(self.gains) else np.nan

    @cached_property
    def seed_variance(self) -> float:
        """Of the mean gain. More seeds reduce it."""
        seeds = len(self.gains)
        return float(self.gains.var(ddof=1) / seeds) if seeds > 1 else 0.0

    @cached_property
    def sampling_variance(self) -> float:
        """From the luck of a test set that all the seeds share."""
        if self.left_out is None or len(self.left_out) < MIN_UNITS:
            return 0.0
        return jackknife_variance(self.left_out)

    @cached_property
    def degrees_of_freedom(self) -> float:
        """Satterthwaite's, for the sum of the two variances."""
        parts = self.seed_variance**2 / max(len(self.gains) - 1, 1)
        if self.left_out is not None and self.sampling_variance:
            parts += self.sampling_variance**2 / (len(self.left_out) - 1)
        return (self.seed_variance + self.sampling_variance) ** 2 / parts if parts else np.inf

    def reach(self, chance: float) -> float:
        """How far the true gain lies beyond the mean, on one side, with only this chance."""
        error = math.sqrt(self.seed_variance + self.sampling_variance)
        return error * float(stdtrit(min(self.degrees_of_freedom, 1e6), 1 - chance))


@dataclass(frozen=True)
class Verdict:
    word: str
    effect: Interval = NO_EFFECT
    reason: str = ""
    seeds: int = 0
    rival: int = 0  # the place of the closest one

    @property
    def is_decided(self) -> bool:
        return self.word in (HOLDS, FAILS, TIED)


@dataclass(frozen=True, kw_only=True)
class Look:
    """All that is known of one test after some number of seeds."""

    contests: Sequence[Contest]  # one for each rival
    margin: float  # a smaller gain, either way, does not matter
    events: float = np.inf  # in the test data
    is_random: bool = True  # whether another seed could give another fit

    @cached_property
    def seeds(self) -> int:
        return min(len(contest.gains) for contest in self.contests)

    @cached_property
    def obstacle(self) -> str | None:
        """Why there can be no interval."""
        shared = [contest.left_out for contest in self.contests if contest.left_out is not None]
        needed = 1 if shared and not self.is_random else MIN_SEEDS
        if self.seeds < needed:
            return f"it needs {needed} seeds with a score, and has {self.seeds}"
        if self.events < MIN_EVENTS:
            return f"it needs {MIN_EVENTS} test events, and has {self.events:.0f}"
        if any(len(values) < MIN_UNITS for values in shared):
            return f"it needs a score on at least {MIN_UNITS} test units"
        return None

    def effect(self, level: float) -> Interval:
        """The least of the gains over the rivals. It is outside its bounds with chance `level`.

        Any one rival can pull the upper bound down, so they share that side's chance.
        """
        contests = self.contests
        value = min(contest.mean for contest in contests)
        if self.obstacle:
            return Interval(value, np.nan, np.nan)
        low = min(each.mean - each.reach(level / 2) for each in contests)
        high = min(each.mean + each.reach(level / 2 / len(contests)) for each in contests)
        return Interval(value, low, high)

    def verdict(self, level: float) -> Verdict:
        effect = self.effect(level)
        rival = int(np.argmin([contest.mean for contest in self.contests]))
        if self.obstacle:
            word = INCONCLUSIVE
        elif -self.margin <= effect.low and effect.high <= self.margin:
            word = TIED
        elif effect.low > 0:
            word = HOLDS
        elif effect.high < 0:
            word = FAILS
        else:
            word = INCONCLUSIVE
        return Verdict(word, effect, self.obstacle or "", self.seeds, rival)

    def more_seeds_can_help(self, level: float) -> bool:
        """False where the test set's luck is most of the error, and alone keeps it open."""
        if self.obstacle:
            return False
        widest = self._widest()
        if widest.seed_variance >= widest.sampling_variance:
            return True
        share = widest.sampling_variance / (widest.sampling_variance + widest.seed_variance)
        return share * self._shortfall(level) < 1

    def what_would_decide(self, level: float) -> str:
        """Roughly how much more data, if the effect is as it seems."""
        if self.obstacle:
            return self.obstacle
        times = self._shortfall(level)
        if times > 100:
            return "it would take over 100 times the data"
        widest = self._widest()
        if widest.seed_variance >= widest.sampling_variance:
            return f"up to {math.ceil(times * self.seeds)} seeds would decide it"
        return f"about {math.ceil(times)} times the test data would decide it"

    def _widest(self) -> Contest:
        """The contest that is least sure to favour the claim."""
        return min(self.contests, key=lambda contest: contest.mean - contest.reach(0.025))

    def _shortfall(self, level: float) -> float:
        """The factor by which the variance must fall for the nearest verdict."""
        effect = self.effect(level)
        reach = max(effect.value - effect.low, effect.high - effect.value)
        room = max(abs(effect.value), self.margin - abs(effect.value))
        return (reach / room) ** 2 if room else np.inf
