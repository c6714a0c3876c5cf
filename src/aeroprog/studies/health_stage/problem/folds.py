"""Folds of aircraft, for when one held-out fifth has too few removals to judge a model on.

A stage takes too long to be known for forecasts from several dates within the training period.
"""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from aeroprog.evaluation.folds import is_ample, unit_folds
from aeroprog.studies.health_stage.problem.stages import Stages


def removals_seen(rows: pd.DataFrame, stages: Stages) -> np.ndarray:
    """Marks one of the rows of `Lives` for each removal that has a reading in a bounded stage."""
    is_last = ~rows["life"].duplicated(keep="last")
    return (is_last & rows["removed"] & (rows["remaining"] <= stages.reach)).to_numpy()


def held_out_rows(
    rows: pd.DataFrame, stages: Stages, count: int, *, at_least: int = 0, seen: int = 0
) -> Iterator[np.ndarray]:
    """A mask over `rows` for each of `count` folds, until enough removals have been held out.

    `seen` removals are held out already. `at_least` folds are given even if fewer are enough.
    """
    removals = removals_seen(rows, stages)
    fold = unit_folds(rows["asset"], removals, count)
    given = 0
    for number in np.unique(fold):
        if given >= at_least and is_ample(seen):
            return
        held_out = fold == number
        can_train = removals[~held_out].any()
        can_validate = rows.loc[held_out, "remaining"].gt(0).any()
        if can_train and can_validate:
            yield held_out
            given += 1
            seen += removals[held_out].sum()
