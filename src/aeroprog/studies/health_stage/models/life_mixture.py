"""Our own model: small networks that give the distribution of remaining life."""

from dataclasses import dataclass

import numpy as np
import torch
from pydantic import PositiveInt
from torch import Tensor

from aeroprog.nn.training import Batch, Batches, Weights, fit, weights_of, with_weights
from aeroprog.settings import Schedule
from aeroprog.studies.health_stage.fitted import Model, Trained
from aeroprog.studies.health_stage.models.baselines import Spans
from aeroprog.studies.health_stage.models.networks import ROWS_AT_ONCE, LifeMixture
from aeroprog.studies.health_stage.problem.features import Inputs
from aeroprog.studies.health_stage.problem.preparation import Data
from aeroprog.studies.health_stage.problem.stages import Stages, from_cumulative

STEPS_PER_STAGE = 4  # how finely the mixture is told the time of a removal


@dataclass(kw_only=True)
class LifeMixtureModel(Model):
    """Fits remaining life itself, so the stages share what is learned and keep their order."""

    seed: int
    trainer: Schedule
    spans: Spans
    indices: PositiveInt
    hidden_size: PositiveInt
    components: PositiveInt
    members: PositiveInt

    def fit(self, data: Data) -> Trained:
        train, validation, stages = data.train, data.validation, data.stages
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
class FittedMixture(Trained):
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
