"""Part ages and asset attributes, which the paper does not use, as inputs to a network."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from aeroprog.studies.rare_failure.models.inputs import Gather, Inputs
from aeroprog.studies.rare_failure.problem.features import Steps, Task

RAMP_SCALE = 0.3  # keeps the many bins of ages from drowning the few counts
BINS = 16  # for a model that has no such setting


def quantile_edges(data: Task, bins: int) -> np.ndarray:
    """(bins + 1, context) quantiles of `Steps.context` in training."""
    context = pd.DataFrame(data.steps.context(data.train))
    return context.quantile(np.linspace(0, 1, bins + 1)).fillna(0).to_numpy(np.float32)


def ramps(context: np.ndarray, edges: np.ndarray) -> np.ndarray:
    """(rows, context) → (rows, edges.size): how far each value fills its bins, and the unknowns.

    A value fills its quantile bins in turn, so that a network can respond to it sharply.
    """
    widths = np.diff(edges, axis=0) + 1e-6
    filled = ((context[:, None] - edges[:-1]) / widths).clip(0, 1)
    centred = np.nan_to_num(filled - 0.5).reshape(len(context), -1)
    return np.hstack([RAMP_SCALE * centred, np.isnan(context)])


@dataclass
class WithContext(Inputs):
    """For `dataset.inputs=all`: a model's own inputs, with the row's context at each step."""

    reads_context = True

    own: Inputs
    edges: np.ndarray

    def width(self, number: int) -> int:
        return self.own.width(number) + self.edges.size

    def gatherer(self, steps: Steps) -> Gather:
        gather_own = self.own.gatherer(steps)

        def gather(number: int, rows: np.ndarray) -> list[Tensor]:
            features, *others = gather_own(number, rows)
            context = torch.tensor(ramps(steps.context(rows), self.edges), dtype=torch.float32)
            if features.dim() == 3:
                context = context[:, None].expand(-1, features.shape[1], -1)
            return [torch.cat([features, context], -1), *others]

        return gather

    def withheld(self, steps: Steps, rows: np.ndarray) -> np.ndarray:
        return self.own.withheld(steps, rows)

    def extra_columns(self, steps: Steps, rows: np.ndarray) -> dict[str, np.ndarray]:
        return self.own.extra_columns(steps, rows)
