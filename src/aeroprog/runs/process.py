"""Set up a process that exists only to run jobs: the command's own, or a worker."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from importlib import import_module

from aeroprog.core.job import Job


@contextmanager
def loading_libraries() -> Iterator[None]:
    """Keep the garbage collector off their millions of objects, whose sweeps cost a job seconds."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


def load_libraries(job: Job) -> None:
    every = [job.settings, *job.candidates.values()]
    _load("aeroprog.runs.execute")
    _load("aeroprog.runs.tracking.store")
    if any("trainer" in settings for settings in every):
        _load("aeroprog.nn.trainer")


@cache
def _load(module: str) -> None:
    with loading_libraries():
        import_module(module)
