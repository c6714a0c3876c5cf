"""The paper's networks: a linear fill, refined by a stacked LSTM or Bi-LSTM."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated

import numpy as np
import pandas as pd
import torch
from pydantic import Field, PositiveInt

from aeroprog.errors import UserError, listing
from aeroprog.nn.training import Batches, Weights, fit, weights_of, with_weights
from aeroprog.settings import Schedule
from aeroprog.studies.upsampling.fitted import Model, Trained
from aeroprog.studies.upsampling.models.learning import SquaredError, as_tensor, examples
from aeroprog.studies.upsampling.models.networks import StackedLSTM
from aeroprog.studies.upsampling.problem.features import windows
from aeroprog.studies.upsampling.problem.sampling import Packet, PacketLayout, SparseFlight
from aeroprog.studies.upsampling.problem.splits import Flights, Split

WINDOWS_AT_ONCE = 128
SHORT_VALIDATION = 256  # windows; when epochs are cut short, validating on all would cost more


@dataclass(kw_only=True)
class LinearThenLSTM(Model):
    bidirectional: bool
    units: PositiveInt
    layers: PositiveInt
    dropout: Annotated[float, Field(ge=0, lt=1)]
    window: Annotated[int, Field(ge=2)]
    per_channel: bool | None  # one network each; None means only under trainer=paper
    loss: SquaredError
    trainer: Schedule
    seed: int

    def network(self) -> StackedLSTM:
        return StackedLSTM(
            units=self.units,
            layers=self.layers,
            dropout=self.dropout,
            bidirectional=self.bidirectional,
        )

    def fit(self, data: Split) -> "FittedLSTM":
        channels = data.layout.channels
        samples = pd.concat(data.train.values())[channels]
        mean, spread = samples.mean(), samples.std()
        fitted = FittedLSTM(self, mean.to_dict(), spread.where(spread > 0, 1).to_dict(), [])
        separate = self.trainer.name == "paper" if self.per_channel is None else self.per_channel
        for group in [[channel] for channel in channels] if separate else [channels]:
            torch.manual_seed(self.seed)
            train = fitted.examples(data.train, data.layout, group)
            validation = fitted.examples(data.validation, data.layout, group)
            if self.trainer.max_batches:
                rows = torch.randperm(len(validation[0]))[:SHORT_VALIDATION]
                validation = tuple(tensor[rows] for tensor in validation)
            network = self.network()
            kind = "Bi-LSTM" if self.bidirectional else "LSTM"
            fit(
                network,
                self.loss,
                self.trainer,
                Batches(*train, size=self.trainer.batch_size, shuffle=True),
                Batches(*validation, size=WINDOWS_AT_ONCE),
                f"{kind} {group[0]}" if separate else kind,
            )
            fitted.networks.append((group, weights_of(network)))
        return fitted


@dataclass
class FittedLSTM(Trained):
    model: LinearThenLSTM
    mean: dict[str, float]  # by channel, over the training flights
    spread: dict[str, float]
    networks: list[tuple[list[str], Weights]]  # each with the channels that it fills

    @cached_property
    def _ready(self) -> list[tuple[list[str], StackedLSTM]]:
        return [(names, with_weights(self.model.network(), w)) for names, w in self.networks]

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
    ) -> tuple[torch.Tensor, ...]:
        """Standardised windows of the linear fill and of the truth, with weights."""
        inputs, targets = [], []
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
            if channel in channels and (spans := [span for *_, span in packet.stretches(column)]):
                yield channel, column, *windows(spans, self.model.window)

    def _standard(self, values: np.ndarray, channel: str) -> np.ndarray:
        return (values - self.mean[channel]) / self.spread[channel]
