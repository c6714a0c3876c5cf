"""The batches of this study's networks, (inputs, targets, weights), and the loss on them."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np
import torch
from torch import Tensor

from aeroprog.nn.training import Batch
from aeroprog.settings import Schedule

EVEN_SHARE = 0.2  # of the draws, made without regard to an example's error


@dataclass(kw_only=True, frozen=True)
class SquaredError:
    """The `loss` group: Eq. 9, in which a target that is not known weighs nothing."""

    name: Literal["mse"]

    def __call__(self, outputs: Tensor, targets: Tensor, weights: Tensor) -> Tensor:
        return ((outputs - targets).square() * weights).mean()


def examples(inputs: np.ndarray, targets: np.ndarray) -> tuple[Tensor, Tensor, Tensor]:
    """Inputs, targets and weights, where an unknown target weighs nothing."""
    known = ~np.isnan(targets)
    return as_tensor(inputs), as_tensor(np.where(known, targets, 0)), as_tensor(known)


def as_tensor(values: np.ndarray) -> Tensor:
    return torch.from_numpy(values.astype(np.float32))


class HardExamples:
    """Batches that favour large targets, weighted so that the expected loss is unchanged.

    A few manoeuvres hold most of the error, and even draws would seldom include them.
    """

    def __init__(
        self, inputs: Tensor, targets: Tensor, weights: Tensor, schedule: Schedule
    ) -> None:
        size = _sizes(targets, weights) + 1e-12
        self.odds = (1 - EVEN_SHARE) * size / size.mean() + EVEN_SHARE
        self.tensors = [inputs, targets, weights / _by_example(self.odds, weights)]
        self.size = schedule.batch_size
        self.count = schedule.max_batches or math.ceil(len(inputs) / self.size)

    def __len__(self) -> int:
        return self.count

    def __iter__(self) -> Iterator[Batch]:
        draws = torch.multinomial(self.odds, self.count * self.size, replacement=True)
        for rows in draws.split(self.size):
            yield [tensor[rows] for tensor in self.tensors]


def shortened(
    inputs: Tensor, targets: Tensor, weights: Tensor, count: int
) -> tuple[Tensor, Tensor, Tensor]:
    """At most `count` examples with about the same mean loss.

    Half are those with the largest targets. The others stand in for all the rest.
    """
    if len(inputs) <= count:
        return inputs, targets, weights
    half = count // 2
    order = _sizes(targets, weights).argsort(descending=True, stable=True)
    stride = (len(order) - half) / half
    middles = half + stride * (torch.arange(half) + 0.5)
    rows = torch.cat([order[:half], order[middles.long()]])
    stands_for = torch.cat([torch.ones(half), torch.full((half,), stride)])
    shares = _by_example(stands_for / stands_for.mean(), weights)
    return inputs[rows], targets[rows], weights[rows] * shares


def _sizes(targets: Tensor, weights: Tensor) -> Tensor:
    """Each example's weighted root mean square."""
    return (targets.square() * weights).flatten(1).mean(dim=1).sqrt()


def _by_example(values: Tensor, like: Tensor) -> Tensor:
    """One value per example, shaped to broadcast over `like`."""
    return values.reshape(-1, *[1] * (like.ndim - 1))
