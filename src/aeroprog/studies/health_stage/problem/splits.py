"""From records to lives, and from lives to training, validation and test data."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from aeroprog.errors import UserError
from aeroprog.maintenance.calendar import day_at
from aeroprog.studies.health_stage.datasets.flights import SIDES
from aeroprog.studies.health_stage.datasets.records import StageRecords
from aeroprog.studies.health_stage.problem.hindsight import hindsight_indicators
from aeroprog.studies.health_stage.problem.lives import (
    DAY,
    Lives,
    cut_into_lives,
    end_times,
    failure_intervals,
)
from aeroprog.studies.health_stage.problem.stages import UNKNOWN, Stages, known_stage

VALIDATE_EVERY = 5  # of the assets, in name order


@dataclass(frozen=True)
class Units:
    """What is tracked, and how a sensor pair becomes its indicators."""

    by_side: bool  # each side is a unit; otherwise the asset is
    difference: bool

    def actions(self, records: StageRecords) -> pd.DataFrame:
        """Each unit's maintenance. An action that names no side applies to both."""
        log = records.tables["removals"]
        if not self.by_side:
            return log.assign(side="")
        return pd.concat(log[log["side"].isin([side, ""])].assign(side=side) for side in SIDES)

    def lives(
        self, records: StageRecords, stages: Stages, before: pd.Timestamp | None = None
    ) -> Lives:
        """The lives as they were known just `before` a time, or at the end of the records."""
        if records.stop:
            raise UserError(records.stop)
        readings = records.tables["readings"].assign(side="")
        indicators = records.tables["indicators"]
        actions = self.actions(records)
        if before is not None:
            known = readings["time"] < before
            readings = readings[known]
            indicators = indicators[known]
            actions = actions[actions["time"] < before]
        if records.paired:
            indicators = self._from_pairs(indicators)
        if records.paired and self.by_side:
            readings = pd.concat([readings.assign(side=side) for side in SIDES], ignore_index=True)
        return cut_into_lives(readings, indicators, actions, before or records.end, stages.length)

    def _from_pairs(self, indicators: pd.DataFrame) -> pd.DataFrame:
        """The units' indicators. By side, all the left rows come before all the right ones."""
        left = _of_side(indicators, "left")
        right = _of_side(indicators, "right")
        both = _of_side(indicators, "both")
        if not self.by_side:
            return (left - right).join(both) if self.difference else indicators
        own = [left - right, right - left] if self.difference else [left, right]
        return pd.concat([side.join(both) for side in own], ignore_index=True)


def _of_side(indicators: pd.DataFrame, side: str) -> pd.DataFrame:
    columns = indicators.filter(regex=f"^{side} ")
    return columns.rename(columns=lambda name: name.removeprefix(f"{side} "))


@dataclass(frozen=True)
class Split:
    """A stage takes long to mature, so validation is held-out assets of the training period."""

    records: StageRecords
    stages: Stages
    units: Units
    train: Lives
    validation: Lives
    history: Lives  # the test rows, with the earlier readings since the last removal
    is_test: np.ndarray  # over the rows of `history`
    test_start: pd.Timestamp | None  # None where time counts cycles, and assets are held out
    hindsight: list[str]  # the indicators that are left out, as they give the removal away


def split(records: StageRecords, stages: Stages) -> Split:
    test_start = _test_start(records, stages)
    log = records.tables["removals"]
    if test_start is not None:
        log = log[log["time"] < test_start]
    by_side = records.paired and bool(log["side"].ne("").any())
    units = Units(by_side, records.features.difference)
    lives = units.lives(records, stages)
    if test_start is None:
        tested = lives.rows["asset"].isin(_test_assets(records))
        past = lives.select(~tested)
    else:
        tested = lives.rows["time"] >= test_start
    involved = tested.groupby(failure_intervals(lives.rows)).transform("any")
    history = lives.select(involved)
    del lives  # on a large fleet, the peak of memory would be in the next line
    if test_start is not None:
        past = units.lives(records, stages, before=test_start)
    hindsight = hindsight_indicators(past, records.trusted)
    past = past.without(hindsight)

    assets = past.rows["asset"].unique()
    held_out = past.rows["asset"].isin(assets[::-VALIDATE_EVERY])
    return Split(
        records=records,
        stages=stages,
        units=units,
        train=past.select(~held_out),
        validation=past.select(held_out),
        history=history.without(hindsight),
        is_test=tested[involved].to_numpy(),
        test_start=test_start,
        hindsight=hindsight,
    )


def _test_start(records: StageRecords, stages: Stages) -> pd.Timestamp | None:
    """None where time counts cycles."""
    if records.start is None or records.end is None:
        return None
    if records.test_start is not None:
        return records.test_start
    # A maintenance log often runs for years before or after the readings.
    times = records.tables["readings"]["time"]
    first = max(records.start, times.min() - stages.length * DAY)
    last = min(records.end, times.max() + stages.length * DAY)
    return day_at(first, last, 1 - records.test_share)


def _test_assets(records: StageRecords) -> pd.Series:
    """Those marked "test" in the column `split`, or else the last in name order."""
    readings = records.tables["readings"]
    marked = readings["split"].str.lower() == "test"
    if marked.any():
        return readings.loc[marked, "asset"]
    assets = readings["asset"].drop_duplicates()
    return assets.tail(max(1, round(records.test_share * len(assets))))


def scoreable(rows: pd.DataFrame, stages: Stages, end: pd.Timestamp | None) -> pd.DataFrame:
    """Each row's `stage`, capped `remaining_life` and time of `removal`, where fair to score.

    Near the end of the records only early removals are known, so all of those rows are left out.
    """
    remaining = rows["remaining"]
    removed = rows["removed"]
    stage = pd.Series(known_stage(stages.possible_for(rows)), rows.index)
    known = stage != UNKNOWN
    if end is not None:
        known &= rows["time"] <= end - stages.reach * DAY
    life = remaining.clip(upper=stages.cap).where(known & (removed | (remaining >= stages.cap)))
    removal = end_times(rows).where(known & (stage > 0))
    stage = stage.where(known).astype("Int64")
    return pd.DataFrame({"stage": stage, "remaining_life": life, "removal": removal})
