"""Folds of aircraft, for when one held-out fifth has too few removals to judge a model on.

A stage takes too long to be known for forecasts from several dates within the training period.
"""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from aeroprog.evaluation.folds import is_ample, unit_folds
from aeroprog.studies.health_stage.problem.stages import Stages

AMPLE_ASSETS = 10  # models are compared asset by asset, so many removals on a few will not do


def removals_seen(rows: pd.DataFrame, stages: Stages) -> np.ndarray:
    """Marks one of the rows of `Lives` for each removal that has a reading in a bounded stage."""
    is_last = ~rows["life"].duplicated(keep="last")
    return (is_last & rows["removed"] & (rows["remaining"] <= stages.reach)).to_numpy()


def is_enough(held_out: list[pd.DataFrame], stages: Stages) -> bool:
    """Whether these held-out rows can choose between models, and calibrate one."""
    removals = sum(removals_seen(rows, stages).sum() for rows in held_out)
    assets = sum(rows["asset"].nunique() for rows in held_out)
    return is_ample(removals) and assets >= AMPLE_ASSETS


def held_out_masks(rows: pd.DataFrame, stages: Stages, count: int) -> Iterator[np.ndarray]:
    """A mask over `rows` for each of `count` folds, less any that cannot be fitted or judged."""
    removals = removals_seen(rows, stages)
    fold = unit_folds(rows["asset"], removals, count)
    for number in np.unique(fold):
        held_out = fold == number
        if removals[~held_out].any() and rows.loc[held_out, "remaining"].gt(0).any():
            yield held_out
