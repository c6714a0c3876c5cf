"""The study's Lightning modules: one for DeepHit, and one for the autoencoder."""

from collections.abc import Mapping
from typing import Any

import torch
from torch import Tensor, nn

from aeroprog.nn.lightning import Blueprint, NetworkModule
from aeroprog.nn.training import Batch
from aeroprog.settings import Schedule
from aeroprog.studies.part_removal.models.deephit_loss import (
    RANKED_ROWS,
    DeepHitLoss,
    bin_probabilities,
    comparable_pairs,
)


class DeepHitModule(NetworkModule):
    """Batches are (features, entry, exit, cause). It logs `val_concordance` beside the losses.

    That is the share of comparable pairs in which the part that came off had the higher incidence.
    Pairs are taken within a batch, so it is a cheap relative of `test/c_td`.
    """

    def __init__(
        self,
        network: nn.Module | Blueprint,
        schedule: Schedule | Mapping[str, Any],
        alpha: float,
        sigma: float,
    ) -> None:
        super().__init__(network, schedule, alpha=alpha, sigma=sigma)
        self.loss = DeepHitLoss(name="deephit", alpha=alpha, sigma=sigma)

    def training_step(self, batch: Batch, index: int) -> Tensor:
        features, entry, exit_, cause = batch
        loss = self.loss(self(features), entry, exit_, cause)
        self.log("train_loss", loss, on_step=False, on_epoch=True, batch_size=len(features))
        return loss

    def evaluation_step(self, batch: Batch, stage: str) -> None:
        features, entry, exit_, cause = batch
        logits = self(features)
        self.log(f"{stage}_loss", self.loss(logits, entry, exit_, cause), batch_size=len(features))
        first = slice(RANKED_ROWS)
        self.keep(_pair_credits(logits[first], entry[first], exit_[first], cause[first]))

    def scores(self, *kept: Tensor) -> dict[str, float]:
        (credits,) = kept
        return {"concordance": float(credits.mean())} if len(credits) else {}

    def predict_step(self, batch: Batch, index: int) -> Tensor:
        """(rows, causes, bins): the chance that a new part comes off for each cause in each bin."""
        return bin_probabilities(self(batch[0]))


class AutoencoderModule(NetworkModule):
    """Batches are (features,). The loss is Eq. 8, as a mean over the features too.

    No label reaches the autoencoder, so its score is `val_explained_variance`.
    """

    def training_step(self, batch: Batch, index: int) -> Tensor:
        _, errors = self(batch[0])
        loss = errors.mean()
        self.log("train_loss", loss, on_step=False, on_epoch=True, batch_size=len(errors))
        return loss

    def evaluation_step(self, batch: Batch, stage: str) -> None:
        _, errors = self(batch[0])
        self.log(f"{stage}_loss", errors.mean(), batch_size=len(errors))
        self.keep(batch[0], errors)

    def scores(self, *kept: Tensor) -> dict[str, float]:
        features, errors = kept
        variance = features.var(dim=0, correction=0).mean()
        return {"explained_variance": float(1 - errors.mean() / variance)} if variance else {}

    def predict_step(self, batch: Batch, index: int) -> Tensor:
        """(rows, latent_dim): the code that the classifiers read."""
        code, _ = self(batch[0])
        return code


def _pair_credits(logits: Tensor, entry: Tensor, exit_: Tensor, cause: Tensor) -> Tensor:
    """(pairs,): 1 for a pair that is ranked rightly, 0.5 for a tie, and 0 otherwise."""
    incidence = bin_probabilities(logits).cumsum(dim=2)
    # Element (i, j) is part j's incidence of part i's cause, by part i's last bin.
    at_removal = incidence[:, (cause - 1).clamp(min=0), exit_].T
    lead = at_removal.diagonal()[:, None] - at_removal
    return (torch.sign(lead[comparable_pairs(entry, exit_, cause)]) + 1) / 2
