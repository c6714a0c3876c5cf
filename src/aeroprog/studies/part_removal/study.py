"""The study's side of the contract with the runner."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import pandas as pd

from aeroprog.core import journal
from aeroprog.core.dataset import Records
from aeroprog.core.study import Audit, Forecast, Study
from aeroprog.errors import UserError
from aeroprog.evaluation.thresholds import choose_threshold, threshold_curve
from aeroprog.reporting.page import Section
from aeroprog.settings import Horizon, Protocol, Threshold
from aeroprog.studies.part_removal.answer import SparesForecast
from aeroprog.studies.part_removal.datasets.own import PartRecords
from aeroprog.studies.part_removal.fitted import Fitted, Model
from aeroprog.studies.part_removal.models.weibull import fit_weibull
from aeroprog.studies.part_removal.problem import audit, comparison, preparation, splits
from aeroprog.studies.part_removal.problem.splits import Split
from aeroprog.studies.part_removal.results import metrics, predictions, report
from aeroprog.studies.part_removal.spares import Planner, fit_corrections


@dataclass(kw_only=True)
class PartRemoval(Study[Split, Split, Fitted]):
    """Which installed parts come off within the horizon, and how many spares that takes."""

    headline: ClassVar[tuple[str, ...]] = ("auc", "f1", "c_td")

    seed: int
    protocol: Protocol
    threshold: Threshold
    horizon: Horizon | None = None  # a benchmark sets its own

    def split(self, records: Records) -> Split:
        try:
            return splits.split(records, self.horizon, self.protocol == "paper", self.seed)
        except UserError as error:  # a fault in the records is often the cause
            clues = audit.record_warnings(records) if isinstance(records, PartRecords) else []
            raise UserError(" ".join([str(error), *clues])) from None

    def audit(self, split: Split) -> Audit:
        return audit.audit(split)

    def prepare(self, split: Split) -> Split:
        return preparation.prepare(split)

    def fit(self, model: Model, data: Split) -> Fitted:
        task, lives = data.task, data.train.lives
        trained = model.fit(data)
        validation = data.validation.parts.rename(columns={f"label_{task.headline}": "label"})
        validation = validation.dropna(subset="label")
        validation["risk"] = trained.risks(validation, list(task.horizons))[:, -1]
        curve = threshold_curve(validation["label"].to_numpy(), validation["risk"].to_numpy())
        if not validation["label"].any():
            journal.current().note(
                "No part came off in the validation data, so the threshold is a guess."
            )
        removals = (lives["cause"] != "").groupby(lives["part_number"]).sum()
        planner = None
        if data.fleet:
            planner = Planner(fit_weibull(lives), fit_corrections(validation, removals))
        return Fitted(
            task=task,
            model=trained,
            threshold=choose_threshold(curve, self.threshold, len(validation)),
            validation_auc=metrics.mean_auc(validation),
            removals={str(name): int(count) for name, count in removals.items()},
            planner=planner,
        )

    def validation_score(self, fitted: Fitted, data: Split) -> float:
        return fitted.validation_auc

    def predict_test(self, fitted: Fitted, data: Split) -> pd.DataFrame:
        return predictions.table(fitted, data)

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
        return report.sections(fitted, data, predictions, baselines, self.threshold)

    def forecast(self, fitted: Fitted, records: Records, as_of: pd.Timestamp | None) -> Forecast:
        if not isinstance(records, PartRecords):
            raise UserError(
                "A benchmark has no installed parts to forecast. Train with dataset=own_parts."
            )
        fleet = comparison.as_trained(records, fitted.task, fitted.removals, as_of)
        return SparesForecast(fitted, fleet, as_of)

    def leak(self) -> str | None:
        if self.protocol == "forecast":
            return None
        return (
            "a row's label is the table that it came from, and removed parts are measured on their "
            "removal date but installed ones on the export date."
        )
