"""Our own model: a small network on the few codes that precede failures.

counts --> the telling codes --> sums over several windows --> log --+
part ages, attributes --> quantile bins -----------------------------+--> MLP --> logits

A few dozen failures cannot teach a network which of hundreds of codes matter. A test per code can,
and the counts at several time scales then need no recurrence. Only messages logged since the
present part was fitted are counted.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import torch
from pydantic import PositiveInt
from torch import Tensor, nn

from aeroprog.nn.autoencoder import dense
from aeroprog.studies.rare_failure.models.evidence import code_evidence
from aeroprog.studies.rare_failure.models.inputs import Gather, Inputs
from aeroprog.studies.rare_failure.models.network_model import NetworkModel, Size
from aeroprog.studies.rare_failure.problem.features import Steps, Task

RAMP_SCALE = 0.3  # keeps the many bins of ages from drowning the few counts


class PrecursorNetwork(nn.Module):
    def __init__(self, inputs: int, outputs: int, hidden: list[int]) -> None:
        super().__init__()
        self.layers = dense([inputs, *hidden, outputs], nn.SiLU, last=nn.Identity)

    def forward(self, features: Tensor) -> Tensor:
        """(rows, inputs) → (rows, outputs) logits."""
        return self.layers(features)


@dataclass
class PrecursorInputs(Inputs):
    windows: list[int]  # in steps
    columns: list[np.ndarray]  # for each network, its codes' columns of the counts
    edges: np.ndarray  # (bins + 1, context) quantiles of `Steps.context` in training
    since_fitted: bool  # false for a network of all components, which has no one part

    def width(self, number: int) -> int:
        return len(self.columns[number]) * len(self.windows) + self.edges.size

    def gatherer(self, steps: Steps) -> Gather:
        counts = [steps.counts[:, columns] for columns in self.columns]

        def gather(number: int, rows: np.ndarray) -> list[Tensor]:
            since = steps.fitted_at[:, number] if self.since_fitted else None
            recent = []
            for length in self.windows:
                sums = steps.trailing(rows, length, since) @ counts[number]
                recent.append(np.log1p(sums.toarray()))
            context = steps.context(rows)
            features = np.hstack([*recent, self._ramps(context), np.isnan(context)])
            return [torch.tensor(features, dtype=torch.float32)]

        return gather

    def _ramps(self, context: np.ndarray) -> np.ndarray:
        """(rows, context) → (rows, bins * context), and 0 for an unknown value.

        Each value fills its quantile bins in turn, so that the network can respond sharply.
        """
        widths = np.diff(self.edges, axis=0) + 1e-6
        filled = ((context[:, None] - self.edges[:-1]) / widths).clip(0, 1)
        return np.nan_to_num(filled - 0.5).reshape(len(context), -1) * RAMP_SCALE


@dataclass(kw_only=True)
class PrecursorNet(NetworkModel):
    network_class = PrecursorNetwork

    windows: list[PositiveInt]
    codes: PositiveInt
    hidden: list[Size]
    bins: Size

    def fit_inputs(self, data: Task) -> PrecursorInputs:
        columns = [self._telling_codes(data, labels) for labels in self.targets(data).values()]
        context = pd.DataFrame(data.steps.context(data.train))
        edges = context.quantile(np.linspace(0, 1, self.bins + 1)).fillna(0).to_numpy(np.float32)
        return PrecursorInputs(self.windows, columns, edges, since_fitted=not self.multiclass)

    def network_settings(self) -> dict[str, Any]:
        return {"hidden": self.hidden}

    def _telling_codes(self, data: Task, labels: np.ndarray) -> np.ndarray:
        """The columns most over-represented before failures, `codes` for each of the outputs."""
        evidence = np.max([code_evidence(data, label) for label in labels.T], axis=0)
        return np.argsort(-evidence, kind="stable")[: self.codes * labels.shape[1]]
