"""New readings beside those of training: other units, sentinels, and removals that are missing."""

from dataclasses import dataclass

import pandas as pd

from aeroprog.errors import UserError, listing
from aeroprog.maintenance.coverage import require_recent_removals, uncovered
from aeroprog.maintenance.profile import FLEET, Profile, is_code
from aeroprog.studies.health_stage.datasets.records import StageRecords
from aeroprog.studies.health_stage.problem.features import Features
from aeroprog.studies.health_stage.problem.lives import UNIT, Lives
from aeroprog.studies.health_stage.problem.stages import Stages
from aeroprog.tables.reader import fold

COMMON = 0.01  # a sentinel in this share of a column is the export's habit, not one unit's fault
OVERDUE = 3  # mean lives; most of a fleet is never so old


@dataclass(frozen=True)
class Norms:
    """What was ordinary in training."""

    profiles: dict[str, Profile]  # by operating condition
    mean_life: float | None = None  # between maintenance actions of any kind

    @classmethod
    def of(cls, train: Lives, names: list[str]) -> "Norms":
        """The norms of the indicators `names`."""
        by_condition = train.indicators[names].groupby(train.rows["condition"])
        profiles = {
            str(condition): Profile.of(values, train.rows["life"])
            for condition, values in by_condition
        }
        lengths, removed = train.lengths()
        renewals = train.rows["life"].nunique() - len(train.rows[UNIT].drop_duplicates())
        return cls(profiles, float(lengths.sum() / max(renewals, removed.sum(), 1)))

    @classmethod
    def from_scalers(cls, features: Features) -> "Norms":
        """For a model that was saved without norms."""
        centre = pd.DataFrame(features.centre, features.conditions, features.names)
        scale = pd.DataFrame(features.scale, features.conditions, features.names)
        # A scale of exactly 1 stands for an indicator that did not vary in that condition.
        scale = scale.mask(scale == 1)
        return cls({c: Profile.from_scalers(centre.loc[c], scale.loc[c]) for c in centre.index})

    def doubts(self, lives: Lives, records: StageRecords) -> pd.Series:
        """Per row of each unit's current life, why its unit cannot be judged, or "".

        Stops if the fault is the whole export's.
        """
        doubts = pd.Series("", lives.rows.index, object)
        profiles = {fold(condition): profile for condition, profile in self.profiles.items()}
        for condition, values in lives.indicators.groupby(lives.rows["condition"]):
            profile = profiles.get(fold(str(condition)))
            if profile is not None:
                units = lives.rows.loc[values.index, "life"]
                doubts[values.index] = _doubts(profile, values, units, records)
        return doubts

    def require_removals(
        self, lives: Lives, records: StageRecords, stages: Stages, now: pd.Timestamp
    ) -> None:
        """Stop if removals are plainly missing, so that the current `lives` are several in one."""
        removed = records.tables["removals"]["time"]
        readings = records.tables["readings"]["time"]
        last_reading = readings[readings <= now].max()
        if not records.end_is_given:
            require_recent_removals(removed, last_reading, stages.length)
            self._refuse_overdue_fleet(lives, last_reading)
        first_needed = lives.rows["time"].min()
        records.findings.warnings += uncovered(removed, first_needed, last_reading, stages.length)

    def _refuse_overdue_fleet(self, lives: Lives, now: pd.Timestamp) -> None:
        ages = lives.rows.groupby("life")["age"].last()
        if self.mean_life and len(ages) >= 2 * FLEET and ages.median() > OVERDUE * self.mean_life:
            raise UserError(
                f"Half of the units have had no removal for {ages.median():,.0f} days, and in "
                f"training one came every {self.mean_life:,.0f}. Export all the removals, and "
                "check their assets' names and dataset.components. If there were none, set "
                f"dataset.records_end={now:%Y-%m-%d}."
            )


def refuse_codes(train: Lives) -> None:
    """Stop at training values such as -999, far from all the others: they would set the scale."""
    for name, column in train.indicators.items():
        extremes = column.agg(["min", "max"]).dropna()
        codes = [value for value in extremes if is_code(value)]
        if not codes:
            continue
        profile = Profile.of(column.mask(column.isin(codes)).to_frame())
        found = profile.sentinels(column.to_frame(), train.rows["life"], repeated=False)
        if found:
            raise UserError(
                f"{_sentinel_message(str(name), found[str(name)])} If it is a true value, set "
                "dataset.missing_values=[]."
            )


def _doubts(
    profile: Profile, values: pd.DataFrame, units: pd.Series, records: StageRecords
) -> pd.Series:
    doubts = pd.Series("", values.index, object)
    sentinels = profile.sentinels(values, units)
    for name, numbers in sentinels.items():
        holds = values[name].isin(numbers)
        if holds.mean() >= COMMON and units[holds].nunique() >= FLEET and not records.paired:
            raise UserError(_sentinel_message(name, numbers))
        doubts[holds] = f"{name} holds {_numbers(numbers)}, which is no measurement"
        values = values.assign(**{name: values[name].mask(holds)})

    changed = profile.other_units(values, units)
    if changed:
        raise UserError(
            f"Across the fleet, {profile.contrast(values[changed[0]])}. Export "
            f"{listing(changed, 5)} in the units of the training data, or train again."
        )

    # Wear starts from ordinary values. A unit that never had one has another sensor or unit.
    for name, far in profile.outside(values).items():
        ordinary = values[name].notna() & ~far
        never_ordinary = far & ~ordinary.groupby(units).transform("any")
        doubts[never_ordinary] = f"every {name} of this life is far outside the training range"
    return doubts


def _sentinel_message(name: str, numbers: list[float]) -> str:
    return (
        f"The indicator {name} holds {_numbers(numbers)}, far from its other values. If that "
        f"means 'not measured', set dataset.missing_values=[{_numbers(numbers)}]."
    )


def _numbers(numbers: list[float]) -> str:
    return ",".join(f"{number:.12g}" for number in numbers)
