"""The study's part of report.html."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from aeroprog.evaluation.intervals import from_draws
from aeroprog.reporting.page import Section, percent
from aeroprog.reporting.sections import threshold_section
from aeroprog.settings import Horizon, Threshold
from aeroprog.studies.rare_failure.fitted import Fitted
from aeroprog.studies.rare_failure.problem.preparation import Data
from aeroprog.studies.rare_failure.results import figures
from aeroprog.studies.rare_failure.results.episodes import event_curve
from aeroprog.studies.rare_failure.results.metrics import (
    Draws,
    by_component,
    component_draws,
)

DRAWN = 4  # components in the figures: those with the most test failures

_BY_STEP = {
    "ap": "average precision",
    "auc": "AUC",
    "precision": "precision",
    "recall": "recall",
    "g_mean_precision_recall": "g-mean of precision and recall",
    "g_mean_sensitivity_specificity": "g-mean of sensitivity and specificity",
    "fpr": "false positive rate",
    "fnr": "false negative rate",
}


def sections(
    fitted: Fitted,
    data: Data,
    predictions: pd.DataFrame,
    baselines: Mapping[str, pd.DataFrame],
    rule: Threshold,
    horizon: Horizon,
) -> list[Section]:
    draws = component_draws(predictions)
    as_observed = {}
    for component, own in draws.items():
        as_observed[component] = {metric: values[0] for metric, values in own.items()}
    scores = pd.DataFrame.from_dict(as_observed, orient="index")
    thresholds = [alarm.threshold for alarm in fitted.alarms]
    chosen = dict(zip(data.components, thresholds, strict=True))
    shown = sorted(scores.removals.nlargest(DRAWN).index)
    models = {
        name: by_component(table[table.component.isin(shown)])
        for name, table in {"this model": predictions, **baselines}.items()
    }
    curves = {name: event_curve(rows) for name, rows in models["this model"].items()}
    return [
        Section(
            "Alerts",
            f"An alert is right if the component is removed unscheduled within "
            f"{fitted.reach(horizon)}. A first failure follows at least a week, and a whole "
            "horizon, without one. Consecutive wrong alerts count as one false alert for each "
            "horizon that they last. Brackets are 95% intervals from resampling aircraft. "
            f"The thresholds follow threshold={rule.name}.",
            _events_table(draws, chosen, fitted.unit),
            figures.one_aircraft(models["this model"], chosen),
        ),
        threshold_section(curves, chosen, rule),
        Section(
            f"Scores by {fitted.unit.removesuffix('s')}",
            _steps_table(draws),
            figures.ranking_curves(models),
            figures.confusion_matrices(models["this model"]),
            figures.diagnostics(predictions, scores),
        ),
    ]


def _events_table(draws: Draws, thresholds: Mapping[str, float], unit: str) -> pd.DataFrame:
    rows = []
    for component, own in draws.items():
        seen = {metric: values[0] for metric, values in own.items()}
        false_alerts = from_draws(own["false_alerts_per_1000"])
        threshold = thresholds[component]
        rows.append(
            {
                "component": component,
                "failures caught": f"{seen['caught']:,.0f} of {seen['removals']:,.0f}",
                "first failures caught": (
                    f"{seen['first_caught']:,.0f} of {seen['first_removals']:,.0f}"
                ),
                f"{unit} in alert": percent(seen["alert_share"]),
                "alerts that were right": percent(
                    seen["precision"] if seen["alert_share"] else np.nan
                ),
                f"false alerts per 1,000 {unit}": f"{false_alerts:.1f}",
                f"mean warning, {unit}": f"{from_draws(own['lead_steps']):.1f}",
                "threshold": percent(threshold) if threshold <= 1 else "never alerts",
            }
        )
    return pd.DataFrame(rows)


def _steps_table(draws: Draws) -> pd.DataFrame:
    """A column for each component while they fit on the page, and otherwise a row."""
    rows = []
    for component, own in draws.items():
        row = {"component": component}
        for metric, title in _BY_STEP.items():
            row[title] = format(from_draws(own[metric]), ".4f" if metric == "fpr" else ".2f")
        rows.append(row)
    table = pd.DataFrame(rows)
    if len(table) > DRAWN:
        return table
    return table.set_index("component").T.rename_axis("metric").reset_index()
