"""Batches of tensors, and the type of a loss on one."""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import torch
from torch import Tensor

Batch = Sequence[Tensor]
Loss = Callable[[Any, Batch], Tensor]  # a network's mean loss on a batch


class Batches:
    """Slices of equally long tensors. A DataLoader would collate them row by row, slowly.

    Batches differ in size by at most one row, so none is left with a single row.
    """

    def __init__(self, *tensors: Tensor, size: int, shuffle: bool = False) -> None:
        self.tensors = tensors
        self.size = size
        self.shuffle = shuffle

    def __len__(self) -> int:
        return math.ceil(len(self.tensors[0]) / self.size)

    def __iter__(self) -> Iterator[Batch]:
        tensors: Sequence[Tensor] = self.tensors
        if self.shuffle:
            order = torch.randperm(len(tensors[0]))
            tensors = [tensor[order] for tensor in tensors]
        yield from zip(*(tensor.tensor_split(len(self)) for tensor in tensors), strict=True)
