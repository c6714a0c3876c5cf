"""Fit and score a job's baselines: here, or on a second core while the job's own model trains."""

import os
import signal
from collections.abc import Iterator
from concurrent.futures import BrokenExecutor, Future
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from importlib import import_module
from typing import Any

import numpy as np
import pandas as pd
from joblib import cpu_count
from joblib.externals.loky import ProcessPoolExecutor
from threadpoolctl import threadpool_limits

from aeroprog.core.cache import end_with
from aeroprog.core.job import Job
from aeroprog.core.study import Study
from aeroprog.runs.build import build_model, build_study
from aeroprog.runs.process import loading_libraries


@dataclass
class Baseline:
    predictions: pd.DataFrame  # on test data
    scores: dict[str, float]
    draws: np.ndarray
    inputs: str | None

    @classmethod
    def of(cls, study: Study, fitted: Any, data: Any) -> "Baseline":
        predictions = study.predict_test(fitted, data)
        return cls(
            predictions,
            study.metrics(predictions),
            study.score_draws(predictions),
            study.inputs_of(fitted),
        )


class SecondCore:
    """A process for one job's baselines. It loads its libraries while the job loads its own."""

    def __init__(self, job: Job) -> None:
        self.job = job
        self.pool = ProcessPoolExecutor(1, initializer=_start, initargs=[job, os.getpid()])
        self.pool.submit(int)  # a worker starts only when there is work
        self.pending: Future | None = None

    def begin(self, data: Any) -> None:
        self.pending = None
        with suppress(BrokenExecutor):
            self.pending = self.pool.submit(_fit_all, self.job, data)

    def baselines(self) -> dict[str, Baseline]:
        """None of them if the process died, perhaps for lack of memory. The job then fits them."""
        with suppress(BrokenExecutor):
            return self.pending.result() if self.pending else {}
        return {}


@contextmanager
def second_core(job: Job) -> Iterator[SecondCore | None]:
    """None where it would not help: only a network trains for longer than a process starts."""
    trains_one_network = "trainer" in job.settings and not job.candidates
    if not (job.baselines and trains_one_network and cpu_count() > 1):
        yield None
        return
    core = SecondCore(job)
    try:
        yield core
    finally:
        core.pool.shutdown(kill_workers=True)


def _start(job: Job, parent: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the job's own process answers Ctrl-C
    end_with(parent)
    with loading_libraries(), suppress(Exception):  # the job's own process reports bad settings
        import_module("sklearn")
        build_study(job)
        for settings in job.baselines.values():
            build_model(settings)


def _fit_all(job: Job, data: Any) -> dict[str, Baseline]:
    study = build_study(job)
    baselines = {}
    with threadpool_limits(1):
        for name, settings in job.baselines.items():
            fitted = study.fit(build_model(settings), data)
            baselines[name] = Baseline.of(study, fitted, data)
    return baselines
