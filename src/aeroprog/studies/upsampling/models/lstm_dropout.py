"""`nn.LSTM`, with a quicker dropout on the CPU, where torch's takes a sixth of a training step."""

import math

import torch
from torch import Tensor, nn

LEVELS = 2**16  # of one random draw


def lstm_states(lstm: nn.LSTM, inputs: Tensor) -> Tensor:
    """The last layer's states. Both are (batch, steps, features)."""
    if not (lstm.training and lstm.dropout and inputs.is_cpu):
        return lstm(inputs)[0]
    directions = 2 if lstm.bidirectional else 1
    start = inputs.new_zeros(directions, len(inputs), lstm.hidden_size)
    parameters = tuple(lstm.parameters())
    each = len(parameters) // lstm.num_layers
    states = inputs.transpose(0, 1)
    for layer in range(lstm.num_layers):
        if layer:
            states = dropout(states, lstm.dropout)
        states, _, _ = torch.lstm(
            states,
            (start, start),
            parameters[layer * each : (layer + 1) * each],
            has_biases=True,
            num_layers=1,
            dropout=0.0,
            train=True,
            bidirectional=lstm.bidirectional,
            batch_first=False,
        )
    return states.transpose(0, 1)


def dropout(values: Tensor, share: float) -> Tensor:
    """Torch spends 64 random bits on each value. Here they serve four."""
    bits = torch.empty(math.ceil(values.numel() / 4), dtype=torch.int64).random_(-(2**63), None)
    draws = bits.view(torch.int16)[: values.numel()].view(values.shape)
    is_kept = draws >= int(share * LEVELS) - LEVELS // 2
    return values * is_kept.to(values.dtype).div_(1 - share)
