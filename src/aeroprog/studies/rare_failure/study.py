"""The rare-failure study's side of the contract."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from aeroprog import journal
from aeroprog.evaluation.calibration import Calibration
from aeroprog.evaluation.ranking import ranking
from aeroprog.evaluation.thresholds import choose_threshold
from aeroprog.reporting.page import Section
from aeroprog.settings import Horizon, Protocol, Threshold
from aeroprog.studies.rare_failure import metrics, preparation, report
from aeroprog.studies.rare_failure.baselines import Model
from aeroprog.studies.rare_failure.fitted import Alarm, Fitted
from aeroprog.studies.rare_failure.forecast import WatchList
from aeroprog.studies.rare_failure.preparation import Data
from aeroprog.studies.rare_failure.sampling import code_evidence
from aeroprog.study import Audit, Forecast, Study


@dataclass(kw_only=True)
class RareFailure(Study[Data, Fitted]):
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

    def audit(self, records: Any) -> Audit:
        return preparation.audit(records, self.horizon, self.protocol == "paper")

    def prepare(self, records: Any) -> Data:
        return preparation.prepare(records, self.horizon, self.protocol == "paper")

    def fit(self, model: Model, data: Data) -> Fitted:
        task = data.task
        model.fit(task)
        held_out = model.score(task.steps, task.validation)
        on_test = model.score(task.steps, data.test) if self.protocol == "paper" else None
        alarms, precisions = [], []
        for i, component in enumerate(task.components):
            rows, raw, label = task.validation, held_out[:, i], task.labels[:, i]
            precisions.append(ranking(label[rows], raw)[0])
            if not label[rows].any():
                journal.current().note(
                    f"{component} has no failure in the validation period, so its probabilities "
                    "and threshold come from training data, and are optimistic."
                )
                rows, raw = task.train, model.score(task.steps, task.train)[:, i]
            calibration = Calibration.fit(label[rows], raw)
            if on_test is not None:
                rows, raw = data.test, on_test[:, i]
            curve = metrics.event_curve(_table(data, rows, i, calibration(raw)))
            threshold = choose_threshold(curve, self.threshold, len(rows))
            lift, _ = code_evidence(task, label)
            alarms.append(Alarm(calibration, threshold, label[task.train].mean(), np.exp(lift)))
        return Fitted(data.features, model, alarms, data.silences, pd.Series(precisions).mean())

    def validation_score(self, fitted: Fitted, data: Data) -> float:
        return fitted.validation_ap

    def predict_test(self, fitted: Fitted, data: Data) -> pd.DataFrame:
        risk = fitted.risk(data.task.steps, data.test)
        tables = [
            _table(data, data.test, i, risk[:, i]).assign(alert=risk[:, i] >= alarm.threshold)
            for i, alarm in enumerate(fitted.alarms)
        ]
        predictions = pd.concat(tables, ignore_index=True)
        if encoder := getattr(fitted.model, "encoder", None):
            errors = encoder.errors(data.task.steps)[data.test]
            predictions["reconstruction_error"] = np.tile(errors, len(tables))
        return predictions

    def metrics(self, predictions: pd.DataFrame) -> dict[str, float]:
        return metrics.metrics(predictions)

    def score_draws(self, predictions: pd.DataFrame) -> np.ndarray:
        return metrics.overall_draws(metrics.component_draws(predictions))["ap"]

    def report(
        self,
        fitted: Fitted,
        data: Data,
        predictions: pd.DataFrame,
        baselines: Mapping[str, pd.DataFrame],
    ) -> list[Section]:
        return report.sections(fitted, data, predictions, baselines, self.threshold, self.horizon)

    def forecast(self, fitted: Fitted, records: Any, as_of: pd.Timestamp | None) -> Forecast:
        return WatchList(fitted, records, as_of or records.end, self.horizon)


def _table(data: Data, rows: np.ndarray, component: int, risk: np.ndarray) -> pd.DataFrame:
    """One component's predictions. Positive steps name the removal that they precede."""
    failure = data.failure[rows, component]
    coming = data.removals[["time", "step"]].reset_index(drop=True).reindex(failure)
    return pd.DataFrame(
        {
            "asset": data.assets[data.task.steps.asset[rows]],
            "time": data.time[rows],
            "component": data.task.components[component],
            "label": (failure >= 0).astype("int8"),
            "score": risk,
            "removal": coming.time.to_numpy(),
            "steps_to_removal": coming.step.to_numpy() - rows + 1,
        }
    )
