"""The study's part of report.html."""

from collections.abc import Mapping

import pandas as pd

from aeroprog.evaluation.intervals import from_draws
from aeroprog.reporting.page import Section
from aeroprog.reporting.sections import threshold_section
from aeroprog.settings import Horizon, Threshold
from aeroprog.studies.rare_failure.fitted import Fitted
from aeroprog.studies.rare_failure.problem.preparation import Data
from aeroprog.studies.rare_failure.results import figures
from aeroprog.studies.rare_failure.results.metrics import by_component, component_draws, event_curve

DRAWN = 4  # components in the figures: those with the most test failures

_BY_STEP = {
    "ap": "AP",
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
    draws, unit = component_draws(predictions), fitted.unit
    scores = pd.DataFrame(
        {name: {k: v[0] for k, v in own.items()} for name, own in draws.items()}
    ).T
    chosen = {name: a.threshold for name, a in zip(data.components, fitted.alarms, strict=True)}
    shown = sorted(scores.removals.nlargest(DRAWN).index)
    models = {
        name: by_component(table[table.component.isin(shown)])
        for name, table in {"this model": predictions, **baselines}.items()
    }
    events = pd.DataFrame(
        {
            "component": name,
            "removals caught": f"{own['caught'][0]:.0f} of {own['removals'][0]:.0f}",
            f"false alerts per 1,000 {unit}": f"{from_draws(own['false_alerts_per_1000']):.2f}",
            f"mean lead time, {unit}": f"{from_draws(own['lead_steps']):.1f}",
            "threshold": chosen[name],
        }
        for name, own in draws.items()
    )
    by_step = pd.DataFrame(
        {"component": name}
        | {
            title: format(from_draws(own[k]), ".4f" if k == "fpr" else ".2f")
            for k, title in _BY_STEP.items()
        }
        for name, own in draws.items()
    )
    curves = {name: event_curve(rows) for name, rows in models["this model"].items()}
    return [
        Section(
            "Alerts",
            f"An alert is right if the component is removed unscheduled within "
            f"{fitted.reach(horizon)}. Consecutive alerts are one episode, and count as "
            "one alert. Brackets are 95% intervals from resampling aircraft. "
            f"The thresholds follow threshold={rule.name}.",
            events,
            figures.one_aircraft(models["this model"], chosen),
        ),
        threshold_section(curves, chosen, rule),
        Section(
            "Scores by step",
            by_step.set_index("component").T.rename_axis("metric").reset_index()
            if len(by_step) <= DRAWN
            else by_step,
            figures.ranking_curves(models),
            figures.confusion_matrices(models["this model"]),
            figures.diagnostics(predictions, scores),
        ),
    ]
