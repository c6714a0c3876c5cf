"""The paper's models."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import torch
from pydantic import PositiveInt
from scipy.sparse import csr_array
from torch import Tensor, nn

from aeroprog.settings import MergeMode, Schedule, Share
from aeroprog.studies.rare_failure.models.baselines import TrailingSum
from aeroprog.studies.rare_failure.models.encoder import Encoder, distinct_steps, squashed
from aeroprog.studies.rare_failure.models.network_model import Inputs, Network, Size
from aeroprog.studies.rare_failure.models.networks import WindowNetwork
from aeroprog.studies.rare_failure.models.sampling import trailing_sum
from aeroprog.studies.rare_failure.problem.features import Steps, Task

GATED = -1e4  # the score of a step that the detector does not pass


@dataclass(kw_only=True)
class Gru(Network):
    """A GRU over a window of raw counts. Forward only, it is the paper's baseline."""

    window: Size
    hidden: Size
    merge_mode: MergeMode = "forward"

    def fit(self, data: Task) -> Self:
        self.width = data.steps.counts.shape[1]
        return super().fit(data)

    def network(self, number: int, outputs: int) -> nn.Module:
        return WindowNetwork(self.width, self.hidden, outputs, self.merge_mode)

    def inputs(self, steps: Steps) -> Inputs:
        counts, pattern = distinct_steps(steps)
        lookup = self.lookup(counts)

        def gather(number: int, rows: np.ndarray) -> list[Tensor]:
            if not steps.whole:
                window, position = steps.window(rows, self.window), []
            else:
                window = steps.first[rows, None] + np.arange(np.count_nonzero(steps.first == 0))
                position = [torch.from_numpy(rows - steps.first[rows])]
            return [lookup(pattern[window].ravel()).unflatten(0, window.shape), *position]

        return gather

    def lookup(self, counts: csr_array) -> Callable[[np.ndarray], Tensor]:
        """The network's input for rows of `counts`."""
        return lambda rows: squashed(counts[rows])


@dataclass(kw_only=True)
class AeBgru(Gru):
    """The autoencoder's code and error feed a bidirectional GRU."""

    encoder_sizes: list[Size]
    encoder_rows: PositiveInt
    encoder_epochs: PositiveInt
    gate: Share | None

    def fit(self, data: Task) -> Self:
        trainer = self.trainer
        if trainer.name != "paper":
            trainer = replace(trainer, epochs=min(trainer.epochs, self.encoder_epochs))
        self.encoder = Encoder.fit(data, self.encoder_sizes, self.encoder_rows, trainer, self.seed)
        self.width = self.encoder_sizes[-1] + 1
        if self.gate is not None:
            healthy = data.train[~data.labels[data.train].any(1)]
            self.alarm = float(np.quantile(self.encoder.errors(data.steps)[healthy], self.gate))
        return Network.fit(self, data)

    def lookup(self, counts: csr_array) -> Callable[[np.ndarray], Tensor]:
        codes, _ = self.encoder.encode(counts)
        return lambda rows: codes.index_select(0, torch.from_numpy(rows))

    def score(self, steps: Steps, rows: np.ndarray) -> np.ndarray:
        scores = super().score(steps, rows)
        if self.gate is not None:
            detected = trailing_sum(steps, self.encoder.errors(steps) > self.alarm, self.window)
            scores[detected[rows] == 0] = scores.min(initial=GATED)
        return scores


@dataclass(kw_only=True)
class AeCnnBgru(AeBgru):
    """As AE-BGRU, with a convolution and pooling before the GRU."""

    filters: Size
    kernel: Size
    dilation: Size
    pool: Size

    def network(self, number: int, outputs: int) -> nn.Module:
        convolution = nn.Conv1d(self.width, self.filters, self.kernel, dilation=self.dilation)
        return WindowNetwork(
            self.width, self.hidden, outputs, self.merge_mode, convolution, self.pool
        )


@dataclass(kw_only=True)
class AeDetector(TrailingSum):
    """The reconstruction error alone, summed over recent steps."""

    encoder_sizes: list[Size]
    encoder_rows: PositiveInt
    trainer: Schedule
    seed: int

    def fit(self, data: Task) -> Self:
        self.encoder = Encoder.fit(
            data, self.encoder_sizes, self.encoder_rows, self.trainer, self.seed
        )
        return super().fit(data)

    def per_step(self, steps: Steps) -> np.ndarray:
        return self.encoder.errors(steps)
