"""Our own model: a few small networks, each giving the distribution of remaining life.

smoothed indicators, age --> linear health indices --> two hidden layers --> shares, centres and
sharpnesses of a mixture of log-logistic distributions --> mean over the networks --> stages

It fits remaining life itself, so the stages share what is learned, and keep their order. The loss
is the likelihood of the interval that each life is known to end in: see `lightning.py`.
"""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import torch
from pydantic import PositiveInt
from torch import Tensor, nn

from aeroprog.core.model import check_network_number
from aeroprog.nn.training import Batches, Weights, weights_of, with_weights
from aeroprog.settings import Schedule
from aeroprog.studies.health_stage.fitted import Model, Trained
from aeroprog.studies.health_stage.problem.features import ROWS_AT_ONCE, Inputs, Spans
from aeroprog.studies.health_stage.problem.preparation import Data
from aeroprog.studies.health_stage.problem.stages import Stages, from_cumulative

if TYPE_CHECKING:
    from aeroprog.nn.lightning import NetworkData, NetworkModule

TIME_OFFSET = 0.15  # added before the logarithm, so that the spread survives at the end of life
SURVIVAL_SLICES = 25  # of the midpoint rule that gives expected life


class LifeMixture(nn.Module):
    """All the member networks at once: each weight is (members, inputs, outputs).

    Many sensors see the same wear, and a fleet has few removals. The narrow first layer of
    `indices` keeps a network from memorising units.
    """

    def __init__(
        self, inputs: int, indices: int, hidden: int, components: int, members: int
    ) -> None:
        super().__init__()
        layers = [(inputs, indices), (indices, hidden), (hidden, hidden), (hidden, 3 * components)]
        self.weights = nn.ParameterList(_uniform((members, n, m), n) for n, m in layers)
        self.biases = nn.ParameterList(_uniform((members, 1, m), n) for n, m in layers)

    def forward(self, features: Tensor, times: Tensor) -> Tensor:
        """Each member's probability of a removal by `times`: (members, rows, times).

        `features` is (rows, inputs). `times` is (rows, times) or (1, times), in `Stages.reach`.
        """
        indices = self._layer(0, features)
        hidden = nn.functional.silu(self._layer(1, indices))
        hidden = nn.functional.silu(self._layer(2, hidden))
        share, centre, sharpness = self._layer(3, hidden)[..., None].chunk(3, dim=2)
        log_time = (times[:, None] + TIME_OFFSET).log()
        removed_by = ((log_time - centre) * (sharpness + 2).exp()).sigmoid()
        return (share.softmax(2) * removed_by).sum(2)

    def _layer(self, number: int, x: Tensor) -> Tensor:
        return x @ self.weights[number] + self.biases[number]


def _uniform(shape: tuple[int, ...], inputs: int) -> Tensor:
    """Within ±1/√inputs, as `nn.Linear` starts."""
    return (2 * torch.rand(shape) - 1) / inputs**0.5


@dataclass(kw_only=True)
class LifeMixtureModel(Model):
    seed: int
    trainer: Schedule
    spans: Spans
    indices: PositiveInt
    hidden_size: PositiveInt
    components: PositiveInt
    members: PositiveInt

    def fit(self, data: Data) -> Trained:
        from aeroprog.nn.trainer import train  # prediction must not import Lightning

        module, batches = self.lightning(data, 0)
        train(module, batches, "life mixture")
        centre, scale = self._scaling(data)
        sizes = list(self._sizes(len(centre)).values())
        return FittedMixture(self.spans, centre, scale, sizes, weights_of(module.network))

    def lightning(self, data: Data, number: int) -> "tuple[NetworkModule, NetworkData]":
        from aeroprog.nn.lightning import NetworkData, blueprint
        from aeroprog.studies.health_stage.models.lightning import MixtureModule

        check_network_number(number, 1)
        centre, scale = self._scaling(data)

        def examples(inputs: Inputs) -> list[Tensor]:
            features = torch.from_numpy((inputs.drifts(self.spans) - centre) / scale)
            return [features, *_life_bounds(inputs, data.stages)]

        def test_batches() -> Batches:
            history = [*examples(data.history()), torch.tensor(data.history_stages())]
            is_test = torch.tensor(data.split.is_test)
            return Batches(*(tensor[is_test] for tensor in history), size=ROWS_AT_ONCE)

        validation = [*examples(data.validation), torch.tensor(data.validation_stages())]
        batches = NetworkData(
            Batches(*examples(data.train), size=self.trainer.batch_size, shuffle=True),
            Batches(*validation, size=ROWS_AT_ONCE),
            test_batches,
        )
        torch.manual_seed(self.seed)
        network = blueprint(LifeMixture, **self._sizes(len(centre)))
        return MixtureModule(network, self.trainer, stages=data.stages.count), batches

    def _scaling(self, data: Data) -> tuple[np.ndarray, np.ndarray]:
        features = data.train.drifts(self.spans)
        return features.mean(0), features.std(0) + 1e-3

    def _sizes(self, inputs: int) -> dict[str, int]:
        return {
            "inputs": inputs,
            "indices": self.indices,
            "hidden": self.hidden_size,
            "components": self.components,
            "members": self.members,
        }


def _life_bounds(inputs: Inputs, stages: Stages) -> tuple[Tensor, Tensor]:
    """What each remaining life lies between (rows, 2), and whether the upper bound holds."""
    step = stages.steps.length
    longest = max(stages.cap, stages.reach)
    remaining = inputs.rows["remaining"].to_numpy()
    bounded = inputs.rows["removed"].to_numpy() & (remaining <= longest)
    step_before = (np.ceil(remaining / step) - 1).clip(0) * step
    lower = np.where(bounded, step_before, np.minimum(remaining, longest))
    bounds = np.column_stack([lower, lower + step]) / stages.reach
    return torch.tensor(bounds, dtype=torch.float32), torch.tensor(bounded)


@dataclass
class FittedMixture(Trained):
    spans: list[int]
    centre: np.ndarray
    scale: np.ndarray
    sizes: list[int]  # the arguments of `LifeMixture`
    weights: Weights

    def probabilities(self, inputs: Inputs, stages: Stages) -> np.ndarray:
        return self.predict(inputs, stages)[0]

    def predict(self, inputs: Inputs, stages: Stages) -> tuple[np.ndarray, np.ndarray]:
        """Expected life is the area under the survival curve, up to the cap."""
        midpoints = (np.arange(SURVIVAL_SLICES) + 0.5) * stages.cap / SURVIVAL_SLICES
        removed_by = self._removed_by(inputs, np.append(stages.edges, midpoints) / stages.reach)
        at_edges, at_midpoints = np.hsplit(removed_by, [stages.count - 1])
        return from_cumulative(at_edges), stages.cap * (1 - at_midpoints.mean(1))

    def timing(self, inputs: Inputs, stages: Stages) -> np.ndarray:
        return from_cumulative(self._removed_by(inputs, stages.steps.edges / stages.reach))

    def _removed_by(self, inputs: Inputs, times: np.ndarray) -> np.ndarray:
        """(rows, times): the probability of a removal by `times`, which are in `Stages.reach`."""
        network = with_weights(LifeMixture(*self.sizes), self.weights)
        features = torch.from_numpy((inputs.drifts(self.spans) - self.centre) / self.scale)
        grid = torch.tensor(times[None], dtype=torch.float32)
        parts = [network(part, grid).mean(0) for part in features.split(ROWS_AT_ONCE)]
        return torch.cat(parts).double().clamp(0, 1).numpy()
