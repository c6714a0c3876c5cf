"""The part-removal study, as the runner sees it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from aeroprog import journal
from aeroprog.dataset import Records
from aeroprog.errors import UserError
from aeroprog.evaluation.thresholds import choose_threshold, threshold_curve
from aeroprog.reporting.page import Section
from aeroprog.settings import Horizon, Protocol, Threshold
from aeroprog.studies.part_removal import audit, metrics, predictions, protocols, report
from aeroprog.studies.part_removal.datasets import PartRecords
from aeroprog.studies.part_removal.fitted import Fitted
from aeroprog.studies.part_removal.fleet import YEAR_DAYS
from aeroprog.studies.part_removal.forecast import SparesForecast
from aeroprog.studies.part_removal.hindsight import without_hindsight
from aeroprog.studies.part_removal.protocols import Splits
from aeroprog.studies.part_removal.spares import Planner, fit_corrections
from aeroprog.studies.part_removal.weibull import fit_weibull
from aeroprog.study import Audit, Forecast, Study

PAPER_MONTHS = (3, 6, 12)


@dataclass(kw_only=True)
class PartRemoval(Study[Splits, Fitted]):
    """Which installed parts come off within the horizon, and how many spares that takes."""

    headline: ClassVar[tuple[str, ...]] = ("auc", "f1", "c_td")

    seed: int
    protocol: Protocol
    horizon: Horizon
    threshold: Threshold

    def audit(self, records: Records) -> Audit:
        warnings = audit.record_warnings(records) if isinstance(records, PartRecords) else []
        try:
            return audit.audit_splits(self._split(records), warnings)
        except UserError as error:
            return Audit(audit.record_counts(records), [*warnings, f"Training would stop. {error}"])

    def prepare(self, records: Records) -> Splits:
        data = self._split(records)
        if not (data.train.lives["cause"] != "").any():
            raise UserError(
                "The training data holds no removal after its first day, so there is nothing to "
                "learn from. Check the removal dates and reasons, or add more records."
            )
        for name, parts in {"validation": data.validation.parts, "test": data.test}.items():
            if parts[f"label_{data.task.headline}"].isna().all():
                raise UserError(
                    f"No part with a known outcome is left for {name}. Use more records; "
                    "`aeroprog check` counts them."
                )
        return data

    def fit(self, model: Any, data: Splits) -> Fitted:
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

    def validation_score(self, fitted: Fitted, data: Splits) -> float:
        return fitted.validation_auc

    def predict_test(self, fitted: Fitted, data: Splits) -> pd.DataFrame:
        return predictions.test_table(fitted, data)

    def metrics(self, predictions: pd.DataFrame) -> dict[str, float]:
        return metrics.all_metrics(predictions)

    def score_draws(self, predictions: pd.DataFrame) -> np.ndarray:
        return metrics.mean_auc_draws(predictions)

    def report(
        self,
        fitted: Fitted,
        data: Splits,
        predictions: pd.DataFrame,
        baselines: Mapping[str, pd.DataFrame],
    ) -> list[Section]:
        return report.sections(fitted, data, predictions, baselines, self.threshold)

    def forecast(self, fitted: Fitted, records: Records, as_of: pd.Timestamp | None) -> Forecast:
        if not isinstance(records, PartRecords):
            raise UserError(
                "A benchmark has no installed parts to forecast. Train with dataset=own_parts."
            )
        return SparesForecast.make(fitted, records.fleet(), as_of)

    def leak(self) -> str | None:
        if self.protocol == "forecast":
            return None
        return (
            "a row's label is the table that it came from, and removed parts are measured on their "
            "removal date but installed ones on the export date."
        )

    def _split(self, records: Records) -> Splits:
        if isinstance(records, PartRecords):
            split = (
                protocols.forecast_splits if self.protocol == "forecast" else protocols.paper_splits
            )
            return split(without_hindsight(records.fleet()), horizon_days(self.horizon), self.seed)
        if self.protocol == "paper":
            raise UserError("A benchmark has no tables of origin. Remove protocol=paper.")
        journal.current().note(
            "A benchmark has no dates: it is split 64/16/20 at random, the horizon is the median "
            "training time, and each subject counts as an aircraft."
        )
        return protocols.benchmark_splits(records.tables["subjects"], self.seed)


def horizon_days(horizon: Horizon) -> dict[str, float]:
    """The horizon, after those of the paper's that are shorter: they share its fit."""
    if horizon.unit not in ("days", "months") or horizon.stages:
        raise UserError("This study's horizon is one span of days or months. Try horizon=6_months.")
    month = YEAR_DAYS / 12
    longest = round(horizon.length * (month if horizon.unit == "months" else 1))
    shorter = {f"{months}_months": round(months * month) for months in PAPER_MONTHS}
    kept = {name: days for name, days in shorter.items() if days < longest}
    return {**kept, str(horizon).replace(" ", "_"): longest}
