"""What a run learns and saves, and the one path from parts to risks."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np
import pandas as pd

from aeroprog.studies.part_removal.protocols import Task
from aeroprog.studies.part_removal.spares import Planner


class RiskModel(Protocol):
    """What a model's `fit(splits)` returns."""

    def risks(self, parts: pd.DataFrame, horizons: list[str]) -> np.ndarray:
        """[parts, horizons]: the chance of removal within each horizon."""


@dataclass(frozen=True, kw_only=True)
class Fitted:
    task: Task
    model: RiskModel
    threshold: float
    validation_auc: float
    removals: dict[str, int]  # in the training data, by part number
    planner: Planner | None  # only a forecast has one

    def score(self, parts: pd.DataFrame) -> pd.DataFrame:
        """Add `risk_<horizon>` for each horizon, and `risk` and `alert` for the longest."""
        horizons = list(self.task.horizons)
        risks = self.model.risks(parts, horizons)
        by_horizon = {f"risk_{name}": risk for name, risk in zip(horizons, risks.T, strict=True)}
        return parts.assign(risk=risks[:, -1], alert=risks[:, -1] >= self.threshold, **by_horizon)
