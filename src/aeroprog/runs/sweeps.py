"""Run a sweep, and leave its summary and report on its parent run."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from aeroprog.config.composer import Composer, Plan
from aeroprog.core.outcome import Outcome
from aeroprog.core.sweep import Summary, Sweep
from aeroprog.reporting import plots
from aeroprog.reporting.page import Link, Section, write_page
from aeroprog.reporting.sections import origin_banner
from aeroprog.runs.launcher import Runner, parent_run
from aeroprog.runs.tracking.store import Store
from aeroprog.runs.tracking.ui import run_address
from aeroprog.settings import build
from aeroprog.tables.writing import write_csv


class SweepResult(NamedTuple):
    summary: Summary
    outcomes: list[Outcome]
    run_id: str
    report: Path


def run_sweep(composer: Composer, plan: Plan) -> SweepResult:
    assert plan.sweep is not None
    first = plan.jobs[0]
    sweep = build(plan.sweep, "sweep", {"seed": first.settings["seed"]})
    parent = parent_run(composer, plan.launcher, plan.jobs, first.study, sweep.title, plan.sweep)
    with parent as (runner, folder), plots.style():
        runner.planned = {tuple(job.overrides): job for job in plan.jobs}
        runner.run.log(params={f"sweep.{name}": value for name, value in plan.sweep.items()})
        summary = _run(sweep, plan, runner)
        outcomes = list(runner.outcomes.values())
        origins = {outcome.summary()["origin"] for outcome in outcomes if not outcome.error}
        banners = [f"Scores on {origin_banner(origin)}" for origin in sorted(origins)]
        leaks = {outcome.summary()["leak"] for outcome in outcomes if not outcome.error}
        banners += [f"protocol=paper leaks: {leak}" for leak in sorted(filter(None, leaks))]
        page = [*summary.sections, runs_section(runner.store, outcomes, "../../..")]
        write_page(folder / "report.html", sweep.title, banners, page, folder / "figures")
        write_csv(summary.table, folder, "summary")
        write_csv(runs_table(outcomes), folder, "runs")
        for name, text in summary.files.items():
            (folder / name).write_text(text, encoding="utf-8")
        best = [name for name in summary.metrics if name.startswith("best/")]
        runner.run.log(metrics=summary.metrics, tags={"headline": " ".join(best[:1])})
    report = runner.store.folder(runner.run.id) / "report.html"
    return SweepResult(summary, outcomes, runner.run.id, report)


def _run(sweep: Sweep, plan: Plan, runner: Runner) -> Summary:
    try:
        return sweep.run([job.overrides for job in plan.jobs], runner)
    except Exception:
        # A summary may need the jobs that failed. Those are then the cause to report.
        if not any(outcome.error for outcome in runner.outcomes.values()):
            raise
        return Summary(pd.DataFrame(), [])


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


def runs_section(store: Store, outcomes: Sequence[Outcome], output_dir: str) -> Section:
    """That table, with links to each run's page in the MLflow UI, and to its report.

    `output_dir` is the way there from the page, so that the links survive a move.
    """
    pages: list[Link | None] = []
    reports: list[Link | None] = []
    for outcome in outcomes:
        if outcome.error:
            pages.append(None)
            reports.append(None)
            continue
        experiment = store.get(outcome.run_id).info.experiment_id
        pages.append(Link(outcome.run_id, run_address(store, experiment, outcome.run_id)))
        beside = f"{output_dir}/artifacts/{outcome.run_id}/artifacts/report.html"
        is_there = not store.is_served and outcome.report.exists()
        reports.append(Link("report", beside) if is_there else None)
    table = runs_table(outcomes).assign(run_id=pages, report=reports).dropna(axis=1, how="all")
    return Section("Runs", "An id opens its run in the MLflow UI, while that is running.", table)
