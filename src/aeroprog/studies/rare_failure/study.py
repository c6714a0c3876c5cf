"""The study's side of the contract with the runner."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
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
from aeroprog.studies.rare_failure.models.evidence import log_lift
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
        # Each part is scored only if an alarm needs it, and then once for all components.
        parts = {"train": data.train, "validation": data.validation, "test": data.test}

        @cache
        def scores_on(part: str) -> np.ndarray:
            return trained.score(data.steps, parts[part])

        alarms = []
        precisions = []
        for number, component in enumerate(data.components):
            label = data.labels[:, number]
            precision, _ = ranking(label[data.validation], scores_on("validation")[:, number])
            precisions.append(precision)

            part = _calibration_part(data, component, label)
            calibration = Calibration.fit(label[parts[part]], scores_on(part)[:, number])

            if self.protocol == "paper":
                part = "test"
            risk = calibration(scores_on(part)[:, number])
            table = predictions.component_table(data, parts[part], number, risk)
            threshold = choose_threshold(metrics.event_curve(table), self.threshold, len(table))

            base_rate = label[data.train].mean()
            alarms.append(Alarm(calibration, threshold, base_rate, np.exp(log_lift(data, label))))
        validation_ap = pd.Series(precisions).mean()  # over the components that have one
        return Fitted(data.features, trained, alarms, data.silences, validation_ap)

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


def _calibration_part(data: Data, component: str, label: np.ndarray) -> str:
    """The validation part, unless the component never fails in it."""
    if label[data.validation].any():
        return "validation"
    journal.current().note(
        f"{component} has no failure in the validation period, so its probabilities "
        "and threshold come from training data, and are optimistic."
    )
    return "train"
