"""Running log scores of rival options, by part number, and the weights that follow from them."""

import numpy as np
from scipy.special import softmax

SLACK = 0.01  # removals a month that are added to a forecast, so that 0 is never infinitely wrong


class Scoreboard:
    """Scores overlap in time, and part numbers share their errors, so each trust is below 1."""

    def __init__(
        self,
        log_prior: np.ndarray,
        numbers: int,
        memory: float,
        own_trust: float,
        fleet_trust: float,
    ) -> None:
        self.log_prior = log_prior[:, None]
        self.scores = np.zeros((len(log_prior), numbers))
        self.memory = memory  # a score's half-life, in quarters
        self.own_trust = own_trust
        self.fleet_trust = fleet_trust

    def next_quarter(self) -> None:
        self.scores *= 0.5 ** (1 / self.memory)

    def add(self, scores: np.ndarray) -> None:
        """`scores` is (options, part numbers), and 0 for a part number that had no forecast."""
        self.scores += scores

    def weights(self) -> np.ndarray:
        """(options, part numbers), from the prior, each part number's scores, and the fleet's.

        The fleet counts as the square root of its part numbers, which leaves room for a busy one
        to differ from hundreds of rare ones.
        """
        scored = max(self.scores.any(axis=0).sum(), 1)
        fleet = self.scores.sum(axis=1, keepdims=True) / np.sqrt(scored)
        evidence = self.own_trust * self.scores + self.fleet_trust * fleet
        return softmax(self.log_prior + evidence, axis=0)


def mean_to_score(monthly: np.ndarray) -> np.ndarray:
    """The total of a forecast (..., months)."""
    return (monthly + SLACK).sum(axis=-1)
