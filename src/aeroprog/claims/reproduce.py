"""`aeroprog reproduce`: run what the claims need, and write the verdicts."""

import shlex
import shutil
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd
from matplotlib.figure import Figure

from aeroprog.claims import page as results
from aeroprog.claims.evidence import Evidence
from aeroprog.claims.schema import Comparison, Paper
from aeroprog.claims.verdicts import FAILS, HOLDS, INCONCLUSIVE, MIN_EVENTS, MIN_SEEDS, UNTESTED
from aeroprog.config import overrides as grammar
from aeroprog.config.composer import Composer
from aeroprog.core.job import Job, key_of
from aeroprog.core.outcome import Outcome
from aeroprog.core.sweep import Sweep
from aeroprog.errors import unknown
from aeroprog.reporting import plots
from aeroprog.reporting.page import Section, write_page
from aeroprog.runs.launcher import parent_run
from aeroprog.runs.sweeps import runs_section, runs_table
from aeroprog.runs.tracking.store import Store
from aeroprog.settings import build, check
from aeroprog.tables.cells import key
from aeroprog.tables.writing import write_csv

_TITLE = "Which published claims hold"
_METHOD = (
    "The papers' data is proprietary, so each claim is tested on simulated fleets and public data. "
    "A verdict speaks of that data only, and the published figures come from other data. "
    "Unless a comparison says otherwise, it runs under protocol=forecast.",
    "The effect is the paired advantage of the claimed winner over its closest rival: the mean "
    "over seeds, with a 95% interval. Each seed simulates a new fleet. On public data the seeds "
    "share one test set, so the interval adds the error from resampling it when the metric is "
    "the study's deciding one; for other metrics there it covers training randomness only. "
    "Intervals are not corrected for the number of claims.",
    "A claim holds if the interval lies above zero against every rival, and does not hold if it "
    f"lies below zero against any, or every seed is an exact tie. It is inconclusive otherwise, "
    f"with under {MIN_SEEDS} seeds or {MIN_EVENTS} test events, or when a short schedule left "
    "the losing network still improving.",
)


@dataclass
class _Jobs:
    """Resolves lines of overrides, and remembers every job that was asked for."""

    composer: Composer
    extra: Sequence[str]  # for each job that reads them
    data_dir: str
    by_line: dict[tuple[str, int], list[Job]] = field(default_factory=dict)
    outcomes: dict[str, Outcome] = field(default_factory=dict)

    def __call__(self, line: str, seeds: int) -> list[Outcome]:
        """The outcomes so far. Those of jobs that have not run carry an error."""
        if (line, seeds) not in self.by_line:
            self.by_line[line, seeds] = self._resolve(line, seeds)
        jobs = self.by_line[line, seeds]
        return [self.outcomes.get(j.identity) or Outcome(job=j, error="not run") for j in jobs]

    def _resolve(self, line: str, seeds: int) -> list[Job]:
        own = [word.replace("{data_dir}", self.data_dir) for word in shlex.split(line)]
        if "trainer=paper" in self.extra:
            own = [word for word in own if not word.startswith("trainer.")]
        words = grammar.last_wins(["report=false", *own, *self.extra, f"seed=range({seeds})"])
        return self.composer.plan(words, multirun=True, optional=self.extra).jobs


def reproduce(
    composer: Composer, study: str | None, output_dir: Path, overrides: Sequence[str]
) -> tuple[pd.DataFrame, list[Outcome], Path]:
    """The count of verdicts by study, every job's outcome, and the folder of the results."""
    files = composer.catalogue["claims"]
    if study is not None and study not in files:
        raise unknown("study with claims named", study, files)
    launcher = [word for word in overrides if key_of(word).startswith("hydra")]
    extra = [grammar.quoted("output_dir", output_dir), *(w for w in overrides if w not in launcher)]
    data_dir = composer.plan(extra, optional=extra).jobs[0].settings["data_dir"]
    jobs = _Jobs(composer, extra, data_dir)
    papers = {
        name: Evidence(check(Paper, files[name].values, f"claims.{name}"), jobs, Path(data_dir))
        for name in ([study] if study else files)
    }
    with plots.style():
        for evidence in papers.values():  # a dry pass, to learn which jobs are needed
            _sections(composer, evidence)
        needed = {job.identity: job for line in jobs.by_line.values() for job in line}
        wanted = list(needed.values()) or [composer.plan(extra, optional=extra).jobs[0]]
        claims = [files[name].values for name in papers]
        parent = parent_run(composer, launcher, wanted, "reproduce", _TITLE, claims)
        with parent as (runner, folder):
            outcomes = runner.launch(list(needed.values()))
            jobs.outcomes = runner.outcomes
            counts = _write(composer, runner.store, papers, outcomes, folder)
            latest = output_dir / "reproduce" / (study or "all")
            shutil.rmtree(latest, ignore_errors=True)
            shutil.copytree(folder, latest)
    return counts, outcomes, latest


def _sections(
    composer: Composer, evidence: Evidence
) -> tuple[pd.DataFrame, list[Section], list[Section]]:
    """A paper's verdicts, its tables, and its figures with their runs."""
    paper = evidence.paper
    verdicts = pd.DataFrame(evidence.verdicts())
    stated = verdicts[["claim", "kind", "where", "published, on other data"]].drop_duplicates()
    shown = ["claim", "data", "verdict", "metric", "score", "against", "its score", "effect", "why"]
    about = " ".join(f"{name}: {data.about}" for name, data in paper.data.items())
    tested = f"Tested over {paper.seeds} seeds. {about}"
    tables = [Section(paper.title, paper.citation, stated, tested, verdicts.reindex(columns=shown))]
    figures = []
    for comparison in paper.comparisons:
        finished = _finished_runs(evidence, comparison)
        if not finished:
            continue
        summary = _sweep(composer, comparison).summarise(finished)
        title = f"{paper.title}: {comparison.title}"
        tables.append(Section(title, *filter(None, [comparison.text]), summary.table))
        parts = [part for section in summary.sections for part in section.parts]
        drawn = [part for part in parts if isinstance(part, Figure)]
        for figure in drawn:
            figure.set_label(f"{key(title)}_{figure.get_label()}")
        if drawn:
            run_ids = " ".join(outcome.run_id for outcome in finished)
            figures.append(Section(title, *drawn, f"Runs: {run_ids}"))
    figures += _redrawn_figures(evidence)
    deviations = pd.DataFrame({"deviation": paper.deviations})
    tables.append(Section(f"{paper.title}: deviations from the paper", deviations))
    return verdicts.assign(study=paper.title), tables, figures


def _finished_runs(evidence: Evidence, comparison: Comparison) -> list[Outcome]:
    finished: dict[str, Outcome] = {}
    for data in comparison.data:
        for line in comparison.jobs:
            finished |= {o.run_id: o for o in evidence.outcomes(data, line) if not o.error}
    return list(finished.values())


def _redrawn_figures(evidence: Evidence) -> list[Section]:
    """The paper's figures, taken from single jobs' own reports."""
    sections = []
    for redrawn in evidence.paper.redrawn:
        for run in evidence.outcomes(redrawn.data, f"{redrawn.run} report=true", seeds=1):
            if run.error:
                continue
            for name, caption in redrawn.figures.items():
                picture = run.folder / "figures" / f"{name}.png"
                source = f"On {redrawn.data}. Run: {run.run_id}"
                sections.append(Section(f"{evidence.paper.title}: {caption}", picture, source))
    return sections


def _sweep(composer: Composer, comparison: Comparison) -> Sweep:
    settings = {"_target_": "aeroprog.core.sweep.Sweep"}
    if comparison.sweep:
        settings = composer.sweep([f"+sweep={comparison.sweep}"])
        settings.pop("jobs")
    own = {"title": comparison.title} | (
        {"metrics": comparison.metrics} if comparison.metrics else {}
    )
    return build(settings | own, "sweep")


def _write(
    composer: Composer,
    store: Store,
    papers: dict[str, Evidence],
    outcomes: list[Outcome],
    folder: Path,
) -> pd.DataFrame:
    parts = {name: _sections(composer, evidence) for name, evidence in papers.items()}
    verdicts = pd.concat(table for table, _, _ in parts.values())
    counts = verdicts.groupby("study", sort=False).verdict.value_counts().unstack(sort=False)
    counts = counts.reindex(columns=[HOLDS, FAILS, INCONCLUSIVE, UNTESTED]).fillna(0).astype(int)
    counts = counts.rename_axis(columns=None).reset_index()
    schedules = sorted({o.job.choices["trainer"] for o in outcomes if "trainer" in o.job.choices})
    origin = (
        f"This page is the output of aeroprog reproduce: {len(outcomes)} runs, with "
        f"trainer={', '.join(schedules) or 'none'}. verdicts.csv gives each verdict's MLflow runs."
    )
    opening = Section("Verdicts", origin, counts, results.verdict_figure(verdicts), *_METHOD)
    page = [opening]
    text = [opening]  # the same without its figures
    for name, (_, tables, figures) in parts.items():
        page += [*tables, *figures]
        text += tables
        for number, section in enumerate(tables):
            table = [part for part in section.parts if isinstance(part, pd.DataFrame)][-1]
            path = write_csv(table, folder / "tables", f"{name}_{number}")
            path.with_suffix(".tex").write_text(results.latex(table), encoding="utf-8")
    page.append(runs_section(store, outcomes, "../.."))
    banners = ["Scores on simulated and public data. None is an airline's result."]
    write_page(folder / "report.html", _TITLE, banners, page, folder / "figures")
    (folder / "results.md").write_text(results.markdown(_TITLE, text), encoding="utf-8")
    write_csv(verdicts, folder, "verdicts")
    write_csv(runs_table(outcomes), folder, "runs")
    return counts
