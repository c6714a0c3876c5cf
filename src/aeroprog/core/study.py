"""The contract between the runner and a study.

records → `split` → `prepare` → data → `fit` → fitted → `predict_test` → predictions → `metrics`
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, ClassVar, Generic, TypeVar

import numpy as np
import pandas as pd

from aeroprog.evaluation.selection import simplest_of_best
from aeroprog.reporting.page import Section

Split = TypeVar("Split")
Data = TypeVar("Data")
Fitted = TypeVar("Fitted")


@dataclass
class Audit:
    """What `aeroprog check` adds to the reader's findings."""

    usable: pd.DataFrame  # events or samples by component and split
    warnings: list[str] = field(default_factory=list)  # overlaps, gaps, too few to conclude


@dataclass(frozen=True)
class Described:
    """A metric in plain words."""

    label: str  # such as "average precision"
    meaning: str  # a sentence: what it measures, and on which rows it was scored


class Forecast(ABC):
    """A trained model's answer on new records."""

    title: ClassVar[str]

    @abstractmethod
    def tables(self) -> Iterator[tuple[str, pd.DataFrame]]:
        """The CSV files by name, without a suffix. Yield them one by one to bound memory."""

    @abstractmethod
    def sections(self) -> list[Section]:
        """The printable page. Called after `tables` has been consumed."""

    def frame(self) -> pd.DataFrame:
        """The answer in Python: by default the first table."""
        return next(self.tables())[1]


@dataclass(kw_only=True)
class Study(ABC, Generic[Split, Data, Fitted]):
    """One paper's task. Its fields are the groups that it reads, and it keeps no state.

    `Fitted` holds all that was learned (features, model, thresholds), and is what gets saved.
    """

    title: ClassVar[str] = "Report"
    uninformed: ClassVar[str] = "chance"  # what knowing nothing amounts to
    headline: ClassVar[tuple[str, ...]]  # metric names; the first decides comparisons
    higher_is_better: ClassVar[bool] = True
    resampled: ClassVar[str] = "aircraft"  # the independent units behind the intervals
    unit_column: ClassVar[str] = "asset"  # of the predictions, which names those units

    @abstractmethod
    def split(self, records: Any) -> Split:
        """Divide this study's `Records` into training, validation and test data. Fit nothing."""

    @abstractmethod
    def audit(self, split: Split) -> Audit:
        """Count what is usable. Too little is a warning here, never an error."""

    @abstractmethod
    def prepare(self, split: Split) -> Data:
        """Refuse too little data, and fit on the training part the features that models share."""

    @abstractmethod
    def fit(self, model: Any, data: Data) -> Fitted:
        """Train the model, and make every choice that needs validation data."""

    @abstractmethod
    def validation_score(self, fitted: Fitted, data: Data) -> float:
        """The first headline metric on validation data."""

    @abstractmethod
    def predict_test(self, fitted: Fitted, data: Data) -> pd.DataFrame:
        """The table that is saved as predictions.parquet."""

    @abstractmethod
    def metrics(self, predictions: pd.DataFrame) -> dict[str, float]:
        """Every test metric, from that table alone. The runner prefixes `test/`."""

    @abstractmethod
    def score_draws(self, predictions: pd.DataFrame) -> np.ndarray:
        """The first headline metric under each draw of `evaluation.intervals.resample`."""

    @abstractmethod
    def report(
        self,
        fitted: Fitted,
        data: Data,
        predictions: pd.DataFrame,
        baselines: Mapping[str, pd.DataFrame],
    ) -> list[Section]:
        """The study's part of report.html. `baselines` holds their test predictions by name."""

    @abstractmethod
    def forecast(self, fitted: Fitted, records: Any, as_of: pd.Timestamp | None) -> Forecast:
        """Apply a saved model to new records, using nothing later than `as_of`."""

    def uninformed_draws(self, predictions: pd.DataFrame, draws: np.ndarray) -> np.ndarray:
        """`score_draws` for a forecast that knows nothing. `draws` are the model's own."""
        return np.full(len(draws), 0.5)

    def describe_metrics(self, predictions: pd.DataFrame) -> Mapping[str, Described]:
        """The headline metrics, by name."""
        return {name: Described(name, "") for name in self.headline}

    def cautions(self, fitted: Fitted, predictions: pd.DataFrame) -> list[str]:
        """What a user of this model must know, such as a component that can never alert."""
        return []

    def inputs_of(self, fitted: Fitted) -> str | None:
        """In a few words, what the model reads beyond the paper's inputs. None if nothing."""
        return None

    def test_start(self, data: Data) -> pd.Timestamp | None:
        """The time before which `fit` learnt all that it knows. None if the data has no dates."""
        return None

    def fit_candidate(self, model: Any, data: Data) -> Fitted:
        """`fit` for a candidate of `model=auto`, which may need more evidence."""
        return self.fit(model, data)

    def refit(
        self, models: Mapping[str, Any], fitted: Fitted, data: Data, predictions: pd.DataFrame
    ) -> Fitted:
        """The model that `predict` uses on a user's own files: `fitted`, learnt from all records.

        `models` are those that `fitted` is made of, and `predictions` are its test predictions.
        Return `fitted` itself where there is nothing more to learn.
        """
        return fitted

    def leak(self) -> str | None:
        """What this protocol knows that a forecaster could not, if anything."""
        return None

    def choose(
        self, candidates: Mapping[str, Fitted], scores: Mapping[str, float], data: Data
    ) -> tuple[Fitted, list[str], str]:
        """For `model=auto`: the winner, the candidates it is made of, and why.

        Candidates come simplest first, with their validation scores. A study that forecasts
        probabilities does better with `evaluation.selection.choose`.
        """
        name = self.best(scores)
        if np.isnan(scores[name]):
            return candidates[name], [name], f"{name} is the simplest candidate; none has a score."
        ranking = ", ".join(f"{other} {score:.3f}" for other, score in scores.items())
        why = f"{name} is the simplest of the best candidates on validation data ({ranking})."
        return candidates[name], [name], why

    def best(self, scores: Mapping[str, float]) -> str:
        """The first name whose score ties with the best."""
        return simplest_of_best(scores, self.higher_is_better)
