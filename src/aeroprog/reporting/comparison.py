"""A sweep's winner or tie, in words and as a figure."""

from dataclasses import dataclass
from textwrap import shorten
from typing import TYPE_CHECKING

import pandas as pd

from aeroprog.errors import listing
from aeroprog.evaluation.intervals import over_seeds, range_of
from aeroprog.reporting import plots

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MOST_DRAWN = 40  # settings on one data set, best first


@dataclass
class Contest:
    data: str
    metric: str
    higher_is_better: bool
    scores: pd.DataFrame  # (seeds, settings)

    def ranking(self) -> list[str]:
        means = self.scores.mean()
        return list(means.sort_values(ascending=not self.higher_is_better, kind="stable").index)

    def best_mean(self) -> float:
        return float(self.scores[self.ranking()[0]].mean())

    def finding(self) -> str:
        """The leader wins if its paired interval over seeds lies above zero against every other."""
        leader, *others = self.ranking()
        score = f"a mean {self.metric} of {self.best_mean():.3f}"
        if not others:
            return f"On {self.data}, {leader} has {score}."
        if self.scores[leader].count() < 2:
            return (
                f"On {self.data}, {leader} leads with {score}, but one seed cannot tell a win "
                "from a tie. Add seed=0,1,2."
            )
        sign = 1 if self.higher_is_better else -1
        gains = {name: sign * (self.scores[leader] - self.scores[name]) for name in others}
        tied = [name for name, gain in gains.items() if not over_seeds(gain).low > 0]
        if not tied:
            return f"On {self.data}, the winner is {leader}, with {score}."
        return (
            f"On {self.data}, it is a tie: {leader} leads with {score}, but these seeds cannot "
            f"tell it from {listing(tied, 5)}."
        )


def figure(contests: list[Contest]) -> "Figure":
    """Each setting's mean with its interval, and a dot for each seed."""
    most = max(min(len(contest.scores.columns), MOST_DRAWN) for contest in contests)
    drawing, axes = plots.panels("comparison", len(contests), columns=1, height=1 + 0.28 * most)
    for ax, contest in zip(axes, contests, strict=True):
        names = contest.ranking()[:MOST_DRAWN]
        for row, name in enumerate(names):
            seeds = contest.scores[name].dropna()
            mean = over_seeds(seeds).within(*range_of(contest.metric))
            ax.plot(seeds, [row] * len(seeds), ".", color=plots.GREY)
            ax.plot([mean.low, mean.high], [row, row], color=plots.COLOURS[0])
            ax.plot(mean.value, row, "o", color=plots.COLOURS[0])
        ax.set_yticks(range(len(names)), [shorten(name, 60, placeholder="…") for name in names])
        better = "higher" if contest.higher_is_better else "lower"
        ax.set(title=contest.data, xlabel=f"{contest.metric} ({better} is better)")
        ax.set_ylim(len(names) - 0.5, -0.5)
    return drawing
