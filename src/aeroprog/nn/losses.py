"""The classification losses."""

import torch
from torch import Tensor
from torch.nn import functional

from aeroprog.settings import ClassLoss


def class_loss(logits: Tensor, classes: Tensor, loss: ClassLoss) -> Tensor:
    """-w (1 - p) ** gamma ln p for each row, where p is the probability of its true class.

    `logits` is (rows, classes), and class 0 is the common one, whose weight w is 1.
    """
    nll = functional.cross_entropy(logits, classes, reduction="none")
    weight = torch.where(classes > 0, loss.positive_weight, 1.0)
    # The floor keeps the gradient finite at p = 1 when gamma is below 1.
    one_minus_p = (-torch.expm1(-nll)).clamp(min=1e-12)
    return weight * one_minus_p**loss.gamma * nll
