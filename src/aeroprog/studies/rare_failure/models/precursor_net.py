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
import torch
from pydantic import PositiveInt
from torch import Tensor, nn

from aeroprog.nn.autoencoder import dense
from aeroprog.studies.rare_failure.models.context import quantile_edges, ramps
from aeroprog.studies.rare_failure.models.evidence import code_evidence
from aeroprog.studies.rare_failure.models.inputs import Gather, Inputs
from aeroprog.studies.rare_failure.models.network_model import NetworkModel, Size
from aeroprog.studies.rare_failure.problem.features import Steps, Task


class PrecursorNetwork(nn.Module):
    def __init__(self, inputs: int, outputs: int, hidden: list[int]) -> None:
        super().__init__()
        self.layers = dense([inputs, *hidden, outputs], nn.SiLU, last=nn.Identity)

    def forward(self, features: Tensor) -> Tensor:
        """(rows, inputs) → (rows, outputs) logits."""
        return self.layers(features)


@dataclass
class PrecursorInputs(Inputs):
    reads_context = True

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
            features = np.hstack([*recent, ramps(steps.context(rows), self.edges)])
            return [torch.tensor(features, dtype=torch.float32)]

        return gather


@dataclass(kw_only=True)
class PrecursorNet(NetworkModel):
    network_class = PrecursorNetwork

    windows: list[PositiveInt]
    codes: PositiveInt
    hidden: list[Size]
    bins: Size

    def fit_inputs(self, data: Task) -> PrecursorInputs:
        columns = [self._telling_codes(data, labels) for labels in self.targets(data).values()]
        edges = quantile_edges(data, self.bins)
        return PrecursorInputs(self.windows, columns, edges, since_fitted=not self.multiclass)

    def network_settings(self) -> dict[str, Any]:
        return {"hidden": self.hidden}

    def _telling_codes(self, data: Task, labels: np.ndarray) -> np.ndarray:
        """The columns most over-represented before failures, `codes` for each of the outputs."""
        evidence = np.max([code_evidence(data, label) for label in labels.T], axis=0)
        return np.argsort(-evidence, kind="stable")[: self.codes * labels.shape[1]]
