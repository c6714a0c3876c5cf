"""The study's side of the contract with the runner."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import pandas as pd

from aeroprog.core import journal
from aeroprog.core.study import Audit, Forecast, Study
from aeroprog.evaluation.calibration import Calibration
from aeroprog.evaluation.ranking import ranking
from aeroprog.evaluation.thresholds import choose_threshold
from aeroprog.reporting.page import Section
from aeroprog.settings import Horizon, Protocol, Threshold
from aeroprog.studies.rare_failure.answer import WatchList
from aeroprog.studies.rare_failure.datasets.own import LogRecords
from aeroprog.studies.rare_failure.fitted import Alarm, Fitted, Model
from aeroprog.studies.rare_failure.models.sampling import code_evidence
from aeroprog.studies.rare_failure.problem import audit, preparation, splits
from aeroprog.studies.rare_failure.problem.preparation import Data
from aeroprog.studies.rare_failure.problem.splits import Split
from aeroprog.studies.rare_failure.results import metrics, predictions, report


@dataclass(kw_only=True)
class RareFailure(Study[Split, Data, Fitted]):
    headline: ClassVar[tuple[str, ...]] = ("ap", "auc")

    threshold: Threshold
    horizon: Horizon
    protocol: Protocol

    def leak(self) -> str | None:
        if self.protocol == "forecast":
            return None
        return (
            "thresholds are chosen on test data, labels cross the splits, and messages logged "
            "during a removal count as warnings of it."
        )

    def split(self, records: LogRecords) -> Split:
        return splits.split(records, self.horizon, self.protocol == "paper")

    def audit(self, split: Split) -> Audit:
        return audit.audit(split)

    def prepare(self, split: Split) -> Data:
        return preparation.prepare(split)

    def fit(self, model: Model, data: Data) -> Fitted:
        trained = model.fit(data)
        held_out = trained.score(data.steps, data.validation)
        on_test = trained.score(data.steps, data.test) if self.protocol == "paper" else None
        alarms, precisions = [], []
        for i, component in enumerate(data.components):
            rows, raw, label = data.validation, held_out[:, i], data.labels[:, i]
            precisions.append(ranking(label[rows], raw)[0])
            if not label[rows].any():
                journal.current().note(
                    f"{component} has no failure in the validation period, so its probabilities "
                    "and threshold come from training data, and are optimistic."
                )
                rows, raw = data.train, trained.score(data.steps, data.train)[:, i]
            calibration = Calibration.fit(label[rows], raw)
            if on_test is not None:
                rows, raw = data.test, on_test[:, i]
            curve = metrics.event_curve(
                predictions.component_table(data, rows, i, calibration(raw))
            )
            threshold = choose_threshold(curve, self.threshold, len(rows))
            lift, _ = code_evidence(data, label)
            alarms.append(Alarm(calibration, threshold, label[data.train].mean(), np.exp(lift)))
        return Fitted(data.features, trained, alarms, data.silences, pd.Series(precisions).mean())

    def validation_score(self, fitted: Fitted, data: Data) -> float:
        return fitted.validation_ap

    def predict_test(self, fitted: Fitted, data: Data) -> pd.DataFrame:
        return predictions.table(fitted, data)

    def metrics(self, predictions: pd.DataFrame) -> dict[str, float]:
        return metrics.metrics(predictions)

    def score_draws(self, predictions: pd.DataFrame) -> np.ndarray:
        return metrics.score_draws(predictions)

    def report(
        self,
        fitted: Fitted,
        data: Data,
        predictions: pd.DataFrame,
        baselines: Mapping[str, pd.DataFrame],
    ) -> list[Section]:
        return report.sections(fitted, data, predictions, baselines, self.threshold, self.horizon)

    def forecast(self, fitted: Fitted, records: LogRecords, as_of: pd.Timestamp | None) -> Forecast:
        return WatchList(fitted, records, as_of or records.end, self.horizon)
