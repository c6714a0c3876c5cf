"""The study's side of the contract with the runner."""

from collections.abc import Mapping
from copy import deepcopy
from dataclasses import dataclass, replace
from typing import ClassVar, cast

import numpy as np
import pandas as pd

from aeroprog.core.study import Audit, Described, Forecast, Study
from aeroprog.reporting.page import Section
from aeroprog.settings import Horizon, Protocol, Threshold
from aeroprog.studies.rare_failure import alarms, backtest
from aeroprog.studies.rare_failure.answer import WatchList
from aeroprog.studies.rare_failure.datasets.own import LogRecords
from aeroprog.studies.rare_failure.fitted import Evidence, Fitted, Model, Trained
from aeroprog.studies.rare_failure.models.average import Average
from aeroprog.studies.rare_failure.problem import audit, preparation, splits
from aeroprog.studies.rare_failure.problem.preparation import Data
from aeroprog.studies.rare_failure.problem.splits import Split
from aeroprog.studies.rare_failure.results import cautions, metrics, predictions, report


@dataclass(kw_only=True)
class RareFailure(Study[Split, Data, Fitted]):
    """Which aircraft will have a component fail within the horizon?"""

    title: ClassVar[str] = "Rare failures"
    uninformed: ClassVar[str] = "a random order"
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

    def test_start(self, data: Data) -> pd.Timestamp:
        return data.split.records.test_start

    def fit(self, model: Model, data: Data) -> Fitted:
        trained, evidence = backtest.fit_with_evidence(model, data, is_candidate=False)
        return self._with_alarms(trained, evidence, data)

    def fit_candidate(self, model: Model, data: Data) -> Fitted:
        trained, evidence = backtest.fit_with_evidence(model, data, is_candidate=True)
        return self._with_alarms(trained, evidence, data)

    def choose(
        self, candidates: Mapping[str, Fitted], scores: Mapping[str, float], data: Data
    ) -> tuple[Fitted, list[str], str]:
        choice = backtest.choose(candidates, data)
        kept = [candidates[name] for name in choice.names]
        if len(kept) == 1:
            return kept[0], choice.names, choice.why
        average = Average([one.model for one in kept], [one.alarms for one in kept])
        combined = average.combine([one.evidence.scores for one in kept])
        evidence = Evidence(kept[0].evidence.rows, combined)
        return self._with_alarms(average, evidence, data), choice.names, choice.why

    def refit(
        self, models: Mapping[str, Model], fitted: Fitted, data: Data, predictions: pd.DataFrame
    ) -> Fitted:
        """The test period joins both the training steps and the evidence for the alarms."""
        everything = preparation.prepare_all(data.split)
        # A model may be its own trained form, and the tested fit must stay as it is.
        members = [deepcopy(model).fit(everything) for model in models.values()]
        trained = members[0]
        if len(members) > 1:
            trained = replace(cast(Average, fitted.model), members=members)
        on_test = Evidence(data.test, fitted.model.score(data.steps, data.test))
        evidence = Evidence.join([fitted.evidence, on_test])
        final = self._with_alarms(trained, evidence, everything)
        if metrics.shows_no_signal(predictions):
            return replace(final, alarms=alarms.silenced(everything, evidence, alarms.NO_SIGNAL))
        return final

    def _with_alarms(self, trained: Trained, evidence: Evidence, data: Data) -> Fitted:
        fitted = Fitted(
            features=data.features,
            model=trained,
            alarms=alarms.set_alarms(data, evidence, self.threshold),
            silences=data.silences,
            validation_ap=backtest.mean_ap(data, evidence),
        )
        fitted.evidence = evidence
        if self.protocol == "paper":
            risk = fitted.risk(data.steps, data.test)
            fitted.alarms = alarms.with_thresholds_from_test(
                data, fitted.alarms, risk, self.threshold
            )
        return fitted

    def validation_score(self, fitted: Fitted, data: Data) -> float:
        return fitted.validation_ap

    def predict_test(self, fitted: Fitted, data: Data) -> pd.DataFrame:
        return predictions.table(fitted, data)

    def metrics(self, predictions: pd.DataFrame) -> dict[str, float]:
        return metrics.metrics(predictions)

    def score_draws(self, predictions: pd.DataFrame) -> np.ndarray:
        return metrics.score_draws(predictions)

    def uninformed_draws(self, predictions: pd.DataFrame, draws: np.ndarray) -> np.ndarray:
        return metrics.chance_draws(predictions)

    def describe_metrics(self, predictions: pd.DataFrame) -> Mapping[str, Described]:
        return {
            "ap": Described(
                "average precision",
                "the share of alerts that would be right, averaged over all thresholds. It is "
                "scored on every leg or day of the test period, and averaged over the components.",
            ),
            "auc": Described(
                "AUC",
                "how often a leg or day before a failure has a higher risk than another, on the "
                "same rows. Chance gives 0.5.",
            ),
        }

    def inputs_of(self, fitted: Fitted) -> str | None:
        if fitted.features.inputs == "paper":
            return None
        return ", ".join(fitted.model.extra_inputs()) or None

    def cautions(self, fitted: Fitted, predictions: pd.DataFrame) -> list[str]:
        return cautions.cautions(fitted, predictions)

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
