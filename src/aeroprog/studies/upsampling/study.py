"""The study's side of the contract with the runner."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np
import pandas as pd

from aeroprog.core import journal
from aeroprog.core.study import Audit, Described, Study
from aeroprog.reporting.page import Section
from aeroprog.settings import Protocol
from aeroprog.studies.upsampling import selection
from aeroprog.studies.upsampling.answer import FilledFlights
from aeroprog.studies.upsampling.datasets.own import SignalRecords
from aeroprog.studies.upsampling.fitted import Fitted, LinearFill, Model, PerChannel, learns
from aeroprog.studies.upsampling.problem import audit, preparation, splits
from aeroprog.studies.upsampling.problem.splits import Split
from aeroprog.studies.upsampling.results import metrics, predictions, report


@dataclass(kw_only=True)
class Upsampling(Study[Split, Split, Fitted]):
    title: ClassVar[str] = "Upsampling"
    uninformed: ClassVar[str] = "each channel's mean"
    headline: ClassVar[tuple[str, ...]] = ("mse_vs_linear", "r2")
    higher_is_better: ClassVar[bool] = False
    resampled: ClassVar[str] = "flights"
    unit_column: ClassVar[str] = "flight"

    protocol: Protocol

    def split(self, records: SignalRecords) -> Split:
        return splits.split(records)

    def audit(self, split: Split) -> Audit:
        return audit.audit(split)

    def prepare(self, split: Split) -> Split:
        return preparation.prepare(split)

    def fit(self, model: Model, data: Split) -> Fitted:
        return Fitted(data.layout, model.fit(data), data.sizes)

    def fit_candidate(self, model: Model, data: Split) -> Fitted:
        if model.learns_from_flights and not selection.can_validate_learning(data):
            journal.current().note("Too few validation flights: the linear fill stands in.")
            return Fitted(data.layout, LinearFill(), data.sizes)
        return self.fit(model, data)

    def refit(
        self, models: Mapping[str, Model], fitted: Fitted, data: Split, predictions: pd.DataFrame
    ) -> Fitted:
        """Learn from the test flights too. The validation flights still judge what is learned."""
        data = data.without_test()
        method = fitted.model
        if not isinstance(method, PerChannel):
            (model,) = models.values()
            return self.fit(model, data)
        if learns(method) and selection.can_validate_learning(data):
            again = {name: model.fit(data) for name, model in models.items()}
            method = replace(method, methods=method.methods | again)
        return Fitted(data.layout, method, data.sizes)

    def validation_score(self, fitted: Fitted, data: Split) -> float:
        if not data.layout.channels:
            return np.nan
        return metrics.mse_vs_linear(predictions.table(fitted, data.validation, with_held=False))

    def predict_test(self, fitted: Fitted, data: Split) -> pd.DataFrame:
        return predictions.table(fitted, data.test, with_kept=self.protocol == "paper")

    def metrics(self, predictions: pd.DataFrame) -> dict[str, float]:
        return metrics.metrics(predictions)

    def score_draws(self, predictions: pd.DataFrame) -> np.ndarray:
        return metrics.score_draws(predictions)

    def uninformed_draws(self, predictions: pd.DataFrame, draws: np.ndarray) -> np.ndarray:
        means = predictions.groupby("channel").truth.transform("mean")
        return metrics.score_draws(predictions.assign(estimate=means))

    def describe_metrics(self, predictions: pd.DataFrame) -> Mapping[str, Described]:
        scored = "all samples" if self.protocol == "paper" else "the removed samples"
        return {
            "mse_vs_linear": Described(
                "relative squared error",
                f"on {scored} of the test flights, as a multiple of linear interpolation's, so "
                "lower is better. It is the geometric mean over continuous channels and angles.",
            ),
            "r2": Described(
                "R²", "the share of those samples' variance that is explained, mean over channels."
            ),
        }

    def inputs_of(self, fitted: Fitted) -> str | None:
        return "the other channels" if fitted.model.reads_other_channels() else None

    def cautions(self, fitted: Fitted, predictions: pd.DataFrame) -> list[str]:
        return report.worse_than_linear(predictions)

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
