"""A GRU in one or both directions, and their merge (Dangut et al., 2023, Section 3.1.2).

window --> forward GRU  --+
       --> backward GRU --+--> concat, sum, mul or avg

A cell is Eqs. 7 to 9, in PyTorch's form: the reset gate acts after the recurrent product, where
Eq. 9 has it before. The merge is Eqs. 5 and 10, with the three others that the text names.
"""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor, nn

from aeroprog.nn.gru import GRU
from aeroprog.settings import MergeMode

MERGES: dict[str, Callable[[Tensor, Tensor], Tensor]] = {
    "concat": lambda forward, backward: torch.cat([forward, backward], -1),
    "sum": lambda forward, backward: forward + backward,
    "mul": lambda forward, backward: forward * backward,
    "avg": lambda forward, backward: (forward + backward) / 2,
}


class MergedGRU(nn.Module):
    """Sums up a window in `width` numbers. Further `arguments`, such as num_layers, go to `GRU`."""

    def __init__(self, inputs: int, hidden: int, merge_mode: MergeMode, **arguments: Any) -> None:
        super().__init__()
        self.merge_mode = merge_mode
        self.width = 2 * hidden if merge_mode == "concat" else hidden
        self.gru = GRU(inputs, hidden, bidirectional=merge_mode in MERGES, **arguments)

    def forward(self, windows: Tensor, position: Tensor | None = None) -> Tensor:
        """(rows, steps, inputs) → (rows, width).

        Each direction reads the whole window. The toy series gives a (rows,) `position`, and each
        direction then reads from its own end up to that step.
        """
        sequence = windows.transpose(0, 1)
        if self.merge_mode == "backward":
            sequence = sequence.flip(0)
            if position is not None:
                position = len(sequence) - 1 - position
        states, last = self.gru(sequence)  # `last` ends with the top layer's directions
        if position is not None:
            at_position = states[position, torch.arange(len(position))]
            last = at_position.split(self.gru.hidden_size, dim=1)
        if not self.gru.bidirectional:
            return last[-1]
        forward, backward = last[-2:]
        return MERGES[self.merge_mode](forward, backward)
