"""The paper's classifiers on an autoencoder's code."""

from dataclasses import dataclass

import torch
from pydantic import PositiveInt

from aeroprog.nn.autoencoder import reconstruction_loss
from aeroprog.nn.training import Batches, fit, weights_of
from aeroprog.settings import Schedule
from aeroprog.studies.part_removal.models.classifiers import Classifier, Forest, Neighbours, Tree
from aeroprog.studies.part_removal.models.networks import LatentCode, autoencoder
from aeroprog.studies.part_removal.problem.features import Features
from aeroprog.studies.part_removal.problem.splits import Split


@dataclass(kw_only=True)
class Latent(Classifier):
    """One autoencoder for all part numbers. A null `latent_dim` leaves it out."""

    trainer: Schedule
    latent_dim: PositiveInt | None

    def code(self, features: Features, data: Split) -> LatentCode | None:
        if self.latent_dim is None:
            return None
        train, validation = (
            torch.from_numpy(features.transform(self.subsample(sample.parts)))
            for sample in (data.train, data.validation)
        )
        torch.manual_seed(self.seed)
        network = autoencoder(train.shape[1], self.latent_dim)
        fit(
            network,
            reconstruction_loss,
            self.trainer,
            Batches(train, size=self.trainer.batch_size, shuffle=True),
            Batches(validation, size=8192),
            "autoencoder",
        )
        return LatentCode(self.latent_dim, weights_of(network))


@dataclass(kw_only=True)
class LatentKnn(Latent, Neighbours):
    """Nearest neighbours in the code."""


@dataclass(kw_only=True)
class LatentTree(Latent, Tree):
    """One decision tree on the code."""


@dataclass(kw_only=True)
class LatentForest(Latent, Forest):
    """A random forest on the code."""
