"""The contract for a sweep, and the plain one: run every job, and compare their means."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

import pandas as pd

from aeroprog.core.job import Job, digest, key_of
from aeroprog.core.outcome import Outcome
from aeroprog.evaluation.intervals import over_seeds, range_of
from aeroprog.reporting import comparison
from aeroprog.reporting.page import Section
from aeroprog.reporting.verdict import unequal_inputs

# Settings of a data set that change only what a model is given, and not what it is scored on.
_INPUTS_ONLY = ("dataset.features.", "dataset.covariates", "dataset.max_codes", "dataset.inputs")


class Launch(Protocol):
    def __call__(self, jobs: Sequence[Sequence[str]], trial: bool = False) -> list[Outcome]:
        """Run lists of overrides in parallel, as children of the sweep's run.

        Finished jobs are skipped, and a failed one has `error` set. A `trial` stops at its
        validation score.
        """


@dataclass
class Summary:
    """What a sweep leaves on its run."""

    table: pd.DataFrame  # printed, and saved as summary.csv
    sections: list[Section]
    files: dict[str, str] = field(default_factory=dict)  # further text artifacts by name
    metrics: dict[str, float] = field(default_factory=dict)
    finding: str = ""  # the winner or the tie, in a sentence or two


@dataclass(kw_only=True)
class Sweep:
    """Subclasses override `summarise` for figures of their own, or `run` to choose their jobs."""

    title: str
    metrics: list[str] | None = None  # by default the study's headline ones, and the fit time

    def run(self, jobs: list[list[str]], launch: Launch) -> Summary:
        finished = [outcome for outcome in launch(jobs) if not outcome.error]
        summary = self.summarise(finished)
        if not summary.finding:
            summary.finding = _finding(finished)
            summary.sections.insert(0, Section("The result", summary.finding))
        for contest in _contests(finished, _data_of)[:1]:
            summary.metrics[f"best/{contest.metric}"] = contest.best_mean()
        absent = [name for name in self.metrics or () if name not in _metric_names(finished)]
        if finished and absent:
            summary.finding += f" No job has {', '.join(absent)}: check the sweep's metrics."
        return summary

    def summarise(self, outcomes: list[Outcome]) -> Summary:
        """Summarise the jobs that finished."""
        table = self.table(outcomes)
        text = "Means over seeds, with 95% intervals (Student's t, cut at the metric's range)."
        contests = _contests(outcomes, _data_of)
        figures = [comparison.figure(contests)] if contests else []
        return Summary(table, [Section("Comparison", text, *figures, table)])

    def table(self, outcomes: list[Outcome]) -> pd.DataFrame:
        """A row for each set of jobs that differ only in their seed."""
        headline = [f"test/{name}" for o in outcomes for name in o.summary()["headline"]]
        wanted = self.metrics or [*dict.fromkeys(headline), "time/fit_s"]
        metrics = [name for name in wanted if any(name in o.metrics for o in outcomes)]
        rows = []
        for labels, group in by_settings(outcomes):
            row = labels | {"seeds": len(group)}
            for name in metrics:
                values = [outcome.metrics.get(name, math.nan) for outcome in group]
                row[name] = over_seeds(values).within(*range_of(name))
            rows.append(row)
        return pd.DataFrame(rows)


def varied(jobs: Sequence[Job]) -> list[dict[str, Any]]:
    """Each job's value of the overridden settings that differ between these jobs."""
    keys = dict.fromkeys(key_of(override) for job in jobs for override in job.overrides)
    if "experiment" in keys:  # which is no setting itself, but chooses these
        keys = dict.fromkeys(["dataset", "model", *keys])
    params = [job.params for job in jobs]
    differing = [key for key in keys if len({str(values.get(key)) for values in params}) > 1]
    return [{key: values.get(key) for key in differing} for values in params]


def by_settings(outcomes: Sequence[Outcome]) -> list[tuple[dict[str, Any], list[Outcome]]]:
    """Group runs that differ in nothing but the seed, each with the settings that set it apart."""
    groups: dict[str, tuple[dict[str, Any], list[Outcome]]] = {}
    for outcome, labels in zip(outcomes, varied([o.job for o in outcomes]), strict=True):
        shown = {k: None if v is None else str(v) for k, v in labels.items() if k != "seed"}
        key = digest(outcome.job.params | {"seed": None})
        _, members = groups.setdefault(key, (shown or {"model": outcome.job.choices["model"]}, []))
        members.append(outcome)
    return list(groups.values())


def _metric_names(outcomes: Sequence[Outcome]) -> set[str]:
    return {name for outcome in outcomes for name in outcome.metric_names()}


def _finding(outcomes: Sequence[Outcome]) -> str:
    """A winner or a tie among the jobs that met the same problem. Others cannot be ranked."""
    problems = _contests(outcomes, _problem_of)
    contested = [contest for contest in problems if len(contest.scores.columns) > 1]
    sentences = [contest.finding() for contest in contested or problems[:4]]
    inputs = {each.job.choices["model"]: each.summary().get("inputs") for each in outcomes}
    if contested and unequal_inputs(inputs):
        sentences.append(unequal_inputs(inputs).strip())
    if len(problems) > len(_contests(outcomes, _data_of)):
        sentences.append(
            "Jobs that differ in their data, horizon or protocol answer different questions, so "
            "neither wins."
        )
    return " ".join(sentences)


def _data_of(job: Job, differing: Mapping[str, Any]) -> str:
    return job.choices["dataset"]


def _problem_of(job: Job, differing: Mapping[str, Any]) -> str:
    """The data set, with those of a job's `differing` settings that change what is predicted."""
    words = [
        f"{key}={value}"
        for key, value in differing.items()
        if key.startswith(("dataset.", "horizon", "protocol"))
        and not key.startswith(_INPUTS_ONLY)
        and value is not None
    ]
    return " ".join([job.choices["dataset"], *words])


def _contests(
    outcomes: Sequence[Outcome], arena_of: Callable[[Job, Mapping[str, Any]], str]
) -> list[comparison.Contest]:
    """A contest on the headline metric for each set of jobs that `arena_of` gives one name."""
    arenas: dict[str, list[Outcome]] = {}
    for outcome, differing in zip(outcomes, varied([o.job for o in outcomes]), strict=True):
        arenas.setdefault(arena_of(outcome.job, differing), []).append(outcome)
    contests = []
    for arena, runs in arenas.items():
        summary = runs[0].summary()
        metric = f"test/{summary['headline'][0]}"
        scores = {}
        for labels, group in by_settings(runs):
            name = " ".join(f"{key}={value}" for key, value in labels.items() if value is not None)
            scores[name] = {o.job.settings["seed"]: o.metrics.get(metric) for o in group}
        table = pd.DataFrame(scores, dtype=float).dropna(axis=1, how="all")
        if not table.empty:
            contests.append(comparison.Contest(arena, metric, summary["higher_is_better"], table))
    return contests
