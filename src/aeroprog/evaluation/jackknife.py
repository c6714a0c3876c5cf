"""The delete-a-group jackknife: a sampling error for any metric of a table of predictions."""

from collections.abc import Callable, Mapping

import numpy as np
import pandas as pd

from aeroprog.evaluation.intervals import MIN_UNITS

GROUPS = 20


def leave_groups_out(
    table: pd.DataFrame, unit_column: str, metrics: Callable[[pd.DataFrame], Mapping[str, float]]
) -> dict[str, list[float]]:
    """Each metric, without each group of units in turn. Empty if the units are too few.

    The groups depend only on the set of units, so two models' values on one test set are paired.
    """
    unit, names = pd.factorize(table[unit_column], sort=True)
    if len(names) < MIN_UNITS:
        return {}
    groups = min(GROUPS, len(names))
    rows = [metrics(table[unit % groups != left_out]) for left_out in range(groups)]
    scores = pd.DataFrame(rows, dtype=float)
    return {str(name): scores[name].tolist() for name in scores}


def jackknife_variance(values: np.ndarray) -> float:
    """The variance of a statistic, from its values without each group."""
    return float((len(values) - 1) * values.var())
