"""The models to beat: class frequencies, and gradient boosting."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
from pydantic import Field, PositiveFloat, PositiveInt
from scipy.special import expit

from aeroprog.estimators.trees import BoostedTrees
from aeroprog.studies.health_stage.fitted import Model, Trained
from aeroprog.studies.health_stage.problem.features import Inputs
from aeroprog.studies.health_stage.problem.preparation import Data
from aeroprog.studies.health_stage.problem.stages import Stages, from_hazards, life_table

Spans = Annotated[list[PositiveInt], Field(min_length=1)]  # of moving averages, in readings


def stage_frequencies(inputs: Inputs, stages: Stages) -> np.ndarray:
    """Each stage's share of the rows, by a life table so that censored rows count."""
    at_risk, removal = life_table(inputs.possible(stages))
    return from_hazards(removal.sum(0, keepdims=True) / at_risk.sum(0).clip(1))[0]


@dataclass(kw_only=True)
class ClassFrequencies(Model):
    """The same answer for every unit."""

    def fit(self, data: Data) -> Trained:
        return FittedFrequencies(stage_frequencies(data.train, data.stages))


@dataclass
class FittedFrequencies(Trained):
    shares: np.ndarray

    def probabilities(self, inputs: Inputs, stages: Stages) -> np.ndarray:
        return np.tile(self.shares, (len(inputs.rows), 1))


@dataclass(kw_only=True)
class GradientBoosting(Model):
    """Boosted trees on smoothed indicators, for the hazard of each stage in turn."""

    seed: int
    spans: Spans
    trees: PositiveInt
    leaves: PositiveInt
    learning_rate: PositiveFloat

    def fit(self, data: Data) -> Trained:
        from sklearn.ensemble import HistGradientBoostingClassifier

        train, validation, stages = data.train, data.validation, data.stages

        def examples(inputs: Inputs) -> tuple[np.ndarray, np.ndarray, np.ndarray | None]:
            at_risk, removal = life_table(inputs.possible(stages))
            rows, stage = np.nonzero(at_risk)
            x = np.column_stack([inputs.drifts(self.spans)[rows], stage])
            weight = at_risk[rows, stage]
            return x, removal[rows, stage], weight if weight.min() < 1 else None  # None is quicker

        trees = HistGradientBoostingClassifier(
            max_iter=self.trees,
            max_leaf_nodes=self.leaves,
            learning_rate=self.learning_rate,
            min_samples_leaf=100,
            max_bins=63,
            early_stopping=True,
            random_state=self.seed,
        )
        x_val, y_val, weight_val = examples(validation)
        trees.fit(*examples(train), X_val=x_val, y_val=y_val, sample_weight_val=weight_val)
        return FittedBoosting(self.spans, BoostedTrees.of(trees))


@dataclass
class FittedBoosting(Trained):
    spans: list[int]
    trees: BoostedTrees

    def probabilities(self, inputs: Inputs, stages: Stages) -> np.ndarray:
        x = inputs.drifts(self.spans)
        asked = (np.column_stack([x, np.full(len(x), k)]) for k in range(stages.count - 1))
        return from_hazards(np.column_stack([expit(self.trees.raw(x)) for x in asked]))
