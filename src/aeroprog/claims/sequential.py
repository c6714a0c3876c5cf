"""Add seeds where a verdict is open, and keep the error rate over all of a paper's tests.

A test's chance of error is shared among its looks, so looking again costs nothing extra. That
chance is Benjamini and Hochberg's: with a winner found in R of m tests, each may err with
5% * R / m. So at most 5% of the decided verdicts are expected to be wrong. Ties do not count in R,
or a paper of many true ties would often get a false winner.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

from aeroprog.claims.verdicts import FAILS, HOLDS, Look, Verdict

ERROR_RATE = 0.05


@dataclass
class Series:
    """One test's looks."""

    seeds: Sequence[int]  # planned: how many there are at each look
    looks: list[Look] = field(default_factory=list)  # so far

    @property
    def next_seeds(self) -> int:
        return self.seeds[len(self.looks)]

    def verdict(self, level: float) -> Verdict:
        """That of the latest look that decides, else of the latest look."""
        per_look = level / len(self.seeds)
        for look in reversed(self.looks):
            verdict = look.verdict(per_look)
            if verdict.is_decided:
                return verdict
        return self.looks[-1].verdict(per_look)

    def explained(self, level: float) -> Verdict:
        verdict = self.verdict(level)
        if verdict.is_decided:
            return verdict
        return replace(verdict, reason=self.looks[-1].what_would_decide(level / len(self.seeds)))

    def wants_seeds(self, level: float) -> bool:
        if len(self.looks) == len(self.seeds) or self.verdict(level).is_decided:
            return False
        return self.looks[-1].more_seeds_can_help(level / len(self.seeds))


# From the places of some tests in their family, to each one's next look.
Measure = Callable[[list[int]], list[Look]]


def settle(family: Sequence[Series], measure: Measure) -> list[Verdict]:
    """Take looks until no test wants more seeds."""
    wanting = [place for place, series in enumerate(family) if not series.looks]
    while True:
        for place, look in zip(wanting, measure(wanting), strict=True):
            family[place].looks.append(look)
        level = _level(family)
        wanting = [place for place, series in enumerate(family) if series.wants_seeds(level)]
        if not wanting:
            return [series.explained(level) for series in family]


def _level(family: Sequence[Series]) -> float:
    """The highest chance of error at which enough winners are found to allow it."""
    assumed = len(family)
    while assumed > 1:
        level = ERROR_RATE * assumed / len(family)
        winners = sum(series.verdict(level).word in (HOLDS, FAILS) for series in family)
        if winners >= assumed:
            return level
        assumed = winners
    return ERROR_RATE / max(len(family), 1)
