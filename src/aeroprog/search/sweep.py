"""The genetic search as a sweep: trials are child runs, and only the winner meets test data."""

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


@dataclass(kw_only=True)
class GeneticSearch(Sweep, GeneticAlgorithm):
    metrics: list[str] | None = field(default=None, init=False)  # its tables are fixed
    epoch_scale: PositiveFloat = 1.0  # shrinks the range of epochs, except under trainer=paper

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
        evolved = search.evolve(score)
        searches = {"genetic": evolved, "random": search.control(score, len(evolved))}
        bests = {name: max(trials, key=lambda t: t.fitness) for name, trials in searches.items()}
        finder = max(bests, key=lambda name: bests[name].fitness)
        chosen = base + _overrides(bests[finder].settings)
        (final,) = launch([chosen])
        if final.error:
            raise UserError(f"The best settings failed on the test data: {final.error}")

        sign = _sign(final)
        metric = final.summary()["headline"][0]
        test = final.metrics.get(f"test/{metric}", math.nan)
        table = pd.DataFrame(
            {"search": name, "trials": len(evolved)}
            | best.settings
            | {f"validation/{metric}": sign * best.fitness}
            | {f"test/{metric}": test if name == finder else math.nan}
            for name, best in bests.items()
        )
        tied = bests["genetic"].fitness == bests["random"].fitness
        who = "Both searches" if tied else f"The {finder} search"
        verdict = (
            f"{who} found the best settings on validation data, and only they were "
            f"scored on test data: {metric} {test:.3f}. One search of each kind cannot show which "
            "kind is better. Copy best.yaml to DIR/experiment/, and run it with "
            "--config-dir DIR +experiment=best."
        )
        trials = _trials_table(searches, sign)
        sections = [
            Section("The best settings", verdict, table, _convergence(trials, sign, metric)),
            Section("The search", self._description(space), trials),
        ]
        scores = {f"validation/{name}": sign * best.fitness for name, best in bests.items()}
        return Summary(
            table,
            sections,
            files={
                "best.yaml": experiment_file(chosen, "The best settings of a genetic search."),
                "trials.csv": trials.to_csv(index=False),
            },
            metrics=scores | {f"test/{metric}": test, "trials": len(score.seen)},
            finding=verdict,
        )

    def _space_for(self, job: Sequence[str]) -> list[Gene]:
        """The genes that the job leaves open, with the range of epochs scaled."""
        fixed = set(map(key_of, job))
        space = []
        for gene in self.space:
            if gene.key in fixed:
                continue
            if gene.key == EPOCHS and gene.low and gene.high and "trainer=paper" not in job:
                low, high = (math.ceil(end * self.epoch_scale) for end in (gene.low, gene.high))
                gene = replace(gene, low=low, high=high)
            space.append(gene)
        return space

    def _description(self, space: Sequence[Gene]) -> str:
        ranges = "; ".join(
            f"{gene.key} "
            + (f"in {gene.choices}" if gene.choices else f"{gene.low} to {gene.high}")
            for gene in space
        )
        scaled = any(gene not in self.space for gene in space)
        return (
            f"{self.generations} generations of {self.population}, over {ranges}. "
            + (f"The range of epochs is scaled by {self.epoch_scale}. " if scaled else "")
            + "Random search makes as many distinct trials, and shares the first generation."
        )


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
    for (name, rows), (colour, line) in zip(trials.groupby("search"), styles, strict=True):
        best = sign * np.fmax.accumulate(sign * rows.score.to_numpy())
        ax.plot(rows.trial, rows.score, ".", color=colour, alpha=0.4, label=f"{name}: each trial")
        ax.step(rows.trial, best, line, where="post", color=colour, label=f"{name}: best so far")
    ax.set(xlabel="distinct trials", ylabel=f"validation {metric}")
    ax.locator_params("x", integer=True)
    ax.legend(loc="upper left", bbox_to_anchor=(1, 1))
    return figure
