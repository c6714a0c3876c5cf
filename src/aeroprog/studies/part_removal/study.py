"""The study's side of the contract with the runner."""

from collections.abc import Mapping
from copy import deepcopy
from dataclasses import dataclass, replace
from functools import partial
from typing import ClassVar

import numpy as np
import pandas as pd

from aeroprog.core import journal
from aeroprog.core.dataset import Records
from aeroprog.core.study import Audit, Described, Forecast, Study
from aeroprog.errors import UserError
from aeroprog.evaluation import selection
from aeroprog.evaluation.losses import log_loss
from aeroprog.evaluation.thresholds import choose_threshold, threshold_curve
from aeroprog.reporting.page import Section
from aeroprog.settings import Horizon, Protocol, Threshold
from aeroprog.studies.part_removal import evidence
from aeroprog.studies.part_removal.answer import SparesForecast
from aeroprog.studies.part_removal.datasets.own import PartRecords
from aeroprog.studies.part_removal.fitted import Fitted, Model
from aeroprog.studies.part_removal.models.average import average_of
from aeroprog.studies.part_removal.prepared import Prepared, prepare
from aeroprog.studies.part_removal.problem import audit, comparison, splits
from aeroprog.studies.part_removal.problem.splits import Split
from aeroprog.studies.part_removal.results import metrics, predictions, report


@dataclass(kw_only=True)
class PartRemoval(Study[Split, Prepared, Fitted]):
    """Which installed parts come off within the horizon, and how many spares that takes."""

    title: ClassVar[str] = "Part removals"
    uninformed: ClassVar[str] = "a random order within each part number"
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

    def prepare(self, split: Split) -> Prepared:
        return prepare(split)

    def fit(self, model: Model, data: Prepared) -> Fitted:
        return replace(self.fit_candidate(model, data), evidence=None)

    def fit_candidate(self, model: Model, data: Prepared) -> Fitted:
        # A model may be its own fit, and the folds must not start from what it learns here.
        trained = deepcopy(model).fit(data)
        validation = evidence.scored(trained, data.validation.parts, data.task)
        unseen_rows = evidence.out_of_sample(model, validation, data)
        return Fitted(
            task=data.task,
            model=trained,
            threshold=self._threshold(unseen_rows),
            validation_auc=metrics.mean_auc(validation),
            removals=_removals_by_part_number(data.train.lives),
            evidence=unseen_rows,
        )

    def choose(
        self, candidates: Mapping[str, Fitted], scores: Mapping[str, float], data: Prepared
    ) -> tuple[Fitted, list[str], str]:
        """By log loss: AUC cannot tell right risks from wrong ones in the same order."""
        tables = {
            name: fit.evidence for name, fit in candidates.items() if fit.evidence is not None
        }
        risks = {name: table["risk"].to_numpy() for name, table in tables.items()}
        rows = next(iter(tables.values()))
        source = "in folds of the training period" if evidence.uses_folds(data) else "in validation"
        loss = partial(log_loss, rows["label"].to_numpy())
        choice = selection.choose(risks, loss, rows["unit"], f"the log loss of the risks {source}")

        model = average_of([candidates[name].model for name in choice.names])
        mean_risk = np.mean([risks[name] for name in choice.names], axis=0)
        validation = evidence.scored(model, data.validation.parts, data.task)
        kept = replace(
            candidates[choice.names[0]],
            model=model,
            threshold=self._threshold(rows.assign(risk=mean_risk)),
            validation_auc=metrics.mean_auc(validation),
            evidence=None,
        )
        return kept, choice.names, choice.why

    def refit(
        self, models: Mapping[str, Model], fitted: Fitted, data: Prepared, predictions: pd.DataFrame
    ) -> Fitted:
        if data.fleet is None:
            return fitted
        whole, parted = splits.all_records(data, self.seed)
        trained = [
            deepcopy(model).fit(parted if model.stops_early else whole) for model in models.values()
        ]
        tested = predictions.dropna(subset="label")
        return replace(
            fitted,
            task=whole.task,
            model=average_of(trained),
            threshold=self._threshold(tested) if tested["label"].any() else fitted.threshold,
            removals=_removals_by_part_number(whole.train.lives),
        )

    def test_start(self, data: Prepared) -> pd.Timestamp | None:
        return data.test_start

    def validation_score(self, fitted: Fitted, data: Prepared) -> float:
        return fitted.validation_auc

    def predict_test(self, fitted: Fitted, data: Prepared) -> pd.DataFrame:
        return predictions.table(fitted, data)

    def metrics(self, predictions: pd.DataFrame) -> dict[str, float]:
        return metrics.metrics(predictions)

    def describe_metrics(self, predictions: pd.DataFrame) -> Mapping[str, Described]:
        return metrics.described(predictions)

    def score_draws(self, predictions: pd.DataFrame) -> np.ndarray:
        return metrics.score_draws(predictions)

    def uninformed_draws(self, predictions: pd.DataFrame, draws: np.ndarray) -> np.ndarray:
        """A random order has an AUC of 0.5 within every part number, in any draw that has one."""
        return np.where(np.isnan(draws), np.nan, 0.5)

    def inputs_of(self, fitted: Fitted) -> str | None:
        return "the part number" if fitted.model.reads_part_number() else None

    def cautions(self, fitted: Fitted, predictions: pd.DataFrame) -> list[str]:
        return metrics.cautions(predictions) if self.protocol == "forecast" else []

    def report(
        self,
        fitted: Fitted,
        data: Prepared,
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

    def _threshold(self, rows: pd.DataFrame) -> float:
        """From the `label` and `risk` of rows that the model did not learn from."""
        if not rows["label"].any():
            journal.current().note(
                "No part came off in the validation data, so the threshold is a guess."
            )
        curve = threshold_curve(rows["label"].to_numpy(), rows["risk"].to_numpy())
        return choose_threshold(curve, self.threshold, len(rows))


def _removals_by_part_number(lives: pd.DataFrame) -> dict[str, int]:
    removals = (lives["cause"] != "").groupby(lives["part_number"]).sum()
    return {str(name): int(count) for name, count in removals.items()}
