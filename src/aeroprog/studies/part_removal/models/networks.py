"""The paper's two networks and their trained forms: DeepHit, and an autoencoder."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import torch
from torch import Tensor, nn

from aeroprog.nn.autoencoder import Autoencoder
from aeroprog.nn.training import Weights, with_weights
from aeroprog.studies.part_removal.models.survival import (
    SurvivalModel,
    hazards_of_bins,
    interpolate_hazards,
)
from aeroprog.studies.part_removal.problem.features import Features

CHUNK_ROWS = 8192


class DeepHitNetwork(nn.Module):
    """Features [n, inputs] to logits [n, causes, bins]; "beyond the last bin" has logit 0.

    Each cause's network sees the shared network's output beside the input itself. With `knots`,
    it sets the logits at that many points in time and the bins between are interpolated.
    """

    basis: Tensor

    def __init__(
        self, inputs: int, causes: int, bins: int, width: int, knots: int | None, dropout: float = 0
    ) -> None:
        super().__init__()
        knots = min(knots or bins, bins)
        # Min-max features are nearly constant where there are outliers, which slows learning.
        self.standardise = nn.BatchNorm1d(inputs, affine=False, momentum=None)
        self.shared = _two_layers(inputs, width, dropout)
        self.causes = nn.ModuleList(
            nn.Sequential(_two_layers(width + inputs, width, dropout), _zero_linear(width, knots))
            for _ in range(causes)
        )
        self.baseline = nn.Parameter(torch.zeros(causes, bins))
        distance = torch.linspace(0, knots - 1, bins) - torch.arange(knots)[:, None]
        self.register_buffer("basis", (1 - distance.abs()).relu())

    def forward(self, inputs: Tensor) -> Tensor:
        inputs = self.standardise(inputs)
        joined = torch.cat([self.shared(inputs), inputs], dim=1)
        return (
            torch.stack([cause(joined) for cause in self.causes], dim=1) @ self.basis
            + self.baseline
        )


@dataclass(frozen=True)
class FittedDeepHit(SurvivalModel):
    features: Features
    causes: list[str]
    edges: np.ndarray
    width: int
    knots: int | None
    weights: Weights

    def hazards(self, parts: pd.DataFrame, times: np.ndarray) -> np.ndarray:
        shape = len(self.features.names), len(self.causes), len(self.edges) - 1
        # In float64, a part's risk does not depend on which other rows share its chunk.
        network = with_weights(
            DeepHitNetwork(*shape, self.width, self.knots), self.weights
        ).double()
        inputs, chunks = torch.from_numpy(self.features.transform(parts)).double(), []
        for start in range(0, len(parts), CHUNK_ROWS):
            rows = slice(start, start + CHUNK_ROWS)
            # The softmax's normaliser cancels out of every hazard.
            odds = network(inputs[rows]).clamp(-200, 200).exp().numpy()
            steps = hazards_of_bins(odds, np.ones(len(odds)))
            chunks.append(interpolate_hazards(steps, self.edges, times[rows]))
        return np.concatenate(chunks)


def autoencoder(inputs: int, latent_dim: int) -> Autoencoder:
    """64 and 32 units with batch norm, a linear code, and the mirror image ending in a sigmoid."""
    network = Autoencoder(
        [inputs, 64, 32, latent_dim],
        lambda: nn.Sequential(nn.LazyBatchNorm1d(), nn.ReLU()),
        nn.Identity,
        nn.Sigmoid,
    )
    network.eval()(torch.zeros(1, inputs))  # gives the lazy layers their sizes
    return network.train()


@dataclass(frozen=True)
class LatentCode:
    latent_dim: int
    weights: Weights

    def __call__(self, inputs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The code, and each row's mean squared reconstruction error."""
        # In float64, rounding cannot move a row across a tree's split from one call to the next.
        network = with_weights(autoencoder(inputs.shape[1], self.latent_dim), self.weights).double()
        chunks = [network(rows.double()) for rows in torch.from_numpy(inputs).split(CHUNK_ROWS)]
        code, error = (torch.cat(part).float().numpy() for part in zip(*chunks, strict=True))
        return code, error


def _two_layers(inputs: int, width: int, dropout: float) -> nn.Sequential:
    layers = nn.Sequential()
    for size in (inputs, width):
        layers.extend(
            [nn.Linear(size, width), nn.BatchNorm1d(width), nn.Tanh(), nn.Dropout(dropout)]
        )
    return layers


def _zero_linear(inputs: int, outputs: int) -> nn.Linear:
    layer = nn.Linear(inputs, outputs, bias=False)
    nn.init.zeros_(layer.weight)
    return layer
