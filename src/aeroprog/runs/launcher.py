"""Launch many jobs through Hydra's launcher, as children of one run, and skip finished ones."""

import os
import sys
import traceback
import warnings
from collections.abc import Iterator, Sequence
from concurrent.futures import BrokenExecutor
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

import psutil

from aeroprog.config import hydra_internals
from aeroprog.config.composer import Composer
from aeroprog.config.overrides import quoted
from aeroprog.core.cache import end_with
from aeroprog.core.job import Job, digest
from aeroprog.core.outcome import Outcome
from aeroprog.errors import UserError, explain
from aeroprog.runs import preparation
from aeroprog.runs.build import build_dataset
from aeroprog.runs.execute import execute
from aeroprog.runs.fingerprint import data_fingerprint, job_key
from aeroprog.runs.names import name_jobs
from aeroprog.runs.process import load_libraries
from aeroprog.runs.tracking.run import Run
from aeroprog.runs.tracking.store import Store

_SWEEP_KEY = "aeroprog.sweep"


class Runner:
    """Runs jobs as children of one run, skips finished ones, and remembers every outcome."""

    def __init__(self, composer: Composer, launcher: Sequence[str], store: Store, run: Run) -> None:
        self.composer = composer
        self.launcher = launcher  # the overrides that compose Hydra's launcher
        self.store = store
        self.run = run
        self.outcomes: dict[str, Outcome] = {}  # by job identity
        self.planned: dict[tuple[str, ...], Job] = {}  # by overrides, to save composing them again
        self._run_names: dict[str, str] = {}  # by job identity

    def __call__(self, jobs: Sequence[Sequence[str]], trial: bool = False) -> list[Outcome]:
        resolved = [self.planned.get(tuple(job)) or self.composer.job(job) for job in jobs]
        return self.launch([replace(job, trial=trial) for job in resolved])

    def launch(self, jobs: Sequence[Job]) -> list[Outcome]:
        new = {}
        for job, short_name in zip(jobs, name_jobs(jobs), strict=True):
            if job.identity not in self._run_names:
                self._run_names[job.identity] = f"#{len(self._run_names) + 1} {short_name}"
                new[job.identity] = job
        missing = []
        for identity, job in new.items():
            earlier = None if job.settings["force"] else self._finished(job)
            if earlier:
                self.outcomes[identity] = replace(earlier, skipped=True)
            else:
                missing.append(job)
        if len(missing) < len(new):
            _say(
                f"Skipping {len(new) - len(missing)} of {len(new)} jobs, which finished with the "
                "same config, data and code. force=true runs them again."
            )
        if missing:
            self._run_all(preparation.grouped_by_data(missing))
        return [self.outcomes[job.identity] for job in jobs]

    def _finished(self, job: Job) -> Outcome | None:
        key = _key_of(job)
        experiment = self.store.experiment_name(job.settings["mlflow"]["experiment"], job.study)
        found = self.store.finished(key, experiment) if key else None
        if found is None:
            return None
        run_id = found.info.run_id
        folder = self.store.folder(run_id)
        return Outcome(job=job, run_id=run_id, metrics=found.data.metrics, folder=folder)

    def _run_all(self, jobs: list[Job]) -> None:
        try:
            outcomes = self._through_hydra(jobs)
        except BrokenExecutor as error:
            self._run_one_by_one(jobs, error)
        else:
            self.outcomes |= {outcome.job.identity: outcome for outcome in outcomes}

    def _run_one_by_one(self, jobs: list[Job], error: BrokenExecutor) -> None:
        """A local worker died, perhaps out of memory, and took the others' jobs with it."""
        self.store.end_abandoned_runs()
        if len(jobs) == 1:
            cause = f"Its process ended early. {explain(error)}"
            self.outcomes[jobs[0].identity] = Outcome(job=jobs[0], error=cause)
            return
        for job in jobs:
            done = self._finished(job)
            if done:
                self.outcomes[job.identity] = done
            else:
                self._run_all([job])

    def _through_hydra(self, jobs: list[Job]) -> list[Outcome]:
        folder = self.store.root / "launcher" / self.run.id
        resolver = self.composer.resolver
        config = resolver.compose([*self.launcher, quoted("hydra.sweep.dir", folder)])
        names = [self._run_names[job.identity] for job in jobs]
        task = partial(_task, jobs, names, self.run.id, os.getpid())
        try:
            with warnings.catch_warnings():
                # joblib renews a worker that has grown, as one does when it first imports torch.
                warnings.filterwarnings("ignore", "A worker stopped")
                return hydra_internals.launch(resolver.loader, config, task, len(jobs))
        except BrokenExecutor:
            raise
        except Exception as error:  # each launcher plugin has errors of its own
            raise UserError(
                f"The launcher failed: {explain(error)} Jobs that finished are kept, and the "
                "same command runs the rest."
            ) from error
        finally:
            preparation.forget()
            with suppress(OSError):  # it stays if the launcher left logs in it
                os.removedirs(folder)


@contextmanager
def parent_run(
    composer: Composer,
    launcher: Sequence[str],
    jobs: Sequence[Job],
    experiment: str,
    title: str,
    purpose: object,
) -> Iterator[tuple[Runner, Path]]:
    """A run for jobs to go under, and a folder for its artifacts. It fails if any job does.

    If an earlier parent had the same `purpose` and jobs, with the same data and code, it goes on.
    """
    composer.resolver.compose(launcher)  # refuse a mistyped launcher setting before a run is made
    settings = jobs[0].settings
    store = Store(Path(settings["output_dir"]))
    experiment = store.experiment_name(settings["mlflow"]["experiment"], experiment)
    name = settings["mlflow"]["run_name"] or title
    key = digest([purpose, name, [_key_of(job) for job in jobs]])
    same = f"tags.`{_SWEEP_KEY}` = '{key}' AND attributes.status != 'RUNNING'"
    earlier = None if settings["force"] else next(store.search(same, experiment), None)
    opened = store.reopened(earlier) if earlier else store.run(experiment, name)
    with opened as run, store.staging() as folder:
        run.log(tags=settings["mlflow"]["tags"] | {_SWEEP_KEY: key})
        runner = Runner(composer, launcher, store, run)
        try:
            yield runner, folder
        except BaseException:
            psutil.wait_procs(psutil.Process().children(), timeout=0.5)
            with suppress(Exception):  # the first error is the one to report
                store.end_abandoned_runs()
            raise
        failed = [outcome for outcome in runner.outcomes.values() if outcome.error]
        run.failed = bool(failed)
        run.log(metrics={"jobs": len(runner.outcomes), "jobs_failed": len(failed)})
        run.log_folder(folder)


def _key_of(job: Job) -> str | None:
    """None if the job's data or code cannot be reached. The job will then fail, and say why."""
    with suppress(UserError, OSError, ImportError):
        return job_key(job, data_fingerprint(job, build_dataset(job)))
    return None


def _task(
    jobs: list[Job], names: list[str], parent: str, launcher_pid: int, number: int
) -> Outcome:
    """Run one of the jobs. A failure is a result, so that the others go on."""
    job = jobs[number]
    if os.getppid() == launcher_pid:
        end_with(launcher_pid)
        load_libraries(job)
    try:
        outcome = execute(job, parent, name=names[number])
    except Exception as error:
        if os.environ.get("AEROPROG_DEBUG"):
            traceback.print_exc()
        outcome = Outcome(job=job, error=explain(error))
    _say(f"[{number + 1}/{len(jobs)}] {'FAILED' if outcome.error else 'done'}: {job.name}")
    return outcome


def _say(text: str) -> None:
    print(text, file=sys.stderr, flush=True)
