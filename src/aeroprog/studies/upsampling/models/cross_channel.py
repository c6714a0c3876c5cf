"""Our own model: a ridge filter and a small network correct the linear fill, from all channels."""

from dataclasses import dataclass
from functools import cached_property
from typing import Annotated

import numpy as np
import torch
from pydantic import Field, NonNegativeInt, PositiveInt

from aeroprog.core import journal
from aeroprog.errors import listing
from aeroprog.nn.training import Batches, Weights, fit, weights_of, with_weights
from aeroprog.settings import Schedule
from aeroprog.studies.upsampling.fitted import Model, Trained
from aeroprog.studies.upsampling.models.correction import (
    InputScaler,
    collect,
    fit_ridge,
    root_mean_square,
    safe_gain,
)
from aeroprog.studies.upsampling.models.learning import (
    HardExamples,
    SquaredError,
    as_tensor,
    examples,
)
from aeroprog.studies.upsampling.models.networks import CorrectionMLP
from aeroprog.studies.upsampling.problem.features import (
    Intervals,
    add_corrections,
    describe_intervals,
)
from aeroprog.studies.upsampling.problem.sampling import PacketLayout, SparseFlight
from aeroprog.studies.upsampling.problem.splits import Split

INTERVALS_AT_ONCE = 2048


@dataclass(kw_only=True)
class Corrector:
    """What was learned for one packet."""

    scaler: InputScaler
    ridge: np.ndarray  # (inputs, places, channels)
    sizes: dict[str, int]  # the network's arguments
    weights: Weights
    network_scale: np.ndarray  # per channel: from the network's output to physical units

    @cached_property
    def network(self) -> CorrectionMLP:
        return with_weights(CorrectionMLP(**self.sizes), self.weights)

    def corrections(self, seen: Intervals) -> np.ndarray:
        inputs = self.scaler.inputs(seen)
        learned = _apply(self.network, inputs) * self.network_scale
        total = np.tensordot(inputs, self.ridge, 1) + learned
        return total * self.scaler.familiar(seen, inputs)[:, None, None]


@dataclass(kw_only=True)
class FittedCrossChannel(Trained):
    layout: PacketLayout
    context: int
    correctors: list[Corrector | None]  # per packet; None leaves the linear fill

    def fill(self, flight: SparseFlight) -> list[np.ndarray]:
        fills = [packet.linear for packet in flight.packets]
        for number, corrector in enumerate(self.correctors):
            if corrector and (
                seen := describe_intervals(flight, self.layout, number, self.context)
            ):
                fills[number] = add_corrections(flight.packets[number], corrector.corrections(seen))
        return fills


@dataclass(kw_only=True)
class CrossChannel(Model):
    context: Annotated[int, Field(ge=0, le=32)]  # intervals seen to each side
    units: PositiveInt
    layers: NonNegativeInt
    loss: SquaredError
    trainer: Schedule
    seed: int

    def fit(self, data: Split) -> FittedCrossChannel:
        correctors = [self._fit_packet(data, n) for n in range(len(data.layout.packets))]
        return FittedCrossChannel(layout=data.layout, context=self.context, correctors=correctors)

    def _fit_packet(self, data: Split, number: int) -> Corrector | None:
        layout, channels = data.layout, data.layout.packets[number]
        train, validation = (
            collect(list(flights.values()), layout, number, self.context)
            for flights in (data.train, data.validation)
        )
        if train is None or validation is None:
            journal.current().note(f"Too few samples, so filled linearly: {listing(channels)}.")
            return None
        scaler = InputScaler.fit(train[0])
        inputs, errors = scaler.inputs(train[0]), train[1]
        held_inputs, held_errors = scaler.inputs(validation[0]), validation[1]

        # The ridge filter reaches a precision on smooth channels that gradient descent does not.
        ridge = fit_ridge((inputs, errors), (held_inputs, held_errors))
        ridge *= safe_gain(np.tensordot(held_inputs, ridge, 1), held_errors)
        left = errors - np.tensordot(inputs, ridge, 1)
        held_left = held_errors - np.tensordot(held_inputs, ridge, 1)

        scale = root_mean_square(left, axis=(0, 1))
        sizes = {"units": self.units, "layers": self.layers}
        sizes |= dict(zip(("inputs", "places", "channels"), ridge.shape, strict=True))
        torch.manual_seed(self.seed)
        network = CorrectionMLP(**sizes)
        fit(
            network,
            self.loss,
            self.trainer,
            HardExamples(*examples(inputs, left / scale), self.trainer),
            Batches(*examples(held_inputs, held_left / scale), size=INTERVALS_AT_ONCE),
            f"correction of {listing(channels, 1)}" if len(layout.packets) > 1 else "correction",
        )
        gain = safe_gain(_apply(network, held_inputs) * scale, held_left)
        return Corrector(
            scaler=scaler,
            ridge=ridge,
            sizes=sizes,
            weights=weights_of(network),
            network_scale=gain * scale,
        )


@torch.inference_mode()
def _apply(network: CorrectionMLP, inputs: np.ndarray) -> np.ndarray:
    return torch.cat([network(part) for part in as_tensor(inputs).split(INTERVALS_AT_ONCE)]).numpy()
