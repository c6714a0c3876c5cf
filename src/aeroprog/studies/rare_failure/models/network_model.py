"""What the networks share: how they are trained on sampled steps, and how they score."""

from abc import abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Annotated, Self

import numpy as np
import torch
from pydantic import Field, PositiveFloat
from torch import Tensor, nn

from aeroprog.nn import training
from aeroprog.nn.losses import class_loss
from aeroprog.settings import ClassLoss, Schedule
from aeroprog.studies.rare_failure.fitted import Model, Trained
from aeroprog.studies.rare_failure.models.sampling import Sampler, chunks, suspicion
from aeroprog.studies.rare_failure.problem.features import Steps, Task

Inputs = Callable[[int, np.ndarray], list[Tensor]]  # for the network so numbered, of these steps
Size = Annotated[int, Field(gt=0, le=1024)]


class _Epochs:
    """Batches of steps drawn for the epoch. Validation is told none, so its draw stays fixed."""

    def __init__(
        self,
        sampler: Sampler,
        inputs: Callable[[np.ndarray], list[Tensor]],
        classes: np.ndarray,
        size: int,
        seed: int,
    ) -> None:
        self.draws, self.inputs, self.classes = sampler, inputs, torch.from_numpy(classes)
        self.size, self.seed, self.epoch = size, seed, 0

    def __len__(self) -> int:
        return -(-len(self.draws) // self.size)

    def set_epoch(self, epoch: int) -> None:
        self.epoch = epoch + 1

    def __iter__(self) -> Iterator[training.Batch]:
        rng = np.random.default_rng([self.seed, self.epoch])
        rows, weights = self.draws.draw(rng)
        for batch in chunks(rng.permutation(len(rows)), self.size):
            picked = rows[batch]
            yield *self.inputs(picked), self.classes[picked], torch.from_numpy(weights[batch])


@dataclass(kw_only=True)
class Network(Model, Trained):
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

    def targets(self, data: Task) -> dict[str, np.ndarray]:
        """Each network's name and (steps, outputs) labels."""
        if self.multiclass:
            return {"all components": data.labels}
        return {name: data.labels[:, [i]] for i, name in enumerate(data.components)}

    def fit(self, data: Task) -> Self:
        inputs = self.inputs(data.steps)
        per_positive = None if self.trainer.name == "paper" else self.negatives_per_positive
        self.weights: list[training.Weights] = []
        for number, (name, labels) in enumerate(self.targets(data).items()):
            positive, self.outputs = labels.sum(1) > 0, labels.shape[1]
            classes = np.zeros(len(labels), int)
            # Where two components' warnings overlap, the step goes to one of them at random.
            lots = np.random.default_rng(self.seed).random((positive.sum(), self.outputs))
            classes[positive] = (labels[positive] * lots).argmax(1) + 1
            hardness = suspicion(data, positive)
            train, validation = (
                _Epochs(
                    Sampler(rows, positive, hardness, per_positive),
                    partial(inputs, number),
                    classes,
                    size,
                    self.seed,
                )
                for rows, size in [
                    (data.train, self.trainer.batch_size),
                    (data.validation, 1024),
                ]
            )
            torch.manual_seed(self.seed)
            network = self.network(number, self.outputs)
            training.fit(network, self._loss, self.trainer, train, validation, name)
            self.weights.append(training.weights_of(network))
        return self

    def _loss(self, network: nn.Module, batch: training.Batch) -> Tensor:
        """Batches are (*inputs, class, weight). The network gives a logit for each rare class."""
        *inputs, classes, weights = batch
        logits = nn.functional.pad(network(*inputs), (1, 0))  # the healthy class's is 0
        return (class_loss(logits, classes, self.loss) * weights).mean()

    def score(self, steps: Steps, rows: np.ndarray) -> np.ndarray:
        """Each component's log-odds."""
        torch.set_num_threads(self.trainer.threads)
        inputs, columns = self.inputs(steps), []
        for number, weights in enumerate(self.weights):
            network = training.with_weights(self.network(number, self.outputs), weights)
            logits = torch.cat([network(*inputs(number, part)) for part in chunks(rows, 512)])
            shares = nn.functional.pad(logits.double(), (1, 0)).softmax(1)[:, 1:]
            columns.append(shares.logit(1e-15).numpy())
        return np.hstack(columns)
