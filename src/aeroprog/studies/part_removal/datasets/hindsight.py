"""Columns of an export that were written after the part was fitted, and give its removal away."""

from dataclasses import replace

import pandas as pd
from pandas.api.types import is_numeric_dtype

from aeroprog.studies.part_removal.problem.fleet import Fleet

MIN_ROWS = 20  # with fewer, an honest column can look like a give-away by chance
MOSTLY, HARDLY = 0.9, 0.02
LIFE_CORRELATION = 0.8


def without_hindsight(fleet: Fleet) -> Fleet:
    late = hindsight_columns(fleet)
    return replace(fleet, covariates=[name for name in fleet.covariates if name not in late])


def hindsight_columns(fleet: Fleet) -> list[str]:
    rows = fleet.installations
    removed = rows["removed"].notna()
    return [
        name
        for name in fleet.covariates
        if _filled_at_removal(rows[name], removed)
        or _marks(rows[name], removed)
        or _marks(rows[name], ~removed)
        or _measures_life(rows[name], rows)
    ]


def _filled_at_removal(column: pd.Series, removed: pd.Series) -> bool:
    """Such as a shop's finding."""
    filled = column.notna()
    return bool(filled[~removed].mean() < filled[removed].mean() / 10)


def _marks(column: pd.Series, group: pd.Series) -> bool:
    """Whether the group shares a value that other rows lack, such as a status or a cost of 0."""
    if min(group.sum(), (~group).sum()) < MIN_ROWS:
        return False
    codes = pd.Series(column.factorize()[0], column.index)  # empty cells share a code
    usual = codes == codes[group].mode()[0]
    return bool(usual[group].mean() >= MOSTLY and usual[~group].mean() <= HARDLY)


def _measures_life(column: pd.Series, rows: pd.DataFrame) -> bool:
    """Such as days on wing. Ranks are within part numbers, so that a type's life limit stays."""
    if not is_numeric_dtype(column):
        return False
    pairs = pd.DataFrame({"value": column, "life": rows["removed"] - rows["installed"]}).dropna()
    groups = pairs.groupby(rows["part_number"])
    ranks = groups.rank().sub((groups["value"].transform("size") + 1) / 2, axis=0)
    return bool(ranks.corr(min_periods=MIN_ROWS).loc["value", "life"] > LIFE_CORRELATION)
