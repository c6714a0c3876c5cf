"""The genetic search as a sweep: trials are child runs, and only the winners meet test data."""

import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from pydantic import PositiveFloat

from aeroprog.config.overrides import experiment_file
from aeroprog.core.job import key_of
from aeroprog.core.outcome import Outcome
from aeroprog.core.sweep import Launch, Summary, Sweep
from aeroprog.errors import UserError
from aeroprog.reporting import plots
from aeroprog.reporting.page import Section
from aeroprog.search.genetic import GeneticAlgorithm, Scorer, Trial
from aeroprog.search.space import Gene, Settings

if TYPE_CHECKING:
    from matplotlib.figure import Figure

EPOCHS = "trainer.epochs"
RATE = "trainer.learning_rate"


@dataclass(kw_only=True)
class GeneticSearch(Sweep, GeneticAlgorithm):
    metrics: list[str] | None = field(default=None, init=False)  # its tables are fixed
    random_search: bool = True  # as a control, at the same budget
    # These multiply two ranges, except under trainer=paper: a short training needs a high rate.
    epoch_scale: PositiveFloat = 1.0
    rate_scale: PositiveFloat = 1.0

    def run(self, jobs: list[list[str]], launch: Launch) -> Summary:
        if len(jobs) != 1:
            raise UserError(f"A search tunes one job, not {len(jobs)}. Give one value per setting.")
        base = jobs[0]
        space = self._space_for(base)

        def evaluate(batch: list[Settings]) -> list[float]:
            outcomes = launch([base + _overrides(settings) for settings in batch], trial=True)
            return [math.nan if o.error else _sign(o) * o.validation_score for o in outcomes]

        search = replace(self, space=space)
        score = Scorer(evaluate)
        searches = {"genetic": search.evolve(score)}
        if self.random_search:
            searches["random"] = search.control(score, len(searches["genetic"]))
        bests = {name: max(trials, key=lambda t: t.fitness) for name, trials in searches.items()}
        finals = {}
        for name, best in bests.items():
            (finals[name],) = launch([base + _overrides(best.settings)])
            if finals[name].error:
                raise UserError(f"The best settings failed on the test data: {finals[name].error}")

        finder = max(bests, key=lambda name: bests[name].fitness)
        sign = _sign(finals[finder])
        metric = finals[finder].summary()["headline"][0]
        scores = {"trials": float(len(score.seen))}
        rows = []
        for name, best in bests.items():
            validation = sign * best.fitness
            test = finals[name].metrics.get(f"test/{metric}", math.nan)
            scores |= {f"validation/{name}": validation, f"test/{name}": test}
            row = {"search": name, "trials": len(searches[name])} | best.settings
            rows.append(row | {f"validation/{metric}": validation, f"test/{metric}": test})
        scores[f"test/{metric}"] = scores[f"test/{finder}"]

        table = pd.DataFrame(rows)
        finding = _finding(bests, finder, scores, metric)
        usage = (
            "best.yaml has the settings that validated best. Copy it to DIR/experiment/, and run "
            "it with --config-dir DIR +experiment=best."
        )
        trials = _trials_table(searches, sign)
        sections = [
            Section("The best settings", finding, table, usage, _convergence(trials, sign, metric)),
            Section("The search", self._description(space), trials),
        ]
        chosen = base + _overrides(bests[finder].settings)
        files = {
            "best.yaml": experiment_file(chosen, "The best settings of a genetic search."),
            "trials.csv": trials.to_csv(index=False),
        }
        return Summary(table, sections, files, scores, finding)

    def _space_for(self, job: Sequence[str]) -> list[Gene]:
        """The genes that the job leaves open, with the ranges of epochs and rate scaled."""
        fixed = set(map(key_of, job))
        genes = [gene for gene in self.space if gene.key not in fixed]
        return genes if "trainer=paper" in job else [self._scaled(gene) for gene in genes]

    def _scaled(self, gene: Gene) -> Gene:
        if not (gene.low and gene.high):
            return gene
        if gene.key == EPOCHS:
            low = math.ceil(gene.low * self.epoch_scale)
            return replace(gene, low=low, high=math.ceil(gene.high * self.epoch_scale))
        if gene.key == RATE:
            return replace(gene, low=gene.low * self.rate_scale, high=gene.high * self.rate_scale)
        return gene

    def _description(self, space: Sequence[Gene]) -> str:
        ranges = "; ".join(map(_range_of, space))
        sentences = [f"{self.generations} generations of {self.population}, over {ranges}."]
        scales = {EPOCHS: self.epoch_scale, RATE: self.rate_scale}
        for gene in space:
            if gene not in self.space:
                sentences.append(f"The range of {gene.key} is scaled by {scales[gene.key]:g}.")
        if self.random_search:
            sentences.append(
                "Random search makes as many distinct trials, and shares the first generation."
            )
        return " ".join(sentences)


def _finding(
    bests: Mapping[str, Trial], finder: str, scores: Mapping[str, float], metric: str
) -> str:
    """`finder` is the search whose best trial validated best."""
    settings = " ".join(_overrides(bests[finder].settings))
    found = (
        f"The best settings are {settings}, with {metric} {scores[f'validation/{finder}']:.3f} on "
        f"validation data and {scores[f'test/{finder}']:.3f} on test data."
    )
    if len(bests) == 1:
        return found
    if bests["genetic"].fitness == bests["random"].fitness:
        return f"{found} Random search did as well as the genetic one, at the same budget."
    other = next(name for name in bests if name != finder)
    return (
        f"{found} The {finder} search found them; at the same budget the {other} one reached "
        f"{scores[f'validation/{other}']:.3f} and {scores[f'test/{other}']:.3f}. One pair cannot "
        "show which kind is better."
    )


def _range_of(gene: Gene) -> str:
    if gene.choices:
        return f"{gene.key} in {gene.choices}"
    return f"{gene.key} {gene.low:g} to {gene.high:g}"


def _overrides(settings: Settings) -> list[str]:
    return [f"{key}={json.dumps(value, ensure_ascii=False)}" for key, value in settings.items()]


def _sign(outcome: Outcome) -> int:
    return 1 if outcome.summary()["higher_is_better"] else -1


def _trials_table(searches: Mapping[str, list[Trial]], sign: int) -> pd.DataFrame:
    return pd.DataFrame(
        {"search": name, "trial": number, "generation": trial.generation + 1}
        | trial.settings
        | {"score": sign * trial.fitness if math.isfinite(trial.fitness) else math.nan}
        for name, trials in searches.items()
        for number, trial in enumerate(trials, 1)
    )


def _convergence(trials: pd.DataFrame, sign: int, metric: str) -> "Figure":
    figure, (ax,) = plots.panels("convergence", height=3.4)
    styles = zip(plots.COLOURS, ["-", "--"], strict=False)
    for (name, rows), (colour, line) in zip(trials.groupby("search"), styles, strict=False):
        best = sign * np.fmax.accumulate(sign * rows.score.to_numpy())
        ax.plot(rows.trial, rows.score, ".", color=colour, alpha=0.4, label=f"{name}: each trial")
        ax.step(rows.trial, best, line, where="post", color=colour, label=f"{name}: best so far")
    ax.set(xlabel="distinct trials", ylabel=f"validation {metric}")
    ax.locator_params("x", integer=True)
    ax.legend(loc="upper left", bbox_to_anchor=(1, 1))
    return figure
