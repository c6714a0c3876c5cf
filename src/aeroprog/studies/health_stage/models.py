"""The paper's stateful GRU, and our model of the distribution of remaining life."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
import torch
from pydantic import Field, PositiveInt
from torch import Tensor, nn

from aeroprog.nn.training import Batch, Batches, Weights, fit, weights_of, with_weights
from aeroprog.settings import Schedule
from aeroprog.studies.health_stage.baselines import Predictor, Spans, StageModel, stage_frequencies
from aeroprog.studies.health_stage.features import Inputs
from aeroprog.studies.health_stage.lives import life_slices
from aeroprog.studies.health_stage.networks import LifeMixture, StageGru
from aeroprog.studies.health_stage.stages import Stages, from_cumulative

ROWS_AT_ONCE = 4096
STEPS_PER_STAGE = 4  # how finely the mixture is told the time of a removal


@dataclass(kw_only=True)
class MulticlassGru(StageModel):
    """With `binary`, it learns only whether a unit is in the last stage."""

    seed: int
    trainer: Schedule
    window: PositiveInt  # readings that a gradient flows back through
    hidden_size: PositiveInt
    layers: PositiveInt
    dropout: Annotated[float, Field(ge=0, lt=1)]
    binary: bool = False

    def fit(self, train: Inputs, validation: Inputs, stages: Stages) -> Predictor:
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
class FittedGru(Predictor):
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


@dataclass(kw_only=True)
class LifeMixtureModel(StageModel):
    """Fits remaining life itself, so the stages share what is learned and keep their order."""

    seed: int
    trainer: Schedule
    spans: Spans
    indices: PositiveInt
    hidden_size: PositiveInt
    components: PositiveInt
    members: PositiveInt

    def fit(self, train: Inputs, validation: Inputs, stages: Stages) -> Predictor:
        torch.manual_seed(self.seed)
        x, x_val = train.drifts(self.spans), validation.drifts(self.spans)
        centre, scale = x.mean(0), x.std(0) + 1e-3
        sizes = [x.shape[1], self.indices, self.hidden_size, self.components, self.members]
        network = LifeMixture(*sizes)
        examples = torch.from_numpy((x - centre) / scale), *_life_bounds(train, stages)
        held_out = torch.from_numpy((x_val - centre) / scale), *_life_bounds(validation, stages)
        fit(
            network,
            interval_likelihood,
            self.trainer,
            Batches(*examples, size=self.trainer.batch_size, shuffle=True),
            Batches(*held_out, size=ROWS_AT_ONCE),
            "life mixture",
        )
        return FittedMixture(self.spans, centre, scale, sizes, weights_of(network))


def _life_bounds(inputs: Inputs, stages: Stages) -> tuple[Tensor, Tensor]:
    """What each remaining life lies between (rows, 2), and whether the upper bound holds."""
    step, longest = stages.length / STEPS_PER_STAGE, max(stages.cap, stages.reach)
    remaining = inputs.rows["remaining"].to_numpy()
    bounded = inputs.rows["removed"].to_numpy() & (remaining <= longest)
    below = (np.ceil(remaining / step) - 1).clip(0) * step
    low = np.where(bounded, below, np.minimum(remaining, longest))
    bounds = np.column_stack([low, low + step]) / stages.reach
    return torch.tensor(bounds, dtype=torch.float32), torch.tensor(bounded)


def interval_likelihood(network: LifeMixture, batch: Batch) -> Tensor:
    """Mean -ln of the probability that each remaining life lies within its bounds."""
    x, bounds, bounded = batch
    low, high = network(x, bounds).unbind(2)
    likelihood = high.where(bounded, 1.0) - low * (bounds[:, 0] > 0)
    return -(likelihood.clamp(min=0) + 1e-6).log().mean()


@dataclass
class FittedMixture(Predictor):
    spans: list[int]
    centre: np.ndarray
    scale: np.ndarray
    sizes: list[int]
    weights: Weights

    def probabilities(self, inputs: Inputs, stages: Stages) -> np.ndarray:
        return self.predict(inputs, stages)[0]

    def predict(self, inputs: Inputs, stages: Stages) -> tuple[np.ndarray, np.ndarray]:
        network = with_weights(LifeMixture(*self.sizes), self.weights)
        x = torch.from_numpy((inputs.drifts(self.spans) - self.centre) / self.scale)
        slices = 25  # expected life is the area under the survival curve, by the midpoint rule
        grid = np.append(stages.edges, (np.arange(slices) + 0.5) * stages.cap / slices)
        times = torch.tensor(grid[None] / stages.reach, dtype=torch.float32)
        removed_by = torch.cat([network(part, times).mean(0) for part in x.split(ROWS_AT_ONCE)])
        at_edges, on_grid = np.hsplit(removed_by.double().clamp(0, 1).numpy(), [stages.count - 1])
        return from_cumulative(at_edges), stages.cap * (1 - on_grid.mean(1))
