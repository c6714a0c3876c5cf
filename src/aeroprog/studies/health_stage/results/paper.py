"""The paper's tables, redrawn from our runs."""

from dataclasses import dataclass, replace

import pandas as pd

from aeroprog.core.outcome import Outcome
from aeroprog.core.sweep import Summary, Sweep
from aeroprog.evaluation.intervals import over_seeds
from aeroprog.reporting.page import Section, percent

SENSITIVITY = "test/sensitivity/stage_"
SEARCHED = {
    "window": "model.window",
    "neurons": "model.hidden_size",
    "batch size": "trainer.batch_size",
    "epochs": "trainer.epochs",
    "learning rate": "trainer.learning_rate",
}


@dataclass(kw_only=True)
class ByModel(Sweep):
    """The plain comparison, labelled by data set and model alone. `Table3` has the settings."""

    def summarise(self, outcomes: list[Outcome]) -> Summary:
        relabelled = []
        for outcome in outcomes:
            labels = [f"{group}={outcome.job.choices[group]}" for group in ("dataset", "model")]
            relabelled.append(replace(outcome, job=replace(outcome.job, overrides=labels)))
        return super().summarise(relabelled)


@dataclass(kw_only=True)
class Table3(Sweep):
    """Each data set's GRU, by the five settings that the paper searches."""

    def summarise(self, outcomes: list[Outcome]) -> Summary:
        groups: dict[tuple[str, ...], list[Outcome]] = {}
        for outcome in outcomes:
            settings = [f"{outcome.job.params[key]:g}" for key in SEARCHED.values()]
            groups.setdefault((outcome.job.choices["dataset"], *settings), []).append(outcome)
        rows = []
        for labels, group in groups.items():
            validation = over_seeds([outcome.validation_score for outcome in group])
            test = over_seeds([outcome.metrics["test/macro_auc"] for outcome in group])
            rows.append([*labels, len(group), validation, test])
        columns = ["data", *SEARCHED, "seeds", "validation macro AUC", "test macro AUC"]
        table = pd.DataFrame(rows, columns=columns)
        return Summary(table, [Section("The searched settings", table)])


@dataclass(kw_only=True)
class Recognised(Sweep):
    """The diagonal of the confusion matrix: each stage's sensitivity, from the last stage back."""

    def summarise(self, outcomes: list[Outcome]) -> Summary:
        scores = pd.DataFrame([outcome.metrics for outcome in outcomes])
        data = pd.Series([outcome.job.choices["dataset"] for outcome in outcomes], name="data")
        means = scores.filter(like=SENSITIVITY).groupby(data, sort=False).mean()
        stages = sorted((int(name.removeprefix(SENSITIVITY)) for name in means), reverse=True)
        shares = {f"stage {k}": means[f"{SENSITIVITY}{k}"].map(percent) for k in stages}
        table = pd.DataFrame(shares).reset_index()
        return Summary(table, [Section("Each stage's sensitivity", table)])
