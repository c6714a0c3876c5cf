"""A paper's own tables and figures, drawn again from our runs."""

import pandas as pd
from matplotlib.figure import Figure

from aeroprog.claims.jobs import Jobs
from aeroprog.claims.schema import Comparison, Paper, Redrawn
from aeroprog.core.job import Job
from aeroprog.core.sweep import Sweep
from aeroprog.reporting.page import Section
from aeroprog.settings import build
from aeroprog.tables.cells import key


def needs(paper: Paper, jobs: Jobs) -> list[Job]:
    compared = [job for each in paper.comparisons for job in _compared(paper, each, jobs)]
    return compared + [job for each in paper.redrawn for job in _reported(paper, each, jobs)]


def sections(paper: Paper, jobs: Jobs) -> list[Section]:
    jobs.run(needs(paper, jobs))
    drawn = [part for each in paper.comparisons for part in _comparison(paper, each, jobs)]
    return drawn + [part for each in paper.redrawn for part in _figures(paper, each, jobs)]


def _compared(paper: Paper, comparison: Comparison, jobs: Jobs) -> list[Job]:
    planned: dict[str, Job] = {}
    for data in (paper.data[name] for name in comparison.data):
        if not jobs.is_available(data):
            continue
        seeds = jobs.looks(data, paper.seeds, comparison.seeds)[0]
        for line in comparison.jobs:
            planned |= {job.identity: job for job in jobs.plan(data, line, seeds)}
    return list(planned.values())


def _reported(paper: Paper, redrawn: Redrawn, jobs: Jobs) -> list[Job]:
    data = paper.data[redrawn.data]
    if not jobs.is_available(data):
        return []
    return jobs.plan(data, f"{redrawn.run} report=true jackknife=false", seeds=1)


def _comparison(paper: Paper, comparison: Comparison, jobs: Jobs) -> list[Section]:
    outcomes = jobs.run(_compared(paper, comparison, jobs))
    finished = [outcome for outcome in outcomes if not outcome.error]
    if not finished:
        return []
    summary = _sweep(comparison, jobs).summarise(finished)
    title = f"{paper.title}: {comparison.title}"
    parts = [part for section in summary.sections for part in section.parts]
    figures = [part for part in parts if isinstance(part, Figure)]
    for figure in figures:
        figure.set_label(f"{key(title)}_{figure.get_label()}")
    published: list[str | pd.DataFrame] = []
    if comparison.published:
        published = ["The paper's, on its own data:", pd.DataFrame(comparison.published), "Ours:"]
    texts = filter(None, [comparison.text, summary.finding])
    return [Section(title, *texts, *published, summary.table, *figures)]


def _sweep(comparison: Comparison, jobs: Jobs) -> Sweep:
    settings = {"_target_": comparison.summary or "aeroprog.core.sweep.Sweep"}
    if comparison.sweep:
        settings = jobs.composer.sweep([f"+sweep={comparison.sweep}"])
        del settings["jobs"]
    metrics = {"metrics": comparison.metrics} if comparison.metrics else {}
    return build(settings | {"title": comparison.title} | metrics, "sweep")


def _figures(paper: Paper, redrawn: Redrawn, jobs: Jobs) -> list[Section]:
    """Those that one job's own report has."""
    drawn = []
    for run in jobs.run(_reported(paper, redrawn, jobs)):
        if run.error:
            continue
        for name, caption in redrawn.figures.items():
            picture = run.folder / "figures" / f"{name}.png"
            source = f"On {redrawn.data}. Run: {run.run_id}"
            drawn.append(Section(f"{paper.title}: {caption}", picture, source))
    return drawn
