"""The study's Lightning modules: one for the networks that predict, and one for the autoencoder."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from torch import Tensor, nn

from aeroprog.evaluation.ranking import ranking_draws
from aeroprog.nn.lightning import Blueprint, NetworkModule
from aeroprog.nn.losses import class_loss
from aeroprog.nn.training import Batch
from aeroprog.settings import ClassLoss, Schedule
from aeroprog.studies.rare_failure.models.classes import failure_probabilities, with_healthy_class


class RareFailureModule(NetworkModule):
    """Trains a network that gives a logit for each of its components, on the paper's Eq. 11.

    A batch is (*inputs, classes, weights). `classes` is (rows,): 0 for a healthy step, and k for
    one before a failure of the network's k-th component. `weights` is (rows,), and undoes the
    sampling of healthy steps.

    Beside the losses it logs `val_weighted_ap` and `test_weighted_ap`: average precision with those
    weights, as a mean over the components that fail. Test batches hold every step at weight 1.
    """

    def __init__(
        self,
        network: nn.Module | Blueprint,
        schedule: Schedule | Mapping[str, Any],
        loss: ClassLoss | Mapping[str, Any],
    ) -> None:
        super().__init__(network, schedule, loss=loss)
        self.loss = ClassLoss(**self.hparams["loss"])

    def training_step(self, batch: Batch, index: int) -> Tensor:
        *inputs, classes, weights = batch
        loss = self._loss(self(*inputs), classes, weights)
        self.log("train_loss", loss, on_step=False, on_epoch=True, batch_size=len(classes))
        return loss

    def evaluation_step(self, batch: Batch, stage: str) -> None:
        *inputs, classes, weights = batch
        logits = self(*inputs)
        self.log(f"{stage}_loss", self._loss(logits, classes, weights), batch_size=len(classes))
        self.keep(logits, classes, weights)

    def predict_step(self, batch: Batch, index: int) -> Tensor:
        """(rows, components) probabilities, before the study's calibration and any gate."""
        *inputs, _, _ = batch
        return failure_probabilities(self(*inputs))

    def scores(self, *kept: Tensor) -> dict[str, float]:
        logits, classes, weights = kept
        probabilities = failure_probabilities(logits).numpy()
        # Each row is a unit of its own, which one draw counts as often as its weight says.
        unit = np.arange(len(classes))
        counts = weights.double().numpy()[None]
        precisions = []
        for number, probability in enumerate(probabilities.T, start=1):
            label = classes.numpy() == number
            if label.any():
                ap, _ = ranking_draws(label, probability, unit, counts)
                precisions.append(ap[0])
        return {"weighted_ap": float(np.mean(precisions))} if precisions else {}

    def _loss(self, logits: Tensor, classes: Tensor, weights: Tensor) -> Tensor:
        return (class_loss(with_healthy_class(logits), classes, self.loss) * weights).mean()


class AutoencoderModule(NetworkModule):
    """Trains the autoencoder on its mean error, the paper's Eq. 4. A batch is (counts,)."""

    def __init__(
        self, network: nn.Module | Blueprint, schedule: Schedule | Mapping[str, Any]
    ) -> None:
        super().__init__(network, schedule)

    def training_step(self, batch: Batch, index: int) -> Tensor:
        _, errors = self(*batch)
        loss = errors.mean()
        self.log("train_loss", loss, on_step=False, on_epoch=True, batch_size=len(errors))
        return loss

    def evaluation_step(self, batch: Batch, stage: str) -> None:
        _, errors = self(*batch)
        self.log(f"{stage}_loss", errors.mean(), batch_size=len(errors))

    def predict_step(self, batch: Batch, index: int) -> Tensor:
        """(rows,) reconstruction errors."""
        _, errors = self(*batch)
        return errors
