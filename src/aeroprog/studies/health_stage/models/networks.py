"""The study's networks, as plain modules."""

import torch
from torch import Tensor, nn

from aeroprog.nn.gru import GRU

ROWS_AT_ONCE = 4096  # outside training batches


class StageGru(nn.Module):
    """The paper's classifier: stacked GRU layers with dropout, and class logits at every step."""

    def __init__(
        self, inputs: int, hidden: int, layers: int, classes: int, dropout: float = 0
    ) -> None:
        super().__init__()
        self.gru = GRU(
            inputs, hidden, layers, batch_first=True, dropout=dropout if layers > 1 else 0
        )
        self.head = nn.Sequential(nn.Dropout(dropout), nn.Linear(hidden, classes))

    def forward(self, x: Tensor, state: Tensor | None = None) -> tuple[Tensor, Tensor]:
        """Logits (batch, steps, classes) and the last state (layers, batch, hidden)."""
        hidden, state = self.gru(x, state)
        return self.head(hidden), state


class LifeMixture(nn.Module):
    """Remaining life as a mixture of log-logistic distributions, from several small networks.

    Each first projects its inputs onto a few linear health indices. Many sensors see the same
    wear, and a fleet has few removals, so this narrow layer keeps it from memorising units.
    """

    def __init__(
        self, inputs: int, indices: int, hidden: int, components: int, members: int
    ) -> None:
        super().__init__()
        sizes = [(inputs, indices), (indices, hidden), (hidden, hidden), (hidden, 3 * components)]
        self.weights = nn.ParameterList(
            (2 * torch.rand(members, n, m) - 1) / n**0.5 for n, m in sizes
        )
        self.biases = nn.ParameterList(
            (2 * torch.rand(members, 1, m) - 1) / n**0.5 for n, m in sizes
        )

    def forward(self, x: Tensor, times: Tensor) -> Tensor:
        """Each member's probability of a removal by `times`: (members, batch, times).

        `x` is (batch, inputs). `times` is (batch, times) or (1, times), where 1 is stage 0's edge.
        """
        for layer, (weight, bias) in enumerate(zip(self.weights, self.biases, strict=True)):
            x = (nn.functional.silu(x) if layer > 1 else x) @ weight + bias
        share, centre, sharpness = x[..., None].chunk(3, dim=2)
        # The offset keeps the spread from vanishing at the end of life.
        log_time = (times[:, None] + 0.15).log()
        return (share.softmax(2) * ((log_time - centre) * (sharpness + 2).exp()).sigmoid()).sum(2)
