"""The upsampling study's side of the contract with the runner."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from aeroprog.dataset import Records
from aeroprog.errors import UserError, listing
from aeroprog.reporting.page import Section
from aeroprog.settings import Protocol
from aeroprog.studies.upsampling import metrics, report, splits
from aeroprog.studies.upsampling.datasets import Recordings
from aeroprog.studies.upsampling.forecast import FilledFlights
from aeroprog.studies.upsampling.splits import Splits
from aeroprog.studies.upsampling.upsampler import PerChannel, Upsampler
from aeroprog.study import Audit, Study


@dataclass(kw_only=True)
class Upsampling(Study[Splits, Upsampler]):
    headline = ("mse_vs_linear", "r2")
    higher_is_better = False
    resampled = "flights"

    protocol: Protocol

    def audit(self, records: Records) -> Audit:
        assert isinstance(records, Recordings)
        return splits.audit(records)

    def prepare(self, records: Records) -> Splits:
        assert isinstance(records, Recordings)
        data = splits.split(records)
        for part, flights in data.parts.items():
            if not any(map(data.layout.can_score, flights.values())):
                raise UserError(
                    f"The {part} flights have nothing to score: a channel needs more than "
                    f"dataset.factor={data.layout.factor} samples in a row. Add longer flights."
                )
        return data

    def fit(self, model: Any, data: Splits) -> Upsampler:
        return Upsampler(data.layout, model.fit(data))

    def validation_score(self, fitted: Upsampler, data: Splits) -> float:
        scores = metrics.channel_scores(fitted.restore(data.validation))
        return metrics.geometric_mean(scores.mse_vs_linear)

    def predict_test(self, fitted: Upsampler, data: Splits) -> pd.DataFrame:
        return fitted.restore(data.test, with_kept=self.protocol == "paper")

    def metrics(self, predictions: pd.DataFrame) -> dict[str, float]:
        return metrics.all_metrics(predictions)

    def score_draws(self, predictions: pd.DataFrame) -> np.ndarray:
        return metrics.mse_vs_linear_draws(predictions)

    def report(
        self,
        fitted: Upsampler,
        data: Splits,
        predictions: pd.DataFrame,
        baselines: Mapping[str, pd.DataFrame],
    ) -> list[Section]:
        return report.sections(fitted, data, predictions, baselines)

    def forecast(
        self, fitted: Upsampler, records: Records, as_of: pd.Timestamp | None
    ) -> FilledFlights:
        assert isinstance(records, Recordings)
        return FilledFlights(fitted, records, as_of)

    def leak(self) -> str | None:
        if self.protocol == "paper":
            return "R² and SAPE include the kept samples, which every method is given."
        return None

    def choose(
        self, candidates: Mapping[str, Upsampler], scores: Mapping[str, float], data: Splits
    ) -> tuple[Upsampler, list[str], str]:
        """For each channel, the simplest method that ties with the best on validation flights."""
        tables = {name: fitted.restore(data.validation) for name, fitted in candidates.items()}
        choice = dict.fromkeys(data.layout.channels, next(iter(candidates)))
        choice |= metrics.simplest_of_the_best(tables)
        used = [name for name in candidates if name in choice.values()]
        method = PerChannel({name: candidates[name].method for name in used}, choice)
        shares = (f"{n} for {listing([c for c in choice if choice[c] == n], 8)}" for n in used)
        why = "Per channel, the simplest method that ties with the best on validation flights"
        return Upsampler(data.layout, method), used, f"{why}: {'; '.join(shares)}."
