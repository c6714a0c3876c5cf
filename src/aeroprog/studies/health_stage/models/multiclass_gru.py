"""The multiclass GRU (Baptista and Prendinger, 2023, Section 4.3.1 and Figure 11).

indicators --> GRU --> dropout --> GRU --> dropout --> linear --> softmax over the stages
                ^                   ^
                +-------------------+-- the states that the life's previous window ended in

The stages are the paper's Table 2, and the loss is categorical cross-entropy. The paper gives no
equations for either. `sequences.py` makes the batches, and `lightning.py` carries the states.

Ours: the layers' sizes and the dropout rate; a state that starts from zero with each life; a loss
for censored readings; and two more inputs, the unit's age and its starting level.
`model=binary_gru` is the same network with two classes: the last stage, and all the others.
"""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated

import numpy as np
import torch
from pydantic import Field, PositiveInt
from torch import Tensor, nn

from aeroprog.core.model import check_network_number
from aeroprog.nn.gru import GRU
from aeroprog.nn.training import Batches, Weights, weights_of, with_weights
from aeroprog.settings import Schedule
from aeroprog.studies.health_stage.fitted import Model, Trained
from aeroprog.studies.health_stage.models.sequences import WholeLives, windows
from aeroprog.studies.health_stage.problem.features import Features, Inputs
from aeroprog.studies.health_stage.problem.lives import life_slices
from aeroprog.studies.health_stage.problem.preparation import Data
from aeroprog.studies.health_stage.problem.stages import UNKNOWN, Stages, stage_shares

if TYPE_CHECKING:
    from aeroprog.nn.lightning import NetworkData, NetworkModule


class StageGru(nn.Module):
    def __init__(
        self, inputs: int, hidden: int, layers: int, classes: int, dropout: float = 0
    ) -> None:
        super().__init__()
        between_layers = dropout if layers > 1 else 0
        self.gru = GRU(inputs, hidden, layers, batch_first=True, dropout=between_layers)
        self.head = nn.Sequential(nn.Dropout(dropout), nn.Linear(hidden, classes))

    def forward(self, readings: Tensor, state: Tensor | None = None) -> tuple[Tensor, Tensor]:
        """From (lives, steps, inputs) to logits (lives, steps, classes), and the last state.

        A state is (layers, lives, hidden). None is that of a new life.
        """
        hidden, state = self.gru(readings, state)
        return self.head(hidden), state

    def zero_state(self) -> Tensor:
        """The state (layers, hidden) of one new life."""
        return next(self.parameters()).new_zeros(self.gru.num_layers, self.gru.hidden_size)


@dataclass(kw_only=True)
class MulticlassGru(Model):
    seed: int
    trainer: Schedule
    window: PositiveInt  # readings that a gradient flows back through
    hidden_size: PositiveInt
    layers: PositiveInt
    dropout: Annotated[float, Field(ge=0, lt=1)]
    binary: bool = False  # learn only whether a unit is in the last stage

    def fit(self, data: Data) -> Trained:
        from aeroprog.nn.trainer import train  # prediction must not import Lightning

        module, batches = self.lightning(data, 0)
        train(module, batches, "binary GRU" if self.binary else "multiclass GRU")
        frequencies = stage_shares(data.train.possible(data.stages))
        return FittedGru(self._sizes(data), weights_of(module.network), frequencies)

    def lightning(self, data: Data, number: int) -> "tuple[NetworkModule, NetworkData]":
        from aeroprog.nn.lightning import NetworkData, blueprint
        from aeroprog.studies.health_stage.models.lightning import StatefulModule

        check_network_number(number, 1)
        torch.manual_seed(self.seed)
        inputs, hidden, layers, classes = self._sizes(data)
        network = blueprint(
            StageGru,
            inputs=inputs,
            hidden=hidden,
            layers=layers,
            classes=classes,
            dropout=self.dropout,
        )
        batches = NetworkData(
            self._training_batches(data),
            self._validation_batches(data),
            lambda: self._test_batches(data),
        )
        return StatefulModule(network, self.trainer), batches

    def _sizes(self, data: Data) -> tuple[int, int, int, int]:
        classes = 2 if self.binary else data.stages.count
        return data.train.sequences().shape[1], self.hidden_size, self.layers, classes

    def _training_batches(self, data: Data) -> Batches:
        possible = self._possible_classes(data.train, data.stages)
        tensors = windows(data.train, possible, self.window)
        return Batches(*tensors, size=self.trainer.batch_size, shuffle=True)

    def _validation_batches(self, data: Data) -> WholeLives:
        inputs = data.validation
        possible = self._possible_classes(inputs, data.stages)
        label = self._classes(data.validation_stages(), data.stages)
        return WholeLives(inputs, possible, label, np.ones(len(label), bool))

    def _test_batches(self, data: Data) -> WholeLives:
        inputs = data.history()
        possible = self._possible_classes(inputs, data.stages)
        label = self._classes(data.history_stages(), data.stages)
        return WholeLives(inputs, possible, label, data.split.is_test)

    def _possible_classes(self, inputs: Inputs, stages: Stages) -> np.ndarray:
        possible = inputs.possible(stages)
        if not self.binary:
            return possible
        return np.column_stack([possible[:, :-1].max(1), possible[:, -1]])

    def _classes(self, stage: np.ndarray, stages: Stages) -> np.ndarray:
        if not self.binary:
            return stage
        return np.where(stage == UNKNOWN, UNKNOWN, stage == stages.count - 1)


@dataclass
class FittedGru(Trained):
    sizes: tuple[int, int, int, int]  # the first arguments of `StageGru`
    weights: Weights
    frequencies: np.ndarray  # each stage's share of the training data

    def probabilities(self, inputs: Inputs, stages: Stages) -> np.ndarray:
        network = with_weights(StageGru(*self.sizes), self.weights)
        readings = torch.from_numpy(inputs.sequences())
        logits = []
        for life in life_slices(inputs.rows["life"]):
            of_life, _ = network(readings[None, life])
            logits.append(of_life[0])
        classes = torch.cat(logits).double().softmax(1).numpy()
        if classes.shape[1] == stages.count:
            return classes
        # The binary form knows nothing of the earlier stages, and shares them out by frequency.
        earlier = self.frequencies[:-1] + 1e-12
        return np.column_stack([classes[:, :1] * earlier / earlier.sum(), classes[:, 1]])

    def reads_life_context(self, features: Features) -> bool:
        return features.settings.life_context
