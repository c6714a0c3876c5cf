"""Linear interpolation + LSTM (Section 2.2.2.5), and + Bi-LSTM (Section 2.2.2.6).

kept samples --> linear fill --> scale --> 5 x LSTM or Bi-LSTM (Eqs. 3 to 8) --> dense --> unscale

The loss is Eq. 9, and each channel has its own network. Ours: overlapping windows, and passing
the kept samples through unchanged. Ours too, and off under trainer=paper: `gain` and `centred`.
Under `dataset.inputs=all`, the first layer also reads the other channels.
"""

import math
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Annotated, Any

import numpy as np
import pandas as pd
import torch
from pydantic import Field, PositiveFloat, PositiveInt
from torch import Tensor, nn

from aeroprog.core.model import check_network_number
from aeroprog.errors import UserError, listing
from aeroprog.nn.training import Batches, Weights, with_weights
from aeroprog.settings import Schedule
from aeroprog.studies.upsampling.fitted import Model, Trained
from aeroprog.studies.upsampling.models.batches import HardExamples, SquaredError, shortened
from aeroprog.studies.upsampling.models.lstm_dropout import lstm_states
from aeroprog.studies.upsampling.models.lstm_others import (
    OtherChannels,
    others_around,
    others_in,
)
from aeroprog.studies.upsampling.models.lstm_windows import (
    Centred,
    Scaling,
    Standardised,
    Thinned,
    rows_of,
    thin,
    windows_of,
)
from aeroprog.studies.upsampling.problem.sampling import Packet, SparseFlight
from aeroprog.studies.upsampling.problem.splits import Split

if TYPE_CHECKING:
    from aeroprog.nn.lightning import NetworkData, NetworkModule

WINDOWS_AT_ONCE = 128
SHORT_VALIDATION = 384  # windows; when epochs are cut short, validating on all would cost more
STEPS_PER_MINUTE = 2400  # of the default Bi-LSTM, roughly, on one core


class StackedLSTM(nn.Module):
    def __init__(
        self,
        *,
        units: int,
        layers: int,
        dropout: float,
        bidirectional: bool,
        gain: float = 1,
        inputs: int = 1,
    ) -> None:
        super().__init__()
        self.lstm = nn.LSTM(
            input_size=inputs,
            hidden_size=units,
            num_layers=layers,
            batch_first=True,
            dropout=dropout if layers > 1 else 0,
            bidirectional=bidirectional,
        )
        self.dense = nn.Linear(2 * units if bidirectional else units, 1)
        for name, parameter in self.lstm.named_parameters():
            if name.startswith("weight"):
                between_layers = name.startswith("weight_ih") and "_l0" not in name
                nn.init.orthogonal_(parameter, gain if between_layers else 1)
            else:
                nn.init.zeros_(parameter)
            if name.startswith("bias_ih"):  # Keras, which the paper used, opens the forget gate
                nn.init.ones_(parameter[units : 2 * units])

    def forward(self, window: Tensor) -> Tensor:  # (batch, steps[, inputs]) to (batch, steps)
        inputs = window.unsqueeze(-1) if window.ndim == 2 else window
        states = lstm_states(self.lstm, inputs)
        return self.dense(states).squeeze(-1)


@dataclass(kw_only=True)
class LinearThenLSTM(Model):
    bidirectional: bool
    units: PositiveInt
    layers: PositiveInt
    dropout: Annotated[float, Field(ge=0, lt=1)]
    window: Annotated[int, Field(ge=2)]
    per_channel: bool  # a network for each channel, as in the paper
    gain: PositiveFloat = 1  # of the first weights between layers; at 1, each shrinks the signal
    centred: bool = False  # learn the linear fill's error on `Centred` windows, the hard ones most
    max_networks: PositiveInt = 20  # more are refused, since each takes its time
    loss: SquaredError
    trainer: Schedule
    seed: int

    def fit(self, data: Split) -> "FittedLSTM":
        from aeroprog.studies.upsampling.models.side_by_side import processes_for, train_each

        groups = self._groups(data)
        self._refuse_too_many(len(groups))
        task = self._task(data)
        untrained = ((*self._lightning(task, group), self._name(group)) for group in groups)
        weights = train_each(untrained, len(groups), processes_for(len(groups), self.trainer))
        task.fitted.networks = list(zip(groups, weights, strict=True))
        return task.fitted

    def lightning(self, data: Split, number: int) -> "tuple[NetworkModule, NetworkData]":
        groups = self._groups(data)
        check_network_number(number, len(groups))
        return self._lightning(self._task(data), groups[number])

    def _groups(self, data: Split) -> list[list[str]]:
        """The channels of each network."""
        channels = data.layout.channels
        if self.per_channel or not channels:
            return [[channel] for channel in channels]
        return [channels]

    def _name(self, channels: list[str]) -> str:
        kind = "Bi-LSTM" if self.bidirectional else "LSTM"
        return f"{kind} {channels[0]}" if self.per_channel else kind

    def _refuse_too_many(self, networks: int) -> None:
        if networks <= self.max_networks:
            return
        cost = "days"
        if self.trainer.max_batches:
            steps = networks * self.trainer.epochs * self.trainer.max_batches
            cost = f"about {math.ceil(steps / STEPS_PER_MINUTE):,} minutes"
        raise UserError(
            f"A network for each of {networks} channels can take {cost} on one core. Use "
            "model=auto, or name fewer in dataset.channels. To train them all, set "
            f"model.max_networks={networks}."
        )

    def _task(self, data: Split) -> "_Task":
        layout = data.layout
        train = thin(data.train, layout, range(layout.factor if self.centred else 1))
        samples = pd.concat(flight[layout.channels] for flight in data.train.values())
        spread = samples.std()
        fitted = FittedLSTM(self, samples.mean().to_dict(), spread.where(spread > 0, 1).to_dict())
        if self.centred:
            for channel in layout.channels:
                fitted.centred[channel] = Centred.fit(windows_of(train, channel, self.window))
        if data.inputs == "all" and len(layout.channels + layout.full_rate) > 1:
            for channel in layout.channels:
                names = layout.others(channel)
                fitted.others[channel] = OtherChannels.fit(train, channel, names, self.window)
        return _Task(data, fitted, train, thin(data.validation, layout))

    def _lightning(self, task: "_Task", channels: list[str]) -> "tuple[NetworkModule, NetworkData]":
        from aeroprog.nn.lightning import NetworkData, blueprint
        from aeroprog.studies.upsampling.models.lightning import CentredModule, UpsamplingModule

        def test_batches() -> Batches:
            test = task.fitted.examples(thin(task.data.test, task.data.layout), channels)
            return Batches(*test, size=WINDOWS_AT_ONCE)

        torch.manual_seed(self.seed)
        train = task.fitted.examples(task.train, channels)
        validation = task.fitted.examples(task.validation, channels)
        if self.trainer.max_batches:
            validation = shortened(*validation, count=SHORT_VALIDATION)
        batches = NetworkData(
            train=(
                HardExamples(*train, self.trainer)
                if self.centred
                else Batches(*train, size=self.trainer.batch_size, shuffle=True)
            ),
            validation=Batches(*validation, size=WINDOWS_AT_ONCE),
            test=test_batches,
        )
        module = CentredModule if self.centred else UpsamplingModule
        return module(blueprint(StackedLSTM, **task.fitted.sizes), self.trainer), batches


@dataclass
class FittedLSTM(Trained):
    model: LinearThenLSTM
    mean: dict[str, float]  # by channel, over the training flights
    spread: dict[str, float]
    networks: list[tuple[list[str], Weights]] = field(default_factory=list)  # with their channels
    centred: dict[str, Centred] = field(default_factory=dict)  # by channel, if the model is
    others: dict[str, OtherChannels] = field(default_factory=dict)  # likewise, if it reads them

    @property
    def sizes(self) -> dict[str, Any]:
        """The networks' arguments."""
        return {
            "units": self.model.units,
            "layers": self.model.layers,
            "dropout": self.model.dropout,
            "bidirectional": self.model.bidirectional,
            "gain": self.model.gain,
            "inputs": 1 + max((len(other.spread) for other in self.others.values()), default=0),
        }

    @cached_property
    def _ready(self) -> dict[str, StackedLSTM]:
        ready: dict[str, StackedLSTM] = {}
        for channels, weights in self.networks:
            ready |= dict.fromkeys(channels, with_weights(StackedLSTM(**self.sizes), weights))
        return ready

    def fill(self, flight: SparseFlight) -> list[np.ndarray]:
        torch.set_num_threads(self.model.trainer.threads)
        return [self._fill_packet(flight, packet) for packet in flight.packets]

    def reads_other_channels(self) -> bool:
        return bool(self.others)

    def examples(self, thinned: Thinned, channels: list[str]) -> tuple[Tensor, Tensor, Tensor]:
        """Scaled inputs, targets and weights, each (windows, steps)."""
        parts = [self._examples(thinned, channel) for channel in channels]
        inputs, targets, weights = (torch.cat(part) for part in zip(*parts, strict=True))
        if len(inputs) == 0:
            raise UserError(
                f"The training or validation flights have too few samples of {listing(channels)}. "
                "Add flights, or leave it out of dataset.channels."
            )
        return inputs, targets, weights

    def _examples(self, thinned: Thinned, channel: str) -> tuple[Tensor, Tensor, Tensor]:
        scaling = self._scaling(channel)
        seen = windows_of(thinned, channel, self.model.window)
        inputs, targets, weights = scaling.examples(seen)
        if self.others:
            others = self.others[channel]
            around = others_in(thinned, channel, others.names, self.model.window)
            inputs = others.beside(inputs, around, scaling.size(seen.linear))
        return inputs, targets, weights

    @torch.inference_mode()
    def _fill_packet(self, flight: SparseFlight, packet: Packet) -> np.ndarray:
        filled = packet.values.copy()
        for column, channel in enumerate(packet.channels):
            rows, counted = rows_of(packet, column, self.model.window)
            if len(rows) == 0:
                continue
            scaling = self._scaling(channel)
            linear = packet.linear[rows, column]
            inputs = scaling.inputs(linear)
            if self.others:
                others = self.others[channel]
                around = others_around(flight, others.names, packet.time[rows])
                inputs = others.beside(inputs, around, scaling.size(linear))
            parts = inputs.split(WINDOWS_AT_ONCE)
            outputs = torch.cat([self._ready[channel](part) for part in parts])
            estimate = scaling.estimate(linear, outputs.double().numpy())
            unknown = counted & np.isnan(packet.values[rows, column])
            filled[rows[unknown], column] = estimate[unknown]
        return filled

    def _scaling(self, channel: str) -> Scaling:
        if self.model.centred:
            return self.centred[channel]
        return Standardised(mean=self.mean[channel], spread=self.spread[channel])


@dataclass(frozen=True)
class _Task:
    """What the networks of one fit share: the flights are thinned once."""

    data: Split
    fitted: FittedLSTM
    train: Thinned
    validation: Thinned
