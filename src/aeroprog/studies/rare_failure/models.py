"""The paper's networks, and ours."""

from abc import abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Annotated

import numpy as np
import pandas as pd
import torch
from pydantic import Field, PositiveFloat, PositiveInt
from scipy.sparse import csr_array
from torch import Tensor, nn

from aeroprog.nn import training
from aeroprog.nn.autoencoder import dense
from aeroprog.settings import ClassLoss, MergeMode, Schedule, Share
from aeroprog.studies.rare_failure.baselines import Model, TrailingSum, chunks
from aeroprog.studies.rare_failure.encoder import Encoder, distinct_steps, squashed
from aeroprog.studies.rare_failure.features import Steps, Task
from aeroprog.studies.rare_failure.networks import Classifier, WindowNetwork
from aeroprog.studies.rare_failure.sampling import Sampler, code_evidence, suspicion, trailing_sum

Inputs = Callable[[np.ndarray, int], list[Tensor]]  # of these steps, for the network so numbered
Size = Annotated[int, Field(gt=0, le=1024)]
RAMP_SCALE = 0.3  # keeps the many bins of ages from drowning the few counts
GATED = -1e4  # the score of a step that the detector does not pass


class _Epochs:
    """Batches of freshly drawn steps each epoch, or of one fixed draw."""

    def __init__(
        self,
        sampler: Sampler,
        inputs: Callable[[np.ndarray], list[Tensor]],
        classes: np.ndarray,
        size: int,
        seed: int,
        fixed: bool,
    ) -> None:
        self.draws, self.inputs, self.classes = sampler, inputs, torch.from_numpy(classes)
        self.size, self.seed, self.fixed, self.epoch = size, seed, fixed, 0

    def __len__(self) -> int:
        return -(-len(self.draws) // self.size)

    def __iter__(self) -> Iterator[training.Batch]:
        self.epoch += not self.fixed
        rng = np.random.default_rng([self.seed, self.epoch])
        rows, weights = self.draws.draw(rng)
        for batch in chunks(rng.permutation(len(rows)), self.size):
            picked = rows[batch]
            yield *self.inputs(picked), self.classes[picked], torch.from_numpy(weights[batch])


@dataclass(kw_only=True)
class Network(Model):
    """A network per component, or one for all of them, trained on sampled steps."""

    multiclass: bool
    negatives_per_positive: PositiveFloat | None
    loss: ClassLoss
    trainer: Schedule
    seed: int

    @abstractmethod
    def network(self, number: int, outputs: int) -> nn.Module: ...

    @abstractmethod
    def inputs(self, steps: Steps) -> Inputs: ...

    def targets(self, task: Task) -> dict[str, np.ndarray]:
        """Each network's name and (steps, outputs) labels."""
        if self.multiclass:
            return {"all components": task.labels}
        return {name: task.labels[:, [i]] for i, name in enumerate(task.components)}

    def fit(self, task: Task) -> None:
        inputs = self.inputs(task.steps)
        per_positive = None if self.trainer.name == "paper" else self.negatives_per_positive
        self.weights: list[training.Weights] = []
        for number, (name, labels) in enumerate(self.targets(task).items()):
            positive, self.outputs = labels.any(1), labels.shape[1]
            classes = np.zeros(len(labels), int)
            # Where two components' warnings overlap, the step goes to one of them at random.
            lots = np.random.default_rng(self.seed).random((positive.sum(), self.outputs))
            classes[positive] = (labels[positive] * lots).argmax(1) + 1
            hardness = suspicion(task, positive)
            train, validation = (
                _Epochs(
                    Sampler(rows, positive, hardness, per_positive),
                    partial(inputs, number=number),
                    classes,
                    size,
                    self.seed,
                    fixed,
                )
                for rows, size, fixed in [
                    (task.train, self.trainer.batch_size, False),
                    (task.validation, 1024, True),
                ]
            )
            torch.manual_seed(self.seed)
            network = self.network(number, self.outputs)
            training.fit(Classifier(network, self.trainer, self.loss), train, validation, name)
            self.weights.append(training.weights_of(network))

    def score(self, steps: Steps, rows: np.ndarray) -> np.ndarray:
        """Each component's log-odds."""
        torch.set_num_threads(self.trainer.threads)
        inputs, columns = self.inputs(steps), []
        for number, weights in enumerate(self.weights):
            network = training.with_weights(self.network(number, self.outputs), weights)
            logits = torch.cat([network(*inputs(part, number)) for part in chunks(rows, 512)])
            shares = nn.functional.pad(logits.double(), (1, 0)).softmax(1)[:, 1:]
            columns.append(shares.logit(1e-15).numpy())
        return np.hstack(columns)


@dataclass(kw_only=True)
class Gru(Network):
    """A GRU over a window of raw counts. Forward only, it is the paper's baseline."""

    window: Size
    hidden: Size
    merge_mode: MergeMode = "forward"

    def fit(self, task: Task) -> None:
        self.width = task.steps.counts.shape[1]
        super().fit(task)

    def network(self, number: int, outputs: int) -> nn.Module:
        return WindowNetwork(self.width, self.hidden, outputs, self.merge_mode)

    def inputs(self, steps: Steps) -> Inputs:
        counts, pattern = distinct_steps(steps)
        lookup = self.lookup(counts)

        def gather(rows: np.ndarray, number: int) -> list[Tensor]:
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
    gate: Share | None

    def fit(self, task: Task) -> None:
        self.encoder = Encoder.fit(
            task, self.encoder_sizes, self.encoder_rows, self.trainer, self.seed
        )
        self.width = self.encoder_sizes[-1] + 1
        if self.gate is not None:
            healthy = task.train[~task.labels[task.train].any(1)]
            self.alarm = float(np.quantile(self.encoder.errors(task.steps)[healthy], self.gate))
        Network.fit(self, task)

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

    def fit(self, task: Task) -> None:
        self.encoder = Encoder.fit(
            task, self.encoder_sizes, self.encoder_rows, self.trainer, self.seed
        )
        super().fit(task)

    def per_step(self, steps: Steps) -> np.ndarray:
        return self.encoder.errors(steps)


@dataclass(kw_only=True)
class PrecursorNet(Network):
    """Ours: a small MLP on the few codes that precede failures, counted on the present part.

    A few dozen failures cannot teach a network which of hundreds of codes matter. A test per
    code can, and the counts at several time scales then need no recurrence.
    """

    windows: list[PositiveInt]
    codes: PositiveInt
    hidden: list[Size]
    bins: Size

    def fit(self, task: Task) -> None:
        self.columns = []
        for labels in self.targets(task).values():
            evidence = np.max([code_evidence(task, label)[1] for label in labels.T], 0)
            self.columns.append(
                np.argsort(-evidence, kind="stable")[: self.codes * labels.shape[1]]
            )
        context = pd.DataFrame(task.steps.context(task.train))
        self.edges = (
            context.quantile(np.linspace(0, 1, self.bins + 1)).fillna(0).to_numpy(np.float32)
        )
        super().fit(task)

    def network(self, number: int, outputs: int) -> nn.Module:
        width = len(self.columns[number]) * len(self.windows) + self.edges.size
        return dense([width, *self.hidden, outputs], nn.SiLU, nn.Identity)

    def inputs(self, steps: Steps) -> Inputs:
        counts = [steps.counts[:, columns] for columns in self.columns]

        def gather(rows: np.ndarray, number: int) -> list[Tensor]:
            since = None if self.multiclass else steps.fitted_at[:, number]
            recent = [
                (steps.trailing(rows, n, since) @ counts[number]).toarray() for n in self.windows
            ]
            # Each value fills its quantile bins in turn, so that the network can respond sharply.
            context, widths = steps.context(rows), np.diff(self.edges, axis=0) + 1e-6
            filled = ((context[:, None] - self.edges[:-1]) / widths).clip(0, 1) - 0.5
            ramps = np.nan_to_num(filled).reshape(len(rows), -1) * RAMP_SCALE
            values = np.hstack([*map(np.log1p, recent), ramps, np.isnan(context)])
            return [torch.tensor(values, dtype=torch.float32)]

        return gather
