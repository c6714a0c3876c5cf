"""The paper's first stage: an autoencoder of healthy steps (Dangut et al., 2023, Section 3.1.1).

counts --> sigmoid layers --> code --> sigmoid layers --> reconstruction --> error

The encoder is Eq. 2 and the decoder Eq. 3. The error is Eq. 4, up to a constant factor. A step is
detected if its error passes a threshold (Section 3.2.1).

Ours: the layer sizes, the initial weights, squashing the counts below 1, and whitening the output.
"""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, cast

import numpy as np
import torch
from scipy.sparse import csr_array
from torch import Tensor, nn

from aeroprog.nn import training
from aeroprog.nn.autoencoder import dense
from aeroprog.settings import Schedule
from aeroprog.studies.rare_failure.models.inputs import Gather, Inputs, Patterns, squashed
from aeroprog.studies.rare_failure.models.sampling import NO_ROWS, chunks
from aeroprog.studies.rare_failure.models.trailing_sums import trailing_sum
from aeroprog.studies.rare_failure.problem.features import Steps, Task

if TYPE_CHECKING:
    from aeroprog.nn.lightning import NetworkData, NetworkModule

CURVE = "autoencoder"  # the name of its loss curve
WHITENING_ROWS = 20_000
MAX_WEIGHT_DECAY = 0.1  # much more erases the rare messages from the code


class StepAutoencoder(nn.Module):
    def __init__(self, sizes: list[int]) -> None:
        """`sizes` runs from the counts to the code. The decoder mirrors it."""
        super().__init__()
        self.encoder = dense(sizes, nn.Sigmoid, last=nn.Sigmoid)
        self.decoder = dense(sizes[::-1], nn.Sigmoid, last=nn.Sigmoid)

    def forward(self, counts: Tensor) -> tuple[Tensor, Tensor]:
        """(rows, codes + 1) squashed counts → (rows, code) codes and (rows,) errors."""
        code = self.encoder(counts)
        reconstruction = self.decoder(code)
        return code, (reconstruction - counts).square().mean(-1)


@dataclass
class Encoder:
    """A trained autoencoder, and the map that gives its code and error unit variance."""

    sizes: list[int]
    weights: training.Weights
    mean: np.ndarray  # (code + 1,)
    whitening: np.ndarray  # (code + 1, code + 1)

    @classmethod
    def fit(
        cls,
        data: Task,
        sizes: list[int],
        rows: int,
        schedule: Schedule,
        seed: int,
        max_epochs: int | None = None,
    ) -> "Encoder":
        """Train on up to `rows` healthy training steps. `sizes` ends with that of the code."""
        from aeroprog.nn.trainer import train  # here, as prediction must not load Lightning

        if max_epochs is not None:
            schedule = replace(schedule, epochs=min(schedule.epochs, max_epochs))
        module, batches = autoencoder_lightning(data, sizes, rows, schedule, seed)
        train(module, batches, CURVE)
        network = module.network
        examples = cast(training.Batches, batches.train).tensors[0]
        with torch.no_grad():
            sample = _code_and_error(network, examples[:WHITENING_ROWS]).double().numpy()
        return cls(
            sizes=[examples.shape[1], *sizes],
            weights=training.weights_of(network),
            mean=sample.mean(0),
            whitening=_whitening(sample),
        )

    def encode(self, counts: csr_array) -> tuple[Tensor, np.ndarray]:
        """Each row's whitened (rows, code + 1) code and error, and its (rows,) error as it is."""
        network = training.with_weights(StepAutoencoder(self.sizes), self.weights)
        pieces = chunks(np.arange(counts.shape[0]), 2048)
        raw = torch.cat([_code_and_error(network, squashed(counts[rows])) for rows in pieces])
        mean = torch.tensor(self.mean, dtype=torch.float32)
        whitening = torch.tensor(self.whitening, dtype=torch.float32)
        return (raw - mean) @ whitening, raw[:, -1].numpy()

    def errors(self, steps: Steps) -> np.ndarray:
        """(steps,) mean squared reconstruction errors."""
        patterns = Patterns(steps)
        _, errors = self.encode(patterns.counts)
        return errors[patterns.of_step[:-1]]

    def extra_columns(self, steps: Steps, rows: np.ndarray) -> dict[str, np.ndarray]:
        """What every model with an autoencoder adds to its test predictions."""
        return {"reconstruction_error": self.errors(steps)[rows]}


@dataclass
class CodeWindows(Inputs):
    """What the second stage reads: the code and error of each row's last `window` steps."""

    encoder: Encoder
    window: int
    detection_error: float | None  # if set, only a window with a larger error in it may alert

    @classmethod
    def fit(cls, data: Task, encoder: Encoder, window: int, gate: float | None) -> "CodeWindows":
        """`gate` is the quantile of healthy training steps' errors above which one is detected."""
        if gate is None:
            return cls(encoder, window, None)
        errors = encoder.errors(data.steps)[_healthy(data, data.train)]
        return cls(encoder, window, float(np.quantile(errors, gate)))

    def width(self, number: int) -> int:
        return self.encoder.sizes[-1] + 1

    def gatherer(self, steps: Steps) -> Gather:
        patterns = Patterns(steps)
        codes, _ = self.encoder.encode(patterns.counts)
        return patterns.windows(
            self.window, lambda numbers: codes.index_select(0, torch.from_numpy(numbers))
        )

    def withheld(self, steps: Steps, rows: np.ndarray) -> np.ndarray:
        if self.detection_error is None:
            return super().withheld(steps, rows)
        detected = self.encoder.errors(steps) > self.detection_error
        return trailing_sum(steps, detected, self.window)[rows] == 0

    def extra_columns(self, steps: Steps, rows: np.ndarray) -> dict[str, np.ndarray]:
        return self.encoder.extra_columns(steps, rows)


def autoencoder_lightning(
    data: Task,
    sizes: list[int],
    rows: int,
    schedule: Schedule,
    seed: int,
    test: np.ndarray = NO_ROWS,
) -> "tuple[NetworkModule, NetworkData]":
    """The untrained autoencoder, and batches of healthy steps.

    Training has up to `rows` of them, and validation an eighth as many. Testing has all of `test`.
    """
    from aeroprog.nn.lightning import NetworkData, blueprint
    from aeroprog.studies.rare_failure.models.lightning import AutoencoderModule

    rng = np.random.default_rng(seed)
    counts = data.steps.counts
    train = squashed(counts[rng.permutation(_healthy(data, data.train))[:rows]])
    validation = squashed(counts[rng.permutation(_healthy(data, data.validation))[: rows // 8 + 1]])
    batches = NetworkData(
        training.Batches(train, size=schedule.batch_size, shuffle=True),
        training.Batches(validation, size=4096),
        test=lambda: training.Batches(squashed(counts[test]), size=4096),
    )
    torch.manual_seed(seed)
    schedule = replace(schedule, weight_decay=min(schedule.weight_decay, MAX_WEIGHT_DECAY))
    module = AutoencoderModule(
        blueprint(StepAutoencoder, sizes=[counts.shape[1], *sizes]), schedule
    )
    _initialise(module.network, train)
    return module, batches


def _initialise(network: nn.Module, examples: Tensor) -> None:
    """Start where sigmoids pass a sparse signal on, and the output is already the mean example."""
    layers = [layer for layer in network.modules() if isinstance(layer, nn.Linear)]
    with torch.no_grad():
        for layer in layers:
            nn.init.orthogonal_(layer.weight, gain=4)  # a sigmoid's slope is 1/4
            usual_input = 0 if layer is layers[0] else 0.5  # of counts, and of sigmoids
            layer.bias.copy_(-layer.weight.sum(1) * usual_input)
        layers[-1].bias.add_(examples.mean(0).logit(1e-4))


def _healthy(data: Task, rows: np.ndarray) -> np.ndarray:
    """Those of the steps that precede no failure, or all of them if there are none."""
    healthy = rows[~data.labels[rows].any(1)]
    return healthy if len(healthy) else rows


def _code_and_error(network: nn.Module, rows: Tensor) -> Tensor:
    return torch.column_stack(network(rows))


def _whitening(sample: np.ndarray) -> np.ndarray:
    """The matrix that makes the centred columns of `sample` uncorrelated, with unit variance.

    Sigmoid codes vary little and together. Whitening is linear, so it adds no capacity, but the
    next network then learns in far fewer steps.
    """
    spread = sample.std(0) + 1e-9
    standard = (sample - sample.mean(0)) / spread
    variances, axes = np.linalg.eigh(standard.T @ standard / len(standard))
    return axes / np.sqrt(variances + 1e-3) @ axes.T / spread[:, None]
