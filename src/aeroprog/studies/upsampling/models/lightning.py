"""The study's Lightning modules. A batch is (inputs, targets, weights), all standardised."""

from collections.abc import Mapping
from contextlib import nullcontext
from typing import Any, ClassVar

import torch
from torch import Tensor, nn

from aeroprog.nn.lightning import Blueprint, NetworkModule
from aeroprog.nn.training import Batch
from aeroprog.settings import Schedule
from aeroprog.studies.upsampling.models.batches import SquaredError


def has_bfloat16() -> bool:
    """Whether this CPU computes in bfloat16 itself. Emulating it is slower than float32."""
    return bool(torch.cpu.get_capabilities().get("avx512_bf16"))


class UpsamplingModule(NetworkModule):
    """Trains a network that maps linearly filled windows to the true ones, both (batch, steps).

    It logs `train_loss`, `val_loss`, `test_loss`, and `val_` and `test_pooled_mse_vs_linear`:
    the headline ratio, but with the standardised errors of all channels added up.
    """

    score: ClassVar[str] = "pooled_mse_vs_linear"

    def __init__(
        self, network: nn.Module | Blueprint, schedule: Schedule | Mapping[str, Any]
    ) -> None:
        super().__init__(network, schedule)
        self.loss = SquaredError(name="mse")

    def training_step(self, batch: Batch, index: int) -> Tensor:
        inputs, targets, weights = batch
        loss = self.loss(self(inputs), targets, weights)
        self.log("train_loss", loss, on_step=False, on_epoch=True, batch_size=len(inputs))
        return loss

    def evaluation_step(self, batch: Batch, stage: str) -> None:
        inputs, targets, weights = batch
        outputs = self(inputs)
        self.log(f"{stage}_loss", self.loss(outputs, targets, weights), batch_size=len(inputs))
        error_before = targets - self.without_network(inputs, targets)
        hidden = weights * (error_before != 0)  # a kept sample has no error, and is not scored
        after = ((outputs - targets).square() * hidden).sum()
        before = (error_before.square() * hidden).sum()
        self.keep(after[None], before[None])

    def predict_step(self, batch: Batch, index: int) -> Tensor:
        return self.network(batch[0])

    def scores(self, *kept: Tensor) -> Mapping[str, float]:
        after, before = kept
        return {self.score: float(after.sum() / before.sum())}

    def without_network(self, inputs: Tensor, targets: Tensor) -> Tensor:
        """The estimate that the network has to beat."""
        return inputs if inputs.ndim == 2 else inputs[..., 0]  # other channels come after its own


class CentredModule(UpsamplingModule):
    """Trains an LSTM on the linear fill's error, in bfloat16 on a CPU that has it.

    The weights stay float32, and so do predictions. The error needs only two or three digits,
    where the whole signal would not survive bfloat16.
    """

    def forward(self, *inputs: Tensor) -> Tensor:
        with torch.autocast("cpu", torch.bfloat16) if has_bfloat16() else nullcontext():
            return self.network(*inputs).float()

    def without_network(self, inputs: Tensor, targets: Tensor) -> Tensor:
        return torch.zeros_like(targets)


class CorrectionModule(UpsamplingModule):
    """Trains `cross_channel`'s network on what the ridge filter left, (batch, places, channels)."""

    score: ClassVar[str] = "pooled_mse_vs_ridge"

    def without_network(self, inputs: Tensor, targets: Tensor) -> Tensor:
        return torch.zeros_like(targets)
