"""Lightning as most people write it: a DataLoader, logging each step, and early stopping."""

import logging
import warnings
from collections.abc import Callable, Sequence
from copy import deepcopy
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pytorch_lightning as pl
import torch
from torch import Tensor, nn
from torch.utils.data import DataLoader, TensorDataset

Loss = Callable[[Tensor, Tensor], Tensor]


@dataclass(kw_only=True)
class Match:
    """The job of ours that stands against a study's stock code."""

    experiment: str
    overrides: Callable[[Path], list[str]]  # given the public data folder
    metric: str
    higher_is_better: bool = True
    seeds: int = 3  # of the stock code; ours always runs three


class StockModule(pl.LightningModule):
    def __init__(self, network: nn.Module, loss: Loss, learning_rate: float) -> None:
        super().__init__()
        self.network, self.loss, self.learning_rate = network, loss, learning_rate
        self.lowest, self.best_state = float("inf"), deepcopy(network.state_dict())

    def training_step(self, batch: Sequence[Tensor], index: int) -> Tensor:
        inputs, targets = batch
        return self.loss(self.network(inputs), targets)

    def validation_step(self, batch: Sequence[Tensor], index: int) -> None:
        self.log("validation_loss", self.training_step(batch, index))

    def on_validation_end(self) -> None:
        latest = self.trainer.callback_metrics["validation_loss"].item()
        if latest < self.lowest:
            self.lowest, self.best_state = latest, deepcopy(self.network.state_dict())

    def configure_optimizers(self) -> torch.optim.Optimizer:
        return torch.optim.Adam(self.parameters(), self.learning_rate)


def floats(values: Any) -> Tensor:
    return torch.tensor(values, dtype=torch.float32)


def train(
    network: nn.Module,
    loss: Loss,
    training: Sequence[Tensor],
    validation: Sequence[Tensor],
    batch_size: int,
    epochs: int,
    patience: int = 3,
    learning_rate: float = 1e-3,
) -> None:
    """Fit on (inputs, targets), and leave the network frozen at its best epoch."""
    warnings.simplefilter("ignore")
    logging.getLogger("pytorch_lightning").setLevel(logging.ERROR)
    module = StockModule(network, loss, learning_rate)
    trainer = pl.Trainer(
        accelerator="cpu",
        max_epochs=epochs,
        callbacks=pl.callbacks.EarlyStopping("validation_loss", patience=patience),
        logger=False,
        enable_checkpointing=False,
        enable_progress_bar=False,
        enable_model_summary=False,
        num_sanity_val_steps=0,
    )
    batches = DataLoader(TensorDataset(*training), batch_size, shuffle=True)
    trainer.fit(module, batches, DataLoader(TensorDataset(*validation), 1024))
    network.load_state_dict(module.best_state)
    network.eval().requires_grad_(False)
