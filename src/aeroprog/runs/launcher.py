"""Launch many jobs through Hydra's launcher, under one parent run."""

import os
import sys
import threading
import traceback
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

import pandas as pd
import psutil
from hydra._internal.callbacks import Callbacks
from hydra.core.hydra_config import HydraConfig
from hydra.core.plugins import Plugins
from hydra.types import HydraContext
from omegaconf import DictConfig

from aeroprog.config.composer import Composer, Plan
from aeroprog.config.overrides import quoted
from aeroprog.core.job import Job, key_of
from aeroprog.core.outcome import Outcome
from aeroprog.core.sweep import Summary, varied
from aeroprog.errors import UserError, explain
from aeroprog.reporting import plots
from aeroprog.reporting.page import Section, write_page
from aeroprog.reporting.sections import origin_banner
from aeroprog.runs.build import build_dataset
from aeroprog.runs.execute import execute
from aeroprog.runs.fingerprint import data_fingerprint, job_key
from aeroprog.runs.tracking import Run, Store
from aeroprog.settings import build
from aeroprog.tables.writing import write_csv


class Runner:
    """Runs jobs as children of one run, skips finished ones, and remembers every outcome."""

    def __init__(self, composer: Composer, launcher: Sequence[str], store: Store, run: Run) -> None:
        self.composer, self.launcher, self.store, self.run = composer, launcher, store, run
        self.outcomes: dict[str, Outcome] = {}  # by job identity
        self.planned: dict[tuple[str, ...], Job] = {}

    def __call__(self, jobs: Sequence[Sequence[str]], trial: bool = False) -> list[Outcome]:
        resolved = [self.planned.get(tuple(job)) or self.composer.job(job) for job in jobs]
        return self.launch([replace(job, trial=trial) for job in resolved])

    def launch(self, jobs: Sequence[Job]) -> list[Outcome]:
        for job, labels in zip(jobs, varied(jobs), strict=True):
            own = {"dataset", "model", *map(key_of, job.overrides)} - {"report"}
            shown = [f"{k}={v}" for k, v in labels.items() if k in own and v is not None]
            job.name = " ".join(shown) or job.name
        new = {job.identity: job for job in jobs if job.identity not in self.outcomes}
        for identity, job in new.items():
            if not job.settings["force"] and (earlier := self._finished(job)):
                self.outcomes[identity] = replace(earlier, skipped=True)
        missing = [job for identity, job in new.items() if identity not in self.outcomes]
        if skipped := len(new) - len(missing):
            _say(
                f"Skipping {skipped} of {len(new)} jobs, which finished with the same config, "
                "data and code. force=true runs them again."
            )
        if missing:
            self._run_all(missing)
        return [self.outcomes[job.identity] for job in jobs]

    def _finished(self, job: Job) -> Outcome | None:
        with suppress(UserError):  # the job itself will fail with this message
            if found := self.store.finished(
                job_key(job, data_fingerprint(job, build_dataset(job)))
            ):
                run_id, metrics = found
                folder = self.store.folder(run_id)
                return Outcome(job=job, run_id=run_id, metrics=metrics, folder=folder)
        return None

    def _run_all(self, jobs: list[Job]) -> None:
        try:
            outcomes = self._through_hydra(jobs)
        except UserError:
            raise
        except Exception as error:
            # A worker died, perhaps out of memory, and took the pool with it.
            self.store.end_abandoned_runs()
            if len(jobs) > 1:
                for job in jobs:
                    if done := self._finished(job):
                        self.outcomes[job.identity] = done
                    else:
                        self._run_all([job])
                return
            outcomes = [Outcome(job=jobs[0], error=f"Its process ended early. {explain(error)}")]
        self.outcomes |= {outcome.job.identity: outcome for outcome in outcomes}

    def _through_hydra(self, jobs: list[Job]) -> list[Outcome]:
        folder = self.store.root / "launcher" / self.run.id
        config = self.composer.compose([quoted("hydra.sweep.dir", folder), *self.launcher])
        context = HydraContext(self.composer.loader, Callbacks(config))
        task = partial(_task, jobs, self.run.id, os.getpid())
        launcher = Plugins.instance().instantiate_launcher(context, task, config)
        try:
            with warnings.catch_warnings():
                # joblib renews a worker that has grown, as one does when it first imports torch.
                warnings.filterwarnings("ignore", "A worker stopped")
                results = launcher.launch([[]] * len(jobs), 0)
            return [result.return_value for result in results]
        finally:
            with suppress(OSError):  # it stays if the launcher left logs in it
                os.removedirs(folder)


def _task(jobs: list[Job], parent: str, launcher_pid: int, _: DictConfig) -> Outcome:
    """Run the job whose number Hydra gives. A failure is a result, so the others go on."""
    number = int(HydraConfig.get().job.num)
    job = jobs[number]
    if os.getppid() == launcher_pid:
        _end_with(launcher_pid)
    try:
        outcome = execute(job, parent)
    except Exception as error:
        if os.environ.get("AEROPROG_DEBUG"):
            traceback.print_exc()
        outcome = Outcome(job=job, error=explain(error))
    _say(f"[{number + 1}/{len(jobs)}] {'FAILED' if outcome.error else 'done'}: {job.name}")
    return outcome


@cache
def _end_with(launcher_pid: int) -> None:
    """A local worker must not go on training after its sweep was killed."""

    def watch() -> None:
        while os.getppid() == launcher_pid:
            threading.Event().wait(0.2)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def _say(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


@contextmanager
def parent_run(
    composer: Composer, launcher: Sequence[str], output_dir: Path, experiment: str, title: str
) -> Iterator[tuple[Runner, Path]]:
    """A run for jobs to go under, and a folder for its artifacts. It fails if any job does."""
    composer.compose(launcher)  # refuse a mistyped launcher setting before a run is made
    store = Store(output_dir)
    with store.run(experiment, title) as run, store.staging() as folder:
        runner = Runner(composer, launcher, store, run)
        try:
            yield runner, folder
        except BaseException:
            psutil.wait_procs(psutil.Process().children(), timeout=0.5)
            with suppress(Exception):
                store.end_abandoned_runs()
            raise
        run.failed = any(outcome.error for outcome in runner.outcomes.values())
        run.log_folder(folder)


def runs_table(outcomes: Sequence[Outcome]) -> pd.DataFrame:
    """Which MLflow run stands behind each job."""
    return pd.DataFrame(
        {
            "job": outcome.job.name,
            "run_id": outcome.run_id,
            "status": outcome.error or ("finished earlier" if outcome.skipped else "finished"),
        }
        for outcome in outcomes
    )


def run_sweep(composer: Composer, plan: Plan) -> tuple[Summary, list[Outcome], str, Path]:
    """Run a sweep. Returns its summary, its jobs' outcomes, its run id and its report."""
    assert plan.sweep is not None
    first = plan.jobs[0]
    sweep = build(plan.sweep, "sweep", {"seed": first.settings["seed"]})
    output_dir = Path(first.settings["output_dir"])
    with parent_run(composer, plan.launcher, output_dir, first.study, sweep.title) as (
        runner,
        folder,
    ):
        runner.planned = {tuple(job.overrides): job for job in plan.jobs}
        runner.run.log(params={f"sweep.{name}": value for name, value in plan.sweep.items()})
        with plots.style():
            try:
                summary = sweep.run([job.overrides for job in plan.jobs], runner)
            except Exception:
                if not any(outcome.error for outcome in runner.outcomes.values()):
                    raise
                summary = Summary(pd.DataFrame(), [])  # the failed jobs are the cause to report
            outcomes = list(runner.outcomes.values())
            origins = {outcome.summary()["origin"] for outcome in outcomes if not outcome.error}
            banners = [f"Scores on {origin_banner(origin)}" for origin in sorted(origins)]
            page = [*summary.sections, Section("Runs", runs_table(outcomes))]
            write_page(folder / "report.html", sweep.title, banners, page, folder / "figures")
        write_csv(summary.table, folder, "summary")
        write_csv(runs_table(outcomes), folder, "runs")
        for name, text in summary.files.items():
            (folder / name).write_text(text, encoding="utf-8")
        runner.run.log(metrics=summary.metrics)
    return summary, outcomes, runner.run.id, runner.store.folder(runner.run.id) / "report.html"
