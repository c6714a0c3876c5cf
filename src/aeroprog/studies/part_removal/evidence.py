"""Out-of-sample risks from before the test period, which set the threshold and choose a model."""

from copy import deepcopy
from dataclasses import replace

import numpy as np
import pandas as pd

from aeroprog.core import journal
from aeroprog.errors import UserError
from aeroprog.evaluation.folds import is_ample, unit_folds
from aeroprog.studies.part_removal.fitted import Model, Trained
from aeroprog.studies.part_removal.problem.splits import RemovalTask, Sample, Split

FOLDS = 4
MIN_FOLD_REMOVALS = 2 * FOLDS  # with fewer, a fold could be left with nothing to learn from


def scored(trained: Trained, parts: pd.DataFrame, task: RemovalTask) -> pd.DataFrame:
    """The parts whose outcome is known, with their `label` and `risk` at the longest horizon."""
    parts = _labelled(parts, task)
    return parts.assign(risk=trained.risks(parts, list(task.horizons))[:, -1])


def out_of_sample(model: Model, validation: pd.DataFrame, data: Split) -> pd.DataFrame:
    """`label`, `risk` and `unit`: of the scored `validation` rows, or of folds if those are few.

    A year's outcomes mature too slowly for several past dates, so the folds are of aircraft.
    """
    if not uses_folds(data):
        return validation[["label", "risk"]].assign(unit=validation[_unit_column(validation)])
    lives = pd.concat([data.train.lives, data.validation.lives], ignore_index=True)
    parts = pd.concat([data.train.parts, data.validation.parts], ignore_index=True)
    unit = _unit_column(lives[lives["cause"] != ""])
    life_fold = unit_folds(lives[unit], lives["cause"] != "", FOLDS)
    part_fold = parts[unit].map(dict(zip(lives[unit], life_fold, strict=True)))

    folds = []
    for fold in range(FOLDS):
        train = Sample(parts[part_fold != fold], lives[life_fold != fold])
        held = Sample(parts[part_fold == fold], lives[life_fold == fold])
        if len(_labelled(held.parts, data.task)):
            with journal.current().aside(f"fold {fold + 1} of {FOLDS}"):
                folds.append(_fold_risks(model, replace(data, train=train, validation=held)))
    rows = pd.concat(folds)
    return rows[["label", "risk"]].assign(unit=rows[unit])


def uses_folds(data: Split) -> bool:
    validation_removals = int(data.validation.parts[f"label_{data.task.headline}"].sum())
    training_removals = (data.train.lives["cause"] != "").sum()
    is_forecast = data.fleet is not None
    is_possible = is_forecast and training_removals >= MIN_FOLD_REMOVALS
    return bool(is_possible and not is_ample(validation_removals))


def _fold_risks(model: Model, fold: Split) -> pd.DataFrame:
    try:
        trained = deepcopy(model).fit(fold)
    except UserError:  # the fold is too small for this model, which then knows only the base rate
        base_rate = np.nan_to_num(_labelled(fold.train.parts, fold.task)["label"].mean())
        return _labelled(fold.validation.parts, fold.task).assign(risk=base_rate)
    return scored(trained, fold.validation.parts, fold.task)


def _labelled(parts: pd.DataFrame, task: RemovalTask) -> pd.DataFrame:
    return parts.assign(label=parts[f"label_{task.headline}"]).dropna(subset="label")


def _unit_column(rows: pd.DataFrame) -> str:
    """What counts as independent: aircraft or, where those are few, serials."""
    return "asset" if rows["asset"].nunique() >= FOLDS else "serial"
