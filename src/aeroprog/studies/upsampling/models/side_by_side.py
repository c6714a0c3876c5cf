"""Train the channels' networks on all cores, to the same weights as on one."""

import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

import torch
from joblib import Parallel, delayed, effective_n_jobs
from torch import Tensor

from aeroprog.core import journal
from aeroprog.core.cache import end_with, workers
from aeroprog.nn.lightning import NetworkData, NetworkModule
from aeroprog.nn.trainer import train
from aeroprog.nn.training import Weights, weights_of
from aeroprog.settings import Schedule

WORTH_A_PROCESS = 1000  # steps of one network; a worker takes seconds to start

Untrained = tuple[NetworkModule, NetworkData, str]  # with the name of its curve


@dataclass(frozen=True)
class _Result:
    weights: Weights
    curve: journal.Curve
    epochs: list[tuple[int, Mapping[str, float]]]  # as the journal's `log_epoch` was given them


def processes_for(networks: int, schedule: Schedule) -> int:
    """One, where training must stay in the job: for a GPU, checkpoints or a user's callbacks."""
    own = dict(schedule.lightning)
    callbacks = own.pop("callbacks", {})
    is_plain = not own and isinstance(callbacks, dict) and set(callbacks) <= {"no_gain"}
    on_gpu = schedule.accelerator != "cpu" and torch.cuda.is_available()
    if not is_plain or on_gpu or schedule.checkpoint or schedule.threads > 1:
        return 1
    # Whole epochs can go on for hours, and a worker's losses show only when it ends.
    if not schedule.max_batches or schedule.epochs * schedule.max_batches < WORTH_A_PROCESS:
        return 1
    return min(networks, effective_n_jobs(workers()))


def train_each(networks: Iterable[Untrained], count: int, processes: int) -> Iterator[Weights]:
    """The weights of `count` networks, in order. Each must seed torch as it is made."""
    if processes <= 1:
        for module, batches, name in networks:
            train(module, batches, name)
            yield weights_of(module.network)
        return
    log = journal.current()
    log.progress(f"training {count} networks, {processes} at a time", 0)
    tasks = (
        delayed(_train_apart)(
            (module, NetworkData(batches.train, batches.validation), name),
            torch.get_rng_state(),
            os.getpid(),
        )
        for module, batches, name in networks
    )
    parallel = Parallel(processes, return_as="generator", batch_size=1, pre_dispatch="n_jobs")
    for done, result in enumerate(parallel(tasks), 1):
        for epoch, metrics in result.epochs:
            log.log_epoch(epoch, metrics)
        log.curves.append(result.curve)
        log.progress(f"training {count} networks, {processes} at a time", done / count)
        yield result.weights


def _train_apart(network: Untrained, random_state: Tensor, job_pid: int) -> _Result:
    if os.getppid() == job_pid:
        end_with(job_pid)
    module, batches, name = network
    epochs = []
    log = journal.Journal(log_epoch=lambda epoch, metrics: epochs.append((epoch, metrics)))
    torch.set_rng_state(random_state)
    with log.stage("fit"):
        train(module, batches, name)
    return _Result(weights_of(module.network), log.curves[0], epochs)
