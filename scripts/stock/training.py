"""Lightning as most people write it: a DataLoader, Adam, and early stopping."""

import logging
import warnings
from collections.abc import Callable, Sequence
from copy import deepcopy
from typing import Any

import pytorch_lightning as pl
import torch
from stock.common import Fit, Setup, Stopwatch, Weights
from torch import Tensor, nn
from torch.utils.data import DataLoader, TensorDataset

Loss = Callable[[Tensor, Tensor], Tensor]


class StockModule(pl.LightningModule):
    def __init__(self, network: nn.Module, loss: Loss, learning_rate: float) -> None:
        super().__init__()
        self.network = network
        self.loss = loss
        self.learning_rate = learning_rate
        self.lowest_loss = float("inf")
        self.best_weights = deepcopy(network.state_dict())

    def training_step(self, batch: Sequence[Tensor], index: int) -> Tensor:
        inputs, targets = batch
        return self.loss(self.network(inputs), targets)

    def validation_step(self, batch: Sequence[Tensor], index: int) -> None:
        self.log("validation_loss", self.training_step(batch, index))

    def on_validation_end(self) -> None:
        latest = self.trainer.callback_metrics["validation_loss"].item()
        if latest < self.lowest_loss:
            self.lowest_loss = latest
            self.best_weights = deepcopy(self.network.state_dict())

    def configure_optimizers(self) -> torch.optim.Optimizer:
        return torch.optim.Adam(self.parameters(), self.learning_rate, fused=True)


def floats(values: Any) -> Tensor:
    return torch.tensor(values, dtype=torch.float32)


def train(
    network: nn.Module,
    loss: Loss,
    training: Sequence[Tensor],
    validation: Sequence[Tensor],
    *,
    setup: Setup,
    batch_size: int,
    epochs: int,
    patience: int = 3,
    learning_rate: float = 1e-3,
    stopwatch: Stopwatch | None = None,
) -> None:
    """Fit on (inputs, targets), and leave the network frozen at its best epoch."""
    warnings.simplefilter("ignore")
    logging.getLogger("pytorch_lightning").setLevel(logging.ERROR)
    module = StockModule(network, loss, learning_rate)
    callbacks: list[pl.Callback] = [
        pl.callbacks.EarlyStopping("validation_loss", patience=patience)
    ]
    if stopwatch:
        callbacks.append(stopwatch)
    trainer = pl.Trainer(
        accelerator="cpu",
        precision="bf16-mixed" if setup.bfloat16 else "32-true",
        max_epochs=setup.epochs(epochs),
        callbacks=callbacks,
        logger=False,
        enable_checkpointing=False,
        enable_progress_bar=False,
        enable_model_summary=False,
        num_sanity_val_steps=0,
    )
    batches = DataLoader(TensorDataset(*training), batch_size, shuffle=True)
    trainer.fit(module, batches, DataLoader(TensorDataset(*validation), 1024))
    network.load_state_dict(module.best_weights)
    network.eval().requires_grad_(False)


def finished(network: nn.Module, stopwatch: Stopwatch, test_score: Callable[[], float]) -> Fit:
    """Stop the clock. `test_score` scores the network with whatever weights it then holds."""
    seconds = stopwatch.seconds()

    def score_of(weights: Weights) -> float:
        network.load_state_dict(weights)
        return test_score()

    return Fit(seconds=seconds, score=test_score(), epochs=stopwatch.epochs, score_of=score_of)
