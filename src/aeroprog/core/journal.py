"""What happens during a job, gathered without passing a logger through every call."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from pathlib import Path
from time import perf_counter

Progress = Callable[[str, float | None], None]  # what is under way, and the share done


@dataclass
class Curve:
    """One network's loss per epoch."""

    name: str
    train: list[float]
    validation: list[float]

    @property
    def still_improving(self) -> bool:
        """Whether the last quarter of the epochs lowered the best validation loss by over 1%."""
        late = max(1, len(self.validation) // 4)
        before = min(self.validation[:-late], default=None)
        return before is None or min(self.validation[-late:]) < before - 0.01 * abs(before)


@dataclass
class Journal:
    """Loss curves, notes for the report, and seconds by stage."""

    progress: Progress = lambda what, share: None
    checkpoints: Path | None = None
    curves: list[Curve] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    seconds: dict[str, float] = field(default_factory=dict)

    def note(self, text: str) -> None:
        if text not in self.notes:
            self.notes.append(text)

    @contextmanager
    def stage(self, name: str) -> Iterator[None]:
        """Time a stage, with this journal as the current one."""
        self.progress(name, None)
        token, start = _CURRENT.set(self), perf_counter()
        try:
            yield
        finally:
            self.seconds[name] = self.seconds.get(name, 0) + perf_counter() - start
            _CURRENT.reset(token)


_CURRENT: ContextVar[Journal | None] = ContextVar("journal", default=None)


def current() -> Journal:
    """The running job's journal. Outside a job, one that nobody reads."""
    return _CURRENT.get() or Journal()
