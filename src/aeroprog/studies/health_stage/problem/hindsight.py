"""Indicators that were worked out from the removal, such as a column of remaining life.

A measurement of wear also follows the remaining life, but never exactly, nor alike in every life.
"""

import numpy as np
import pandas as pd

from aeroprog.studies.health_stage.problem.lives import Lives
from aeroprog.tables.cells import key

EXACT = 0.9999  # the share of variance explained that no measurement reaches
ENOUGH_LIVES = 4
MOST_LIVES = 0.8  # as a share
ENOUGH_READINGS = 5  # in a life, to tell a straight line


def hindsight_indicators(lives: Lives, trusted: list[str]) -> list[str]:
    """The indicators that give away when the removal comes, except the `trusted` ones."""
    removed = lives.rows["removed"]
    clocks = lives.rows.loc[removed, ["life", "time", "age", "remaining"]]
    exempt = {key(name) for name in trusted}
    found = []
    for name, column in lives.indicators.items():
        rows = clocks.assign(value=column[removed]).dropna(subset="value")
        if key(name) in exempt or rows["value"].nunique() < 2:
            continue
        if rows["life"].nunique() < ENOUGH_LIVES or _follows(rows["value"], rows["age"]):
            continue  # a count of age is known at the time, even where all lives are equally long
        if _follows(rows["value"], rows["remaining"]) or _runs_out(rows) or _is_length(rows):
            found.append(name)
    return found


def _follows(values: pd.Series, clock: pd.Series) -> bool:
    """Whether values are one monotone function of the clock, as capped counts and labels are."""
    from scipy.optimize import isotonic_regression  # slow to import, and predict never needs it

    ordered = values.to_numpy(float)[np.argsort(clock.to_numpy(), kind="stable")]
    for increasing in (True, False):
        fitted = isotonic_regression(ordered, increasing=increasing).x
        if np.mean((ordered - fitted) ** 2) < (1 - EXACT) * ordered.var():
            return True
    return False


def _runs_out(rows: pd.DataFrame) -> bool:
    """Whether it runs straight to 0, 1 or 100 in every life, at that life's own rate.

    Remaining hours do so where aircraft fly different amounts, and so does a share of life used.
    """
    sizes = rows.groupby("life")["value"].transform("size")
    rows = rows[sizes >= ENOUGH_READINGS]
    life = rows["life"]
    if life.nunique() < ENOUGH_LIVES:
        return False
    change = rows["value"].groupby(life).diff()
    never_turns = ~((change > 0).groupby(life).any() & (change < 0).groupby(life).any())
    if never_turns.mean() <= MOST_LIVES:
        return False

    # Per life, the least-squares line of the value on the remaining life.
    pair = rows[["remaining", "value"]]
    mean = pair.groupby(life).mean()
    deviation = pair.groupby(life).std(ddof=0)
    centred = pair - pair.groupby(life).transform("mean")
    covariance = (centred["remaining"] * centred["value"]).groupby(life).mean()
    straight = covariance.abs() > 0.99 * deviation["remaining"] * deviation["value"]
    at_removal = mean["value"] - mean["remaining"] * covariance / deviation["remaining"] ** 2
    tolerance = 0.2 * deviation["value"]
    return any(
        (never_turns & straight & ((at_removal - end).abs() < tolerance)).mean() > MOST_LIVES
        for end in (0, 1, 100)
    )


def _is_length(rows: pd.DataFrame) -> bool:
    """Whether it is the length of the whole life, or the cycle on which that ends."""
    by_life = rows.groupby("life")
    if by_life.ngroups < 2 * ENOUGH_LIVES or by_life["value"].nunique().max() > 1:
        return False
    last = by_life.last()
    ends = [last["age"] + last["remaining"]]
    if pd.api.types.is_numeric_dtype(last["time"]):
        ends.append(last["time"] + last["remaining"])
    return any(end.nunique() > 2 and abs(last["value"].corr(end)) > 0.999 for end in ends)
