"""A baseline: boosted trees for the hazard of each stage.

smoothed indicators, age, stage k --> trees --> P(removal in stage k | none sooner)

A reading is an example for each stage that it was seen to reach, so censored lives count too.
"""

from dataclasses import dataclass

import numpy as np
from pydantic import PositiveFloat, PositiveInt
from scipy.special import expit

from aeroprog.estimators.trees import BoostedTrees
from aeroprog.studies.health_stage.fitted import Model, Trained
from aeroprog.studies.health_stage.problem.features import Inputs, Spans
from aeroprog.studies.health_stage.problem.preparation import Data
from aeroprog.studies.health_stage.problem.stages import Stages, from_hazards, life_table

MAX_READINGS = 100_000  # more are thinned evenly: a life's smoothed readings are nearly alike


@dataclass(kw_only=True)
class GradientBoosting(Model):
    seed: int
    spans: Spans
    trees: PositiveInt
    leaves: PositiveInt
    learning_rate: PositiveFloat

    def fit(self, data: Data) -> Trained:
        from sklearn.ensemble import HistGradientBoostingClassifier

        trees = HistGradientBoostingClassifier(
            max_iter=self.trees,
            max_leaf_nodes=self.leaves,
            learning_rate=self.learning_rate,
            min_samples_leaf=100,
            max_bins=63,
            early_stopping=True,
            random_state=self.seed,
        )
        x, y, weight = self._examples(data.train, data.stages)
        x_val, y_val, weight_val = self._examples(data.validation, data.stages)
        trees.fit(x, y, weight, X_val=x_val, y_val=y_val, sample_weight_val=weight_val)
        return FittedBoosting(self.spans, BoostedTrees.of(trees))

    def _examples(
        self, inputs: Inputs, stages: Stages
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray | None]:
        """Per reading and stage at risk: the features, whether a removal came, and a weight."""
        count = len(inputs.rows)
        kept = np.linspace(0, count - 1, min(count, MAX_READINGS)).round().astype(int)
        at_risk, removal = life_table(inputs.possible(stages)[kept])
        row, stage = np.nonzero(at_risk)
        x = np.column_stack([inputs.drifts(self.spans)[kept[row]], stage])
        weight = at_risk[row, stage]
        # The trees are quicker with no weights than with weights of 1.
        return x, removal[row, stage], weight if weight.min() < 1 else None


@dataclass
class FittedBoosting(Trained):
    spans: list[int]
    trees: BoostedTrees

    def probabilities(self, inputs: Inputs, stages: Stages) -> np.ndarray:
        drifts = inputs.drifts(self.spans)
        hazards = []
        for stage in range(stages.count - 1):
            x = np.column_stack([drifts, np.full(len(drifts), stage)])
            hazards.append(expit(self.trees.raw(x)))
        return from_hazards(np.column_stack(hazards))
