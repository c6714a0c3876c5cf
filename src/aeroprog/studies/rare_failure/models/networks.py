"""The paper's network, as a plain module."""

from collections.abc import Callable

import torch
from torch import Tensor, nn
from torch.nn import functional

from aeroprog.nn.gru import GRU
from aeroprog.settings import MergeMode

_MERGES: dict[str, Callable[[Tensor, Tensor], Tensor]] = {
    "concat": lambda forward, backward: torch.cat([forward, backward], -1),
    "sum": torch.add,
    "mul": torch.mul,
    "avg": lambda forward, backward: (forward + backward) / 2,
}


class WindowNetwork(nn.Module):
    """An optional convolution and pooling, then a GRU in one or both directions, then logits."""

    def __init__(
        self,
        inputs: int,
        hidden: int,
        outputs: int,
        merge_mode: MergeMode,
        convolution: nn.Conv1d | None = None,
        pool: int = 1,
    ) -> None:
        super().__init__()
        self.merge_mode, self.convolution, self.pool = merge_mode, convolution, pool
        width = convolution.out_channels if convolution else inputs
        self.gru = GRU(width, hidden, bidirectional=merge_mode in _MERGES)
        self.output = nn.Linear(hidden * (2 if merge_mode == "concat" else 1), outputs)

    def forward(self, windows: Tensor, position: Tensor | None = None) -> Tensor:
        """(rows, steps, inputs) → (rows, outputs).

        Each direction reads the whole window. With `position`, each reads up to that step only.
        """
        if self.convolution:
            # As a one-row image in channels-last order, the windows need no copying.
            image = windows.transpose(1, 2).unsqueeze(2)
            weight, spread = self.convolution.weight.unsqueeze(2), self.convolution.dilation[0]
            image = functional.conv2d(image, weight, self.convolution.bias, 1, "same", (1, spread))
            image = functional.max_pool2d(image, (1, self.pool), ceil_mode=True).relu()
            windows = image.squeeze(2).transpose(1, 2)
        sequence = windows.transpose(0, 1)
        reverse = self.merge_mode == "backward"
        states, last = self.gru(sequence.flip(0) if reverse else sequence)
        if position is not None:
            states = states.flip(0) if reverse else states
            at_step = states[position // self.pool, torch.arange(len(position))]
            last = at_step.unflatten(1, (len(last), -1)).transpose(0, 1)
        return self.output(_MERGES[self.merge_mode](*last) if len(last) == 2 else last[0])
