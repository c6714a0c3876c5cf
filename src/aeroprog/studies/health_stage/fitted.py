"""What a model must do, and all that a run learns and saves."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import pandas as pd

from aeroprog.core.model import AnyModel
from aeroprog.studies.health_stage.problem.comparison import Norms
from aeroprog.studies.health_stage.problem.features import Features, Inputs
from aeroprog.studies.health_stage.problem.preparation import Data
from aeroprog.studies.health_stage.problem.splits import Units
from aeroprog.studies.health_stage.problem.stages import Stages


class Trained(ABC):
    """What `Model.fit` returns, and a run saves."""

    tells_units_apart: ClassVar[bool] = True

    @abstractmethod
    def probabilities(self, inputs: Inputs, stages: Stages) -> np.ndarray:
        """(rows, stages), each row from its own life's readings up to it."""

    def predict(self, inputs: Inputs, stages: Stages) -> tuple[np.ndarray, np.ndarray]:
        """The probabilities, and the expected remaining life (rows,)."""
        probabilities = self.probabilities(inputs, stages)
        return probabilities, stages.expected_life(probabilities)

    def timing(self, inputs: Inputs, stages: Stages) -> np.ndarray:
        """(rows, steps): the probabilities of `stages.steps`, or zeros if it knows only stages."""
        return np.zeros((len(inputs.rows), stages.steps.count))

    def reads_life_context(self, features: Features) -> bool:
        """Whether it reads age and starting level, which the paper's model does not."""
        return self.tells_units_apart and not features.paper_inputs


class Model(AnyModel):
    """A model's settings, as its YAML file gives them."""

    @abstractmethod
    def fit(self, data: Data) -> Trained: ...


@dataclass(frozen=True)
class Fitted:
    """All that it takes to go from new records to their stages."""

    stages: Stages
    units: Units
    features: Features
    model: Trained
    assets: list[str]  # of the training period
    norms: Norms | None = None  # a model of format 1 has none

    @staticmethod
    def of(model: Trained, data: Data) -> "Fitted":
        """For a model that has learnt from `data`."""
        assets = sorted({*data.train.rows["asset"], *data.validation.rows["asset"]})
        norms = Norms.of(data.split.train, data.features.names)
        return Fitted(data.stages, data.split.units, data.features, model, assets, norms)

    def predict(self, inputs: Inputs) -> pd.DataFrame:
        """A row per reading: asset, side, time, each stage's probability and the expected life."""
        probabilities, life = self.model.predict(inputs, self.stages)
        table = inputs.rows[["asset", "side", "time"]]
        stages = pd.DataFrame(probabilities, table.index, self.stages.columns)
        return table.join(stages).assign(expected_life=life)
