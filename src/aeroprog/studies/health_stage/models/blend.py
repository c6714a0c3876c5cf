"""A weighted mean of trained models: close candidates, folds, or a model and the frequencies."""

from dataclasses import dataclass

import numpy as np

from aeroprog.studies.health_stage.fitted import Trained
from aeroprog.studies.health_stage.problem.features import Features, Inputs
from aeroprog.studies.health_stage.problem.stages import Stages


@dataclass
class Blend(Trained):
    """Within a stage, it follows the members that can tell when the removal comes."""

    members: list[Trained]
    weights: list[float]  # they sum to 1

    def probabilities(self, inputs: Inputs, stages: Stages) -> np.ndarray:
        total = np.zeros((len(inputs.rows), stages.count))
        for member, weight in zip(self.members, self.weights, strict=True):
            total += weight * member.probabilities(inputs, stages)
        return total

    def timing(self, inputs: Inputs, stages: Stages) -> np.ndarray:
        total = np.zeros((len(inputs.rows), stages.steps.count))
        for member, weight in zip(self.members, self.weights, strict=True):
            total += weight * member.timing(inputs, stages)
        return total

    def predict(self, inputs: Inputs, stages: Stages) -> tuple[np.ndarray, np.ndarray]:
        probabilities = self.probabilities(inputs, stages)
        by_step = stages.spread(probabilities, self.timing(inputs, stages))
        return probabilities, stages.steps.expected_life(by_step)

    def reads_life_context(self, features: Features) -> bool:
        return any(member.reads_life_context(features) for member in self.members)


def mean_of(members: list[Trained]) -> Trained:
    if len(members) == 1:
        return members[0]
    return Blend(members, [1 / len(members)] * len(members))
