"""The models to beat: a count of recent messages, and gradient boosting."""

from abc import abstractmethod
from dataclasses import dataclass
from typing import Self

import numpy as np
from pydantic import PositiveFloat, PositiveInt

from aeroprog.estimators.trees import BoostedTrees
from aeroprog.evaluation.ranking import ranking
from aeroprog.studies.rare_failure.fitted import Model, Trained
from aeroprog.studies.rare_failure.models.sampling import (
    Sampler,
    chunks,
    code_evidence,
    suspicion,
    trailing_sum,
)
from aeroprog.studies.rare_failure.problem.features import Steps, Task


@dataclass(kw_only=True)
class TrailingSum(Model, Trained):
    """Sums one number per step over a window, whose length is chosen on validation data."""

    windows: list[PositiveInt]

    @abstractmethod
    def per_step(self, steps: Steps) -> np.ndarray: ...

    def fit(self, data: Task) -> Self:
        values, rows = self.per_step(data.steps), data.validation
        sums = [trailing_sum(data.steps, values, length)[rows] for length in self.windows]
        scores = [[ranking(label, s)[0] for s in sums] for label in data.labels[rows].T]
        self.chosen = [self.windows[i] for i in np.nan_to_num(scores).argmax(1)]
        return self

    def score(self, steps: Steps, rows: np.ndarray) -> np.ndarray:
        values = self.per_step(steps)
        sums = {length: trailing_sum(steps, values, length)[rows] for length in set(self.chosen)}
        return np.stack([sums[length] for length in self.chosen], 1)


@dataclass(kw_only=True)
class MessageCount(TrailingSum):
    def per_step(self, steps: Steps) -> np.ndarray:
        return steps.counts.sum(1)


@dataclass(kw_only=True)
class MessageBoosting(Model, Trained):
    """Boosted trees per component, on recent counts per code, part ages and attributes."""

    windows: list[PositiveInt]
    codes: PositiveInt
    trees: PositiveInt
    learning_rate: PositiveFloat
    negatives_per_positive: PositiveFloat | None
    seed: int

    def fit(self, data: Task) -> Self:
        from sklearn.ensemble import HistGradientBoostingClassifier

        rng = np.random.default_rng(self.seed)
        self.columns, self.boosters = [], []
        for index, positive in enumerate(data.labels.T):
            _, evidence = code_evidence(data, positive)
            self.columns.append(np.argsort(-np.abs(evidence), kind="stable")[: self.codes])
            hardness = suspicion(data, positive)
            (rows, weights), (held, held_weights) = (
                Sampler(part, positive, hardness, self.negatives_per_positive).draw(rng)
                for part in (data.train, data.validation)
            )
            booster = HistGradientBoostingClassifier(
                learning_rate=self.learning_rate,
                max_iter=self.trees,
                max_leaf_nodes=15,
                l2_regularization=1.0,
                early_stopping=True,
                random_state=self.seed,
            )
            booster.fit(
                self._inputs(data.steps, rows, index),
                positive[rows],
                weights / weights.min(),
                X_val=self._inputs(data.steps, held, index),
                y_val=positive[held],
                sample_weight_val=held_weights,
            )
            self.boosters.append(BoostedTrees.of(booster))
        return self

    def score(self, steps: Steps, rows: np.ndarray) -> np.ndarray:
        scores = [
            [booster.raw(self._inputs(steps, part, i)) for part in chunks(rows, 100_000)]
            for i, booster in enumerate(self.boosters)
        ]
        return np.stack([np.concatenate(parts) for parts in scores], 1)

    def _inputs(self, steps: Steps, rows: np.ndarray, component: int) -> np.ndarray:
        counts = steps.counts[:, self.columns[component]]
        recent = [(steps.trailing(rows, length) @ counts).toarray() for length in self.windows]
        return np.nan_to_num(np.hstack([*recent, steps.context(rows)]), nan=-1)
