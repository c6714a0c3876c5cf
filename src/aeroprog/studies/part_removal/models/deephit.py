"""Training DeepHit, on pycox's likelihood and ranking losses.

pycox is slow to import, so a trained network lives in `networks`, which does without it.
"""

from dataclasses import dataclass
from typing import Annotated, Literal

import numpy as np
import pandas as pd
import torch
from pycox.models.loss import nll_pmf_cr, rank_loss_deephit_cr
from pydantic import Field, NonNegativeFloat, PositiveInt
from torch import Tensor

from aeroprog.errors import UserError
from aeroprog.nn.training import Batches, fit, weights_of
from aeroprog.settings import Schedule
from aeroprog.studies.part_removal.fitted import Model
from aeroprog.studies.part_removal.models.networks import DeepHitNetwork, FittedDeepHit
from aeroprog.studies.part_removal.models.survival import causes_of
from aeroprog.studies.part_removal.problem.features import Features
from aeroprog.studies.part_removal.problem.splits import Split

# The ranking term compares every pair, so a large batch is ranked on this many of its rows.
RANKED_ROWS = 256


@dataclass(kw_only=True, frozen=True)
class DeepHitLoss:
    """The paper's likelihood + alpha * ranking, with the likelihood conditioned on late entry."""

    name: Literal["deephit"]
    alpha: NonNegativeFloat
    sigma: Annotated[float, Field(ge=0.02)]  # below this, exp(1 / sigma) overflows in the gradient

    def __call__(self, logits: Tensor, entry: Tensor, exit_: Tensor, cause: Tensor) -> Tensor:
        """`entry` counts the bins survived unseen, `exit_` is a bin, and cause 0 is censored."""
        if (late := entry > 0).any():
            # This subtracts two tail probabilities, which float32 cannot tell apart for old parts.
            exact = logits.double()
            seen = nll_pmf_cr(exact, exit_, cause, "sum", epsilon=1e-14)
            unseen = nll_pmf_cr(exact[late], entry[late] - 1, 0 * cause[late], "sum", epsilon=1e-12)
            likelihood = (seen - unseen).float() / len(logits)
        else:
            likelihood = nll_pmf_cr(logits, exit_, cause)
        logits, entry, exit_, cause = (rows[:RANKED_ROWS] for rows in (logits, entry, exit_, cause))
        own = exit_[:, None]
        outlasts = (exit_ > own) | ((exit_ == own) & (cause == 0))
        pairs = (cause > 0)[:, None] & outlasts & (entry <= own)
        return likelihood + self.alpha * rank_loss_deephit_cr(
            logits, exit_, cause, pairs.float(), self.sigma
        )


@dataclass(kw_only=True)
class DeepHit(Model):
    seed: int
    trainer: Schedule
    loss: DeepHitLoss
    width: PositiveInt
    bins: Annotated[int, Field(ge=1, le=1000)]
    knots: PositiveInt | None
    dropout: Annotated[float, Field(ge=0, lt=1)]

    def fit(self, data: Split) -> FittedDeepHit:
        lives = data.train.lives
        features, causes = Features.fit(lives, data.task.fitted_features), causes_of(lives)
        edges = time_edges(lives.loc[lives["cause"] != "", "exit"].to_numpy(), self.bins)

        def tensors(lives: pd.DataFrame, name: str) -> list[Tensor]:
            # Rows are sorted by part number, and a batch is ranked on its first rows.
            lives = lives.sample(frac=1, random_state=self.seed)
            cause = pd.Index(causes).get_indexer(pd.Index(lives["cause"])) + 1
            entry, exit_, cause = discretise(
                lives["entry"].to_numpy(), lives["exit"].to_numpy(), cause, edges
            )
            if (watched := exit_ >= entry).sum() < 2:
                raise UserError(
                    f"DeepHit has under two {name} lives. Use more records, or model=weibull."
                )
            return [
                torch.from_numpy(rows[watched])
                for rows in (features.transform(lives), entry, exit_, cause)
            ]

        torch.manual_seed(self.seed)
        network = DeepHitNetwork(
            len(features.names), len(causes), len(edges) - 1, self.width, self.knots, self.dropout
        )
        fit(
            network,
            lambda network, batch: self.loss(network(batch[0]), *batch[1:]),
            self.trainer,
            Batches(*tensors(lives, "training"), size=self.trainer.batch_size, shuffle=True),
            Batches(*tensors(data.validation.lives, "validation"), size=1024),
            "deephit",
        )
        return FittedDeepHit(features, causes, edges, self.width, self.knots, weights_of(network))


def time_edges(removal_times: np.ndarray, bins: int) -> np.ndarray:
    """Edges from zero at quantiles of the removal times. Ties leave fewer bins.

    One share of the removals lies beyond the last edge. So the last bin, whose hazard older
    parts inherit, always has lives that were seen to outlast it.
    """
    edges = np.quantile(removal_times, np.arange(1, bins + 1) / (bins + 1), method="lower")
    return np.unique([0.0, *edges[:-1], edges[-1] or 1.0])


def discretise(
    entry: np.ndarray, exit_: np.ndarray, cause: np.ndarray, edges: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The loss's entry, exit and cause. Where exit < entry, a row saw no bin and says nothing.

    Entry and censoring go to the nearest edge: always rounding one way would bias the hazard.
    """
    middles = (edges[1:] + edges[:-1]) / 2
    cause = np.where(exit_ > edges[-1], 0, cause)
    last = np.where(
        cause > 0, np.searchsorted(edges[1:-1], exit_), np.searchsorted(middles, exit_) - 1
    )
    first = np.searchsorted(middles, entry)
    return np.where(cause > 0, np.minimum(first, last), first), last, cause
