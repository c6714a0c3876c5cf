"""One claim on one data set: the jobs that test it, and what their scores say."""

from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from aeroprog.claims.jobs import Jobs, filled
from aeroprog.claims.schema import Claim, Control, DataSet, Margin, Paper, Side
from aeroprog.claims.verdicts import Contest, Look
from aeroprog.core.job import Job
from aeroprog.core.outcome import Outcome
from aeroprog.errors import UserError, unknown
from aeroprog.runs.tracking.run import metric_key


@dataclass
class Scores:
    """One side's."""

    by_seed: np.ndarray  # (seeds,); NaN where there is none
    left_out: np.ndarray | None = None  # (seeds, groups): without each group of test units


@dataclass
class Evidence:
    """Sides are counted from 0, which is the claimed winner."""

    paper: Paper
    claim: Claim
    data_name: str
    jobs: Jobs
    added: dict[int, str] = field(default_factory=dict)  # by side, further overrides

    @property
    def data(self) -> DataSet:
        return self.paper.data[self.data_name]

    @property
    def sides(self) -> list[Side]:
        return [self.claim.winner, *self.claim.against]

    @property
    def margin(self) -> Margin:
        return self.paper.margin_of(self.claim)

    @property
    def looks(self) -> list[int]:
        return self.jobs.looks(self.data, self.paper.seeds, self.claim.seeds)

    def under(self, control: Control) -> "Evidence":
        """The same claim, where it should fail."""
        added = dict.fromkeys(range(len(self.sides)), control.run)
        added[0] += f" {control.winner}"
        return replace(self, data_name=control.data or self.data_name, added=added)

    def metric(self, side: int) -> str:
        return filled(self.sides[side].metric or self.claim.metric, self.data.names)

    def plan(self, side: int, seeds: int, more: str = "") -> list[Job]:
        """A side's jobs by seed. A constant has none."""
        if self.sides[side].value is not None:
            return []
        line = f"{self.claim.run} {self.sides[side].run} {self.added.get(side, '')} {more}"
        jobs = self.jobs.plan(self.data, line, seeds)
        if len(jobs) != seeds:
            raise UserError(
                f"A side of the claim '{self.claim.says}' lists several values. Give each rival "
                "its own entry in against."
            )
        return jobs

    def needs(self, seeds: int) -> list[Job]:
        """The jobs to run before a look. A sweep chooses its own as it goes."""
        if self.claim.sweep:
            return []
        return [job for side in range(len(self.sides)) for job in self.plan(side, seeds)]

    def outcomes(self, side: int, seeds: int) -> list[Outcome]:
        jobs = self.plan(side, seeds)
        if self.claim.sweep:
            return [self.jobs.run_sweep(self.claim.sweep, job) for job in jobs]
        return self.jobs.run(jobs)

    def look(self, seeds: int) -> Look:
        ours = self.scores(0, seeds)
        rivals = range(1, len(self.sides))
        contests = [self._contest(ours, self.scores(side, seeds)) for side in rivals]
        return Look(
            contests=contests,
            margin=self.margin.size,
            events=self._events(seeds),
            is_random=any("trainer" in job.settings for job in self.needs(1)),
        )

    def scores(self, side: int, seeds: int) -> Scores:
        constant = self.sides[side].value
        if constant is not None:
            return Scores(np.full(seeds, constant))
        metric = self.metric(side)
        outcomes = self.outcomes(side, seeds)
        by_seed = np.array([each.metrics.get(metric_key(metric), np.nan) for each in outcomes])
        finished = [outcome for outcome in outcomes if not outcome.error]
        if finished and np.isnan(by_seed).all():
            self._refuse_if_unknown(metric, finished[0])
        if self.claim.sweep or not finished or finished[0].summary()["origin"] == "simulated":
            return Scores(by_seed)
        rows: list[list[float]] = [
            [] if each.error else each.summary()["left_out"].get(metric, []) for each in outcomes
        ]
        return Scores(by_seed, pd.DataFrame(rows, dtype=float).to_numpy())

    def inputs(self, side: int) -> str | None:
        """What a side read beyond the paper's inputs."""
        outcomes = [] if self.claim.sweep else self.outcomes(side, 1)
        return next((each.summary()["inputs"] for each in outcomes if not each.error), None)

    def _refuse_if_unknown(self, metric: str, outcome: Outcome) -> None:
        measured = set(outcome.metrics) if self.claim.sweep else outcome.metric_names()
        if metric not in measured:
            raise unknown(f"metric for the claim '{self.claim.says}' named", metric, measured)

    def _events(self, seeds: int) -> float:
        """In the test data of all the splits together."""
        if self.data.events is None or self.claim.sweep:
            return np.inf
        first = self.outcomes(0, min(seeds, len(self.data.splits) or 1))
        return sum(outcome.metrics.get(self.data.events, np.inf) for outcome in first)

    def _contest(self, ours: Scores, theirs: Scores) -> Contest:
        gains = self._gain(ours.by_seed, theirs.by_seed)
        is_scored = np.isfinite(gains)
        tables = [side.left_out for side in (ours, theirs) if side.left_out is not None]
        if not tables:
            return Contest(gains[is_scored])
        if len({table.shape for table in tables}) > 1 or not is_scored.any():
            return Contest(gains[is_scored], np.array([]))  # the groups cannot be paired
        left_out = self._gain(_by_group(ours), _by_group(theirs))[is_scored].mean(axis=0)
        return Contest(gains[is_scored], left_out[np.isfinite(left_out)])

    def _gain(self, ours: np.ndarray, theirs: np.ndarray) -> np.ndarray:
        if self.margin.is_relative:
            with np.errstate(all="ignore"):
                gain = np.log(ours) - np.log(theirs)
        else:
            gain = ours - theirs
        return -gain if self.claim.lower_is_better else gain


def _by_group(scores: Scores) -> np.ndarray:
    """(seeds, groups), or (seeds, 1) for a constant."""
    return scores.by_seed[:, None] if scores.left_out is None else scores.left_out
