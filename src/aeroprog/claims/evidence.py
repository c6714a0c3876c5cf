"""Match a paper's claims with the runs that test them."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from aeroprog.claims.schema import Claim, Paper, Side
from aeroprog.claims.verdicts import UNTESTED, Contest, Verdict, judge
from aeroprog.core.outcome import Outcome
from aeroprog.errors import unknown
from aeroprog.evaluation.intervals import Interval, over_seeds
from aeroprog.runs.tracking.run import metric_key

# From overrides that may list values, and a number of seeds, to those jobs' outcomes.
Runs = Callable[[str, int], list[Outcome]]

_NO_EFFECT = Interval(np.nan, np.nan, np.nan)


@dataclass
class Evidence:
    """One paper's runs."""

    paper: Paper
    runs: Runs
    data_dir: Path

    def available(self, data: str) -> bool:
        needs = self.paper.data[data].needs
        return needs is None or (self.data_dir / needs).is_dir()

    def outcomes(self, data: str, overrides: str, seeds: int | None = None) -> list[Outcome]:
        if not self.available(data):
            return []
        return self.runs(f"{self.paper.data[data].run} {overrides}", seeds or self.paper.seeds)

    def sides(self, claim: Claim, data: str) -> list[list[Outcome]]:
        """The winner's runs by seed, then each rival's. A constant has none."""
        return [
            self.outcomes(data, f"{claim.run} {side.run}") if side.value is None else []
            for side in [claim.winner, *claim.against]
        ]

    def verdicts(self) -> list[dict[str, Any]]:
        """A row for each claim on each of its data sets."""
        rows = []
        for claim in self.paper.claims:
            stated = {"claim": claim.says, "kind": claim.kind, "where": claim.where}
            stated["published, on other data"] = claim.published
            if claim.untestable:
                rows.append(stated | _row("", Verdict(UNTESTED, _NO_EFFECT, claim.untestable)))
            rows += [stated | self._test(claim, data) for data in claim.data]
        return rows

    def _test(self, claim: Claim, data: str) -> dict[str, Any]:
        if not self.available(data):
            why = f"data_dir has no {self.paper.data[data].needs}"
            return _row(data, Verdict(UNTESTED, _NO_EFFECT, why))
        winner, *rivals = self.sides(claim, data)
        ours = self._scores(claim, claim.winner, winner)
        theirs = [self._scores(claim, *pair) for pair in zip(claim.against, rivals, strict=True)]
        counter = self.paper.data[data].events
        events = min(o.metrics.get(counter, np.inf) for o in winner) if counter else np.inf
        contests = []
        for side, rival, scores in zip(claim.against, rivals, theirs, strict=True):
            one_fit = [o.run_id for o in rival] == [o.run_id for o in winner]
            metrics = {claim.winner.metric or claim.metric, side.metric or claim.metric}
            contests.append(
                Contest(
                    gains=(scores - ours) if claim.lower_is_better else (ours - scores),
                    sampling_error=_sampling_error(winner, rival, metrics),
                    events=events,
                    winner_cut_short=not one_fit and _cut_short(winner),
                    rival_cut_short=not one_fit and _cut_short(rival),
                )
            )
        verdict, decisive = judge(contests)
        side = claim.against[decisive]
        return _row(data, verdict) | {
            "metric": (claim.winner.metric or claim.metric).removeprefix("test/"),
            "score": over_seeds(ours).value,
            "against": " ".join(filter(None, [side.run, side.metric])).replace("test/", "")
            or ("a constant" if side.value is not None else "the default"),
            "its score": over_seeds(theirs[decisive]).value,
            "runs": " ".join(dict.fromkeys(o.run_id for side in [winner, *rivals] for o in side)),
        }

    def _scores(self, claim: Claim, side: Side, outcomes: list[Outcome]) -> np.ndarray:
        if side.value is not None:
            return np.full(self.paper.seeds, side.value)
        metric = side.metric or claim.metric
        measured = {name for o in outcomes if not o.error for name in o.metric_names()}
        if measured and metric not in measured:
            raise unknown(f"metric for the claim '{claim.says}' named", metric, measured)
        return np.array([o.metrics.get(metric_key(metric), np.nan) for o in outcomes])


def _row(data: str, verdict: Verdict) -> dict[str, Any]:
    return {"data": data, "verdict": verdict.word, "effect": verdict.effect, "why": verdict.reason}


def _cut_short(outcomes: list[Outcome]) -> bool:
    """Whether most of these runs' networks were still improving when a short schedule ended."""
    shortened = [o for o in outcomes if not o.error and o.job.choices.get("trainer") != "paper"]
    improving = [curve.still_improving for outcome in shortened for curve in outcome.curves()]
    return sum(improving) > len(improving) / 2


def _sampling_error(winner: list[Outcome], rival: list[Outcome], metrics: set[str]) -> float:
    """Seeds that share their data also share its luck, which their spread cannot show.

    Resampled scores exist only for the study's deciding metric.
    """
    sides = [[o.summary() for o in side if not o.error] for side in (winner, rival)]
    sides = [summaries for summaries in sides if summaries]
    if not sides or sides[0][0]["origin"] == "simulated":
        return 0.0
    if metrics != {f"test/{sides[0][0]['headline'][0]}"}:
        return 0.0
    ours, *theirs = (np.mean([summary["draws"] for summary in side], 0) for side in sides)
    difference = ours - sum(theirs)
    return float(np.nanstd(difference[1:])) if len(difference) > 1 else 0.0
