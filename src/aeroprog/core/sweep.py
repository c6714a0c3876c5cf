"""The contract for a sweep, and the plain one: run every job and tabulate the means."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

import pandas as pd

from aeroprog.core.job import Job, digest, key_of
from aeroprog.core.outcome import Outcome
from aeroprog.evaluation.intervals import over_seeds
from aeroprog.reporting.page import Section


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


@dataclass(kw_only=True)
class Sweep:
    """Subclasses override `summarise` for figures of their own, or `run` to choose their jobs."""

    title: str
    metrics: list[str] | None = None  # by default the study's headline ones, and the fit time

    def run(self, jobs: list[list[str]], launch: Launch) -> Summary:
        return self.summarise([outcome for outcome in launch(jobs) if not outcome.error])

    def summarise(self, outcomes: list[Outcome]) -> Summary:
        """Summarise the jobs that finished."""
        table = self.table(outcomes)
        text = "Means over seeds, with 95% intervals (Student's t)."
        return Summary(table, [Section("Comparison", text, table)])

    def table(self, outcomes: list[Outcome]) -> pd.DataFrame:
        """A row for each set of jobs that differ only in their seed."""
        headline = (
            f"test/{name}" for outcome in outcomes for name in outcome.summary()["headline"]
        )
        metrics = self.metrics or [*dict.fromkeys(headline), "time/fit_s"]
        metrics = [name for name in metrics if any(name in o.metrics for o in outcomes)]
        rows = [
            labels
            | {"seeds": len(group)}
            | {name: over_seeds([o.metrics.get(name, math.nan) for o in group]) for name in metrics}
            for labels, group in by_settings(outcomes)
        ]
        return pd.DataFrame(rows)


def varied(jobs: Sequence[Job]) -> list[dict[str, Any]]:
    """Each job's value of the overridden settings that differ between these jobs."""
    keys = dict.fromkeys(key_of(o) for job in jobs for o in job.overrides)
    if "experiment" in keys:  # which is no setting itself, but chooses these
        keys = dict.fromkeys(["dataset", "model", *keys])
    params = [job.params for job in jobs]
    differing = [key for key in keys if len({str(p.get(key)) for p in params}) > 1]
    return [{key: p.get(key) for key in differing} for p in params]


def by_settings(outcomes: Sequence[Outcome]) -> list[tuple[dict[str, Any], list[Outcome]]]:
    """Group runs that differ in nothing but the seed, each with the settings that set it apart."""
    groups: dict[str, tuple[dict[str, Any], list[Outcome]]] = {}
    for outcome, labels in zip(outcomes, varied([o.job for o in outcomes]), strict=True):
        shown = {k: None if v is None else str(v) for k, v in labels.items() if k != "seed"}
        key = digest(outcome.job.params | {"seed": None})
        groups.setdefault(key, (shown or {"model": outcome.job.choices["model"]}, []))[1].append(
            outcome
        )
    return list(groups.values())
