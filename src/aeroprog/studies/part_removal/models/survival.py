"""Risks and curves from cause-specific cumulative hazards, which every survival model supplies."""

from abc import abstractmethod

import numpy as np
import pandas as pd

from aeroprog.studies.part_removal.fitted import Trained


class SurvivalModel(Trained):
    """A trained model of lives on the usage clock."""

    causes: list[str]

    @abstractmethod
    def hazards(self, parts: pd.DataFrame, times: np.ndarray) -> np.ndarray:
        """Cumulative hazards [parts, causes, m] at rising `times` [parts, m], from any origin."""

    def risks(self, parts: pd.DataFrame, horizons: list[str]) -> np.ndarray:
        """[parts, horizons]: the chance of removal within the usage `ahead_<horizon>`."""
        ahead = parts[[f"ahead_{name}" for name in horizons]].to_numpy()
        return conditional_risk(self._ahead(parts, ahead))

    def incidence(self, parts: pd.DataFrame, durations: np.ndarray) -> np.ndarray:
        """[parts, causes, durations]: the chance of each cause within each of the `durations`."""
        return cumulative_incidence(self._ahead(parts, np.outer(parts["rate"], durations)))

    def _ahead(self, parts: pd.DataFrame, usage: np.ndarray) -> np.ndarray:
        return self.hazards(parts, parts[["age"]].to_numpy() + np.pad(usage, ((0, 0), (1, 0))))


def causes_of(lives: pd.DataFrame) -> list[str]:
    return sorted(set(lives["cause"].unique()) - {""})


def conditional_risk(hazards: np.ndarray) -> np.ndarray:
    """1 - S(a + h) / S(a) for all causes together.

    `hazards` is [parts, causes, 1 + horizons]: cumulative hazards at each part's age a, then at
    each a + h. Returns [parts, horizons].
    """
    total = hazards.sum(1)
    return -np.expm1(-(total[:, 1:] - total[:, :1]).clip(0))


def cumulative_incidence(hazards: np.ndarray) -> np.ndarray:
    """The chance of removal for each cause by each later time, given survival to the first.

    [parts, causes, 1 + times] to [parts, causes, times]. Within a step, the causes share the
    removals in proportion to their hazards.
    """
    steps = np.diff(hazards).clip(0)
    removals = np.diff(conditional_risk(hazards), prepend=0)
    share = steps / np.maximum(steps.sum(1, keepdims=True), 1e-300)
    return (share * removals[:, None]).cumsum(2)


def hazards_of_bins(probabilities: np.ndarray, beyond: np.ndarray) -> np.ndarray:
    """The hazard that each bin adds, from removal probabilities [parts, causes, bins].

    `beyond` [parts] is the chance of outlasting the last bin. Survival is summed from that end,
    so that it stays accurate for old parts, where 1 - F would round to zero.
    """
    per_bin = probabilities.sum(1)
    outlast = per_bin[:, ::-1].cumsum(1)[:, ::-1] - per_bin
    survival = outlast.clip(0) + beyond[:, None]
    return probabilities * (np.log1p(per_bin / survival) / per_bin)[:, None]


def interpolate_hazards(steps: np.ndarray, edges: np.ndarray, times: np.ndarray) -> np.ndarray:
    """Cumulative hazards [parts, causes, m] at `times` [parts, m], from each bin's addition.

    The hazard is constant within a bin, and the last bin's continues past the last edge.
    """
    index = np.searchsorted(edges[1:-1], times)
    fraction = (times - edges[index]) / np.diff(edges)[index]
    before = np.take_along_axis(steps.cumsum(2) - steps, index[:, None], 2)
    return before + np.take_along_axis(steps, index[:, None], 2) * fraction[:, None]
