"""Drop-in `nn.Conv1d` and `nn.MaxPool1d` that are faster on sequences stored step by step.

A (rows, steps, channels) tensor, once transposed, is a one-row image in channels-last order.
PyTorch's 2-D kernels read that where it lies, while its 1-D ones would copy it first.
"""

from typing import Any

from torch import Tensor, nn
from torch.nn import functional


class Conv1d(nn.Conv1d):
    """`nn.Conv1d` with the same arguments, parameters and results."""

    def forward(self, input: Tensor) -> Tensor:
        if self.padding_mode != "zeros":
            return super().forward(input)
        image = functional.conv2d(
            input.unsqueeze(-2),
            self.weight.unsqueeze(-2),
            self.bias,
            stride=_in_2d(self.stride),
            padding=self.padding if isinstance(self.padding, str) else _in_2d(self.padding, 0),
            dilation=_in_2d(self.dilation),
            groups=self.groups,
        )
        return image.squeeze(-2)


class MaxPool1d(nn.MaxPool1d):
    """`nn.MaxPool1d` with the same arguments and results."""

    def forward(self, input: Tensor) -> Any:
        if self.return_indices:
            return super().forward(input)
        image = functional.max_pool2d(
            input.unsqueeze(-2),
            kernel_size=_in_2d(self.kernel_size),
            stride=_in_2d(self.stride),
            padding=_in_2d(self.padding, 0),
            dilation=_in_2d(self.dilation),
            ceil_mode=self.ceil_mode,
        )
        return image.squeeze(-2)


def same_padding(kernel: int, dilation: int) -> int | str:
    """The padding that keeps a sequence's length at stride 1.

    It is a number wherever both ends need the same, because PyTorch refuses "same" with a stride.
    """
    total = dilation * (kernel - 1)
    return total // 2 if total % 2 == 0 else "same"


def _in_2d(value: int | tuple[int, ...], across_rows: int = 1) -> tuple[int, int]:
    """A 1-D layer's argument, for an image of one row."""
    return across_rows, value if isinstance(value, int) else value[0]
