"""AE-BGRU, the paper's model without its convolution (Dangut et al., 2023, Section 3.1).

counts --> autoencoder --> code, error --> BGRU --> merge --> logits

The autoencoder is Eqs. 2 to 4, in encoder.py. The BGRU is Eqs. 5 and 7 to 9 and its merge Eq. 10,
in merged_gru.py. The output layer is Eq. 6.
The loss is Eq. 11 with its exponent corrected: -w (1 - p) ** gamma ln p.

Ours: the layer sizes, the window with one output at its end, passing on the error beside the code,
whitening both, and the detector's gate being optional.
"""

from dataclasses import dataclass
from typing import Any

from pydantic import PositiveInt
from torch import Tensor, nn

from aeroprog.settings import MergeMode, Share
from aeroprog.studies.rare_failure.models.encoder import CodeWindows, Encoder
from aeroprog.studies.rare_failure.models.merged_gru import MergedGRU
from aeroprog.studies.rare_failure.models.network_model import NetworkModel, Size
from aeroprog.studies.rare_failure.problem.features import Task


class AeBgruNetwork(nn.Module):
    def __init__(self, inputs: int, outputs: int, hidden: int, merge_mode: MergeMode) -> None:
        super().__init__()
        self.recurrent = MergedGRU(inputs, hidden, merge_mode)
        self.output = nn.Linear(self.recurrent.width, outputs)

    def forward(self, windows: Tensor, position: Tensor | None = None) -> Tensor:
        """(rows, steps, code + 1) → (rows, outputs) logits. `position` is as in `MergedGRU`."""
        return self.output(self.recurrent(windows, position))


@dataclass(kw_only=True)
class AeBgru(NetworkModel):
    network_class = AeBgruNetwork

    window: Size
    encoder_sizes: list[Size]
    encoder_rows: PositiveInt
    encoder_epochs: PositiveInt | None
    gate: Share | None
    hidden: Size
    merge_mode: MergeMode = "concat"

    def fit_inputs(self, data: Task) -> CodeWindows:
        """The first stage: an autoencoder of healthy steps."""
        encoder = Encoder.fit(
            data,
            sizes=self.encoder_sizes,
            rows=self.encoder_rows,
            schedule=self.trainer,
            max_epochs=self.encoder_epochs,
            seed=self.seed,
        )
        return CodeWindows.fit(data, encoder, self.window, self.gate)

    def network_settings(self) -> dict[str, Any]:
        return {"hidden": self.hidden, "merge_mode": self.merge_mode}
