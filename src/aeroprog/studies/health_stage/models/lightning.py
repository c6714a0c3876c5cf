"""The study's Lightning modules: one for the paper's GRU, and one for our life mixture.

Both log `train_loss`, and `loss`, `macro_auc` and `last_stage_auc` after `val_` or `test_`.
`predict_step` gives (readings, classes) probabilities, in the order of `predictions.parquet`.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
import torch
from torch import Tensor

from aeroprog.evaluation.ranking import ranking
from aeroprog.nn.lightning import NetworkModule
from aeroprog.nn.training import Batch
from aeroprog.studies.health_stage.problem.stages import UNKNOWN, from_cumulative


class StatefulModule(NetworkModule):
    """Trains a `StageGru` by truncated backpropagation, on the batches of `sequences.py`.

    A window starts in the state that the window before it ended in when that was last trained on.
    So windows can be shuffled. Validation and testing run over whole lives, and keep no state.
    """

    network: Any

    def __init__(self, network: Any, schedule: Any) -> None:
        super().__init__(network, schedule)
        self.end_states: dict[int, Tensor] = {}  # (layers, hidden), by the window's number

    def training_step(self, batch: Batch, index: int) -> Tensor:
        readings, possible, number, previous = batch
        zero = self.network.zero_state()
        starts = [self.end_states.get(window, zero).to(zero) for window in previous.tolist()]
        logits, ends = self.network(readings, torch.stack(starts, 1))
        self.end_states.update(zip(number.tolist(), ends.detach().unbind(1), strict=True))
        loss = censored_cross_entropy(logits, possible)
        self.log("train_loss", loss, on_step=False, on_epoch=True, batch_size=len(readings))
        return loss

    def evaluation_step(self, batch: Batch, stage: str) -> None:
        readings, possible, label, judged = batch
        logits, _ = self.network(readings)
        logits = logits[judged]
        possible = possible[judged]
        loss = censored_cross_entropy(logits, possible)
        self.log(f"{stage}_loss", loss, batch_size=int(_informative(possible)))
        self.keep(label[judged], logits.float().softmax(1))

    def predict_step(self, batch: Batch, index: int) -> Tensor:
        readings, _, _, judged = batch
        logits, _ = self.network(readings)
        return logits[judged].softmax(1)

    def scores(self, *kept: Tensor) -> Mapping[str, float]:
        return stage_aucs(*kept)

    def on_save_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        # The states are no part of the network, but a resumed fit needs them.
        checkpoint["end_states"] = dict(self.end_states)

    def on_load_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        self.end_states = checkpoint["end_states"]


class MixtureModule(NetworkModule):
    """Trains a `LifeMixture`. The setting `stages` is their number.

    A batch is features (rows, inputs), the bounds of each remaining life (rows, 2), whether the
    upper bound holds (rows,), and the stage to score against (rows,).
    """

    def training_step(self, batch: Batch, index: int) -> Tensor:
        loss = self._loss(batch)
        self.log("train_loss", loss, on_step=False, on_epoch=True, batch_size=len(batch[0]))
        return loss

    def evaluation_step(self, batch: Batch, stage: str) -> None:
        features, _, _, label = batch
        self.log(f"{stage}_loss", self._loss(batch), batch_size=len(features))
        self.keep(label, self._probabilities(features))

    def predict_step(self, batch: Batch, index: int) -> Tensor:
        return self._probabilities(batch[0])

    def scores(self, *kept: Tensor) -> Mapping[str, float]:
        return stage_aucs(*kept)

    def _loss(self, batch: Batch) -> Tensor:
        features, bounds, bounded = batch[:3]
        return interval_nll(self.network(features, bounds), bounds, bounded)

    def _probabilities(self, features: Tensor) -> Tensor:
        count = self.hparams["stages"]
        edges = torch.arange(1, count).to(features) / (count - 1)
        removed_by = self.network(features, edges[None]).mean(0)
        return torch.from_numpy(from_cumulative(removed_by.detach().cpu().double().numpy()))


def censored_cross_entropy(logits: Tensor, possible: Tensor) -> Tensor:
    """Mean -ln of the total probability of the possible classes. Both are (..., classes).

    Where just one class is possible, this is categorical cross-entropy.
    """
    likelihood = (logits.softmax(-1) * possible).sum(-1)
    nll = -(likelihood + 1e-30).log()
    return nll.sum() / _informative(possible).clamp(min=1)


def _informative(possible: Tensor) -> Tensor:
    """How many readings rule anything out."""
    return (possible < 1).any(-1).sum()


def interval_nll(removed_by: Tensor, bounds: Tensor, bounded: Tensor) -> Tensor:
    """Mean -ln of the probability that each remaining life lies within its `bounds` (rows, 2).

    `removed_by` (members, rows, 2) is the probability of a removal by each bound.
    """
    by_lower, by_upper = removed_by.unbind(2)
    likelihood = by_upper.where(bounded, 1.0) - by_lower * (bounds[:, 0] > 0)
    return -(likelihood.clamp(min=0) + 1e-6).log().mean()


def stage_aucs(label: Tensor, probabilities: Tensor) -> dict[str, float]:
    """The study's AUCs over the labelled rows, less any that too few classes leave undefined."""
    known = label != UNKNOWN
    truth = label[known].numpy()
    columns = probabilities[known].numpy().T
    aucs = np.array([ranking(truth == k, column)[1] for k, column in enumerate(columns)])
    defined = np.isfinite(aucs)
    scores = {}
    if defined[-1]:
        scores["last_stage_auc"] = float(aucs[-1])
    if defined.any() and len(aucs) > 2:  # the binary GRU's two classes are not the stages
        scores["macro_auc"] = float(aucs[defined].mean())
    return scores
