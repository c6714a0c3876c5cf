"""What a model needs to train a network and keep its weights. Importing it loads no Lightning."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import torch
from torch import nn

from aeroprog.nn.batches import Batch, Batches, Loss
from aeroprog.settings import Schedule

__all__ = ["Batch", "Batches", "Weights", "fit", "weights_of", "with_weights"]

Weights = dict[str, np.ndarray]


def fit(
    network: nn.Module,
    loss: Loss,
    schedule: Schedule,
    train: Iterable[Batch],
    validation: Iterable[Batch],
    name: str,
) -> None:
    """Train, and leave the network on the CPU in evaluation mode with its best weights.

    `train` and `validation` are iterated once an epoch, and have a length. `train.set_epoch`, if it
    exists, is told each epoch's number. The loss curve goes to the job's journal under `name`.
    Seed torch before making the network.
    """
    # Lightning takes seconds to import, and prediction never needs it.
    from aeroprog.nn import lightning, trainer

    module = lightning.LossModule(network, schedule, loss)
    trainer.train(module, lightning.NetworkData(train, validation), name)


def weights_of(network: nn.Module) -> Weights:
    """A network's state as arrays, which is how a saved model holds it."""
    return {name: value.detach().cpu().numpy() for name, value in network.state_dict().items()}


def with_weights(network: nn.Module, weights: Mapping[str, np.ndarray]) -> Any:
    """The network, ready to predict with these weights."""
    network.load_state_dict({name: torch.tensor(value) for name, value in weights.items()})
    return network.eval().requires_grad_(False)
