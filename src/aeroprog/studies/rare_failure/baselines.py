"""The models to beat: a count of recent messages, and gradient boosting."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from pydantic import PositiveFloat, PositiveInt

from aeroprog.evaluation.ranking import ranking
from aeroprog.studies.rare_failure.features import Steps, Task
from aeroprog.studies.rare_failure.sampling import Sampler, code_evidence, suspicion, trailing_sum


class Model(ABC):
    """A model of this study. The study calibrates its scores and chooses their thresholds."""

    @abstractmethod
    def fit(self, task: Task) -> None: ...

    @abstractmethod
    def score(self, steps: Steps, rows: np.ndarray) -> np.ndarray:
        """(rows, components), higher for a likelier failure, from no step after each row."""


def chunks(rows: np.ndarray, size: int) -> Iterator[np.ndarray]:
    """Pieces of at most `size` rows, to bound memory."""
    yield from np.array_split(rows, max(1, -(-len(rows) // size)))


@dataclass(kw_only=True)
class TrailingSum(Model):
    """Sums one number per step over a window, whose length is chosen on validation data."""

    windows: list[PositiveInt]

    @abstractmethod
    def per_step(self, steps: Steps) -> np.ndarray: ...

    def fit(self, task: Task) -> None:
        values, rows = self.per_step(task.steps), task.validation
        sums = [trailing_sum(task.steps, values, length)[rows] for length in self.windows]
        scores = [[ranking(label, s)[0] for s in sums] for label in task.labels[rows].T]
        self.chosen = [self.windows[i] for i in np.nan_to_num(scores).argmax(1)]

    def score(self, steps: Steps, rows: np.ndarray) -> np.ndarray:
        values = self.per_step(steps)
        sums = {length: trailing_sum(steps, values, length)[rows] for length in set(self.chosen)}
        return np.stack([sums[length] for length in self.chosen], 1)


@dataclass(kw_only=True)
class MessageCount(TrailingSum):
    def per_step(self, steps: Steps) -> np.ndarray:
        return steps.counts.sum(1)


@dataclass(kw_only=True)
class MessageBoosting(Model):
    """Boosted trees per component, on recent counts per code, part ages and attributes."""

    windows: list[PositiveInt]
    codes: PositiveInt
    trees: PositiveInt
    learning_rate: PositiveFloat
    negatives_per_positive: PositiveFloat | None
    seed: int

    def fit(self, task: Task) -> None:
        from sklearn.ensemble import HistGradientBoostingClassifier

        rng = np.random.default_rng(self.seed)
        self.columns, self.boosters = [], []
        for index, positive in enumerate(task.labels.T):
            _, evidence = code_evidence(task, positive)
            self.columns.append(np.argsort(-np.abs(evidence), kind="stable")[: self.codes])
            hardness = suspicion(task, positive)
            (rows, weights), (held, held_weights) = (
                Sampler(part, positive, hardness, self.negatives_per_positive).draw(rng)
                for part in (task.train, task.validation)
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
                self._inputs(task.steps, rows, index),
                positive[rows],
                weights / weights.min(),
                X_val=self._inputs(task.steps, held, index),
                y_val=positive[held],
                sample_weight_val=held_weights,
            )
            self.boosters.append(booster)

    def score(self, steps: Steps, rows: np.ndarray) -> np.ndarray:
        scores = [
            [
                booster.decision_function(self._inputs(steps, part, i))
                for part in chunks(rows, 100_000)
            ]
            for i, booster in enumerate(self.boosters)
        ]
        return np.stack([np.concatenate(parts) for parts in scores], 1)

    def _inputs(self, steps: Steps, rows: np.ndarray, component: int) -> np.ndarray:
        counts = steps.counts[:, self.columns[component]]
        recent = [(steps.trailing(rows, length) @ counts).toarray() for length in self.windows]
        return np.nan_to_num(np.hstack([*recent, steps.context(rows)]), nan=-1)
