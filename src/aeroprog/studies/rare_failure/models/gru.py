"""GRU, the paper's baseline (Dangut et al., 2023, Section 5), and BGRU (Section 3.1.2).

counts --> GRU --> logits                model=gru
counts --> BGRU --> merge --> logits     model=bgru, which Section 4.3 uses to compare the merges

The GRU is Eqs. 7 to 9, and its two directions Eqs. 5 and 10, in merged_gru.py. The output layer is
Eq. 6. The loss is Eq. 11 with its exponent corrected: -w (1 - p) ** gamma ln p.

Ours: the layer size, the window with one output at its end, and squashing the counts below 1.
"""

from dataclasses import dataclass
from typing import Any

from torch import Tensor, nn

from aeroprog.settings import MergeMode
from aeroprog.studies.rare_failure.models.inputs import Gather, Inputs, Patterns, squashed
from aeroprog.studies.rare_failure.models.merged_gru import MergedGRU
from aeroprog.studies.rare_failure.models.network_model import NetworkModel, Size
from aeroprog.studies.rare_failure.problem.features import Steps, Task


class GruNetwork(nn.Module):
    def __init__(self, inputs: int, outputs: int, hidden: int, merge_mode: MergeMode) -> None:
        super().__init__()
        self.recurrent = MergedGRU(inputs, hidden, merge_mode)
        self.output = nn.Linear(self.recurrent.width, outputs)

    def forward(self, windows: Tensor, position: Tensor | None = None) -> Tensor:
        """(rows, steps, codes + 1) → (rows, outputs) logits. `position` is as in `MergedGRU`."""
        return self.output(self.recurrent(windows, position))


@dataclass
class CountWindows(Inputs):
    """The counts of each row's last `window` steps."""

    window: int
    columns: int  # of the counts

    def width(self, number: int) -> int:
        return self.columns

    def gatherer(self, steps: Steps) -> Gather:
        patterns = Patterns(steps)
        return patterns.windows(self.window, lambda numbers: squashed(patterns.counts[numbers]))


@dataclass(kw_only=True)
class Gru(NetworkModel):
    network_class = GruNetwork

    window: Size
    hidden: Size
    merge_mode: MergeMode = "forward"

    def fit_inputs(self, data: Task) -> CountWindows:
        return CountWindows(self.window, data.steps.counts.shape[1])

    def network_settings(self) -> dict[str, Any]:
        return {"hidden": self.hidden, "merge_mode": self.merge_mode}
