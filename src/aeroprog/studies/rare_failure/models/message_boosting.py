"""The baseline to beat: boosted trees on recent counts per code, part ages and attributes."""

from dataclasses import dataclass

import numpy as np
from pydantic import PositiveFloat, PositiveInt

from aeroprog.estimators.trees import BoostedTrees
from aeroprog.studies.rare_failure.fitted import CONTEXT, Model, Trained
from aeroprog.studies.rare_failure.models.evidence import code_evidence, hardness
from aeroprog.studies.rare_failure.models.sampling import Sampler, chunks
from aeroprog.studies.rare_failure.problem.features import Steps, Task

MAX_BINS = 255  # scikit-learn's


@dataclass(kw_only=True)
class MessageBoosting(Model):
    windows: list[PositiveInt]
    codes: PositiveInt
    trees: PositiveInt
    learning_rate: PositiveFloat
    negatives_per_positive: PositiveFloat | None
    seed: int

    def fit(self, data: Task) -> "TrainedMessageBoosting":
        rng = np.random.default_rng(self.seed)
        columns = []
        boosters = []
        for positive in data.labels.T:
            strength = np.abs(code_evidence(data, positive))
            telling = np.argsort(-strength, kind="stable")[: self.codes]
            columns.append(telling)
            boosters.append(self._boost(data, positive, telling, rng))
        return TrainedMessageBoosting(self.windows, columns, boosters)

    def _boost(
        self, data: Task, positive: np.ndarray, columns: np.ndarray, rng: np.random.Generator
    ) -> BoostedTrees:
        """One component's trees, stopped early on validation data."""
        from sklearn.ensemble import HistGradientBoostingClassifier

        hard = hardness(data, positive)
        per_positive = self.negatives_per_positive
        rows, weights = Sampler(data.train, positive, hard, per_positive).draw(rng)
        held, held_weights = Sampler(data.validation, positive, hard, per_positive).draw(rng)
        booster = HistGradientBoostingClassifier(
            learning_rate=self.learning_rate,
            max_iter=self.trees,
            max_leaf_nodes=15,
            l2_regularization=1.0,
            early_stopping=True,
            random_state=self.seed,
        )
        booster.fit(
            _binned(_features(data.steps, rows, columns, self.windows)),
            positive[rows],
            weights / weights.min(),
            X_val=_features(data.steps, held, columns, self.windows),
            y_val=positive[held],
            sample_weight_val=held_weights,
        )
        return BoostedTrees.of(booster)


@dataclass
class TrainedMessageBoosting(Trained):
    windows: list[int]  # in steps
    columns: list[np.ndarray]  # for each component, its codes' columns of the counts
    boosters: list[BoostedTrees]  # for each component

    def extra_inputs(self) -> list[str]:
        return CONTEXT

    def score(self, steps: Steps, rows: np.ndarray) -> np.ndarray:
        """(rows, components) log-odds."""
        scores = []
        for columns, booster in zip(self.columns, self.boosters, strict=True):
            pieces = [
                booster.raw(_features(steps, piece, columns, self.windows))
                for piece in chunks(rows, 100_000)
            ]
            scores.append(np.concatenate(pieces))
        return np.stack(scores, axis=1)


def _binned(features: np.ndarray) -> np.ndarray:
    """Each value moved to the nearest of MAX_BINS quantiles, in the columns that have more values.

    scikit-learn would bin them too, but with weights it sorts the column anew for each bin.
    """
    for column in features.T:
        if len(np.unique(column)) > MAX_BINS:
            levels = np.quantile(column, np.linspace(0, 1, MAX_BINS), method="nearest")
            column[:] = levels[np.searchsorted((levels[:-1] + levels[1:]) / 2, column)]
    return features


def _features(
    steps: Steps, rows: np.ndarray, columns: np.ndarray, windows: list[int]
) -> np.ndarray:
    """(rows, windows * columns + context), with -1 for an unknown age or attribute."""
    counts = steps.counts[:, columns]
    recent = [(steps.trailing(rows, length) @ counts).toarray() for length in windows]
    return np.nan_to_num(np.hstack([*recent, steps.context(rows)]), nan=-1)
