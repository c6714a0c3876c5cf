"""The batches of one network: (*inputs, classes, weights), gathered as they are needed."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from aeroprog.nn.training import Batch
from aeroprog.studies.rare_failure.models.sampling import Sampler, chunks


@dataclass
class Examples:
    """The inputs and the class of any step."""

    inputs: Callable[[np.ndarray], list[Tensor]]
    classes: np.ndarray  # (steps,)

    def batch(self, rows: np.ndarray, weights: np.ndarray) -> Batch:
        classes = torch.from_numpy(self.classes[rows])
        return (*self.inputs(rows), classes, torch.from_numpy(weights))


class SampledBatches:
    """A shuffled draw of steps for each epoch.

    `set_epoch` is never called on validation batches, so they hold the same steps each epoch.
    """

    def __init__(self, examples: Examples, sampler: Sampler, size: int, seed: int) -> None:
        self.examples = examples
        self.draws = sampler  # Lightning would take a `sampler` attribute for a DataLoader's
        self.size = size
        self.seed = seed
        self.draw_number = 0

    def __len__(self) -> int:
        return math.ceil(len(self.draws) / self.size)

    def set_epoch(self, epoch: int) -> None:
        self.draw_number = epoch + 1

    def __iter__(self) -> Iterator[Batch]:
        rng = np.random.default_rng([self.seed, self.draw_number])
        rows, weights = self.draws.draw(rng)
        for picked in chunks(rng.permutation(len(rows)), self.size):
            yield self.examples.batch(rows[picked], weights[picked])


class OrderedBatches:
    """All of `rows`, in their order and at weight 1."""

    def __init__(self, examples: Examples, rows: np.ndarray, size: int) -> None:
        self.examples = examples
        self.pieces = chunks(rows, size)

    def __len__(self) -> int:
        return len(self.pieces)

    def __iter__(self) -> Iterator[Batch]:
        for rows in self.pieces:
            yield self.examples.batch(rows, np.ones(len(rows), np.float32))
