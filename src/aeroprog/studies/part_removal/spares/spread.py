"""The spread of demand around its forecast: what the records imply, and what the back-test adds."""

import numpy as np
import pandas as pd

from aeroprog.studies.part_removal.spares.demand import Spread
from aeroprog.studies.part_removal.spares.history import History
from aeroprog.studies.part_removal.spares.pooling import PRIOR_REMOVALS, fading
from aeroprog.studies.part_removal.spares.scoreboard import Scoreboard, mean_to_score

RATE_MEMORY = 54  # the half-life, in months, of the removals that make a rate certain

# The options: each factor on the clumping, with each addition to the drift.
FACTORS = np.repeat([1, 1.5, 2.5, 5], 7)
DRIFTS = np.tile(np.geomspace(0.001, 1, 7), 4)
LOG_PRIOR = -0.5 * (np.log(FACTORS) / 0.7) ** 2 - 0.5 * (np.log(DRIFTS / 0.03) / 1.7) ** 2
MEMORY = 16  # quarters
OWN_TRUST = 0.7
FLEET_TRUST = 0.7


def implied_spread(history: History, month: int, disagreement: np.ndarray) -> Spread:
    """From the size of a set, how few removals the rate rests on, and the candidates' disagreement.

    `disagreement` (part numbers,) is the variance between the candidates, over their squared mean.
    """
    set_size = _set_sizes(history, month)
    recent = history.monthly_removals[:, :month] @ fading(month, RATE_MEMORY)
    rate_error = 1 / (PRIOR_REMOVALS + recent / set_size)
    return Spread(set_size, np.ones(len(recent)), rate_error + disagreement)


class SpreadLearner:
    """Finds how far the implied spread must be widened to explain one kind of past error."""

    def __init__(self, numbers: int) -> None:
        self.board = Scoreboard(LOG_PRIOR, numbers, MEMORY, OWN_TRUST, FLEET_TRUST)

    def learn(
        self, implied: Spread, forecast: np.ndarray, actual: np.ndarray, known: np.ndarray
    ) -> None:
        """`forecast` and `actual` are (part numbers, months), and `known` is (part numbers,)."""
        options = _widened(implied, FACTORS[:, None], DRIFTS[:, None])
        mean = mean_to_score(forecast)
        self.board.add(options.log_score(actual.sum(axis=1), mean) * known)

    def spread(self, implied: Spread) -> Spread:
        weights = self.board.weights()
        factor = np.exp(np.log(FACTORS) @ weights)
        drift = DRIFTS @ weights
        return _widened(implied, factor, drift)


def _widened(implied: Spread, factor: np.ndarray, drift: np.ndarray) -> Spread:
    return Spread(implied.set_size, factor, implied.drift + drift)


def _set_sizes(history: History, month: int) -> np.ndarray:
    """(part numbers,): how many come off one aircraft together, as the mean removal sees it."""
    lives = history.lives
    gone = lives.demanded & (lives.ended <= history.days[month])
    removals = pd.DataFrame(
        {"number": lives.number[gone], "asset": lives.asset[gone], "day": lives.ended[gone]}
    )
    numbers = len(history.part_numbers)

    def pairs_within(columns: list[str]) -> np.ndarray:
        sizes = removals.value_counts(columns, sort=False)
        return np.bincount(sizes.index.get_level_values("number"), sizes * (sizes - 1), numbers)

    # On a busy aircraft, some removals share a day by chance.
    by_chance = pairs_within(["number", "asset"]) / max(history.days[month] - history.start, 1)
    companions = (pairs_within(["number", "asset", "day"]) - by_chance).clip(0)
    return 1 + companions / (np.bincount(removals["number"], minlength=numbers) + 1)
