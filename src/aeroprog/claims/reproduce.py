"""`aeroprog reproduce`: run what the claims need, and write the verdicts."""

import shutil
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from aeroprog.claims import redrawing, trial
from aeroprog.claims.fairness import control_of
from aeroprog.claims.jobs import Jobs
from aeroprog.claims.page import TITLE, Findings, write_results
from aeroprog.claims.schema import Paper
from aeroprog.config import overrides as grammar
from aeroprog.config.composer import Composer
from aeroprog.core.job import key_of
from aeroprog.core.outcome import Outcome
from aeroprog.errors import unknown
from aeroprog.reporting import plots
from aeroprog.runs.launcher import parent_run
from aeroprog.settings import check


def reproduce(
    composer: Composer,
    study: str | None,
    output_dir: Path,
    overrides: Sequence[str],
    full: bool = False,
    most_seeds: int | None = None,
) -> tuple[pd.DataFrame, list[Outcome], Path]:
    """The count of verdicts by study, every job's outcome, and the folder of the results.

    `study` names one study, or several with commas between them. None means all.
    """
    files = composer.catalogue["claims"]
    names = study.split(",") if study else list(files)
    for name in names:
        if name not in files:
            raise unknown("study with claims named", name, files)
    written = {name: files[name].values for name in names}
    papers = {name: check(Paper, values, f"claims.{name}") for name, values in written.items()}
    launcher = [word for word in overrides if key_of(word).startswith("hydra")]
    extra = [grammar.quoted("output_dir", output_dir), *(["trainer=paper"] if full else [])]
    extra += [word for word in overrides if word not in launcher]
    any_job = composer.plan(extra, optional=extra).jobs[0]

    parent = parent_run(composer, launcher, [any_job], "reproduce", TITLE, [written, most_seeds])
    with parent as (runner, folder), plots.style():
        jobs = Jobs(
            composer=composer,
            runner=runner,
            extra=extra,
            data_dir=Path(any_job.settings["data_dir"]),
            full=full,
            most_seeds=most_seeds,
        )
        for paper in papers.values():
            _refuse_bad_settings(paper, jobs)
        findings = {name: _findings(paper, jobs) for name, paper in papers.items()}
        outcomes = list(runner.outcomes.values())
        counts = write_results(findings, outcomes, runner.store, folder)
        latest = output_dir / "reproduce" / (study or "all")
        shutil.rmtree(latest, ignore_errors=True)
        shutil.copytree(folder, latest)
    return counts, outcomes, latest


def _refuse_bad_settings(paper: Paper, jobs: Jobs) -> None:
    """Compose a job of each kind, so that a typo shows now and not after an hour."""
    redrawing.needs(paper, jobs)
    for test in trial.tests_of(paper, jobs):
        for evidence in filter(None, [test.evidence, control_of(test.evidence)]):
            if jobs.is_available(evidence.data):
                evidence.needs(seeds=1)


def _findings(paper: Paper, jobs: Jobs) -> Findings:
    tests = trial.tests_of(paper, jobs)
    trial.decide(tests, jobs)
    return Findings(paper, trial.table(paper, tests), redrawing.sections(paper, jobs))
