"""The paper's Figures 7 to 17: its three classifiers beside DeepHit at three thresholds."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

import pandas as pd

from aeroprog.core.outcome import Outcome
from aeroprog.core.sweep import Summary, Sweep
from aeroprog.reporting.page import Section
from aeroprog.reporting.plots import panels
from aeroprog.studies.part_removal.results import figures
from aeroprog.studies.part_removal.results.metrics import PAPER_THRESHOLDS, SCORES, alert_scores
from aeroprog.studies.part_removal.results.plan_page import in_words
from aeroprog.studies.part_removal.results.predictions import horizons_of, known_rows

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# Each of the paper's methods: a model, and the risk from which it predicts a removal.
METHODS = {
    "KNN": ("latent_knn", 0.5),
    "tree": ("latent_tree", 0.5),
    "forest": ("latent_forest", 0.5),
    **{f"DeepHit {level:.2f}": ("deephit", level) for level in PAPER_THRESHOLDS},
}
TEST_SET = "test set"

Scores = Mapping[str, pd.DataFrame]  # by method: `alert_scores` for each seed, end to end


@dataclass(kw_only=True)
class PaperFigures(Sweep):
    """It needs the jobs of the paper's four models under protocol=paper."""

    def summarise(self, outcomes: list[Outcome]) -> Summary:
        tables: dict[str, list[pd.DataFrame]] = {}
        for outcome in outcomes:
            tables.setdefault(outcome.job.choices["model"], []).append(outcome.predictions())
        test_set = {TEST_SET: _by_method(tables, None)}
        if not test_set[TEST_SET]:
            return super().summarise(outcomes)
        horizons = horizons_of(next(iter(tables.values()))[0])
        later = {in_words(horizon): _by_method(tables, horizon) for horizon in horizons}

        drawn = {
            "Figure 7: scores on the test set": figures.score_boxes("figure_7", test_set),
            "Figures 8 to 13: removals on the test set": _counts("figures_8_to_13", test_set),
        }
        if later:
            drawn["Figure 14: scores by horizon"] = figures.score_boxes("figure_14", later)
            drawn["Figures 15 to 17: removals by horizon"] = _counts("figures_15_to_17", later)
        for caption, figure in drawn.items():
            figure.suptitle(caption, x=0.01, ha="left", fontweight="bold")
        table = _medians(test_set | later)
        return Summary(table, [Section(self.title, table, *drawn.values())])


def _by_method(tables: Mapping[str, list[pd.DataFrame]], horizon: str | None) -> Scores:
    scores = {}
    for method, (model, threshold) in METHODS.items():
        seeds = [known_rows(table, horizon) for table in tables.get(model, [])]
        if seeds:
            scores[method] = pd.concat(alert_scores(s, s["risk"] >= threshold) for s in seeds)
    return scores


def _medians(periods: Mapping[str, Scores]) -> pd.DataFrame:
    rows = [
        {"scored on": period, "method": method, **scores[SCORES].median().to_dict()}
        for period, methods in periods.items()
        for method, scores in methods.items()
    ]
    return pd.DataFrame(rows).rename(columns={"f1": "F1"})


def _counts(name: str, periods: Mapping[str, Scores]) -> "Figure":
    """A row for each period. A title gives its method's predicted total over the actual one."""
    columns = len(next(iter(periods.values())))
    count = columns * len(periods)
    figure, axes = panels(name, count, columns, height=2.0, sharex=True, sharey=True)
    for row, (period, methods) in enumerate(periods.items()):
        axes[row * columns].set_ylabel(f"predicted, {period}")
        for ax, (method, scores) in zip(axes[row * columns :], methods.items(), strict=False):
            figures.against_diagonal(ax, scores["actual"], scores["alerts"])
            ratio = scores["alerts"].sum() / max(scores["actual"].sum(), 1)
            ax.set_title(f"{method}: {ratio:.2f}", fontsize=9)
    for ax in axes[-columns:]:
        ax.set_xlabel("actual")
    return figure
