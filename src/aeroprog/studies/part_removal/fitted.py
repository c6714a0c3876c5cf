"""What a model must do, and all that a run learns and saves."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import pandas as pd

from aeroprog.core.model import AnyModel
from aeroprog.studies.part_removal.problem.splits import RemovalTask, Split


class Trained(ABC):
    """A trained model. Only `risks` is required: the other methods add metrics and figures."""

    @abstractmethod
    def risks(self, parts: pd.DataFrame, horizons: list[str]) -> np.ndarray:
        """(parts, horizons): the chance of removal within each horizon."""

    def incidence_by_cause(
        self, parts: pd.DataFrame, durations: np.ndarray
    ) -> dict[str, np.ndarray]:
        """Each cause's chance (parts, durations) within each duration, at the parts' usage `rate`.

        It gives the concordance, the integrated Brier score and the survival curves.
        """
        return {}

    def reads_part_number(self) -> bool:
        """Whether it tells part numbers apart, which the paper's pooled models cannot."""
        return False

    def extra_columns(self, parts: pd.DataFrame) -> dict[str, np.ndarray]:
        """Further columns (parts,) for the table of test predictions."""
        return {}

    def columns_to_shuffle(self) -> list[str]:
        """The columns of `parts` whose importance the report measures, by shuffling each."""
        return []

    def impurity_shares(self) -> dict[str, float]:
        """For trees: each input's share of the reduction in impurity."""
        return {}


class Model(AnyModel):
    # Whether `fit` reads the validation data. If not, the final fit trains on every aircraft.
    stops_early: ClassVar[bool] = True

    @abstractmethod
    def fit(self, data: Split) -> Trained: ...


@dataclass(frozen=True, kw_only=True)
class Fitted:
    task: RemovalTask
    model: Trained
    threshold: float
    validation_auc: float
    removals: dict[str, int]  # in the training data, by part number
    # Out-of-sample labels and risks, which a candidate of model=auto holds until the choice.
    evidence: pd.DataFrame | None = None

    def score(self, parts: pd.DataFrame) -> pd.DataFrame:
        """Add `risk_<horizon>` for each horizon, and `risk` and `alert` for the longest."""
        horizons = list(self.task.horizons)
        risks = self.model.risks(parts, horizons)
        by_horizon = {f"risk_{name}": risk for name, risk in zip(horizons, risks.T, strict=True)}
        return parts.assign(risk=risks[:, -1], alert=risks[:, -1] >= self.threshold, **by_horizon)
