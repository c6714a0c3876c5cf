"""The autoencoder of single steps, trained on healthy ones."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import torch
from scipy.sparse import csr_array, vstack
from torch import Tensor, nn

from aeroprog.nn import training
from aeroprog.nn.autoencoder import Autoencoder, reconstruction_loss
from aeroprog.settings import Schedule
from aeroprog.studies.rare_failure.models.sampling import chunks
from aeroprog.studies.rare_failure.problem.features import Steps, Task

MAX_ROWS = 1_000_000  # of healthy steps, even under trainer=paper


def distinct_steps(steps: Steps) -> tuple[csr_array, np.ndarray]:
    """The distinct rows of counts, and each step's number among them.

    Most legs log the same few things, so each pattern is encoded only once. An extra quiet step
    at the end is what step -1, before an asset's first, refers to.
    """
    counts = vstack([steps.counts, csr_array((1, steps.counts.shape[1]), dtype=np.float32)], "csr")
    signature = counts @ np.random.default_rng(0).standard_normal(counts.shape[1])
    pattern, distinct = pd.factorize(signature)
    example = np.empty(len(distinct), int)
    example[pattern] = np.arange(len(pattern))
    return counts[example], pattern


def squashed(counts: csr_array) -> Tensor:
    """Counts as dense values below 1, which a sigmoid can reconstruct: 0, 0.75, 0.94, ..."""
    values = csr_array((1 - 0.25**counts.data, counts.indices, counts.indptr), counts.shape)
    return torch.from_numpy(values.toarray())


@dataclass
class Encoder:
    """A trained autoencoder, and the map that gives its code and error unit variance."""

    sizes: list[int]
    weights: training.Weights
    mean: np.ndarray
    whitening: np.ndarray

    @classmethod
    def fit(
        cls, data: Task, sizes: list[int], rows: int, trainer: Schedule, seed: int
    ) -> "Encoder":
        """Train on up to `rows` healthy training steps, or on all under trainer=paper."""
        rng, paper = np.random.default_rng(seed), trainer.name == "paper"
        healthy, most = data.labels.sum(1) == 0, MAX_ROWS if paper else rows
        train, validation = (
            squashed(
                data.steps.counts[
                    rng.permutation(part[healthy[part]] if healthy[part].any() else part)[:size]
                ]
            )
            for part, size in [(data.train, most), (data.validation, most // 8 + 1)]
        )
        torch.manual_seed(seed)
        network = _network(sizes := [train.shape[1], *sizes])
        _initialise(network, train)
        training.fit(
            network,
            reconstruction_loss,
            trainer,
            training.Batches(train, size=trainer.batch_size, shuffle=True),
            training.Batches(validation, size=4096),
            "autoencoder",
        )
        with torch.no_grad():
            sample = torch.column_stack(network(train[:20_000])).double().numpy()
        # Sigmoid codes vary little and together. Whitening is linear, so it adds no capacity,
        # but the next network then learns in far fewer steps.
        spread = sample.std(0) + 1e-9
        standard = (sample - sample.mean(0)) / spread
        variances, axes = np.linalg.eigh(standard.T @ standard / len(standard))
        whitening = axes / np.sqrt(variances + 1e-3) @ axes.T / spread[:, None]
        return cls(sizes, training.weights_of(network), sample.mean(0), whitening)

    def encode(self, counts: csr_array) -> tuple[Tensor, np.ndarray]:
        """Each row's whitened code and error, and its reconstruction error as it is."""
        network = training.with_weights(_network(self.sizes), self.weights)
        pieces = chunks(np.arange(counts.shape[0]), 2048)
        raw = torch.cat([torch.column_stack(network(squashed(counts[rows]))) for rows in pieces])
        mean, whitening = (
            torch.tensor(x, dtype=torch.float32) for x in (self.mean, self.whitening)
        )
        return (raw - mean) @ whitening, raw[:, -1].numpy()

    def errors(self, steps: Steps) -> np.ndarray:
        """Every step's reconstruction error."""
        counts, pattern = distinct_steps(steps)
        return self.encode(counts)[1][pattern[:-1]]


def _network(sizes: list[int]) -> Autoencoder:
    return Autoencoder(sizes, nn.Sigmoid, nn.Sigmoid, nn.Sigmoid)


def _initialise(network: Autoencoder, rows: Tensor) -> None:
    """Start where sigmoids pass a sparse signal on, and the output is already the mean row."""
    layers = [layer for layer in network.modules() if isinstance(layer, nn.Linear)]
    with torch.no_grad():
        for layer in layers:
            nn.init.orthogonal_(layer.weight, gain=4)
            layer.bias.copy_(-layer.weight.sum(1) * (0 if layer is layers[0] else 0.5))
        layers[-1].bias.add_(rows.mean(0).logit(1e-4))
