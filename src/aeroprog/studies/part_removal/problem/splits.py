"""Splits into training, validation and test data: as a forecast, as in the paper, or at random."""

from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from aeroprog.core import journal
from aeroprog.core.dataset import Records
from aeroprog.errors import UserError
from aeroprog.maintenance.calendar import TEST_SHARE, VALIDATION_SHARE, Cuts, cut_calendar, day_at
from aeroprog.maintenance.coverage import QUIET_DAYS, ends_early
from aeroprog.settings import Horizon
from aeroprog.studies.part_removal.datasets.hindsight import without_hindsight
from aeroprog.studies.part_removal.datasets.own import Inputs, PartRecords
from aeroprog.studies.part_removal.problem import paper_rows, snapshots
from aeroprog.studies.part_removal.problem.fleet import DAY, YEAR_DAYS, Fleet
from aeroprog.studies.part_removal.problem.training_values import TrainingValues

RANDOM_CUTS = (0.64, 0.8)
HELD_SHARE = VALIDATION_SHARE / (1 - TEST_SHARE)
USEFUL_HELD_SHARES = (1 / 30, 1 / 3)  # of the removals
MAX_DATES = 12
PAPER_MONTHS = (3, 6, 12)


@dataclass(frozen=True, kw_only=True)
class RemovalTask:
    """What a model reads, and the horizons that it answers for, shortest first."""

    unit: str
    horizons: dict[str, float]
    fitted_features: list[str]  # survival models read these
    current_features: list[str]  # classifiers read these
    values: TrainingValues | None = None  # only a forecast has them
    inputs: Inputs | None = None  # None leaves each model its own

    def with_inputs(self, inputs: Inputs | None) -> "RemovalTask":
        added = ["part_number"] if inputs == "all" else []
        return replace(
            self,
            inputs=inputs,
            fitted_features=[*self.fitted_features, *added],
            current_features=[*self.current_features, *added],
        )

    @property
    def headline(self) -> str:
        return list(self.horizons)[-1]


@dataclass(frozen=True)
class Sample:
    """Classifiers learn from labelled `parts`, and survival models from `lives`."""

    parts: pd.DataFrame
    lives: pd.DataFrame


@dataclass(frozen=True, kw_only=True)
class Split:
    task: RemovalTask
    train: Sample
    validation: Sample
    test: pd.DataFrame
    records: PartRecords | None = None  # a benchmark has none
    # Only a forecast can be carried on to a spares plan, which is back-tested on these records.
    fleet: Fleet | None = None
    # The paper's horizons: the test parts still installed, with their usage advanced.
    advanced: dict[str, pd.DataFrame] = field(default_factory=dict)


def split(records: Records, horizon: Horizon | None, paper: bool, seed: int) -> Split:
    if not isinstance(records, PartRecords):
        if paper:
            raise UserError("A benchmark has no tables of origin. Remove protocol=paper.")
        journal.current().note(
            "A benchmark has no dates: it is split 64/16/20 at random, the horizon is the median "
            "training time, and each subject counts as an aircraft."
        )
        return benchmark_split(records.tables["subjects"], seed)
    assert horizon, "only a benchmark ignores it"
    horizons = _horizon_days(horizon)
    fleet = without_hindsight(watched_fleet(records))
    if not paper:
        parted = forecast_split(fleet, horizons, seed, records.test_start)
    elif records.test_start is None:
        parted = paper_split(fleet, horizons, seed)
    else:
        raise UserError("protocol=paper splits at random, not by date. Remove dataset.test_start.")
    return replace(parted, records=records, task=parted.task.with_inputs(records.inputs))


def watched_fleet(records: PartRecords) -> Fleet:
    """The fleet for as long as its removals were recorded. Later, every part would seem to last."""
    fleet = records.fleet()
    removals = fleet.installations["removed"]
    if records.end_is_given or not ends_early(removals, fleet.end, QUIET_DAYS):
        return fleet
    return replace(fleet, end=removals.max())


def forecast_split(
    fleet: Fleet, horizons: dict[str, float], seed: int, test_start: pd.Timestamp | None = None
) -> Split:
    """Parts installed on a series of dates, labelled by what followed, and split by date."""
    snapshots.require_dates(fleet)
    if (fleet.installations["removed"] <= fleet.end).all():
        raise UserError(
            "No part is in service, and removed parts alone overstate every risk. Add the "
            "installed parts with an empty removal date, or name their date in "
            "dataset.still_installed."
        )
    horizon = max(horizons.values()) * DAY
    cuts = _cuts(fleet, horizon, test_start)
    unit = snapshots.clock_unit(fleet.known_at(cuts.validation_start))

    def sample(start: pd.Timestamp, end: pd.Timestamp) -> Sample:
        parts = _labelled_parts(fleet, start, end, unit, horizons)
        return Sample(parts, snapshots.lives(replace(fleet, start=start), end, unit))

    if cuts.validation_start + horizon <= cuts.test_start:
        train = sample(fleet.start, cuts.validation_start)
        validation = sample(cuts.validation_start, cuts.test_start)
    else:
        train, validation = _hold_out(sample(fleet.start, cuts.test_start), seed)
    known = fleet.known_at(cuts.test_start)
    task = RemovalTask(
        unit=unit,
        horizons=horizons,
        fitted_features=snapshots.fitted_features(known),
        current_features=snapshots.current_features(fleet),
        values=TrainingValues.of(known),
    )
    test = _labelled_parts(fleet, cuts.test_start, fleet.end, unit, horizons)
    return Split(task=task, train=train, validation=validation, test=test, fleet=fleet)


def all_records(split: Split, seed: int) -> tuple[Split, Split]:
    """A forecast's whole period, for the final fit: as training data alone, and parted as usual."""
    fleet = split.fleet
    assert fleet
    task = replace(split.task, values=TrainingValues.of(fleet))
    horizon = max(task.horizons.values()) * DAY
    # The dates count back from the end, so that the latest outcomes are among the labels.
    first = fleet.start + (fleet.end - fleet.start) % horizon
    parts = _labelled_parts(fleet, first, fleet.end, task.unit, task.horizons)
    whole = Sample(parts, snapshots.lives(fleet, fleet.end, task.unit))
    train, validation = _hold_out(whole, seed)
    if (train.lives["cause"] == "").all():  # the only removals were held out
        train = whole
    parted = replace(split, task=task, train=train, validation=validation)
    return replace(parted, train=whole), parted


def paper_split(fleet: Fleet, horizons: dict[str, float], seed: int) -> Split:
    """One row per installation, labelled by the table that it came from, and split at random.

    With installation dates, the export is taken one horizon before the records end, so that the
    parts then installed can be scored on what followed.
    """
    dated = snapshots.is_dated(fleet)
    date = fleet.end - max(horizons.values()) * DAY if dated else fleet.end
    unit = snapshots.clock_unit(fleet.known_at(date)) if dated else "hours"
    features = snapshots.current_features(fleet)
    task = RemovalTask(
        unit=unit, horizons={"export": np.nan}, fitted_features=features, current_features=features
    )
    export = _split_at_random(paper_rows.export_rows(fleet, date, unit), task, seed)
    if not dated:
        return export
    installed = snapshots.in_service(fleet, date, unit, horizons, planned=True)
    installed = installed[installed.index.isin(export.test.index)]
    installed = snapshots.with_outcomes(installed, fleet, horizons)
    advanced = {name: paper_rows.advanced(installed, name, days) for name, days in horizons.items()}
    return replace(export, advanced=advanced)


def benchmark_split(subjects: pd.DataFrame, seed: int) -> Split:
    """A benchmark of duration, cause and features. The label is an event by the median time."""
    features = list(subjects.columns.drop(["duration", "cause"]))
    rows = paper_rows.from_new(subjects, subjects["duration"]).assign(
        part_number="all",
        serial=subjects.index.astype("str"),
        asset=subjects.index.astype("str"),
        as_of=pd.NaT,
    )
    task = RemovalTask(
        unit="time", horizons={}, fitted_features=features, current_features=features
    )
    median = float(_split_at_random(rows, task, seed).train.lives["duration"].median())
    task = replace(task, horizons={"median_time": median})
    rows = snapshots.with_labels(rows.assign(ahead_median_time=median), task.horizons)
    return _split_at_random(rows, task, seed)


def _cuts(fleet: Fleet, horizon: pd.Timedelta, test_start: pd.Timestamp | None) -> Cuts:
    """Cuts that leave a whole horizon on either side of the test's start."""
    period = f"The records run from {fleet.start:%Y-%m-%d} to {fleet.end:%Y-%m-%d}"
    if test_start is not None:
        if not fleet.start + horizon <= test_start <= fleet.end - horizon:
            raise UserError(
                f"{period}, and dataset.test_start must leave a horizon of {horizon.days} days "
                "on either side. Move it, or choose a shorter horizon."
            )
        return cut_calendar(fleet.start, fleet.end, test_start.normalize())
    validation_start = day_at(fleet.start, fleet.end, 1 - TEST_SHARE - VALIDATION_SHARE)
    cuts = cut_calendar(fleet.start, fleet.end, validation_start=validation_start)
    if cuts.test_start + horizon > fleet.end:
        raise UserError(
            f"{period}, and their last {TEST_SHARE:.0%} cannot test a horizon of {horizon.days} "
            "days. Choose a shorter horizon or an earlier dataset.test_start, or set "
            "dataset.records_start if removals were recorded from an earlier date."
        )
    return cuts


def _labelled_parts(
    fleet: Fleet, start: pd.Timestamp, end: pd.Timestamp, unit: str, horizons: dict[str, float]
) -> pd.DataFrame:
    dates = _dates(start, end, max(horizons.values()) * DAY)
    # Without a utilisation table, hours are unknown until the first part has come off.
    timed = [date for date in dates if snapshots.has_clock(fleet.known_at(date), unit)]
    listed = [snapshots.in_service(fleet, date, unit, horizons) for date in timed or dates]
    labelled = [snapshots.with_outcomes(rows, fleet, horizons) for rows in listed]
    return pd.concat(labelled, ignore_index=True)


def _dates(start: pd.Timestamp, end: pd.Timestamp, horizon: pd.Timedelta) -> list[pd.Timestamp]:
    """Dates whose horizons do not overlap, and all close by `end`."""
    count = (end - start) // horizon
    steps = np.linspace(0, count - 1, min(count, MAX_DATES)).round()
    return [start + int(step) * horizon for step in steps]


def _hold_out(sample: Sample, seed: int) -> tuple[Sample, Sample]:
    """Training and validation data from one period, as other aircraft where there are enough.

    With a few aircraft, or none named, other serials are held out instead.
    """
    removals = sample.lives[sample.lives["cause"] != ""]
    fewest, most = USEFUL_HELD_SHARES
    for column in ("asset", "serial"):
        names = np.random.default_rng(seed).permutation(sorted(set(sample.lives[column])))
        held = names[: max(1, round(len(names) * HELD_SHARE))]
        if fewest <= removals[column].isin(held).mean() <= most:
            break
    held_parts = sample.parts[column].isin(held)
    held_lives = sample.lives[column].isin(held)
    train = Sample(sample.parts[~held_parts], sample.lives[~held_lives])
    validation = Sample(sample.parts[held_parts], sample.lives[held_lives])
    return train, validation


def _split_at_random(rows: pd.DataFrame, task: RemovalTask, seed: int) -> Split:
    """80/20 within each part number, with a fifth of the 80 kept for validation."""
    draw = pd.Series(np.random.default_rng(seed).random(len(rows)), index=rows.index)
    groups = draw.groupby(rows["part_number"])
    place = (groups.rank() - 0.5) / groups.transform("size")
    part = np.searchsorted(RANDOM_CUTS, place)
    train = rows[part == 0]
    validation = rows[part == 1]
    test = rows[part == 2]
    return Split(
        task=task, train=Sample(train, train), validation=Sample(validation, validation), test=test
    )


def _horizon_days(horizon: Horizon) -> dict[str, float]:
    """The horizon, after those of the paper's that are shorter: they share its fit."""
    if horizon.unit not in ("days", "months") or horizon.stages:
        raise UserError("This study's horizon is one span of days or months. Try horizon=6_months.")
    month = YEAR_DAYS / 12
    longest = round(horizon.length * (month if horizon.unit == "months" else 1))
    shorter = {f"{months}_months": round(months * month) for months in PAPER_MONTHS}
    kept = {name: days for name, days in shorter.items() if days < longest}
    return {**kept, str(horizon).replace(" ", "_"): longest}
