"""How the models with a predicting network are trained, and how they then score."""

from abc import abstractmethod
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Annotated, Any, ClassVar

import numpy as np
import torch
from pydantic import Field, PositiveFloat
from torch import nn

from aeroprog.core.model import check_network_number
from aeroprog.nn import training
from aeroprog.settings import ClassLoss, Schedule
from aeroprog.studies.rare_failure.fitted import CONTEXT, Model, Trained
from aeroprog.studies.rare_failure.models.batches import Examples, OrderedBatches, SampledBatches
from aeroprog.studies.rare_failure.models.classes import classes_of, failure_probabilities
from aeroprog.studies.rare_failure.models.context import BINS, WithContext, quantile_edges
from aeroprog.studies.rare_failure.models.evidence import hardness
from aeroprog.studies.rare_failure.models.inputs import Gather, Inputs
from aeroprog.studies.rare_failure.models.sampling import NO_ROWS, Sampler, chunks
from aeroprog.studies.rare_failure.problem.features import Steps, Task
from aeroprog.studies.rare_failure.problem.preparation import Data

# Lightning is imported only inside the methods that train, because prediction must not load it.
if TYPE_CHECKING:
    from aeroprog.nn.lightning import NetworkData, NetworkModule

Size = Annotated[int, Field(gt=0, le=1024)]

EVALUATION_BATCH = 1024
WITHHELD_SCORE = -1e4  # log-odds far below any that a network gives


@dataclass(kw_only=True)
class NetworkModel(Model):
    """A network per component, or one for all of them, trained on sampled steps."""

    network_class: ClassVar[type[nn.Module]]  # takes `inputs`, `outputs` and `network_settings`

    multiclass: bool
    negatives_per_positive: PositiveFloat | None
    loss: ClassLoss
    trainer: Schedule
    seed: int

    @abstractmethod
    def fit_inputs(self, data: Task) -> Inputs:
        """Learn whatever turns steps into the networks' inputs."""

    @abstractmethod
    def network_settings(self) -> dict[str, Any]:
        """The network's own arguments, as plain values."""

    def network_arguments(self, inputs: int, outputs: int) -> dict[str, Any]:
        return {"inputs": inputs, "outputs": outputs, **self.network_settings()}

    def targets(self, data: Task) -> dict[str, np.ndarray]:
        """Each network's name and (steps, outputs) labels."""
        if self.multiclass:
            return {"all components": data.labels}
        return {name: data.labels[:, [i]] for i, name in enumerate(data.components)}

    def fit(self, data: Task) -> "TrainedNetworks":
        from aeroprog.nn.trainer import train

        inputs = self._inputs(data)
        gather = inputs.gatherer(data.steps)
        weights = []
        for number, (name, labels) in enumerate(self.targets(data).items()):
            module = self._module(inputs.width(number), labels.shape[1])
            train(module, self._batches(data, gather, number, labels), name)
            weights.append(training.weights_of(module.network))
        outputs = len(data.components) if self.multiclass else 1
        return TrainedNetworks(self, inputs, outputs, weights)

    def lightning(self, data: Data, number: int) -> "tuple[NetworkModule, NetworkData]":
        """A model with an autoencoder trains that first, since the batches hold its codes."""
        targets = list(self.targets(data).values())
        check_network_number(number, len(targets))
        labels = targets[number]
        inputs = self._inputs(data)
        batches = self._batches(data, inputs.gatherer(data.steps), number, labels, data.test)
        return self._module(inputs.width(number), labels.shape[1]), batches

    def _inputs(self, data: Task) -> Inputs:
        own = self.fit_inputs(data)
        if data.steps.context_for_all and not own.reads_context:
            return WithContext(own, quantile_edges(data, BINS))
        return own

    def _module(self, inputs: int, outputs: int) -> "NetworkModule":
        from aeroprog.nn.lightning import blueprint
        from aeroprog.studies.rare_failure.models.lightning import RareFailureModule

        torch.manual_seed(self.seed)
        network = blueprint(self.network_class, **self.network_arguments(inputs, outputs))
        return RareFailureModule(network, self.trainer, self.loss)

    def _batches(
        self,
        data: Task,
        gather: Gather,
        number: int,
        labels: np.ndarray,
        test: np.ndarray = NO_ROWS,
    ) -> "NetworkData":
        from aeroprog.nn.lightning import NetworkData

        examples = Examples(partial(gather, number), classes_of(labels, self.seed))
        positive = labels.sum(1) > 0
        hard = hardness(data, positive)
        train = Sampler(data.train, positive, hard, self.negatives_per_positive)
        validation = Sampler(data.validation, positive, hard, self.negatives_per_positive)
        return NetworkData(
            SampledBatches(examples, train, self.trainer.batch_size, self.seed),
            SampledBatches(examples, validation, EVALUATION_BATCH, self.seed),
            test=lambda: OrderedBatches(examples, test, EVALUATION_BATCH),
        )


@dataclass
class TrainedNetworks(Trained):
    model: NetworkModel  # the settings, from which the networks are made again
    inputs: Inputs
    outputs: int  # of each network
    weights: list[training.Weights]  # of each network

    def score(self, steps: Steps, rows: np.ndarray) -> np.ndarray:
        """(rows, components) log-odds."""
        torch.set_num_threads(self.model.trainer.threads)
        gather = self.inputs.gatherer(steps)
        columns = []
        for number in range(len(self.weights)):
            network = self.network(number)
            logits = torch.cat([network(*gather(number, piece)) for piece in chunks(rows, 512)])
            columns.append(failure_probabilities(logits).logit(1e-15).numpy())
        scores = np.hstack(columns)
        scores[self.inputs.withheld(steps, rows)] = WITHHELD_SCORE
        return scores

    def network(self, number: int) -> nn.Module:
        """One of the trained networks, ready to predict."""
        arguments = self.model.network_arguments(self.inputs.width(number), self.outputs)
        return training.with_weights(self.model.network_class(**arguments), self.weights[number])

    def extra_inputs(self) -> list[str]:
        return CONTEXT if self.inputs.reads_context else []

    def extra_columns(self, steps: Steps, rows: np.ndarray) -> dict[str, np.ndarray]:
        return self.inputs.extra_columns(steps, rows)
