"""The paper's Table 2 and Figures 12 to 17, from runs of several models on several fleets."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from aeroprog.core.outcome import Outcome
from aeroprog.core.sweep import Summary, Sweep
from aeroprog.reporting.page import Section
from aeroprog.reporting.plots import COLOURS, GREY, confusion, legend_on_top, panels
from aeroprog.studies.rare_failure.results.figures import confusion_counts, roc_curve

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Examples = dict[str, dict[str, pd.DataFrame]]  # by component and model, one seed's predictions

ROC_FIGURES = {"4000KS": 12, "11HB": 15}
CONFUSION_FIGURES = {"4000KS": 13, "4000HA": 14, "11HB": 16}
MODEL_NAMES = {"gru": "GRU", "ae_bgru": "AE-BGRU", "ae_cnn_bgru": "AE-CNN-BGRU"}
_KEYS = ["data", "component", "model"]
_PREFIX = "test/by_component/"


@dataclass(kw_only=True)
class Table2(Sweep):
    def summarise(self, outcomes: list[Outcome]) -> Summary:
        means = _mean_scores(outcomes)
        table = _table(means)
        examples = _examples(outcomes)
        sections = [Section("Table 2", "Means over the seeds.", table)]
        if examples.keys() & ROC_FIGURES.keys():
            title = "Figures 12 and 15: ROC curves"
            sections.append(Section(title, "The first seed.", _roc_curves(examples)))
        if examples:
            title = "Figures 13, 14 and 16: confusion matrices"
            text = "The first seed. Cells count legs, where the paper's count failures."
            sections.append(Section(title, text, _confusion_matrices(examples)))
        text = (
            "The paper's false-negative rate counts misses among all legs (left), so it grows with "
            "the share of failing legs for any model. The usual one counts them among those legs."
        )
        title = "Figure 17: misses against imbalance"
        sections.append(Section(title, text, _misses_against_imbalance(means)))
        return Summary(table, sections, finding=_finding(means))


def _model_of(outcome: Outcome) -> str:
    name = outcome.job.choices["model"]
    return MODEL_NAMES.get(name, name)


def _mean_scores(outcomes: list[Outcome]) -> pd.DataFrame:
    """A row for each data set, component and model, and a column for each metric."""
    rows = []
    for outcome in outcomes:
        for name, value in outcome.metrics.items():
            if name.startswith(_PREFIX):
                component, _, metric = name.removeprefix(_PREFIX).rpartition("/")
                dataset = outcome.job.choices["dataset"]
                rows.append([dataset, component, _model_of(outcome), metric, value])
    scores = pd.DataFrame(rows, columns=[*_KEYS, "metric", "value"])
    means = scores.pivot_table("value", _KEYS, "metric", sort=False).reset_index()
    return means.sort_values(["data", "component"], ascending=[False, True], kind="stable")


def _table(means: pd.DataFrame) -> pd.DataFrame:
    table = means[_KEYS].reset_index(drop=True)
    columns = {
        "precision": ("precision", "{:.0%}"),
        "recall": ("recall", "{:.0%}"),
        "g-mean": ("g_mean_precision_recall", "{:.0%}"),
        "false positive rate": ("fpr", "{:.3%}"),
        "AUC": ("auc", "{:.3f}"),
    }
    for title, (metric, style) in columns.items():
        table[title] = means[metric].map(style.format).to_numpy()
    pairs = zip(means.caught, means.removals, strict=True)
    table["caught"] = [f"{caught:.0f} of {removals:.0f}" for caught, removals in pairs]
    return table


def _finding(means: pd.DataFrame) -> str:
    by_model = means.groupby("model").g_mean_precision_recall.mean().sort_values(ascending=False)
    order = ", ".join(f"{model} {score:.0%}" for model, score in by_model.items())
    return f"The g-mean, averaged over the components: {order}."


def _examples(outcomes: list[Outcome]) -> Examples:
    """The first seed's predictions for the components that the paper draws."""
    first_seed = min(outcome.job.settings["seed"] for outcome in outcomes)
    examples: Examples = {}
    for outcome in outcomes:
        if outcome.job.settings["seed"] == first_seed:
            predictions = outcome.predictions()
            for component in CONFUSION_FIGURES:
                rows = predictions[predictions.component == component]
                if len(rows):
                    examples.setdefault(component, {})[_model_of(outcome)] = rows
    return {name: examples[name] for name in CONFUSION_FIGURES if name in examples}


def _roc_curves(examples: Examples) -> "Figure":
    drawn = [component for component in ROC_FIGURES if component in examples]
    figure, axes = panels("figures_12_and_15", len(drawn), height=3.4)
    for ax, component in zip(axes, drawn, strict=True):
        for model, rows in examples[component].items():
            ax.plot(*roc_curve(rows), label=model)
        ax.plot([0, 1], [0, 1], ":", color=GREY)
        title = f"Figure {ROC_FIGURES[component]}: {component}"
        ax.set(title=title, xlabel="false positive rate", ylabel="recall")
        ax.legend(loc="lower right")
    return figure


def _confusion_matrices(examples: Examples) -> "Figure":
    """A row for each component, and a column for each model."""
    cells = [(component, model) for component, models in examples.items() for model in models]
    columns = max(len(models) for models in examples.values())
    figure, axes = panels("figures_13_14_and_16", len(cells), columns, 2.0)
    for ax, (component, model) in zip(axes, cells, strict=True):
        confusion(ax, confusion_counts(examples[component][model]), ["healthy", "failing"])
        ax.set_title(f"Figure {CONFUSION_FIGURES[component]}: {component}, {model}")
    return figure


def _misses_against_imbalance(means: pd.DataFrame) -> "Figure":
    figure, (among_all, among_failing) = panels("figure_17", 2, height=3.4)
    models = means.groupby("model", sort=False)
    for colour, (model, rows) in zip(COLOURS, models, strict=False):
        share = 1000 * rows.positive_share
        among_all.plot(share, 1000 * rows.missed_share, "o", color=colour, label=model)
        among_failing.plot(share, rows.fnr, "o", color=colour)
    shares = 1000 * means.groupby("component").positive_share.mean().sort_values()
    for number, (component, share) in enumerate(shares.items()):
        height = 0.02 + 0.06 * (number % 3)  # neighbours' names must not overlap
        among_failing.text(share, height, component, ha="center", fontsize=7, color=GREY)
    among_all.set(ylabel="missed legs per 1,000 legs", ylim=(0, None))
    among_failing.set(ylabel="share of failing legs missed", ylim=(0, 1.05))
    for ax in (among_all, among_failing):
        ax.set(xlabel="failing legs per 1,000 legs", xlim=(0, 1.15 * np.max(shares)))
    legend_on_top(figure)
    return figure
