"""Columns of an export that were written after the part was fitted, and give its removal away."""

from dataclasses import replace

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype

from aeroprog.studies.part_removal.problem.fleet import DAY, NO_TAIL, Fleet

MIN_ROWS = 20  # with fewer, an honest column can look like a give-away by chance
MOSTLY = 0.9
HARDLY = 0.02
LIFE_CORRELATION = 0.8
TAIL_DIFFERENCE = 0.2  # in the share of rows without a tail, between removed parts and the rest


def without_hindsight(fleet: Fleet) -> Fleet:
    late = hindsight_columns(fleet)
    rows = fleet.installations
    if tails_tell_removal(fleet):
        rows = rows.assign(asset=NO_TAIL)
    covariates = [name for name in fleet.covariates if name not in late]
    return replace(fleet, installations=rows, covariates=covariates)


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
        or _read_at_removal(rows[name], rows)
    ]


def tails_tell_removal(fleet: Fleet) -> bool:
    """Whether a part loses its tail on removal. Flying at the fleet's rate would then mark it."""
    rows = fleet.installations
    removed = rows["removed"].notna()
    no_tail = rows["asset"] == NO_TAIL
    return bool(abs(no_tail[removed].mean() - no_tail[~removed].mean()) > TAIL_DIFFERENCE)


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
    middle_rank = (groups["value"].transform("size") + 1) / 2
    ranks = groups.rank().sub(middle_rank, axis=0)
    return bool(ranks.corr(min_periods=MIN_ROWS).loc["value", "life"] > LIFE_CORRELATION)


def _read_at_removal(column: pd.Series, rows: pd.DataFrame) -> bool:
    """Such as the aircraft's hours or age on the day of removal.

    Within one aircraft and part number, such a counter follows the removal date even after the
    installation date is allowed for (a partial correlation). One read at fitting does not.
    """
    if not is_numeric_dtype(column):
        return False
    days = (rows[["installed", "removed"]] - rows["installed"].min()) / DAY
    values = days.assign(value=column).dropna()
    groups = values.groupby([rows["asset"], rows["part_number"]])
    if len(values) - groups.ngroups < MIN_ROWS:
        return False
    centred = values - groups.transform("mean")
    fitted_on = centred[["installed"]].to_numpy()
    targets = centred[["value", "removed"]]
    slopes = np.linalg.lstsq(fitted_on, targets.to_numpy())[0]
    unexplained = targets - fitted_on @ slopes
    return bool(unexplained.corr().loc["value", "removed"] > LIFE_CORRELATION)
