"""A dense autoencoder, and its loss."""

from collections.abc import Callable, Sequence
from itertools import pairwise

from torch import Tensor, nn

from aeroprog.nn.training import Batch

Activation = Callable[[], nn.Module]


def dense(sizes: Sequence[int], activation: Activation, last: Activation) -> nn.Sequential:
    """Linear layers through `sizes`, with `activation` between them and `last` at the end."""
    layers: list[nn.Module] = []
    for inputs, outputs in pairwise(sizes):
        layers += [nn.Linear(inputs, outputs), activation()]
    return nn.Sequential(*layers[:-1], last())


class Autoencoder(nn.Module):
    """`sizes` runs from the input to the code; the decoder mirrors it."""

    def __init__(
        self, sizes: Sequence[int], hidden: Activation, code: Activation, output: Activation
    ) -> None:
        super().__init__()
        self.encoder = dense(sizes, hidden, code)
        self.decoder = dense(sizes[::-1], hidden, output)

    def forward(self, rows: Tensor) -> tuple[Tensor, Tensor]:
        """(rows, inputs) → the code, and each row's mean squared reconstruction error."""
        code = self.encoder(rows)
        return code, (self.decoder(code) - rows).square().mean(-1)


def reconstruction_loss(network: Autoencoder, batch: Batch) -> Tensor:
    """The mean error of a batch `(rows,)`."""
    return network(batch[0])[1].mean()
