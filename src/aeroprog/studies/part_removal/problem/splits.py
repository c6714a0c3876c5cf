"""Splits into training, validation and test data: as a forecast, as in the paper, or at random."""

from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from aeroprog.core import journal
from aeroprog.core.dataset import Records
from aeroprog.errors import UserError
from aeroprog.settings import Horizon
from aeroprog.studies.part_removal.datasets.hindsight import without_hindsight
from aeroprog.studies.part_removal.datasets.own import PartRecords
from aeroprog.studies.part_removal.problem import snapshots
from aeroprog.studies.part_removal.problem.fleet import DAY, ROW_ORDER, YEAR_DAYS, Fleet

CALENDAR_CUTS = (0.6, 0.7)
RANDOM_CUTS = (0.64, 0.8)
MAX_DATES = 12
PAPER_MONTHS = (3, 6, 12)


@dataclass(frozen=True, kw_only=True)
class RemovalTask:
    """What a model reads, and the horizons that it answers for, shortest first."""

    unit: str
    horizons: dict[str, float]
    fitted_features: list[str]  # survival models read these
    current_features: list[str]  # classifiers read these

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
    if isinstance(records, PartRecords):
        assert horizon, "only a benchmark ignores it"
        method = paper_split if paper else forecast_split
        parts = method(without_hindsight(records.fleet()), _horizon_days(horizon), seed)
        return replace(parts, records=records)
    if paper:
        raise UserError("A benchmark has no tables of origin. Remove protocol=paper.")
    journal.current().note(
        "A benchmark has no dates: it is split 64/16/20 at random, the horizon is the median "
        "training time, and each subject counts as an aircraft."
    )
    return benchmark_split(records.tables["subjects"], seed)


def forecast_split(fleet: Fleet, horizons: dict[str, float], seed: int) -> Split:
    """Parts installed on a series of dates, labelled by what followed, and split by date."""
    if fleet.installations["installed"].isna().any():
        raise UserError(
            "The maintenance table has no installation dates, so nobody can tell what was "
            "installed on a past day. Add an INSTALL_DATE column, or run protocol=paper, which "
            "needs none."
        )
    if (fleet.installations["removed"] <= fleet.end).all():
        raise UserError(
            "No part is in service, and removed parts alone overstate every risk. Add the "
            "installed parts with an empty removal date, or name their date in "
            "dataset.still_installed."
        )
    horizon = max(horizons.values()) * DAY
    train_end, test_start = (
        fleet.start + ((fleet.end - fleet.start) * cut).floor("D") for cut in CALENDAR_CUTS
    )
    if test_start + horizon > fleet.end:
        raise UserError(
            f"The records run from {fleet.start:%Y-%m-%d} to {fleet.end:%Y-%m-%d}, and their last "
            f"30% cannot test a horizon of {horizon.days} days. Choose a shorter horizon, or set "
            "dataset.records_start if removals were recorded from an earlier date."
        )
    unit = snapshots.clock_unit(fleet.known_at(train_end))

    def parts(start: pd.Timestamp, end: pd.Timestamp) -> pd.DataFrame:
        dates = _dates(start, end, horizon)
        # Without a utilisation table, hours are unknown until the first part has come off.
        dates = [date for date in dates if snapshots.has_clock(fleet.known_at(date), unit)] or dates
        listed = [snapshots.in_service(fleet, date, unit, horizons) for date in dates]
        return pd.concat(
            [snapshots.with_outcomes(rows, fleet, horizons) for rows in listed], ignore_index=True
        )

    def sample(start: pd.Timestamp, end: pd.Timestamp) -> Sample:
        return Sample(parts(start, end), snapshots.lives(replace(fleet, start=start), end, unit))

    if train_end + horizon <= test_start:
        train, validation = sample(fleet.start, train_end), sample(train_end, test_start)
    else:
        train, validation = _hold_out_assets(sample(fleet.start, test_start), seed)
    task = RemovalTask(
        unit=unit,
        horizons=horizons,
        fitted_features=snapshots.fitted_features(fleet.known_at(test_start)),
        current_features=snapshots.current_features(fleet),
    )
    return Split(
        task=task,
        train=train,
        validation=validation,
        test=parts(test_start, fleet.end),
        fleet=fleet,
    )


def paper_split(fleet: Fleet, horizons: dict[str, float], seed: int) -> Split:
    """One row per installation, labelled by the table that it came from, and split at random.

    With installation dates, the export is taken one horizon before the records end, so that the
    parts then installed can be scored on what followed.
    """
    dated = fleet.installations["installed"].notna().all()
    date = fleet.end - max(horizons.values()) * DAY if dated else fleet.end
    unit = snapshots.clock_unit(fleet.known_at(date)) if dated else "hours"
    if dated:
        rows = snapshots.lives(fleet, date, unit)
    else:
        rows = snapshots.with_history(fleet.installations.sort_values(ROW_ORDER))
    rows = rows.assign(
        as_of=rows["removed"].fillna(date), label_export=(rows["cause"] != "").astype(float)
    )
    rows = _from_new(
        snapshots.with_totals(rows, (rows["as_of"] - rows["installed"]) / DAY), rows["hours"]
    )
    features = snapshots.current_features(fleet)
    task = RemovalTask(
        unit=unit, horizons={"export": np.nan}, fitted_features=features, current_features=features
    )
    parts = _split_at_random(rows.assign(ahead_export=rows["hours"]), task, seed)
    if not dated:
        return parts
    installed = snapshots.in_service(fleet, date, unit, horizons, planned=True)
    installed = snapshots.with_outcomes(
        installed[installed.index.isin(parts.test.index)], fleet, horizons
    )
    return replace(
        parts, advanced={name: _advance(installed, name, days) for name, days in horizons.items()}
    )


def benchmark_split(subjects: pd.DataFrame, seed: int) -> Split:
    """A benchmark of duration, cause and features. The label is an event by the median time."""
    features = list(subjects.columns.drop(["duration", "cause"]))
    rows = _from_new(subjects, subjects["duration"]).assign(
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


def _dates(start: pd.Timestamp, end: pd.Timestamp, horizon: pd.Timedelta) -> list[pd.Timestamp]:
    """Dates whose horizons do not overlap, and all close by `end`."""
    count = (end - start) // horizon
    steps = np.linspace(0, count - 1, min(count, MAX_DATES)).round()
    return [start + int(step) * horizon for step in steps]


def _hold_out_assets(sample: Sample, seed: int) -> tuple[Sample, Sample]:
    assets = np.random.default_rng(seed).permutation(sorted(set(sample.lives["asset"])))
    held = assets[: max(1, round(len(assets) * (1 - CALENDAR_CUTS[0] / CALENDAR_CUTS[1])))]
    parts, lives = sample.parts["asset"].isin(held), sample.lives["asset"].isin(held)
    return Sample(sample.parts[~parts], sample.lives[~lives]), Sample(
        sample.parts[parts], sample.lives[lives]
    )


def _split_at_random(rows: pd.DataFrame, task: RemovalTask, seed: int) -> Split:
    """80/20 within each part number, with a fifth of the 80 kept for validation."""
    draw = pd.Series(np.random.default_rng(seed).random(len(rows)), index=rows.index)
    groups = draw.groupby(rows["part_number"])
    share = np.searchsorted(RANDOM_CUTS, (groups.rank() - 0.5) / groups.transform("size"))
    train, validation, test = (rows[share == index] for index in range(3))
    return Split(
        task=task, train=Sample(train, train), validation=Sample(validation, validation), test=test
    )


def _from_new(rows: pd.DataFrame, duration: pd.Series) -> pd.DataFrame:
    """Rows that are watched, and forecast, from age zero."""
    return rows.assign(entry=0.0, exit=duration, duration=duration, age=0.0, rate=1.0)


def _advance(parts: pd.DataFrame, horizon: str, days: float) -> pd.DataFrame:
    hours = parts["hours"] + parts[f"ahead_{horizon}"]
    cycles = parts["cycles"] * hours / parts["hours"].where(parts["hours"] > 0)
    later = parts.assign(hours=hours, cycles=cycles, age=0.0, ahead_export=hours)
    return snapshots.with_totals(later, (parts["as_of"] - parts["installed"]) / DAY + days)


def _horizon_days(horizon: Horizon) -> dict[str, float]:
    """The horizon, after those of the paper's that are shorter: they share its fit."""
    if horizon.unit not in ("days", "months") or horizon.stages:
        raise UserError("This study's horizon is one span of days or months. Try horizon=6_months.")
    month = YEAR_DAYS / 12
    longest = round(horizon.length * (month if horizon.unit == "months" else 1))
    shorter = {f"{months}_months": round(months * month) for months in PAPER_MONTHS}
    kept = {name: days for name, days in shorter.items() if days < longest}
    return {**kept, str(horizon).replace(" ", "_"): longest}
