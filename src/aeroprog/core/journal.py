"""What happens during a job, gathered without passing a logger through every call."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from pathlib import Path
from time import perf_counter

Progress = Callable[[str, float | None], None]  # what is under way, and the share done
LogEpoch = Callable[[int, Mapping[str, float]], None]  # an epoch, counted from 1, and its metrics


@dataclass
class Curve:
    """One network's loss per epoch."""

    name: str
    train: list[float]
    validation: list[float]

    def losses(self, epoch: int) -> dict[str, float]:
        """An epoch's losses, under their names in MLflow. Epochs are counted from 1."""
        return {
            f"loss/{self.name}/train": self.train[epoch - 1],
            f"loss/{self.name}/validation": self.validation[epoch - 1],
        }


@dataclass
class Journal:
    """Loss curves, notes for the report, and seconds by stage."""

    progress: Progress = lambda what, share: None
    checkpoints: Path | None = None  # from which an interrupted fit resumes
    lightning_dir: Path | None = None  # for the files of a user's own callbacks and loggers
    log_epoch: LogEpoch = lambda epoch, metrics: None
    curves: list[Curve] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    seconds: dict[str, float] = field(default_factory=dict)

    def record_curve(self, curve: Curve) -> None:
        """Log the losses of epochs that were trained earlier, or by another run."""
        for epoch in range(1, len(curve.validation) + 1):
            self.log_epoch(epoch, curve.losses(epoch))

    def record_epoch(
        self, curve: Curve, epoch: int, epochs: int, scores: Mapping[str, float], rate: float
    ) -> None:
        """Log and show the curve's latest point, with its validation scores and learning rate."""
        metrics = curve.losses(len(curve.validation)) | {f"learning_rate/{curve.name}": rate}
        metrics |= {f"validation/{curve.name}/{name}": score for name, score in scores.items()}
        self.log_epoch(epoch, metrics)
        self.progress(
            f"{curve.name}: epoch {epoch}, loss {curve.validation[-1]:.4g}", epoch / epochs
        )

    def note(self, text: str) -> None:
        if text not in self.notes:
            self.notes.append(text)

    @contextmanager
    def aside(self, what: str) -> Iterator[None]:
        """For extra fits, as on folds: they show progress, and leave no curve or note."""
        self.progress(what, None)
        other = Journal(lambda text, share: self.progress(f"{what}: {text}", share))
        other.lightning_dir = self.lightning_dir / "aside" if self.lightning_dir else None
        token = _CURRENT.set(other)
        try:
            yield
        finally:
            _CURRENT.reset(token)

    @contextmanager
    def stage(self, name: str) -> Iterator[None]:
        """Time a stage, with this journal as the current one."""
        self.progress(name, None)
        token = _CURRENT.set(self)
        start = perf_counter()
        try:
            yield
        finally:
            self.seconds[name] = self.seconds.get(name, 0) + perf_counter() - start
            _CURRENT.reset(token)


_CURRENT: ContextVar[Journal | None] = ContextVar("journal", default=None)


def current() -> Journal:
    """The running job's journal. Outside a job, one that nobody reads."""
    return _CURRENT.get() or Journal()
