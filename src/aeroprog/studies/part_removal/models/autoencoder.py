"""The autoencoder of the latent classifiers (Aerospace 13(1), 110, Sections 3.2.1 and 4.1).

    x --> 64 --> 32 --> code (16) --> 32 --> 64 --> x'          the loss is |x - x'|^2 (Eq. 8)
                         |
                         +--> latent_knn, latent_tree or latent_forest

One autoencoder serves all part numbers. Ours: ReLU, and the strength of the L2 penalty.
"""

from abc import abstractmethod
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
import torch
from pydantic import PositiveInt
from torch import Tensor, nn

from aeroprog.core.model import check_network_number
from aeroprog.errors import UserError
from aeroprog.nn.training import Batches, Weights, weights_of, with_weights
from aeroprog.settings import Schedule
from aeroprog.studies.part_removal.fitted import Model
from aeroprog.studies.part_removal.models.classifiers import (
    Estimator,
    FittedClassifier,
    at_most,
    fit_classifier,
    training_rows,
)
from aeroprog.studies.part_removal.problem.features import Features
from aeroprog.studies.part_removal.problem.splits import Split

if TYPE_CHECKING:
    from aeroprog.nn.lightning import NetworkData, NetworkModule

EVALUATION_ROWS = 8192


class PartAutoencoder(nn.Module):
    def __init__(self, inputs: int, latent_dim: int) -> None:
        super().__init__()
        self.encoder = nn.Sequential(
            nn.Linear(inputs, 64),
            _norm_and_relu(64),
            nn.Linear(64, 32),
            _norm_and_relu(32),
            nn.Linear(32, latent_dim),
        )
        self.decoder = nn.Sequential(
            nn.Linear(latent_dim, 32),
            _norm_and_relu(32),
            nn.Linear(32, 64),
            _norm_and_relu(64),
            nn.Linear(64, inputs),
            nn.Sigmoid(),
        )

    def forward(self, features: Tensor) -> tuple[Tensor, Tensor]:
        """(rows, inputs) to the code (rows, latent_dim), and each row's mean squared error."""
        code = self.encoder(features)
        reconstruction = self.decoder(code)
        return code, (reconstruction - features).square().mean(dim=-1)


def _norm_and_relu(width: int) -> nn.Sequential:
    return nn.Sequential(nn.BatchNorm1d(width), nn.ReLU())


@dataclass(frozen=True)
class LatentCode:
    """A trained autoencoder."""

    latent_dim: int
    weights: Weights

    def __call__(self, inputs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The code, and each row's mean squared reconstruction error."""
        network = PartAutoencoder(inputs.shape[1], self.latent_dim)
        # In float64, rounding cannot move a row across a tree's split from one call to the next.
        network = with_weights(network, self.weights).double()
        codes = []
        errors = []
        for rows in torch.from_numpy(inputs).split(EVALUATION_ROWS):
            code, error = network(rows.double())
            codes.append(code.float().numpy())
            errors.append(error.float().numpy())
        return np.concatenate(codes), np.concatenate(errors)


@dataclass(kw_only=True)
class LatentClassifier(Model):
    """Trains the autoencoder, and then the `estimator` on its code."""

    seed: int
    trainer: Schedule
    latent_dim: PositiveInt | None  # null leaves the autoencoder out
    per_part_number: bool
    max_rows: PositiveInt | None  # training rows, drawn at random

    @abstractmethod
    def estimator(self, code: np.ndarray, classes: np.ndarray) -> Estimator:
        """A classifier fitted on these rows."""

    def fit(self, data: Split) -> FittedClassifier:
        from aeroprog.nn.trainer import train

        parts, classes = training_rows(data, self.max_rows, self.seed)
        features = Features.fit(parts, data.task.current_features)
        code = None
        if self.latent_dim is not None:
            module, batches = self.lightning(data, 0)
            train(module, batches, "autoencoder")
            code = LatentCode(self.latent_dim, weights_of(module.network))
        return fit_classifier(parts, classes, features, code, self.estimator, self.per_part_number)

    def lightning(self, data: Split, number: int) -> "tuple[NetworkModule, NetworkData]":
        """The autoencoder, which needs no labels: a batch is (features,)."""
        from aeroprog.nn.lightning import NetworkData, blueprint
        from aeroprog.studies.part_removal.models.lightning import AutoencoderModule

        if self.latent_dim is None:
            raise UserError("With model.latent_dim=null there is no network. Give it a size.")
        check_network_number(number, 1)
        labelled, _ = training_rows(data, self.max_rows, self.seed)
        features = Features.fit(labelled, data.task.current_features)

        def tensor(parts: pd.DataFrame) -> Tensor:
            return torch.from_numpy(features.transform(parts))

        training = tensor(at_most(data.train.parts, self.max_rows, self.seed))
        validation = tensor(at_most(data.validation.parts, self.max_rows, self.seed))
        batches = NetworkData(
            Batches(training, size=self.trainer.batch_size, shuffle=True),
            Batches(validation, size=EVALUATION_ROWS),
            lambda: Batches(tensor(data.test), size=EVALUATION_ROWS),
        )
        network = blueprint(PartAutoencoder, inputs=len(features.names), latent_dim=self.latent_dim)
        torch.manual_seed(self.seed)
        return AutoencoderModule(network, self.trainer), batches
