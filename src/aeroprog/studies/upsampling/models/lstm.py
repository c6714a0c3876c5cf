"""Linear interpolation + LSTM (Section 2.2.2.5), and + Bi-LSTM (Section 2.2.2.6).

kept samples --> linear fill --> standardise --> 5 x LSTM or Bi-LSTM (Eqs. 3 to 8) --> dense

The loss is Eq. 9. Ours: overlapping windows of 128 samples, passing the kept samples through
unchanged, and one network for all channels unless `per_channel` is set, as by trainer=paper.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Annotated, Any

import numpy as np
import pandas as pd
import torch
from pydantic import Field, PositiveInt
from torch import Tensor, nn

from aeroprog.core.model import check_network_number
from aeroprog.errors import UserError, listing
from aeroprog.nn.training import Batches, Weights, weights_of, with_weights
from aeroprog.settings import Schedule
from aeroprog.studies.upsampling.fitted import Model, Trained
from aeroprog.studies.upsampling.models.batches import SquaredError, as_tensor, examples
from aeroprog.studies.upsampling.problem.features import windows
from aeroprog.studies.upsampling.problem.layout import PacketLayout
from aeroprog.studies.upsampling.problem.sampling import Packet, SparseFlight
from aeroprog.studies.upsampling.problem.splits import Flights, Split

if TYPE_CHECKING:
    from aeroprog.nn.lightning import NetworkData, NetworkModule

WINDOWS_AT_ONCE = 128
SHORT_VALIDATION = 256  # windows; when epochs are cut short, validating on all would cost more


class StackedLSTM(nn.Module):
    def __init__(self, *, units: int, layers: int, dropout: float, bidirectional: bool) -> None:
        super().__init__()
        self.lstm = nn.LSTM(
            input_size=1,
            hidden_size=units,
            num_layers=layers,
            batch_first=True,
            dropout=dropout if layers > 1 else 0,
            bidirectional=bidirectional,
        )
        self.dense = nn.Linear(2 * units if bidirectional else units, 1)
        for name, parameter in self.lstm.named_parameters():
            if name.startswith("weight"):
                nn.init.orthogonal_(parameter)
            else:
                nn.init.zeros_(parameter)
            if name.startswith("bias_ih"):  # Keras, which the paper used, opens the forget gate
                nn.init.ones_(parameter[units : 2 * units])

    def forward(self, window: Tensor) -> Tensor:  # (batch, steps), in and out
        states, _ = self.lstm(window.unsqueeze(-1))
        return self.dense(states).squeeze(-1)


@dataclass(kw_only=True)
class LinearThenLSTM(Model):
    bidirectional: bool
    units: PositiveInt
    layers: PositiveInt
    dropout: Annotated[float, Field(ge=0, lt=1)]
    window: Annotated[int, Field(ge=2)]
    per_channel: bool  # a network for each channel, as in the paper
    loss: SquaredError
    trainer: Schedule
    seed: int

    @property
    def sizes(self) -> dict[str, Any]:
        """The network's arguments."""
        return {
            "units": self.units,
            "layers": self.layers,
            "dropout": self.dropout,
            "bidirectional": self.bidirectional,
        }

    def fit(self, data: Split) -> "FittedLSTM":
        from aeroprog.nn.trainer import train

        fitted = self._without_networks(data)
        kind = "Bi-LSTM" if self.bidirectional else "LSTM"
        for number, channels in enumerate(self._groups(data)):
            module, batches = self.lightning(data, number)
            train(module, batches, f"{kind} {channels[0]}" if self.per_channel else kind)
            fitted.networks.append((channels, weights_of(module.network)))
        return fitted

    def lightning(self, data: Split, number: int) -> "tuple[NetworkModule, NetworkData]":
        from aeroprog.nn.lightning import NetworkData, blueprint
        from aeroprog.studies.upsampling.models.lightning import UpsamplingModule

        groups = self._groups(data)
        check_network_number(number, len(groups))
        fitted = self._without_networks(data)

        def windows_of(flights: Flights) -> tuple[Tensor, ...]:
            return fitted.examples(flights, data.layout, groups[number])

        torch.manual_seed(self.seed)
        validation = windows_of(data.validation)
        if self.trainer.max_batches:
            rows = torch.randperm(len(validation[0]))[:SHORT_VALIDATION]
            validation = tuple(tensor[rows] for tensor in validation)
        batches = NetworkData(
            train=Batches(*windows_of(data.train), size=self.trainer.batch_size, shuffle=True),
            validation=Batches(*validation, size=WINDOWS_AT_ONCE),
            test=lambda: Batches(*windows_of(data.test), size=WINDOWS_AT_ONCE),
        )
        return UpsamplingModule(blueprint(StackedLSTM, **self.sizes), self.trainer), batches

    def _groups(self, data: Split) -> list[list[str]]:
        """The channels of each network."""
        channels = data.layout.channels
        if self.per_channel or not channels:
            return [[channel] for channel in channels]
        return [channels]

    def _without_networks(self, data: Split) -> "FittedLSTM":
        """The standardisation of Section 2.2.1, from the training flights."""
        samples = pd.concat(flight[data.layout.channels] for flight in data.train.values())
        spread = samples.std()
        return FittedLSTM(self, samples.mean().to_dict(), spread.where(spread > 0, 1).to_dict(), [])


@dataclass
class FittedLSTM(Trained):
    model: LinearThenLSTM
    mean: dict[str, float]  # by channel, over the training flights
    spread: dict[str, float]
    networks: list[tuple[list[str], Weights]]  # each with the channels that it fills

    @cached_property
    def _ready(self) -> list[tuple[list[str], StackedLSTM]]:
        return [
            (channels, with_weights(StackedLSTM(**self.model.sizes), weights))
            for channels, weights in self.networks
        ]

    def fill(self, flight: SparseFlight) -> list[np.ndarray]:
        fills = [packet.values.copy() for packet in flight.packets]
        for channels, network in self._ready:
            for packet, filled in zip(flight.packets, fills, strict=True):
                for channel, column, rows, counted in self._windows(packet, channels):
                    inputs = as_tensor(self._standard(packet.linear[rows, column], channel))
                    outputs = torch.cat([network(part) for part in inputs.split(WINDOWS_AT_ONCE)])
                    estimate = outputs.double().numpy() * self.spread[channel] + self.mean[channel]
                    unknown = counted & np.isnan(packet.values[rows, column])
                    filled[rows[unknown], column] = estimate[unknown]
        return fills

    def examples(
        self, flights: Flights, layout: PacketLayout, channels: list[str]
    ) -> tuple[Tensor, ...]:
        """Standardised windows of the linear fill and of the truth, with weights."""
        inputs = []
        targets = []
        for flight in flights.values():
            sparse, truths = layout.thin(flight)
            for packet, truth in zip(sparse.packets, truths, strict=True):
                for channel, column, rows, counted in self._windows(packet, channels):
                    wanted = np.where(counted, truth[rows, column], np.nan)
                    inputs.append(self._standard(packet.linear[rows, column], channel))
                    targets.append(self._standard(wanted, channel))
        if not inputs:
            raise UserError(
                f"The training or validation flights have too few samples of {listing(channels)}. "
                "Add flights, or leave it out of dataset.channels."
            )
        return examples(np.concatenate(inputs), np.concatenate(targets))

    def _windows(
        self, packet: Packet, channels: list[str]
    ) -> Iterator[tuple[str, int, np.ndarray, np.ndarray]]:
        """Each channel's name, column and `windows`, none of which crosses a long gap."""
        for column, channel in enumerate(packet.channels):
            if channel not in channels:
                continue
            spans = [span for _, _, span in packet.stretches(column)]
            if spans:
                rows, counted = windows(spans, self.model.window)
                yield channel, column, rows, counted

    def _standard(self, values: np.ndarray, channel: str) -> np.ndarray:
        return (values - self.mean[channel]) / self.spread[channel]
