"""The base of each study's Lightning module, and the batches that go with it."""

import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, is_dataclass
from pkgutil import resolve_name
from typing import Any

import pytorch_lightning as pl
import torch
from torch import Tensor, nn

from aeroprog.errors import UserError
from aeroprog.nn.batches import Batch, Loss
from aeroprog.settings import Schedule

Blueprint = dict[str, Any]  # a network's class under "_target_", beside its arguments

WARM_UP = 0.15  # the share of a one-cycle schedule's steps in which the learning rate rises
MIN_CYCLE = 20  # steps; a shorter cycle would have no room to warm up


def blueprint(kind: type[nn.Module], **arguments: Any) -> Blueprint:
    """A network as plain values, from which `load_from_checkpoint` can make it again."""
    return {"_target_": f"{kind.__module__}.{kind.__qualname__}", **arguments}


class NetworkModule(pl.LightningModule):
    """A plain network, with AdamW and the learning rates of a `Schedule`.

    A subclass writes `training_step` and `evaluation_step`, and logs `train_loss`, `val_loss` and
    `test_loss` in them. For a score over a whole epoch, it calls `keep` and writes `scores`.

    The network, the schedule and `settings` are the hyperparameters. A network that is given as
    an instance is not among them, so `load_from_checkpoint` needs it as `network=`.
    """

    def __init__(
        self,
        network: nn.Module | Blueprint,
        schedule: Schedule | Mapping[str, Any],
        **settings: Any,
    ) -> None:
        super().__init__()
        hyperparameters = {"schedule": schedule, **settings}
        if isinstance(network, nn.Module):
            self.network = network
        else:
            self.network = _make(network)
            hyperparameters["network"] = network
        # Only plain values: loading a checkpoint must not have to unpickle a class.
        plain = {name: _plain(value) for name, value in hyperparameters.items()}
        self.save_hyperparameters(plain)
        self.schedule = Schedule(**plain["schedule"])
        self._kept: list[tuple[Tensor, ...]] = []

    def forward(self, *inputs: Any) -> Any:
        return self.network(*inputs)

    def evaluation_step(self, batch: Batch, stage: str) -> None:
        """A step of validation or of testing. `stage` is "val" or "test"."""
        raise NotImplementedError

    def scores(self, *kept: Tensor) -> Mapping[str, float]:
        """The study's scores by name, from all that `keep` was given in one epoch."""
        return {}

    def keep(self, *tensors: Tensor) -> None:
        """Hold a batch's results, which are joined along their first axis for `scores`."""
        self._kept.append(tuple(tensor.detach().cpu() for tensor in tensors))

    def validation_step(self, batch: Batch, index: int) -> None:
        self.evaluation_step(batch, "val")

    def test_step(self, batch: Batch, index: int) -> None:
        self.evaluation_step(batch, "test")

    def on_validation_epoch_end(self) -> None:
        self._log_scores("val")

    def on_test_epoch_end(self) -> None:
        self._log_scores("test")

    def _log_scores(self, stage: str) -> None:
        joined = [torch.cat(parts) for parts in zip(*self._kept, strict=True)]
        self._kept.clear()
        if joined:
            for name, score in self.scores(*joined).items():
                self.log(f"{stage}_{name}", float(score))

    def on_train_epoch_start(self) -> None:
        # Batches that counted epochs for themselves would start again when a fit is resumed.
        batches: Any = self.trainer.train_dataloader
        if hasattr(batches, "set_epoch"):
            batches.set_epoch(self.current_epoch)

    def on_before_optimizer_step(self, optimizer: Any) -> None:
        # Lightning's own clipping refuses a fused optimizer under mixed precision.
        if self.schedule.clip_norm:
            nn.utils.clip_grad_norm_(self.parameters(), self.schedule.clip_norm)

    def configure_optimizers(self) -> Any:
        schedule = self.schedule
        adam = torch.optim.AdamW(
            self.parameters(),
            schedule.learning_rate,
            weight_decay=schedule.weight_decay,
            fused=not self.trainer.gradient_clip_val,
        )
        if not schedule.one_cycle:
            decay = torch.optim.lr_scheduler.StepLR(adam, 100, schedule.rate_per_100_epochs)
            return [adam], [decay]
        cycle = torch.optim.lr_scheduler.OneCycleLR(
            adam,
            schedule.learning_rate,
            total_steps=max(MIN_CYCLE, int(self.trainer.estimated_stepping_batches)),
            pct_start=WARM_UP,
            cycle_momentum=False,
        )
        return [adam], [{"scheduler": cycle, "interval": "step"}]


class LossModule(NetworkModule):
    """Any network, on `loss(network, batch)`: for autoencoders, and for outside models."""

    def __init__(self, network: nn.Module, schedule: Schedule, loss: Loss) -> None:
        super().__init__(network, schedule)
        self.loss = loss

    def training_step(self, batch: Batch, index: int) -> Tensor:
        loss = self.loss(self.network, batch)
        self.log("train_loss", loss, on_step=False, on_epoch=True, batch_size=len(batch[0]))
        return loss

    def evaluation_step(self, batch: Batch, stage: str) -> None:
        self.log(f"{stage}_loss", self.loss(self.network, batch), batch_size=len(batch[0]))


class NetworkData(pl.LightningDataModule):
    """A network's batches. `test` makes the test batches, which a fit never asks for."""

    def __init__(
        self,
        train: Iterable[Batch],
        validation: Iterable[Batch],
        test: Callable[[], Iterable[Batch]] = list,
    ) -> None:
        super().__init__()
        self.train = train
        self.validation = validation
        self._make_test = test

    def train_dataloader(self) -> Iterable[Batch]:
        return _as_one_loader(self.train)

    def val_dataloader(self) -> Iterable[Batch]:
        return _as_one_loader(self.validation)

    def test_dataloader(self) -> Iterable[Batch]:
        return _as_one_loader(self._make_test())

    def predict_dataloader(self) -> Iterable[Batch]:
        return self.test_dataloader()


@dataclass
class _Listed:
    """Batches in a list, which Lightning would take for several loaders."""

    batches: Sequence[Batch]

    def __len__(self) -> int:
        return len(self.batches)

    def __iter__(self) -> Iterator[Batch]:
        return iter(self.batches)


def _as_one_loader(batches: Iterable[Batch]) -> Iterable[Batch]:
    return _Listed(batches) if isinstance(batches, Sequence) else batches


def _plain(value: Any) -> Any:
    is_instance = is_dataclass(value) and not isinstance(value, type)
    return asdict(value) if is_instance else value


def _make(network: Blueprint) -> nn.Module:
    """A checkpoint names the class, so it must be a network of ours or of an imported module."""
    arguments = dict(network)
    target = arguments.pop("_target_")
    module = target.rpartition(".")[0]
    if module.startswith("torch.") or not (module.startswith("aeroprog.") or module in sys.modules):
        raise UserError(f"{target} is not a known network. If it is yours, import {module} first.")
    kind = resolve_name(target)
    if not (isinstance(kind, type) and issubclass(kind, nn.Module)):
        raise UserError(f"{target} is not a torch module, and so cannot be a network.")
    return kind(**arguments)
