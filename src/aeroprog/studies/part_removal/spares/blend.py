"""Walk through the records a quarter at a time, and learn from each forecast as it comes due.

On every date, the candidates are weighed by their log scores and absolute errors so far, and the
blend's spread is the one that best explains its own errors so far. So every forecast of the walk is
one that could have been made on its day, and the last one is the plan.
"""

from dataclasses import dataclass, replace

import numpy as np

from aeroprog.studies.part_removal.spares import candidates
from aeroprog.studies.part_removal.spares.demand import Demand, Spread
from aeroprog.studies.part_removal.spares.history import History
from aeroprog.studies.part_removal.spares.scoreboard import Scoreboard, mean_to_score
from aeroprog.studies.part_removal.spares.spread import SpreadLearner, implied_spread

MAX_DATES = 33  # eight years of quarters
WINDOWS = (3, 6, 9, 12)  # months; a forecast is scored as each of them closes

MEMORY = 8  # quarters
OWN_TRUST = 0.5
FLEET_TRUST = 0.02
LOG_SCORE_WEIGHT = 0.5
ERROR_WEIGHT = 0.8
SCORING_DRIFT = 0.05  # candidates are all scored with one spread, so that only their means compete


@dataclass(frozen=True)
class _Issued:
    """A date's forecast, with what it takes to score it later."""

    demand: Demand
    by_candidate: np.ndarray  # (candidates, part numbers, months ahead)
    implied: Spread
    known: np.ndarray  # (part numbers,): whether each was in the records


def walk(history: History) -> list[Demand]:
    """The forecast from each quarterly date, oldest first. The last is from `history.date`."""
    forecaster = _Forecaster(history)
    issued: list[_Issued] = []
    for month in reversed(range(history.months, 0, -3)[:MAX_DATES]):
        forecaster.next_quarter()
        for earlier in issued[-len(WINDOWS) :]:
            forecaster.learn(earlier, history.monthly_removals[:, earlier.demand.month : month])
        issued.append(forecaster.issue(month))
    return [forecast.demand for forecast in issued]


class _Forecaster:
    def __init__(self, history: History) -> None:
        numbers = len(history.part_numbers)
        log_prior = np.log(candidates.PRIOR)
        self.history = history
        self.board = Scoreboard(log_prior, numbers, MEMORY, OWN_TRUST, FLEET_TRUST)
        self.totals = {months: SpreadLearner(numbers) for months in WINDOWS}
        self.brief = SpreadLearner(numbers)

    def next_quarter(self) -> None:
        self.board.next_quarter()
        for learner in [*self.totals.values(), self.brief]:
            learner.board.next_quarter()

    def learn(self, issued: _Issued, actual: np.ndarray) -> None:
        """`actual` (part numbers, months) is all that has followed that forecast so far."""
        months = actual.shape[1]
        self.board.add(_candidate_scores(issued, actual) * issued.known)

        forecast = issued.demand.monthly[:, :months]
        self.totals[months].learn(issued.implied, forecast, actual, issued.known)
        # Two months, about a turnaround, fit into the latest quarter in two ways.
        for window in (slice(-3, -1), slice(-2, None)):
            self.brief.learn(issued.implied, forecast[:, window], actual[:, window], issued.known)

    def issue(self, month: int) -> _Issued:
        by_candidate = candidates.forecasts(self.history, month)
        weights = self.board.weights()
        totals = mean_to_score(by_candidate)
        blended = (weights * totals).sum(axis=0)
        disagreement = (weights * (totals / blended - 1) ** 2).sum(axis=0)
        implied = implied_spread(self.history, month, disagreement)
        demand = Demand(
            month=month,
            monthly=np.einsum("cp,cpm->pm", weights, by_candidate),
            total_spreads={months: each.spread(implied) for months, each in self.totals.items()},
            brief_spread=self.brief.spread(implied),
        )
        return _Issued(demand, by_candidate, implied, self.history.known(month))


def _candidate_scores(issued: _Issued, actual: np.ndarray) -> np.ndarray:
    """(candidates, part numbers), where higher is better.

    After one unforeseeable campaign, the log score alone would favour the highest candidate. The
    absolute error alone would favour a forecast of 0 for every rare part number.
    """
    months = actual.shape[1]
    total = actual.sum(axis=1)
    means = mean_to_score(issued.by_candidate[:, :, :months])
    spread = replace(issued.implied, drift=issued.implied.drift + SCORING_DRIFT)
    # Errors count in standard deviations, taken midway between the blend and the outcome.
    midway = (mean_to_score(issued.demand.monthly[:, :months]) + total + 1) / 2
    errors = np.abs(total - means) / np.sqrt(spread.variance(midway))
    return LOG_SCORE_WEIGHT * spread.log_score(total, means) - ERROR_WEIGHT * errors
