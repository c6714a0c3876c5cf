"""The paper's stacked LSTM, and our network that corrects a linear fill."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F


class StackedLSTM(nn.Module):
    """Maps a linearly filled window to the true one, both (batch, steps) and standardised."""

    def __init__(self, *, units: int, layers: int, dropout: float, bidirectional: bool) -> None:
        super().__init__()
        self.lstm = nn.LSTM(
            1,
            units,
            layers,
            batch_first=True,
            dropout=dropout if layers > 1 else 0,
            bidirectional=bidirectional,
        )
        self.dense = nn.Linear(units * (1 + bidirectional), 1)
        for name, parameter in self.lstm.named_parameters():
            if name.startswith("weight"):
                nn.init.orthogonal_(parameter)
            else:
                nn.init.zeros_(parameter)
            if name.startswith("bias_ih"):  # Keras, which the paper used, opens the forget gate
                nn.init.ones_(parameter[units : 2 * units])

    def forward(self, window: Tensor) -> Tensor:
        return self.dense(self.lstm(window.unsqueeze(-1))[0]).squeeze(-1)


class CorrectionMLP(nn.Module):
    """Maps an interval's standardised inputs to corrections, (batch, places, channels).

    It starts at zero, so an untrained network changes nothing.
    """

    def __init__(self, *, inputs: int, places: int, channels: int, units: int, layers: int) -> None:
        super().__init__()
        self.shape = places, channels
        self.first = nn.Linear(2 * inputs, units)
        self.hidden = nn.ModuleList(nn.Linear(units, units) for _ in range(layers))
        self.last = nn.Linear(units + inputs, places * channels)
        nn.init.zeros_(self.last.weight)
        nn.init.zeros_(self.last.bias)

    def forward(self, inputs: Tensor) -> Tensor:
        # Manoeuvres dwarf steady flight: a compressed copy lets the network see both.
        compressed = inputs.abs().log1p().copysign(inputs)
        state = F.silu(self.first(torch.cat([inputs, compressed], dim=1)))
        for layer in self.hidden:
            state = state + F.silu(layer(state))
        return self.last(torch.cat([state, inputs], dim=1)).unflatten(1, self.shape)
