"""The health-stage study's contract with the runner."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from aeroprog.errors import UserError
from aeroprog.reporting.page import Section
from aeroprog.settings import Horizon, Protocol
from aeroprog.studies.health_stage import metrics
from aeroprog.studies.health_stage.audit import audit_split, shortfall
from aeroprog.studies.health_stage.baselines import Predictor, StageModel
from aeroprog.studies.health_stage.datasets import StageRecords
from aeroprog.studies.health_stage.features import Features, Inputs, fit_features
from aeroprog.studies.health_stage.splits import Split, Units, scoreable, split
from aeroprog.studies.health_stage.stages import Stages
from aeroprog.study import Audit, Forecast, Study


@dataclass(frozen=True)
class Data:
    records: StageRecords
    stages: Stages
    split: Split
    features: Features
    train: Inputs
    validation: Inputs


@dataclass(frozen=True)
class Fitted:
    stages: Stages
    units: Units
    features: Features
    predictor: Predictor
    assets: list[str]  # of the training period

    def predict(self, inputs: Inputs) -> pd.DataFrame:
        """A row per reading: asset, side, time, each stage's probability and the expected life."""
        probabilities, life = self.predictor.predict(inputs, self.stages)
        table = inputs.rows[["asset", "side", "time"]]
        stages = pd.DataFrame(probabilities, table.index, self.stages.columns)
        return table.join(stages).assign(expected_life=life)


@dataclass(kw_only=True)
class HealthStage(Study[Data, Fitted]):
    """In which range of remaining life is each unit?"""

    headline: ClassVar[tuple[str, ...]] = ("macro_auc", "micro_auc", "rmse")

    seed: int
    protocol: Protocol
    horizon: Horizon

    def audit(self, records: Any) -> Audit:
        stages = self._stages(records)
        return audit_split(records, split(records, stages), stages)

    def prepare(self, records: Any) -> Data:
        stages = self._stages(records)
        parts = split(records, stages)
        if problem := shortfall(records, parts, stages):
            raise UserError(problem)
        paper, cache = self.protocol == "paper", records.cache
        features = fit_features(parts.train, records.features, stages, paper, self.seed, cache)
        train, validation = (features.transform(x, cache) for x in (parts.train, parts.validation))
        return Data(records, stages, parts, features, train, validation)

    def fit(self, model: StageModel, data: Data) -> Fitted:
        predictor = model.fit(data.train, data.validation, data.stages)
        assets = sorted({*data.train.rows["asset"], *data.validation.rows["asset"]})
        return Fitted(data.stages, data.split.units, data.features, predictor, assets)

    def validation_score(self, fitted: Fitted, data: Data) -> float:
        truth = scoreable(data.validation.rows, data.stages, data.split.test_start)
        return float(metrics.per_stage(fitted.predict(data.validation).join(truth))["auc"].mean())

    def predict_test(self, fitted: Fitted, data: Data) -> pd.DataFrame:
        inputs = fitted.features.transform(data.split.history, data.records.cache)
        table = fitted.predict(inputs).join(scoreable(inputs.rows, data.stages, data.records.end))
        return table[data.split.is_test].reset_index(drop=True)

    def metrics(self, predictions: pd.DataFrame) -> dict[str, float]:
        return metrics.metrics(predictions)

    def score_draws(self, predictions: pd.DataFrame) -> np.ndarray:
        return metrics.macro_auc_draws(predictions)

    def report(
        self,
        fitted: Fitted,
        data: Data,
        predictions: pd.DataFrame,
        baselines: Mapping[str, pd.DataFrame],
    ) -> list[Section]:
        from aeroprog.studies.health_stage.report import sections

        return sections(data, predictions, baselines)

    def forecast(self, fitted: Fitted, records: Any, as_of: pd.Timestamp | None) -> Forecast:
        from aeroprog.studies.health_stage.forecast import StageForecast

        return StageForecast(fitted, records, as_of)

    def leak(self) -> str | None:
        if self.protocol == "paper":
            return "ACD is fitted from removal to removal, so each trend foresees the next one."
        return None

    def _stages(self, records: StageRecords) -> Stages:
        horizon, unit = self.horizon, "days" if records.end else "cycles"
        if horizon.stages is None or horizon.unit != unit:
            option = "stages_50_days" if records.end else "stages_20_cycles"
            raise UserError(
                f"The column time holds {'dates' if records.end else 'numbers'}, so the horizon "
                f"must be stages of {unit}. Use horizon={option}; horizon.length sets the width."
            )
        cap = records.life_cap or horizon.length * (horizon.stages - 1)
        return Stages(length=horizon.length, count=horizon.stages, unit=unit, cap=cap)
