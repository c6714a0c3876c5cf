"""The study's part of report.html."""

from collections.abc import Iterator, Mapping

import numpy as np
import pandas as pd

from aeroprog.evaluation.thresholds import threshold_curve
from aeroprog.reporting.page import Section, percent
from aeroprog.reporting.sections import threshold_section
from aeroprog.settings import Threshold
from aeroprog.studies.part_removal.fitted import Fitted, Trained
from aeroprog.studies.part_removal.prepared import Prepared
from aeroprog.studies.part_removal.results import figures
from aeroprog.studies.part_removal.results.metrics import (
    PAPER_THRESHOLDS,
    alert_scores,
)
from aeroprog.studies.part_removal.results.plan_page import backtest_section
from aeroprog.studies.part_removal.results.predictions import (
    curve_columns,
    horizons_of,
    known_rows,
)

SHUFFLED_ROWS = 4000


def sections(
    fitted: Fitted,
    data: Prepared,
    table: pd.DataFrame,
    baselines: Mapping[str, pd.DataFrame],
    rule: Threshold,
) -> list[Section]:
    models = {
        name: rows.dropna(subset="label")
        for name, rows in {"this model": table, **baselines}.items()
    }
    page = []
    if data.fleet and data.records and data.records.backtest:
        page.append(backtest_section(data.spares_backtest, data.fleet.policy, with_figure=True))
    page.append(
        Section(
            "Predicted against actual counts",
            "A point is a part number. The expected count is the sum of the risks. The paper "
            "counts the parts over a threshold instead, which misses many small risks.",
            figures.predicted_against_actual(models["this model"]),
        )
    )
    page.append(Section("Calibration", figures.calibration(models)))
    own = models["this model"]
    curve = threshold_curve(own["label"].to_numpy(), own["risk"].to_numpy())
    page.append(threshold_section({"": curve}, {"": fitted.threshold}, rule))
    if len(fitted.removals) > 1:
        page.extend(_across_part_numbers(fitted, table, models))
    if curve_columns(table):
        text = "Training lives. The band holds 80% of the model's curves for single parts."
        curves = figures.survival_curves(fitted.model, data.train.lives, data.task.unit)
        page.append(Section("Survival curves", text, curves))
    if fitted.model.columns_to_shuffle():
        page.append(_importances(fitted.model, data))
    return page


def _across_part_numbers(
    fitted: Fitted, table: pd.DataFrame, models: Mapping[str, pd.DataFrame]
) -> Iterator[Section]:
    chosen = {
        name.replace("_", "\n").replace(" ", "\n"): alert_scores(rows, rows["alert"])
        for name, rows in models.items()
    }
    known = {"test set": models["this model"]} if "export" in fitted.task.horizons else {}
    known |= {name.replace("_", " "): known_rows(table, name) for name in horizons_of(table)}
    by_threshold = {
        name: {
            f"{threshold:.2f}": alert_scores(rows, rows["risk"] >= threshold)
            for threshold in PAPER_THRESHOLDS
        }
        for name, rows in known.items()
    }
    yield Section(
        "Scores across part numbers",
        f"Each model at its own threshold ({percent(fitted.threshold)} for this one).",
        figures.score_boxes("scores_by_model", {"": chosen}),
        "This model at the paper's three thresholds.",
        figures.score_boxes("scores_by_threshold", by_threshold),
    )
    yield Section("Records per part number", figures.records_per_part_number(fitted.removals))


def _importances(model: Trained, data: Prepared) -> Section:
    """The paper's impurity ranks units of the code, so the features are also shuffled in turn."""
    label = f"label_{data.task.headline}"
    rows = data.validation.parts.dropna(subset=label)
    rows = rows.sample(min(len(rows), SHUFFLED_ROWS), random_state=0)

    def brier(parts: pd.DataFrame) -> float:
        risk = model.risks(parts, list(data.task.horizons))[:, -1]
        return ((risk - parts[label]) ** 2).mean()

    # The sample is in random order, so moving a column down one row shuffles it.
    shuffled = {
        name: brier(rows.assign(**{name: np.roll(rows[name], 1)}))
        for name in model.columns_to_shuffle()
    }
    rise = pd.Series(shuffled, dtype=float) - brier(rows)
    rankings = {"rise in validation Brier score when shuffled": rise}
    impurity = model.impurity_shares()
    if impurity:
        rankings["share of the reduction in impurity"] = pd.Series(impurity)
    return Section("Feature importances", figures.importances(rankings))
