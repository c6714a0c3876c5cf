"""The paper's model: a stateful GRU."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
import torch
from pydantic import Field, PositiveInt
from torch import Tensor, nn

from aeroprog.nn.training import Batch, Batches, Weights, fit, weights_of, with_weights
from aeroprog.settings import Schedule
from aeroprog.studies.health_stage.fitted import Model, Trained
from aeroprog.studies.health_stage.models.baselines import stage_frequencies
from aeroprog.studies.health_stage.models.networks import ROWS_AT_ONCE, StageGru
from aeroprog.studies.health_stage.problem.features import Inputs
from aeroprog.studies.health_stage.problem.lives import life_slices
from aeroprog.studies.health_stage.problem.preparation import Data
from aeroprog.studies.health_stage.problem.stages import Stages


@dataclass(kw_only=True)
class MulticlassGru(Model):
    """With `binary`, it learns only whether a unit is in the last stage."""

    seed: int
    trainer: Schedule
    window: PositiveInt  # readings that a gradient flows back through
    hidden_size: PositiveInt
    layers: PositiveInt
    dropout: Annotated[float, Field(ge=0, lt=1)]
    binary: bool = False

    def fit(self, data: Data) -> Trained:
        train, validation, stages = data.train, data.validation, data.stages
        torch.manual_seed(self.seed)
        classes = 2 if self.binary else stages.count
        sizes = train.sequences().shape[1], self.hidden_size, self.layers, classes
        network = StageGru(*sizes, self.dropout)
        windows = self._windows(train, stages, self.window)
        # Whole lives where possible. The cap keeps a long one from padding all the others.
        longest = min(validation.rows["life"].value_counts().max(), 400)
        held_out = self._windows(validation, stages, longest)
        fit(
            Stateful(network, len(windows[0]), len(held_out[0])),
            Stateful.loss,
            self.trainer,
            Batches(*windows, size=self.trainer.batch_size, shuffle=True),
            Batches(*held_out, size=max(ROWS_AT_ONCE // longest, 1)),
            "binary GRU" if self.binary else "multiclass GRU",
        )
        return FittedGru(sizes, weights_of(network), stage_frequencies(train, stages))

    def _windows(self, inputs: Inputs, stages: Stages, length: int) -> list[Tensor]:
        """Per window of a life: inputs, possible classes, its number, the previous one's or -1."""
        possible = inputs.possible(stages)
        if self.binary:
            possible = np.column_stack([possible[:, :-1].max(1), possible[:, -1]])
        position = inputs.rows.groupby("life").cumcount().to_numpy()
        step = position % length
        window = np.cumsum(step == 0) - 1
        number, sequences = np.arange(window[-1] + 1), inputs.sequences()
        x = np.zeros((len(number), length, sequences.shape[1]), np.float32)
        classes = np.ones((len(number), length, possible.shape[1]), np.float32)  # padding
        x[window, step], classes[window, step] = sequences, possible
        previous = np.where(position[step == 0] == 0, -1, number - 1)
        return [torch.from_numpy(array) for array in (x, classes, number, previous)]


class Stateful(nn.Module):
    """Truncated backpropagation: a window starts in the state that its predecessor last ended in.

    Keeping those states lets windows be shuffled. A life's first window starts from zero.
    """

    def __init__(self, network: StageGru, train: int, validation: int) -> None:
        super().__init__()
        self.network = network
        layers, hidden = network.gru.num_layers, network.gru.hidden_size
        # The extra last slot is never written, so predecessor -1 reads zeros.
        self.register_buffer("train_states", torch.zeros(layers, train + 1, hidden))
        self.register_buffer("validation_states", torch.zeros(layers, validation + 1, hidden))

    def loss(self, batch: Batch) -> Tensor:
        x, possible, number, previous = batch
        states = self.get_buffer("train_states" if self.training else "validation_states")
        logits, last = self.network(x, states[:, previous])
        states[:, number] = last.detach()
        return censored_cross_entropy(logits, possible)


def censored_cross_entropy(logits: Tensor, possible: Tensor) -> Tensor:
    """Mean -ln of the total probability of the possible classes, over rows that tell anything."""
    surprise = -((logits.softmax(-1) * possible).sum(-1) + 1e-30).log()
    return surprise.sum() / (possible < 1).any(-1).sum().clamp(min=1)


@dataclass
class FittedGru(Trained):
    sizes: tuple[int, int, int, int]
    weights: Weights
    frequencies: np.ndarray

    def probabilities(self, inputs: Inputs, stages: Stages) -> np.ndarray:
        network = with_weights(StageGru(*self.sizes), self.weights)
        x = torch.from_numpy(inputs.sequences())
        logits = [network(x[None, life])[0][0] for life in life_slices(inputs.rows["life"])]
        classes = torch.cat(logits).double().softmax(1).numpy()
        if classes.shape[1] == stages.count:
            return classes
        # The binary form knows nothing of the earlier stages, and shares them out by frequency.
        earlier = self.frequencies[:-1] + 1e-12
        return np.column_stack([classes[:, :1] * earlier / earlier.sum(), classes[:, 1]])
