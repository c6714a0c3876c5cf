"""AE-CNN-BGRU, the paper's model (Dangut et al., 2023, Section 3.2.1 and Figure 5).

counts --> autoencoder --> code, error --> Conv1d --> max pool --> BGRU --> merge --> logits

The autoencoder is Eqs. 2 to 4, in encoder.py. The convolution is Section 3.1.3. The BGRU is
Eqs. 5 and 7 to 9 and its merge Eq. 10, in merged_gru.py. The output layer is Eq. 6.
The loss is Eq. 11 with its exponent corrected: -w (1 - p) ** gamma ln p.

Ours: the layer sizes, the window with one output at its end, passing on the error beside the code,
whitening both, and the detector's gate being optional.
"""

from dataclasses import dataclass
from typing import Any, cast

from pydantic import PositiveInt
from torch import Tensor, nn

from aeroprog.nn.convolution import Conv1d, MaxPool1d, same_padding
from aeroprog.settings import MergeMode, Share
from aeroprog.studies.rare_failure.models.encoder import CodeWindows, Encoder
from aeroprog.studies.rare_failure.models.merged_gru import MergedGRU
from aeroprog.studies.rare_failure.models.network_model import NetworkModel, Size
from aeroprog.studies.rare_failure.problem.features import Task


class AeCnnBgruNetwork(nn.Module):
    def __init__(
        self,
        inputs: int,
        outputs: int,
        filters: int,
        kernel: int,
        dilation: int,
        pool: int,
        hidden: int,
        merge_mode: MergeMode,
    ) -> None:
        super().__init__()
        padding = same_padding(kernel, dilation)
        self.convolution = Conv1d(inputs, filters, kernel, dilation=dilation, padding=padding)
        self.pool = MaxPool1d(pool, ceil_mode=True)
        self.recurrent = MergedGRU(filters, hidden, merge_mode)
        self.output = nn.Linear(self.recurrent.width, outputs)

    def forward(self, windows: Tensor, position: Tensor | None = None) -> Tensor:
        """(rows, steps, code + 1) → (rows, outputs) logits. `position` is as in `MergedGRU`."""
        channels = windows.transpose(1, 2)
        features = self.pool(self.convolution(channels)).relu()  # (rows, filters, fewer steps)
        if position is not None:
            shrinkage = self.convolution.stride[0] * cast(int, self.pool.stride)
            position = (position // shrinkage).clamp(max=features.shape[2] - 1)
        merged = self.recurrent(features.transpose(1, 2), position)
        return self.output(merged)


@dataclass(kw_only=True)
class AeCnnBgru(NetworkModel):
    network_class = AeCnnBgruNetwork

    window: Size
    encoder_sizes: list[Size]
    encoder_rows: PositiveInt
    encoder_epochs: PositiveInt | None
    gate: Share | None
    filters: Size
    kernel: Size
    dilation: Size
    pool: Size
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
        return {
            "filters": self.filters,
            "kernel": self.kernel,
            "dilation": self.dilation,
            "pool": self.pool,
            "hidden": self.hidden,
            "merge_mode": self.merge_mode,
        }
