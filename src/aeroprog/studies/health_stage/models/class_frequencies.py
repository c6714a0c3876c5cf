"""The simplest baseline: every unit gets the share of each stage in the training data."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from aeroprog.studies.health_stage.fitted import Model, Trained
from aeroprog.studies.health_stage.problem.features import Inputs
from aeroprog.studies.health_stage.problem.preparation import Data
from aeroprog.studies.health_stage.problem.stages import Stages, stage_shares


@dataclass(kw_only=True)
class ClassFrequencies(Model):
    def fit(self, data: Data) -> Trained:
        return FittedFrequencies(stage_shares(data.train.possible(data.stages)))


@dataclass
class FittedFrequencies(Trained):
    tells_units_apart: ClassVar[bool] = False

    shares: np.ndarray  # (stages,)

    def probabilities(self, inputs: Inputs, stages: Stages) -> np.ndarray:
        return np.tile(self.shares, (len(inputs.rows), 1))
