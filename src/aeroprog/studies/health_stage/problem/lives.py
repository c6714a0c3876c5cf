"""Lives: each unit's readings, cut at every maintenance action."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype

UNIT = ["asset", "side"]
DAY = pd.Timedelta(days=1)


@dataclass(frozen=True)
class Lives:
    """Readings in order of unit and time. A unit is one side of an asset, or all of it (side "").

    `rows` has asset, side, time, condition (the operating point), life (an id), age, remaining
    and removed. A life ends `remaining` days or cycles later: in a removal if `removed`, otherwise
    in scheduled work or at the end of the records.
    """

    rows: pd.DataFrame
    indicators: pd.DataFrame  # numeric, NaN where not measured

    def select(self, keep: np.ndarray | pd.Series) -> "Lives":
        rows = self.rows[keep].reset_index(drop=True)
        return Lives(rows, self.indicators[keep].reset_index(drop=True))

    def without(self, indicators: list[str]) -> "Lives":
        return Lives(self.rows, self.indicators.drop(columns=indicators))

    def lengths(self) -> tuple[np.ndarray, np.ndarray]:
        """Each life's length, and whether a removal ended it."""
        last = self.rows.drop_duplicates("life", keep="last").query("age + remaining > 0")
        return (last["age"] + last["remaining"]).to_numpy(), last["removed"].to_numpy()


def life_slices(life: np.ndarray | pd.Series) -> list[slice]:
    """The rows of each life."""
    bounds = [*np.flatnonzero(np.diff(life, prepend=-1)), len(life)]
    return [slice(start, stop) for start, stop in pairwise(bounds)]


def failure_intervals(rows: pd.DataFrame) -> pd.Series:
    """An id for each stretch between a unit's removals, which scheduled work does not end."""
    new_unit = rows[UNIT].ne(rows[UNIT].shift()).any(axis=1)
    after_removal = rows["removed"].shift(fill_value=False) & rows["life"].diff().ne(0)
    return (new_unit | after_removal).cumsum()


def elapsed(span: pd.Series) -> pd.Series:
    """A difference of times, in days; or of cycle counts, as it is."""
    return span.astype(float) if is_numeric_dtype(span) else span / DAY


def end_times(rows: pd.DataFrame) -> pd.Series:
    """When each row's life ends."""
    ends = rows["time"] + rows["remaining"] * (1 if is_numeric_dtype(rows["time"]) else DAY)
    return ends.groupby(rows["life"]).transform("last")


def cut_into_lives(
    readings: pd.DataFrame,
    indicators: pd.DataFrame,
    actions: pd.DataFrame,
    end: pd.Timestamp | None,
    silence_days: float,
) -> Lives:
    """Cut `readings` (asset, side, time, condition) at `actions` (asset, side, time, removed).

    A dated reading at the very time of an action starts the next life, as it may have been taken
    during the work. On a clock of cycles (`end` is None), it is the last of the old life.
    A unit that falls silent may have left the fleet, so it counts as observed until `end`, but
    for no more than `silence_days` after its last reading. A first life is aged from its first
    reading, as its installation is not on record.
    """
    types = {"asset": "str", "side": "str", "time": readings["time"].dtype}
    actions = actions.astype(types).groupby(["time", *UNIT], as_index=False)["removed"].max()
    rows = (
        readings.astype(types)
        .assign(row=np.arange(len(readings)))
        .sort_values("time", kind="stable")
    )
    starts = actions[["time", *UNIT]].assign(start=actions["time"])
    rows = pd.merge_asof(rows, starts, on="time", by=UNIT, allow_exact_matches=end is not None)
    ends = actions.assign(end=actions["time"])
    rows = pd.merge_asof(
        rows, ends, on="time", by=UNIT, direction="forward", allow_exact_matches=end is None
    )
    rows = rows.sort_values([*UNIT, "time"], ignore_index=True)
    times = rows.groupby(UNIT)["time"]
    start = rows["start"].fillna(times.transform("min"))
    observed = times.transform("max")
    if end is not None:
        observed = (observed + silence_days * DAY).clip(upper=end)
    table = rows[[*UNIT, "time", "condition"]].assign(
        life=rows.groupby([*UNIT, "start"], sort=False, dropna=False).ngroup(),
        age=elapsed(rows["time"] - start),
        remaining=elapsed(rows["end"] - rows["time"]).fillna(elapsed(observed - rows["time"])),
        removed=rows["removed"].eq(True),
    )
    return Lives(table, indicators.iloc[rows["row"].to_numpy()].reset_index(drop=True))
