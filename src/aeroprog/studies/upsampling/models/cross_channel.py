"""Our own model: a ridge filter and a small network correct the linear fill, from all channels.

                    +--> ridge filter --> x gain --+
an interval's  -----+                              +--> add to the linear fill
surroundings        +--> network -------> x gain --+

The network learns what the ridge filter leaves. Each gain, from 0 to 1 per channel, is fitted on
validation flights. Each packet of channels has a filter and a network of its own. Under
`dataset.inputs=paper` each channel has, and they see that channel alone.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Annotated

import numpy as np
import torch
from pydantic import Field, NonNegativeInt, PositiveInt
from torch import Tensor, nn
from torch.nn.functional import silu

from aeroprog.core import journal
from aeroprog.core.model import check_network_number
from aeroprog.errors import UserError, listing
from aeroprog.nn.training import Batches, Weights, weights_of, with_weights
from aeroprog.settings import Schedule
from aeroprog.studies.upsampling.fitted import Model, Separately, Trained
from aeroprog.studies.upsampling.models.batches import (
    HardExamples,
    SquaredError,
    as_tensor,
    examples,
)
from aeroprog.studies.upsampling.models.ridge import (
    InputScaler,
    collect,
    fit_ridge,
    root_mean_square,
    safe_gain,
)
from aeroprog.studies.upsampling.problem.features import (
    Intervals,
    add_corrections,
    describe_intervals,
)
from aeroprog.studies.upsampling.problem.layout import PacketLayout
from aeroprog.studies.upsampling.problem.sampling import SparseFlight
from aeroprog.studies.upsampling.problem.splits import Split

if TYPE_CHECKING:
    from aeroprog.nn.lightning import NetworkData, NetworkModule

INTERVALS_AT_ONCE = 2048


class CorrectionMLP(nn.Module):
    """It starts at zero, so an untrained network changes nothing."""

    def __init__(self, *, inputs: int, places: int, channels: int, units: int, layers: int) -> None:
        super().__init__()
        self.shape = (places, channels)
        self.first = nn.Linear(2 * inputs, units)
        self.hidden = nn.ModuleList(nn.Linear(units, units) for _ in range(layers))
        self.last = nn.Linear(units + inputs, places * channels)
        nn.init.zeros_(self.last.weight)
        nn.init.zeros_(self.last.bias)

    def forward(self, inputs: Tensor) -> Tensor:  # (batch, inputs) to (batch, places, channels)
        # Manoeuvres dwarf steady flight: a compressed copy lets the network see both.
        compressed = inputs.abs().log1p().copysign(inputs)
        state = silu(self.first(torch.cat([inputs, compressed], dim=1)))
        for layer in self.hidden:
            state = state + silu(layer(state))
        return self.last(torch.cat([state, inputs], dim=1)).unflatten(1, self.shape)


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
            if corrector is None:
                continue
            seen = describe_intervals(flight, self.layout, number, self.context)
            if seen is not None:
                fills[number] = add_corrections(flight.packets[number], corrector.corrections(seen))
        return fills

    def reads_other_channels(self) -> bool:
        return len(self.layout.channels + self.layout.full_rate) > 1


@dataclass(frozen=True, kw_only=True)
class _AfterRidge:
    """One packet's ridge filter, and the inputs and remaining errors that it leaves to learn."""

    scaler: InputScaler
    ridge: np.ndarray
    train: tuple[np.ndarray, np.ndarray]
    validation: tuple[np.ndarray, np.ndarray]
    scale: np.ndarray  # per channel, the size of the remaining errors in training


@dataclass(kw_only=True)
class CrossChannel(Model):
    context: Annotated[int, Field(ge=0, le=32)]  # intervals seen to each side
    units: PositiveInt
    layers: NonNegativeInt
    loss: SquaredError
    trainer: Schedule
    seed: int

    def fit(self, data: Split) -> Trained:
        if data.inputs != "paper":
            return self._fit_together(data, several=len(data.layout.packets) > 1)
        methods: dict[str, Trained] = {}
        for channel in data.layout.channels:
            methods[channel] = self._fit_together(_alone(data, channel), several=True)
        return Separately(methods)

    def lightning(self, data: Split, number: int) -> "tuple[NetworkModule, NetworkData]":
        packet = number
        if data.inputs == "paper":
            check_network_number(number, len(data.layout.channels))
            data = _alone(data, data.layout.channels[number])
            packet = 0
        check_network_number(packet, len(data.layout.packets))
        task = self._fit_ridge(data, packet)
        if task is None:
            raise UserError(f"Network {number} has too few samples to learn from. Add flights.")
        return self._lightning(task, data, packet)

    def _fit_together(self, data: Split, several: bool) -> FittedCrossChannel:
        """`several` says that the job has several networks, whose curves need names."""
        packets = range(len(data.layout.packets))
        correctors = [self._fit_packet(data, number, several) for number in packets]
        return FittedCrossChannel(layout=data.layout, context=self.context, correctors=correctors)

    def _fit_packet(self, data: Split, number: int, several: bool) -> Corrector | None:
        from aeroprog.nn.trainer import train

        channels = data.layout.packets[number]
        task = self._fit_ridge(data, number)
        if task is None:
            journal.current().note(f"Too few samples, so filled linearly: {listing(channels)}.")
            return None
        module, batches = self._lightning(task, data, number)
        train(module, batches, f"correction of {listing(channels, 1)}" if several else "correction")
        inputs, remaining = task.validation
        gain = safe_gain(_apply(module.network, inputs) * task.scale, remaining)
        return Corrector(
            scaler=task.scaler,
            ridge=task.ridge,
            sizes=self._sizes(task),
            weights=weights_of(module.network),
            network_scale=gain * task.scale,
        )

    def _fit_ridge(self, data: Split, number: int) -> _AfterRidge | None:
        """The filter reaches a precision on smooth channels that gradient descent does not."""
        train = collect(list(data.train.values()), data.layout, number, self.context)
        validation = collect(list(data.validation.values()), data.layout, number, self.context)
        if train is None or validation is None:
            return None
        seen, errors = train
        held_seen, held_errors = validation
        scaler = InputScaler.fit(seen)
        inputs = scaler.inputs(seen)
        held_inputs = scaler.inputs(held_seen)
        ridge = fit_ridge((inputs, errors), (held_inputs, held_errors))
        ridge *= safe_gain(np.tensordot(held_inputs, ridge, 1), held_errors)
        remaining = errors - np.tensordot(inputs, ridge, 1)
        return _AfterRidge(
            scaler=scaler,
            ridge=ridge,
            train=(inputs, remaining),
            validation=(held_inputs, held_errors - np.tensordot(held_inputs, ridge, 1)),
            scale=root_mean_square(remaining, axis=(0, 1)),
        )

    def _lightning(
        self, task: _AfterRidge, data: Split, number: int
    ) -> "tuple[NetworkModule, NetworkData]":
        from aeroprog.nn.lightning import NetworkData, blueprint
        from aeroprog.studies.upsampling.models.lightning import CorrectionModule

        def tensors(inputs: np.ndarray, remaining: np.ndarray) -> tuple[Tensor, Tensor, Tensor]:
            return examples(inputs, remaining / task.scale)

        def test_batches() -> Batches:
            test = collect(list(data.test.values()), data.layout, number, self.context)
            if test is None:
                raise UserError(f"The test flights have no samples for network {number}.")
            seen, errors = test
            inputs = task.scaler.inputs(seen)
            remaining = errors - np.tensordot(inputs, task.ridge, 1)
            return Batches(*tensors(inputs, remaining), size=INTERVALS_AT_ONCE)

        batches = NetworkData(
            train=HardExamples(*tensors(*task.train), self.trainer),
            validation=Batches(*tensors(*task.validation), size=INTERVALS_AT_ONCE),
            test=test_batches,
        )
        torch.manual_seed(self.seed)
        network = blueprint(CorrectionMLP, **self._sizes(task))
        return CorrectionModule(network, self.trainer), batches

    def _sizes(self, task: _AfterRidge) -> dict[str, int]:
        inputs, places, channels = task.ridge.shape
        sizes = {"inputs": inputs, "places": places, "channels": channels}
        return sizes | {"units": self.units, "layers": self.layers}


def _alone(data: Split, channel: str) -> Split:
    return replace(data, layout=data.layout.alone(channel))


@torch.inference_mode()
def _apply(network: nn.Module, inputs: np.ndarray) -> np.ndarray:
    return torch.cat([network(part) for part in as_tensor(inputs).split(INTERVALS_AT_ONCE)]).numpy()
