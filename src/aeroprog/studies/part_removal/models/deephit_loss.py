"""DeepHit's loss (Aerospace 13(1), 110, Section 3.1), and the time bins that it works on.

    loss = likelihood (Eq. 2) + alpha * ranking (Eq. 3)                                (Eq. 4)

Both terms are pycox's. Eq. 3 is corrected: the earlier part of a pair must have been removed for
the cause in question. Ours: late entry, for parts that were fitted before the records begin.
"""

from dataclasses import dataclass
from typing import Annotated, Literal

import numpy as np
import torch
from pydantic import Field, NonNegativeFloat
from torch import Tensor

# The ranking term compares every pair, so a batch is ranked on as many rows as the paper's has.
RANKED_ROWS = 128


@dataclass(kw_only=True, frozen=True)
class DeepHitLoss:
    """Takes logits (rows, causes, bins), and the `entry`, `exit_` and `cause` of `discretise`."""

    name: Literal["deephit"]
    alpha: NonNegativeFloat
    sigma: Annotated[float, Field(ge=0.02)]  # below this, exp(1 / sigma) overflows in the gradient

    def __call__(self, logits: Tensor, entry: Tensor, exit_: Tensor, cause: Tensor) -> Tensor:
        likelihood = self.likelihood(logits, entry, exit_, cause)
        first = slice(RANKED_ROWS)
        ranking = self.ranking(logits[first], entry[first], exit_[first], cause[first])
        return likelihood + self.alpha * ranking

    def likelihood(self, logits: Tensor, entry: Tensor, exit_: Tensor, cause: Tensor) -> Tensor:
        """The mean negative log-likelihood, given that each part survived until its entry."""
        from pycox.models.loss import nll_pmf_cr  # slow to import, and prediction never needs it

        late = entry > 0
        if not late.any():
            return nll_pmf_cr(logits, exit_, cause)
        # This subtracts two tail probabilities, which float32 cannot tell apart for old parts.
        exact = logits.double()
        whole_life = nll_pmf_cr(exact, exit_, cause, "sum", epsilon=1e-14)
        censored = torch.zeros_like(cause[late])
        before_entry = nll_pmf_cr(exact[late], entry[late] - 1, censored, "sum", epsilon=1e-12)
        return (whole_life - before_entry).float() / len(logits)

    def ranking(self, logits: Tensor, entry: Tensor, exit_: Tensor, cause: Tensor) -> Tensor:
        from pycox.models.loss import rank_loss_deephit_cr

        pairs = comparable_pairs(entry, exit_, cause)
        return rank_loss_deephit_cr(logits, exit_, cause, pairs.float(), self.sigma)


def comparable_pairs(entry: Tensor, exit_: Tensor, cause: Tensor) -> Tensor:
    """(rows, rows): whether part i was removed while part j was in view, and j outlasted it."""
    removal_bin = exit_[:, None]
    outlasts = (exit_ > removal_bin) | ((exit_ == removal_bin) & (cause == 0))
    return (cause > 0)[:, None] & outlasts & (entry <= removal_bin)


def bin_probabilities(logits: Tensor) -> Tensor:
    """The paper's y (rows, causes, bins). What it lacks of 1 lies beyond the last bin."""
    with_beyond = torch.nn.functional.pad(logits.flatten(1), (0, 1))
    return with_beyond.softmax(dim=1)[:, :-1].view_as(logits)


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
    """Each life's first bin in view, its last bin, and its cause, where 0 is censored.

    A life whose last bin comes before its first saw no bin, and says nothing. Entry and censoring
    go to the nearest edge: always rounding one way would bias the hazard.
    """
    middles = (edges[1:] + edges[:-1]) / 2
    cause = np.where(exit_ > edges[-1], 0, cause)
    removed = cause > 0
    removal_bin = np.searchsorted(edges[1:-1], exit_)
    last_survived = np.searchsorted(middles, exit_) - 1
    last = np.where(removed, removal_bin, last_survived)
    first = np.searchsorted(middles, entry)
    return np.where(removed, np.minimum(first, last), first), last, cause
