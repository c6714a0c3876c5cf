"""The study's side of the contract with the runner."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from aeroprog.core.study import Audit, Described, Forecast, Study
from aeroprog.errors import UserError
from aeroprog.reporting.page import Section
from aeroprog.settings import Horizon, Protocol
from aeroprog.studies.health_stage import selection
from aeroprog.studies.health_stage.answer import StageForecast
from aeroprog.studies.health_stage.datasets.records import StageRecords
from aeroprog.studies.health_stage.fitted import Fitted, Model
from aeroprog.studies.health_stage.models.class_frequencies import ClassFrequencies
from aeroprog.studies.health_stage.problem import audit, preparation, splits
from aeroprog.studies.health_stage.problem.preparation import Data
from aeroprog.studies.health_stage.problem.splits import Split
from aeroprog.studies.health_stage.problem.stages import Stages
from aeroprog.studies.health_stage.results import meanings, metrics, report


@dataclass(kw_only=True)
class HealthStage(Study[Split, Data, Fitted]):
    """In which range of remaining life is each unit?"""

    title: ClassVar[str] = "Health stages"
    uninformed: ClassVar[str] = "the class frequencies"
    headline: ClassVar[tuple[str, ...]] = ("macro_auc", "micro_auc", "rmse")
    resampled: ClassVar[str] = "assets"

    seed: int
    protocol: Protocol
    horizon: Horizon

    def split(self, records: StageRecords) -> Split:
        return splits.split(records, self._stages(records))

    def audit(self, split: Split) -> Audit:
        return audit.audit(split)

    def prepare(self, split: Split) -> Data:
        return preparation.prepare(split, self.protocol == "paper", self.seed)

    def fit(self, model: Model, data: Data) -> Fitted:
        return Fitted.of(model.fit(data), data)

    def fit_candidate(self, model: Model, data: Data) -> Fitted:
        return selection.candidate(model, data)

    def choose(
        self, candidates: Mapping[str, Any], scores: Mapping[str, float], data: Data
    ) -> tuple[Fitted, list[str], str]:
        return selection.choose(candidates, data)

    def refit(
        self, models: Mapping[str, Model], fitted: Fitted, data: Data, predictions: pd.DataFrame
    ) -> Fitted:
        """Where the test found no signal, every unit gets the class frequencies."""
        whole = data.whole()
        if metrics.found_no_signal(predictions) or not fitted.model.tells_units_apart:
            return self.fit(ClassFrequencies(), whole)
        return selection.refit(list(models.values()), whole)

    def test_start(self, data: Data) -> pd.Timestamp | None:
        return data.split.test_start

    def validation_score(self, fitted: Fitted, data: Data) -> float:
        table = fitted.predict(data.validation).join(data.validation_truth())
        return float(metrics.per_stage(table)["auc"].mean())

    def predict_test(self, fitted: Fitted, data: Data) -> pd.DataFrame:
        """A row for each test reading. `stage` is empty where it is not scored."""
        table = fitted.predict(data.history()).join(data.history_truth())
        return table[data.split.is_test].reset_index(drop=True)

    def metrics(self, predictions: pd.DataFrame) -> dict[str, float]:
        return metrics.metrics(predictions)

    def score_draws(self, predictions: pd.DataFrame) -> np.ndarray:
        return metrics.score_draws(predictions)

    def uninformed_draws(self, predictions: pd.DataFrame, draws: np.ndarray) -> np.ndarray:
        """One answer for all units ties every pair of readings, whichever assets are drawn."""
        return np.full(len(draws), 0.5)

    def inputs_of(self, fitted: Fitted) -> str | None:
        if fitted.model.reads_life_context(fitted.features):
            return "each unit's age and starting level"
        return None

    def describe_metrics(self, predictions: pd.DataFrame) -> Mapping[str, Described]:
        return meanings.described(predictions, self.horizon.unit)

    def cautions(self, fitted: Fitted, predictions: pd.DataFrame) -> list[str]:
        return meanings.cautions(predictions, fitted.stages)

    def report(
        self,
        fitted: Fitted,
        data: Data,
        predictions: pd.DataFrame,
        baselines: Mapping[str, pd.DataFrame],
    ) -> list[Section]:
        return report.sections(data, predictions, baselines)

    def forecast(
        self, fitted: Fitted, records: StageRecords, as_of: pd.Timestamp | None
    ) -> Forecast:
        return StageForecast(fitted, records, as_of)

    def leak(self) -> str | None:
        if self.protocol == "paper":
            return "ACD is fitted from removal to removal, so each trend foresees the next one."
        return None

    def _stages(self, records: StageRecords) -> Stages:
        horizon = self.horizon
        unit = "days" if records.end else "cycles"
        if horizon.stages is None or horizon.unit != unit:
            option = "stages_50_days" if records.end else "stages_20_cycles"
            raise UserError(
                f"The column time holds {'dates' if records.end else 'numbers'}, so the horizon "
                f"must be stages of {unit}. Use horizon={option}; horizon.length sets the width."
            )
        cap = records.life_cap or horizon.length * (horizon.stages - 1)
        return Stages(length=horizon.length, count=horizon.stages, unit=unit, cap=cap)
