"""The study's side of the contract with the runner."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import pandas as pd

from aeroprog.core.study import Audit, Study
from aeroprog.reporting.page import Section
from aeroprog.settings import Protocol
from aeroprog.studies.upsampling import selection
from aeroprog.studies.upsampling.answer import FilledFlights
from aeroprog.studies.upsampling.datasets.own import SignalRecords
from aeroprog.studies.upsampling.fitted import Fitted, Model
from aeroprog.studies.upsampling.problem import audit, preparation, splits
from aeroprog.studies.upsampling.problem.splits import Split
from aeroprog.studies.upsampling.results import metrics, predictions, report


@dataclass(kw_only=True)
class Upsampling(Study[Split, Split, Fitted]):
    headline: ClassVar[tuple[str, ...]] = ("mse_vs_linear", "r2")
    higher_is_better: ClassVar[bool] = False
    resampled: ClassVar[str] = "flights"

    protocol: Protocol

    def split(self, records: SignalRecords) -> Split:
        return splits.split(records)

    def audit(self, split: Split) -> Audit:
        return audit.audit(split)

    def prepare(self, split: Split) -> Split:
        return preparation.prepare(split)

    def fit(self, model: Model, data: Split) -> Fitted:
        return Fitted(data.layout, model.fit(data), data.sizes)

    def validation_score(self, fitted: Fitted, data: Split) -> float:
        return metrics.mse_vs_linear(predictions.table(fitted, data.validation))

    def predict_test(self, fitted: Fitted, data: Split) -> pd.DataFrame:
        return predictions.table(fitted, data.test, with_kept=self.protocol == "paper")

    def metrics(self, predictions: pd.DataFrame) -> dict[str, float]:
        return metrics.metrics(predictions)

    def score_draws(self, predictions: pd.DataFrame) -> np.ndarray:
        return metrics.score_draws(predictions)

    def report(
        self,
        fitted: Fitted,
        data: Split,
        predictions: pd.DataFrame,
        baselines: Mapping[str, pd.DataFrame],
    ) -> list[Section]:
        return report.sections(fitted, data, predictions, baselines)

    def forecast(
        self, fitted: Fitted, records: SignalRecords, as_of: pd.Timestamp | None
    ) -> FilledFlights:
        return FilledFlights(fitted, records, as_of)

    def leak(self) -> str | None:
        if self.protocol == "paper":
            return "R² and SAPE include the kept samples, which every method is given."
        return None

    def choose(
        self, candidates: Mapping[str, Fitted], scores: Mapping[str, float], data: Split
    ) -> tuple[Fitted, list[str], str]:
        return selection.choose(candidates, data)
