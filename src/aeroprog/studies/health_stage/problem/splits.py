"""From records to lives, and from lives to training, validation and test data."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from aeroprog.errors import UserError
from aeroprog.studies.health_stage.datasets.flights import SIDES
from aeroprog.studies.health_stage.datasets.records import StageRecords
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
        readings, indicators = (
            records.tables["readings"].assign(side=""),
            records.tables["indicators"],
        )
        if records.paired:
            left, right, both = (
                indicators.filter(regex=f"^{side} ").rename(columns=lambda c: c.split(" ", 1)[1])
                for side in (*SIDES, "both")
            )
            if self.by_side:
                readings = pd.concat(
                    [readings.assign(side=side) for side in SIDES], ignore_index=True
                )
                own = [left - right, right - left] if self.difference else [left, right]
                indicators = pd.concat([side.join(both) for side in own], ignore_index=True)
            elif self.difference:
                indicators = (left - right).join(both)
        actions = self.actions(records)
        if before is not None:
            known = readings["time"] < before
            readings, indicators = readings[known], indicators[known]
            actions = actions[actions["time"] < before]
        return cut_into_lives(readings, indicators, actions, before or records.end, stages.length)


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


def split(records: StageRecords, stages: Stages) -> Split:
    test_start, log = None, records.tables["removals"]
    if records.start and records.end:
        # A maintenance log often runs for years before or after the readings.
        times, stage = records.tables["readings"]["time"], stages.length * DAY
        first, last = max(records.start, times.min() - stage), min(records.end, times.max() + stage)
        by_share = last - records.test_share * (last - first)
        test_start = records.test_start or by_share.floor("D")
        log = log[log["time"] < test_start]
    units = Units(records.paired and bool(log["side"].ne("").any()), records.features.difference)
    lives = units.lives(records, stages)
    if test_start is None:
        tested = lives.rows["asset"].isin(_test_assets(records))
        past = lives.select(~tested)
    else:
        tested = lives.rows["time"] >= test_start
        past = units.lives(records, stages, before=test_start)
    assets = past.rows["asset"].unique()
    held_out = past.rows["asset"].isin(assets[::-VALIDATE_EVERY])
    involved = tested.groupby(failure_intervals(lives.rows)).transform("any")
    return Split(
        records,
        stages,
        units,
        past.select(~held_out),
        past.select(held_out),
        lives.select(involved),
        tested[involved].to_numpy(),
        test_start,
    )


def _test_assets(records: StageRecords) -> pd.Series:
    """Those marked "test" in the column `split`, or else the last in name order."""
    readings = records.tables["readings"]
    if (marked := readings["split"].str.lower() == "test").any():
        return readings.loc[marked, "asset"]
    assets = readings["asset"].drop_duplicates()
    return assets.tail(max(1, round(records.test_share * len(assets))))


def scoreable(rows: pd.DataFrame, stages: Stages, end: pd.Timestamp | None) -> pd.DataFrame:
    """Each row's `stage`, capped `remaining_life` and time of `removal`, where fair to score.

    Near the end of the records only early removals are known, so all of those rows are left out.
    """
    remaining, removed = rows["remaining"], rows["removed"]
    stage = pd.Series(known_stage(stages.possible_for(rows)), rows.index)
    known = stage != UNKNOWN
    if end is not None:
        known &= rows["time"] <= end - stages.reach * DAY
    life = remaining.clip(upper=stages.cap).where(known & (removed | (remaining >= stages.cap)))
    removal = end_times(rows).where(known & (stage > 0))
    stage = stage.where(known).astype("Int64")
    return pd.DataFrame({"stage": stage, "remaining_life": life, "removal": removal})
