"""Put one paper's claims on trial, and give a row for each claim on each data set."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from aeroprog.claims import fairness
from aeroprog.claims.evidence import Evidence
from aeroprog.claims.jobs import Jobs
from aeroprog.claims.schema import Claim, Margin, Paper
from aeroprog.claims.sequential import ERROR_RATE, Series, settle
from aeroprog.claims.verdicts import HOLDS, NO_EVIDENCE, UNTESTED, Look, Verdict
from aeroprog.evaluation.intervals import Interval

_NOT_YET = Verdict(UNTESTED)


@dataclass
class Test:
    """One claim on one data set."""

    evidence: Evidence
    verdict: Verdict = _NOT_YET
    control: str = ""  # what the claim did where it should fail
    notes: list[str] = field(default_factory=list)

    @property
    def built_in(self) -> str | None:
        return self.evidence.claim.built_in.get(self.evidence.data_name)


def tests_of(paper: Paper, jobs: Jobs) -> list[Test]:
    tests = []
    for claim in paper.claims:
        for name in dict.fromkeys([*claim.data, *claim.full_only]):
            if jobs.full or name not in claim.full_only:
                tests.append(Test(Evidence(paper, claim, name, jobs)))
    return tests


def decide(tests: list[Test], jobs: Jobs) -> None:
    """Run what the tests need, and set their verdicts."""
    for test in tests:
        if not jobs.is_available(test.evidence.data):
            test.notes.append(f"data_dir has no {test.evidence.data.needs}")
    runnable = [test for test in tests if jobs.is_available(test.evidence.data)]
    jobs.run(job for test in runnable for job in test.evidence.needs(test.evidence.looks[0]))

    # What a simulator guarantees is an easy verdict, which must not loosen the level for the rest.
    _settle_fairly([test for test in runnable if not test.built_in], jobs)
    for test in runnable:
        if test.built_in:
            measured = test.evidence.look(test.evidence.looks[0]).verdict(ERROR_RATE)
            test.verdict = replace(measured, word=NO_EVIDENCE, reason=test.built_in)
    _run_controls([test for test in runnable if test.verdict.word == HOLDS], jobs)


def _settle_fairly(tests: list[Test], jobs: Jobs) -> None:
    """Settle the tests. Where a longer training would help the loser, start that test again."""
    family = [Series(test.evidence.looks) for test in tests]

    def measure(places: list[int]) -> list[Look]:
        wanted = [(tests[place].evidence, family[place].next_seeds) for place in places]
        jobs.run(job for evidence, seeds in wanted for job in evidence.needs(seeds))
        return [evidence.look(seeds) for evidence, seeds in wanted]

    while True:
        longer = {}
        for place, verdict in enumerate(settle(family, measure)):
            tests[place].verdict = verdict
            longer[place] = fairness.longer_runs(tests[place].evidence, verdict)
        jobs.run(job for runs in longer.values() for run in runs for job in run.jobs)
        helped = [(place, run) for place in longer for run in longer[place] if run.closes_the_gap()]
        if not helped:
            return
        for place, run in helped:
            run.evidence.added[run.side] = run.overrides
            tests[place].notes.append(f"{_name(run.evidence, run.side)} ran with {run.overrides}")
            family[place].looks.clear()


def _run_controls(tests: list[Test], jobs: Jobs) -> None:
    controls = []
    for test in tests:
        control = fairness.control_of(test.evidence)
        if control and jobs.is_available(control.data):
            controls.append((test, control))
        else:
            test.control = "none"
    jobs.run(job for _, control in controls for job in control.needs(control.looks[0]))
    for test, control in controls:
        where = f"{control.data_name} with {control.added[0].strip()}".removesuffix(" with ")
        found = fairness.verdict_on(control)
        if found.reason:
            test.control = f"not judged on {where}: {found.reason}"
            test.notes.append(f"its control was {test.control}")
        elif found.word == HOLDS:
            test.control = f"also holds on {where}"
            test.verdict = replace(test.verdict, word=NO_EVIDENCE, reason=f"it {test.control}")
        else:
            test.control = f"not found on {where}"


def table(paper: Paper, tests: list[Test]) -> pd.DataFrame:
    """The paper's part of verdicts.csv."""
    rows = []
    for claim in paper.claims:
        if claim.untestable:
            rows.append(_stated(claim) | {"data": "", "verdict": UNTESTED, "why": claim.untestable})
        rows += [_stated(claim) | _found(test) for test in tests if test.evidence.claim is claim]
    return pd.DataFrame(rows).assign(study=paper.title)


def _stated(claim: Claim) -> dict[str, Any]:
    return {
        "claim": claim.says,
        "kind": claim.kind,
        "where": claim.where,
        "published, on other data": claim.published,
    }


def _found(test: Test) -> dict[str, Any]:
    evidence = test.evidence
    verdict = test.verdict
    row = {"data": evidence.data_name, "real": evidence.data.real, "verdict": verdict.word}
    if verdict.word == UNTESTED:
        return row | {"why": "; ".join(test.notes)}
    seeds = min(count for count in evidence.looks if count >= verdict.seeds)
    rival = verdict.rival + 1
    margin = evidence.margin
    remarks = [verdict.reason, *test.notes, _unequal_inputs(evidence, rival)]
    sides = range(len(evidence.sides))
    run_ids = [outcome.run_id for side in sides for outcome in evidence.outcomes(side, seeds)]
    return row | {
        "effect": _as_text(verdict.effect, margin),
        "why": "; ".join(filter(None, remarks)),
        "metric": evidence.metric(0).removeprefix("test/"),
        "score": pd.Series(evidence.scores(0, seeds).by_seed).mean(),
        "against": _name(evidence, rival),
        "its score": pd.Series(evidence.scores(rival, seeds).by_seed).mean(),
        "margin": f"{np.expm1(margin.size):.0%}" if margin.is_relative else f"{margin.size:g}",
        "seeds": verdict.seeds,
        "control": test.control,
        "gain": verdict.effect.value,
        "gain_low": verdict.effect.low,
        "gain_high": verdict.effect.high,
        "gain_margin": margin.size,
        "runs": " ".join(dict.fromkeys(filter(None, run_ids))),
    }


def _unequal_inputs(evidence: Evidence, rival: int) -> str:
    inputs = {side: evidence.inputs(side) for side in (0, rival)}
    if evidence.sides[rival].value is not None or inputs[0] == inputs[rival]:
        return ""
    said = [f"{_name(evidence, side)} also reads {read}" for side, read in inputs.items() if read]
    return "; ".join(said)


def _name(evidence: Evidence, side: int) -> str:
    """What sets a side apart."""
    stated = evidence.sides[side]
    if stated.value is not None:
        return f"{stated.value:g}"
    metric = evidence.metric(side).removeprefix("test/") if stated.metric else ""
    name = f"{stated.run} {metric}".strip()
    return name or f"model={evidence.plan(side, 1)[0].choices['model']}"


def _as_text(effect: Interval, margin: Margin) -> str:
    if not margin.is_relative:
        return f"{effect:+.5f}" if 0 < margin.size < 0.005 else f"{effect:+.3f}"
    with np.errstate(over="ignore"):
        ratios = np.exp([effect.value, effect.low, effect.high])
    return f"×{Interval(*ratios):.3g}"
