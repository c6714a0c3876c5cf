"""Two checks on a decided verdict: was the loser trained enough, and would it hold anyway?"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from aeroprog.claims.evidence import Evidence
from aeroprog.claims.verdicts import FAILS, HOLDS, TIED, Verdict
from aeroprog.core.job import Job

LONGER = 3
MOST_GAIN = 0.01  # that a longer training may bring a finished one, in a score such as AP or AUC
MOST_ERROR_SHARE = 0.05  # the same, as a share of an error
CONTROL_LEVEL = 0.1  # lenient, so that a doubtful claim is marked


@dataclass
class LongerRun:
    """A losing network, trained three times as long with the first seed."""

    evidence: Evidence
    side: int
    winner: int
    overrides: str
    after_tie: bool

    @property
    def jobs(self) -> list[Job]:
        return self.evidence.plan(self.side, 1, self.overrides)

    def closes_the_gap(self) -> bool:
        """Whether its validation score gains materially, and by half of the winner's lead."""
        evidence = self.evidence
        (usual,) = evidence.outcomes(self.side, 1)
        (longer,) = evidence.jobs.run(self.jobs)
        if usual.error or longer.error:
            return False
        before = usual.validation_score
        higher_is_better = usual.summary()["higher_is_better"]
        sign = 1 if higher_is_better else -1
        gain = sign * (longer.validation_score - before)
        material = MOST_GAIN if higher_is_better else MOST_ERROR_SHARE * before
        if self.after_tie:  # with no lead to close, one seed's noise would often pass the limit
            material *= 2
        leads = [
            sign * (won.validation_score - before) for won in evidence.outcomes(self.winner, 1)
        ]
        return bool(gain > np.nanmax([material, *np.divide(leads, 2)]))


def longer_runs(evidence: Evidence, verdict: Verdict) -> list[LongerRun]:
    """One for each network that lost to another fit, or only tied where it should have won."""
    if evidence.claim.sweep:
        return []
    if verdict.word == HOLDS:
        losses = [(side, 0) for side in range(1, len(evidence.sides))]
    elif verdict.word in (FAILS, TIED):
        losses = [(0, verdict.rival + 1)]
    else:
        return []
    runs = []
    for side, winner in losses:
        winning = [job.identity for job in evidence.plan(winner, 1)]
        for job in evidence.plan(side, 1):
            is_open = side not in evidence.added and job.identity not in winning
            if is_open and job.choices.get("trainer") == "default":
                overrides = longer_training(job, evidence.paper.longer.split())
                after_tie = verdict.word == TIED
                runs.append(LongerRun(evidence, side, winner, " ".join(overrides), after_tie))
    return runs


def longer_training(job: Job, keys: Sequence[str]) -> list[str]:
    """The overrides that triple those of these settings that the job has."""
    params = job.params
    return [f"{key}={LONGER * params[key]}" for key in keys if params.get(key)]


def control_of(evidence: Evidence) -> Evidence | None:
    control = evidence.claim.control or evidence.paper.control
    return evidence.under(control) if control else None


def verdict_on(control: Evidence) -> Verdict:
    return control.look(control.looks[0]).verdict(CONTROL_LEVEL)
