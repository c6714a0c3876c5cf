"""Our own model."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
import torch
from pydantic import PositiveInt
from torch import Tensor, nn

from aeroprog.nn.autoencoder import dense
from aeroprog.studies.rare_failure.models.network_model import Inputs, Network, Size
from aeroprog.studies.rare_failure.models.sampling import code_evidence
from aeroprog.studies.rare_failure.problem.features import Steps, Task

RAMP_SCALE = 0.3  # keeps the many bins of ages from drowning the few counts


@dataclass(kw_only=True)
class PrecursorNet(Network):
    """Ours: a small MLP on the few codes that precede failures, counted on the present part.

    A few dozen failures cannot teach a network which of hundreds of codes matter. A test per
    code can, and the counts at several time scales then need no recurrence.
    """

    windows: list[PositiveInt]
    codes: PositiveInt
    hidden: list[Size]
    bins: Size

    def fit(self, data: Task) -> Self:
        self.columns = []
        for labels in self.targets(data).values():
            evidence = np.max([code_evidence(data, label)[1] for label in labels.T], 0)
            self.columns.append(
                np.argsort(-evidence, kind="stable")[: self.codes * labels.shape[1]]
            )
        context = pd.DataFrame(data.steps.context(data.train))
        self.edges = (
            context.quantile(np.linspace(0, 1, self.bins + 1)).fillna(0).to_numpy(np.float32)
        )
        return super().fit(data)

    def network(self, number: int, outputs: int) -> nn.Module:
        width = len(self.columns[number]) * len(self.windows) + self.edges.size
        return dense([width, *self.hidden, outputs], nn.SiLU, nn.Identity)

    def inputs(self, steps: Steps) -> Inputs:
        counts = [steps.counts[:, columns] for columns in self.columns]

        def gather(number: int, rows: np.ndarray) -> list[Tensor]:
            since = None if self.multiclass else steps.fitted_at[:, number]
            recent = [
                (steps.trailing(rows, n, since) @ counts[number]).toarray() for n in self.windows
            ]
            # Each value fills its quantile bins in turn, so that the network can respond sharply.
            context, widths = steps.context(rows), np.diff(self.edges, axis=0) + 1e-6
            filled = ((context[:, None] - self.edges[:-1]) / widths).clip(0, 1) - 0.5
            ramps = np.nan_to_num(filled).reshape(len(rows), -1) * RAMP_SCALE
            values = np.hstack([*map(np.log1p, recent), ramps, np.isnan(context)])
            return [torch.tensor(values, dtype=torch.float32)]

        return gather
