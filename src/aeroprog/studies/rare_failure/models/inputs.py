"""From steps to the tensors that a network reads."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import ClassVar

import numpy as np
import pandas as pd
import torch
from scipy.sparse import csr_array, vstack
from torch import Tensor

from aeroprog.studies.rare_failure.problem.features import Steps

# From a network's number and (rows,) step numbers to the arguments of its `forward`.
Gather = Callable[[int, np.ndarray], list[Tensor]]


class Inputs(ABC):
    """What a model learns before its networks, and uses to feed them. It is saved with them."""

    reads_context: ClassVar[bool] = False  # part ages and attributes

    @abstractmethod
    def width(self, number: int) -> int:
        """How many features the network with this number reads."""

    @abstractmethod
    def gatherer(self, steps: Steps) -> Gather:
        """Do once the work that all batches of these steps share."""

    def withheld(self, steps: Steps, rows: np.ndarray) -> np.ndarray:
        """(rows,) which steps may not alert, whatever the networks say."""
        return np.zeros(len(rows), bool)

    def extra_columns(self, steps: Steps, rows: np.ndarray) -> dict[str, np.ndarray]:
        """As `Trained.extra_columns`."""
        return {}


class Patterns:
    """The distinct rows of counts. Most legs log the same few things, so each is encoded once.

    `counts` is (patterns, codes + 1), and `of_step` holds each step's pattern. Its extra last entry
    is a quiet step, so that step -1, which pads a window before an asset's first step, is quiet.
    """

    def __init__(self, steps: Steps) -> None:
        columns = steps.counts.shape[1]
        quiet = csr_array((1, columns), dtype=np.float32)
        counts = vstack([steps.counts, quiet], "csr")
        # Rows that differ have different products with a random vector.
        signature = counts @ np.random.default_rng(0).standard_normal(columns)
        self.of_step, distinct = pd.factorize(signature)
        example = np.empty(len(distinct), int)
        example[self.of_step] = np.arange(len(self.of_step))
        self.counts = counts[example]
        self.steps = steps

    def windows(self, length: int, features: Callable[[np.ndarray], Tensor]) -> Gather:
        """Gathers (rows, length, width) windows, given the (n, width) `features` of n patterns.

        For the toy series it gathers each step's whole sequence, and its position in that.
        """
        steps = self.steps

        def look_up(window: np.ndarray) -> Tensor:
            return features(self.of_step[window].ravel()).unflatten(0, window.shape)

        def trailing_windows(number: int, rows: np.ndarray) -> list[Tensor]:
            return [look_up(steps.window(rows, length))]

        def whole_sequences(number: int, rows: np.ndarray) -> list[Tensor]:
            sequence_length = np.count_nonzero(steps.first == 0)
            first = steps.first[rows]
            sequences = first[:, None] + np.arange(sequence_length)
            return [look_up(sequences), torch.from_numpy(rows - first)]

        return whole_sequences if steps.whole else trailing_windows


def squashed(counts: csr_array) -> Tensor:
    """Counts as dense values below 1, which a sigmoid can reconstruct: 0, 0.75, 0.94, ..."""
    values = csr_array((1 - 0.25**counts.data, counts.indices, counts.indptr), counts.shape)
    return torch.from_numpy(values.toarray())
