"""The one Lightning set-up: AdamW, early stopping and the best weights."""

import logging
import math
import signal
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import pytorch_lightning as pl
import torch
from pytorch_lightning.plugins.environments import LightningEnvironment
from torch import Tensor, nn

from aeroprog.core import journal
from aeroprog.errors import UserError
from aeroprog.settings import Schedule

for _library in ("pytorch_lightning", "lightning_fabric"):
    logging.getLogger(_library).setLevel(logging.ERROR)


class Learner(pl.LightningModule):
    """Trains a plain network on `loss(network, batch)`."""

    def __init__(self, network: nn.Module, loss: Callable[..., Tensor], schedule: Schedule) -> None:
        super().__init__()
        self.network, self.loss, self.schedule = network, loss, schedule

    def on_train_epoch_start(self) -> None:
        batches: Any = self.trainer.train_dataloader
        if hasattr(batches, "set_epoch"):  # counting for itself, it would start again on a resume
            batches.set_epoch(self.current_epoch)

    def training_step(self, batch: Any, index: int) -> Tensor:
        return self.loss(self.network, batch)

    def validation_step(self, batch: Any, index: int) -> Tensor:
        return self.loss(self.network, batch)

    def on_before_optimizer_step(self, optimizer: Any) -> None:
        if self.schedule.clip_norm:
            nn.utils.clip_grad_norm_(self.parameters(), self.schedule.clip_norm)

    def configure_optimizers(self) -> Any:
        rate, decay = self.schedule.learning_rate, self.schedule.weight_decay
        adam = torch.optim.AdamW(self.parameters(), rate, weight_decay=decay, fused=True)
        if not self.schedule.one_cycle:
            steps = torch.optim.lr_scheduler.StepLR(adam, 100, self.schedule.rate_per_100_epochs)
            return [adam], [steps]
        total = max(20, int(self.trainer.estimated_stepping_batches))
        cycle = torch.optim.lr_scheduler.OneCycleLR(
            adam, rate, total_steps=total, pct_start=0.15, cycle_momentum=False
        )
        return [adam], [{"scheduler": cycle, "interval": "step"}]


class _KeepBest(pl.Callback):
    """Records the curve, keeps the best weights in memory, and stops when patience runs out."""

    def __init__(self, name: str, schedule: Schedule) -> None:
        self.curve, self.schedule = journal.Curve(name, [], []), schedule
        self.weights: dict[str, Tensor] = {}
        self.losses: dict[str, list[tuple[Tensor, int]]] = {"train": [], "validation": []}

    def on_train_batch_end(self, trainer: Any, module: Any, out: Any, batch: Any, *_: Any) -> None:
        self.losses["train"].append((out["loss"].detach(), len(batch[0])))

    def on_validation_batch_end(
        self, trainer: Any, module: Any, out: Any, batch: Any, *_: Any
    ) -> None:
        self.losses["validation"].append((out, len(batch[0])))

    def on_validation_epoch_end(self, trainer: pl.Trainer, module: pl.LightningModule) -> None:
        for part, batches in self.losses.items():
            total = sum(loss * rows for loss, rows in batches) / sum(rows for _, rows in batches)
            getattr(self.curve, part).append(float(total))
            batches.clear()
        *earlier, latest = self.curve.validation
        if latest < min(earlier, default=math.inf):
            self.weights = {name: value.clone() for name, value in module.state_dict().items()}
        journal.current().progress(self.curve.name, (len(earlier) + 1) / self.schedule.epochs)
        self.on_train_start(trainer, module)

    def on_train_start(self, trainer: pl.Trainer, module: pl.LightningModule) -> None:
        """Stop if it is time to. A resumed fit may already have finished."""
        if losses := self.curve.validation:
            waited = len(losses) - 1 - int(np.argmin(losses))
            diverged = not math.isfinite(losses[-1])
            trainer.should_stop = diverged or waited >= (self.schedule.patience or math.inf)

    def state_dict(self) -> dict[str, Any]:
        return {"curve": vars(self.curve), "weights": self.weights, "rng": torch.get_rng_state()}

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        self.curve, self.weights = journal.Curve(**state_dict["curve"]), state_dict["weights"]
        torch.set_rng_state(state_dict["rng"])  # which Lightning's own checkpoint lacks


def train(learner: Learner, batches: Iterable[Any], held_out: Iterable[Any], name: str) -> None:
    """What `training.fit` does."""
    schedule, log = learner.schedule, journal.current()
    if schedule.accelerator == "gpu" and not torch.cuda.is_available():
        raise UserError("trainer.accelerator=gpu, but torch finds no GPU. Set it to auto or cpu.")
    on_gpu = schedule.accelerator != "cpu" and torch.cuda.is_available()
    torch.set_num_threads(schedule.threads)
    best = _KeepBest(name, schedule)
    callbacks: list[pl.Callback] = [best]
    resume = None
    if schedule.checkpoint and log.checkpoints:
        stem = f"network-{len(log.curves)}"
        callbacks.append(
            pl.callbacks.ModelCheckpoint(log.checkpoints, stem, enable_version_counter=False)
        )
        resume = next(log.checkpoints.glob(f"{stem}.ckpt"), None)
    if resume:
        log.note(f"The training of {name} resumed from its checkpoint.")
    with warnings.catch_warnings(), torch.backends.cudnn.flags(True, deterministic=True):
        warnings.filterwarnings("ignore", module="pytorch_lightning|lightning_fabric")
        trainer = pl.Trainer(
            accelerator="cuda" if on_gpu else "cpu",
            devices=1,
            max_epochs=schedule.epochs,
            limit_train_batches=schedule.max_batches,
            callbacks=callbacks,
            plugins=LightningEnvironment(),  # one process, even inside a Slurm job
            logger=False,
            enable_checkpointing=len(callbacks) > 1,
            enable_progress_bar=False,
            enable_model_summary=False,
            num_sanity_val_steps=0,
        )
        with _true_interruptions(trainer):
            trainer.fit(learner.train(), batches, held_out, ckpt_path=resume, weights_only=True)
    if not best.weights:
        raise UserError(f"The loss of {name} is not finite. Lower trainer.learning_rate.")
    learner.load_state_dict(best.weights)
    learner.cpu().eval()
    log.curves.append(best.curve)


@contextmanager
def _true_interruptions(trainer: pl.Trainer) -> Iterator[None]:
    """Lightning turns Ctrl-C into an exit, and SIGTERM into a successful one. Undo both."""
    try:
        yield
    except SystemExit as error:
        if isinstance(error.__context__, KeyboardInterrupt):
            raise KeyboardInterrupt from None
        if error.code is None and trainer.received_sigterm:
            signal.raise_signal(signal.SIGTERM)
        raise
