"""Our own `pl.Trainer`: it keeps the best weights, stops early, and reports each epoch."""

import logging
import math
import signal
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import pytorch_lightning as pl
import torch
from pytorch_lightning.plugins.environments import LightningEnvironment
from torch import Tensor

from aeroprog.core import journal
from aeroprog.errors import UserError
from aeroprog.nn.lightning import NetworkData, NetworkModule
from aeroprog.settings import Schedule


def train(module: NetworkModule, data: NetworkData, name: str) -> None:
    """Fit a module, and leave it on the CPU in evaluation mode with its best weights.

    Each epoch's losses, scores and learning rate go to the job's journal under `name`.
    """
    schedule = module.schedule
    log = journal.current()
    torch.set_num_threads(schedule.threads)
    best = _KeepBest(name, schedule)
    callbacks: list[pl.Callback] = [best]
    resume = None
    if schedule.checkpoint and log.checkpoints:
        stem = f"network-{len(log.curves)}"
        callbacks.append(_Resumable(log.checkpoints, stem, enable_version_counter=False))
        resume = next(log.checkpoints.glob(f"{stem}.ckpt"), None)
    if resume:
        log.note(f"The training of {name} resumed from its checkpoint.")
    with _quiet(), torch.backends.cudnn.flags(True, deterministic=True):
        trainer = _trainer(schedule, callbacks, log.lightning_dir)
        with _true_interruptions(trainer):
            trainer.fit(module.train(), datamodule=data, ckpt_path=resume, weights_only=True)
    if not best.curve.validation:
        raise UserError(f"{name} was never validated. Let the trainer reach a validation epoch.")
    if not best.weights:
        raise UserError(f"The loss of {name} is not finite. Lower trainer.learning_rate.")
    module.load_state_dict(best.weights)
    module.cpu().float().eval()
    log.curves.append(best.curve)


def _trainer(schedule: Schedule, callbacks: list[pl.Callback], root: Path | None) -> pl.Trainer:
    if schedule.accelerator == "gpu" and not torch.cuda.is_available():
        raise UserError("trainer.accelerator=gpu, but torch finds no GPU. Set it to auto or cpu.")
    on_gpu = schedule.accelerator != "cpu" and torch.cuda.is_available()
    own = _users_arguments(schedule)
    callbacks = [*callbacks, *own.pop("callbacks", [])]
    arguments: dict[str, Any] = {
        "accelerator": "cuda" if on_gpu else "cpu",
        "devices": 1,
        "max_epochs": schedule.epochs,
        "limit_train_batches": schedule.max_batches,
        "callbacks": callbacks,
        "plugins": LightningEnvironment(),  # one process, even inside a Slurm job
        "logger": False,
        "default_root_dir": root,
        "enable_checkpointing": _has(callbacks, pl.callbacks.Checkpoint),
        "enable_progress_bar": _has(callbacks, pl.callbacks.ProgressBar),
        "enable_model_summary": False,
        "num_sanity_val_steps": 0,
    }
    try:
        return pl.Trainer(**(arguments | own))
    except Exception as error:  # Lightning refuses a setting with one of several types
        raise UserError(f"Lightning refuses the trainer settings: {error}") from None


def _has(callbacks: list[pl.Callback], kind: type) -> bool:
    return any(isinstance(callback, kind) for callback in callbacks)


def _users_arguments(schedule: Schedule) -> dict[str, Any]:
    """The settings that go straight to `pl.Trainer`, with each `_target_` made into its object."""
    if not schedule.lightning:
        return {}
    from hydra.errors import InstantiationException
    from hydra.utils import instantiate

    try:
        arguments = instantiate(schedule.lightning, _convert_="all")
    except InstantiationException as error:
        raise UserError(f"A trainer setting cannot be made: {error}") from None
    for name in ("callbacks", "logger"):
        given = arguments.get(name)
        if isinstance(given, dict):  # by name, so that an override can change or drop one
            arguments[name] = [item for item in given.values() if item is not None]
        elif isinstance(given, pl.Callback):
            arguments[name] = [given]
    return arguments


class _Resumable(pl.callbacks.ModelCheckpoint):
    """The latest epoch. As a class of its own, it cannot clash with a user's ModelCheckpoint."""


class _KeepBest(pl.Callback):
    """Records the curve, keeps the best weights in memory, and stops when patience runs out."""

    def __init__(self, name: str, schedule: Schedule) -> None:
        self.curve = journal.Curve(name, [], [])
        self.schedule = schedule
        self.weights: dict[str, Tensor] = {}
        self.learning_rate = schedule.learning_rate
        self.batch_losses: list[tuple[Tensor, int]] = []  # each with its number of rows

    def on_train_start(self, trainer: pl.Trainer, module: pl.LightningModule) -> None:
        """A resumed fit reports its earlier epochs, and may already have finished."""
        journal.current().record_curve(self.curve)
        self._stop_if_due(trainer)

    def on_train_epoch_start(self, trainer: pl.Trainer, module: pl.LightningModule) -> None:
        self.learning_rate = trainer.optimizers[0].param_groups[0]["lr"]

    def on_validation_end(self, trainer: pl.Trainer, module: pl.LightningModule) -> None:
        if trainer.sanity_checking:
            return
        logged = {name: float(value) for name, value in trainer.callback_metrics.items()}
        loss = logged.pop("val_loss")
        if loss < min(self.curve.validation, default=math.inf):
            self.weights = {name: value.clone() for name, value in module.state_dict().items()}
        self.curve.validation.append(loss)
        self.curve.train.append(self._training_loss())
        scores = {name[4:]: value for name, value in logged.items() if name.startswith("val_")}
        epoch = trainer.current_epoch + 1
        log = journal.current()
        log.record_epoch(self.curve, epoch, self.schedule.epochs, scores, self.learning_rate)
        self._stop_if_due(trainer)

    def on_train_batch_end(
        self, trainer: pl.Trainer, module: pl.LightningModule, outputs: Any, batch: Any, index: int
    ) -> None:
        # Lightning averages `train_loss` only after validation, which is too late for a checkpoint.
        self.batch_losses.append((outputs["loss"].detach(), len(batch[0])))

    def _training_loss(self) -> float:
        total = sum(loss * rows for loss, rows in self.batch_losses)
        count = sum(rows for _, rows in self.batch_losses)
        self.batch_losses.clear()
        return float(total / count)

    def _stop_if_due(self, trainer: pl.Trainer) -> None:
        losses = self.curve.validation
        if not losses:
            return
        waited = len(losses) - 1 - int(np.argmin(losses))
        diverged = not math.isfinite(losses[-1])
        if diverged or waited >= (self.schedule.patience or math.inf):
            trainer.should_stop = True

    def state_dict(self) -> dict[str, Any]:
        # Lightning's own checkpoint lacks the random generator's state.
        return {"curve": vars(self.curve), "weights": self.weights, "rng": torch.get_rng_state()}

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        self.curve = journal.Curve(**state_dict["curve"])
        self.weights = state_dict["weights"]
        torch.set_rng_state(state_dict["rng"])


@contextmanager
def _quiet() -> Iterator[None]:
    """Silence Lightning's advice during our own fit, and leave a user's Trainer its voice."""
    loggers = [logging.getLogger(name) for name in ("pytorch_lightning", "lightning_fabric")]
    levels = [logger.level for logger in loggers]
    for logger in loggers:
        logger.setLevel(logging.ERROR)
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", module="pytorch_lightning|lightning_fabric")
            yield
    finally:
        for logger, level in zip(loggers, levels, strict=True):
            logger.setLevel(level)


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
