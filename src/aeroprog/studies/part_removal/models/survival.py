"""What all survival models share: risks and curves from their cumulative hazards."""

from abc import abstractmethod

import numpy as np
import pandas as pd

from aeroprog.studies.part_removal.fitted import Trained
from aeroprog.studies.part_removal.models.hazards import conditional_risk, cumulative_incidence


class SurvivalModel(Trained):
    """A trained model of lives on the usage clock."""

    causes: list[str]

    @abstractmethod
    def hazards(self, parts: pd.DataFrame, times: np.ndarray) -> np.ndarray:
        """Cumulative hazards (parts, causes, m) at rising `times` (parts, m), from any origin."""

    def risks(self, parts: pd.DataFrame, horizons: list[str]) -> np.ndarray:
        """(parts, horizons): the chance of removal within the usage `ahead_<horizon>`."""
        usage = parts[[f"ahead_{name}" for name in horizons]].to_numpy()
        return conditional_risk(self._hazards_ahead(parts, usage))

    def incidence_by_cause(
        self, parts: pd.DataFrame, durations: np.ndarray
    ) -> dict[str, np.ndarray]:
        usage = np.outer(parts["rate"], durations)
        incidence = cumulative_incidence(self._hazards_ahead(parts, usage))
        return {cause: incidence[:, index] for index, cause in enumerate(self.causes)}

    def _hazards_ahead(self, parts: pd.DataFrame, usage: np.ndarray) -> np.ndarray:
        """At each part's age, and then after each further `usage` (parts, m)."""
        from_now = np.pad(usage, ((0, 0), (1, 0)))
        return self.hazards(parts, parts[["age"]].to_numpy() + from_now)


def causes_of(lives: pd.DataFrame) -> list[str]:
    return sorted(set(lives["cause"].unique()) - {""})
