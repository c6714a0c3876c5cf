"""The study's part of report.html."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from aeroprog.reporting.page import Section, percent
from aeroprog.studies.health_stage.datasets.pictures import flight_regimes, flight_signals
from aeroprog.studies.health_stage.problem.lives import UNIT
from aeroprog.studies.health_stage.problem.preparation import Data
from aeroprog.studies.health_stage.problem.stages import Stages
from aeroprog.studies.health_stage.results import figures, meanings, metrics

RISK_PLOTS = 6
INDICATOR_PLOTS = 3
MIN_WEIBULL_REMOVALS = 3
FURTHER_METRICS = ["last_stage_auc", "accuracy", "rmse_all_readings"]  # beside the verdict's


def sections(
    data: Data, predictions: pd.DataFrame, baselines: Mapping[str, pd.DataFrame]
) -> list[Section]:
    parts = [_stages(data, predictions, baselines), _risk(data, predictions), _indicators(data)]
    length, removed = data.split.train.lengths()
    if removed.sum() >= MIN_WEIBULL_REMOVALS:
        parts.append(
            Section(
                "Time to removal",
                f"{removed.sum():,} removals among {len(length):,} training lives; the others are "
                "censored. A shape near 1 means that age alone says nothing about the risk.",
                figures.weibull(length, removed, data.stages.unit),
            )
        )
    return parts


def _stages(
    data: Data, predictions: pd.DataFrame, baselines: Mapping[str, pd.DataFrame]
) -> Section:
    stages = data.stages
    described = meanings.described(predictions, stages.unit)
    models = {"this model": predictions, **baselines}
    scores = pd.DataFrame({name: metrics.metrics(table) for name, table in models.items()}).T
    scores = scores[FURTHER_METRICS].assign(accuracy=scores["accuracy"].map(percent))
    scores = scores.rename(columns=lambda name: described[name].label)
    explained = [f"{described[name].label}: {described[name].meaning}" for name in FURTHER_METRICS]
    return Section(
        "Health stages",
        scores.reset_index(names="model"),
        " ".join(text[0].upper() + text[1:] for text in explained),
        "Below, each stage is set against the rest. Of the readings in a stage, the sensitivity "
        "is the share for which it was the likeliest. Of those for which it was the likeliest, "
        "the precision is the share that were in it.",
        _each_stage(predictions, stages),
        figures.confusion_matrix(predictions, stages),
        figures.ranking_curves(predictions, stages),
    )


def _each_stage(predictions: pd.DataFrame, stages: Stages) -> pd.DataFrame:
    scores = metrics.per_stage(predictions)
    table = pd.DataFrame({"stage": scores.index, f"{stages.unit} left": stages.names})
    table["readings"] = predictions["stage"].value_counts().reindex(scores.index, fill_value=0)
    table["AUC"] = scores["auc"]
    table["average precision"] = scores["ap"]
    for name in ("sensitivity", "specificity", "precision"):
        table[name] = scores[name].map(percent)
    table["F1"] = scores["f1"]
    return table


def _risk(data: Data, predictions: pd.DataFrame) -> Section:
    rows = data.split.history.rows[data.split.is_test].reset_index(drop=True)
    ended = rows.join(predictions[data.stages.columns])[rows["removed"]]
    # Chosen by their data, never by how well they were predicted.
    near_the_end = ended[ended["remaining"] <= data.stages.reach]
    chosen = near_the_end["life"].value_counts().index[:RISK_PLOTS]
    return Section(
        "Risk plots",
        "The test lives with the most readings shortly before their removal (the black line). "
        "Ideally each stage's curve is highest over the band of its own colour.",
        figures.risk_plots([ended[ended["life"] == life] for life in chosen], data.stages),
    )


def _indicators(data: Data) -> Section:
    features = data.features
    rows = data.train.rows
    ranked = sorted(features.names, key=lambda name: -features.importance.get(name, 0))
    busiest = rows[rows["removed"]].groupby(UNIT)["life"].nunique().idxmax()
    unit = data.train.select(pd.MultiIndex.from_frame(rows[UNIT]).isin([busiest]))
    shown = {name: features.names.index(name) for name in ranked[:INDICATOR_PLOTS]}
    parts: list[Any] = []
    flight = data.split.records.tables.get("flight")
    if flight is not None:
        parts += [flight_regimes(flight), flight_signals(flight)]
    parts.append(
        f"The model reads {len(ranked)} of {len(features.importance or ranked)} indicators. "
        "The plots show the training unit with the most removals."
    )
    parts.append(figures.indicators(unit, shown))
    if features.importance:
        importance = [percent(features.importance[name]) for name in ranked]
        parts.append(pd.DataFrame({"indicator": ranked, "importance": importance}))
    return Section("Indicators", *parts)
