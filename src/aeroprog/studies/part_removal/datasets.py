"""The user's own installation records in either layout, and the simulator that writes the first."""

from dataclasses import dataclass, field
from typing import Annotated, ClassVar

import numpy as np
import pandas as pd
from pydantic import Field, PositiveFloat

from aeroprog.dataset import DatedDataset, Origin, Records
from aeroprog.errors import UserError
from aeroprog.studies.part_removal import simulator
from aeroprog.studies.part_removal.fleet import (
    AGES,
    COLUMNS,
    DAY,
    YEAR_DAYS,
    Fleet,
    Policy,
    covariate_name,
)
from aeroprog.tables.dates import read_moment
from aeroprog.tables.layout import Kind, Layout, Source
from aeroprog.tables.reader import Reader

_PAPER_REQUIRED: dict[str, Kind] = {
    "PN": "id",
    "SN": "id",
    "AC": "id",
    "DATE": "time",
    "SN_FH": "hours",
}
_PAPER_OPTIONAL: dict[str, Kind] = {
    "SN_FC": "number",
    "AC_TYPE": "id",
    "AC_AGE": "number",
    "SN_AGE": "number",
    "CONDITION": "id",
}
_PAPER_NAMES = {
    "PN": "part_number",
    "SN": "serial",
    "AC": "asset",
    "SN_FH": "hours",
    "SN_FC": "cycles",
    "AC_TYPE": "asset_type",
    "AC_AGE": "asset_age",
    "SN_AGE": "serial_age",
    "CONDITION": "condition",
    "REASON_CATEGORY": "reason",
    "INSTALL_DATE": "installed",
}
LAYOUTS = {
    "installations": Layout(
        {
            "part_number": "id",
            "serial": "id",
            "asset": "id",
            "installed": "time",
            "removed": "time",
        },
        {"reason": "id", "hours": "hours", "cycles": "number"},
        may_be_blank=("removed",),
        others="any",
    ),
    "installed": Layout(_PAPER_REQUIRED, _PAPER_OPTIONAL),
    "maintenance": Layout(
        _PAPER_REQUIRED, _PAPER_OPTIONAL | {"REASON_CATEGORY": "id", "INSTALL_DATE": "time"}
    ),
    "utilisation": Layout({"asset": "id", "month": "time", "hours": "hours"}, {"cycles": "number"}),
}


@dataclass(kw_only=True)
class PartRecords(Records):
    policy: Policy

    def fleet(self) -> Fleet:
        """The records to the day, so that a date means the end of that day everywhere."""
        assert self.start is not None and self.end is not None
        rows = self.tables["installations"]
        return Fleet(
            installations=rows.assign(
                **{name: rows[name].dt.normalize() for name in ("installed", "removed")}
            ),
            start=self.start.normalize(),
            end=self.end.normalize(),
            policy=self.policy,
            covariates=sorted(rows.columns.drop([*COLUMNS, "cause"])),
            utilisation=self.tables.get("utilisation"),
        )


@dataclass(kw_only=True)
class OwnParts(DatedDataset):
    """`installations`, or the paper's `installed` and `maintenance`; and optional `utilisation`."""

    still_installed: str | None = None  # a removal date that stands for "not removed"
    ignored_reasons: list[str] = field(default_factory=list)  # these removals are censored
    separate_reasons: list[str] = field(default_factory=list)  # each is a cause of its own
    ignored_columns: list[str] = field(default_factory=list)  # these are not covariates
    service_level: Annotated[float, Field(gt=0, lt=1)] = 0.95
    turnaround_days: PositiveFloat = 60

    def read(self, source: Source) -> Records:
        reader = Reader(source, LAYOUTS, self)
        exported = read_moment(self.still_installed, "dataset.still_installed", self)
        if reader.has("maintenance") and not reader.has("installations"):
            rows = _paper_tables(reader)
        else:
            rows = _installations(reader, exported)
        if rows.empty:
            raise UserError(
                "There are no installations to read. Check dataset.path and its tables."
            )
        rows = rows.reindex(columns=rows.columns.union(["reason", "hours", "cycles"], sort=False))
        cause = self._causes(rows.pop("reason")).where(rows["removed"].notna(), "")
        rows = (
            rows.drop(columns=self._ignored(rows))
            .rename(columns=covariate_name)
            .assign(cause=cause)
        )

        # Parts that came off before the first removal on record are unseen, however long ago
        # the survivors were fitted. So the records start there.
        times = rows["removed"] if rows["removed"].notna().any() else rows["installed"]
        last = [rows["installed"].max(), times.max()]
        if exported is not None and times.min() < exported <= pd.Timestamp.now():
            last.append(exported)
        start, end = self.period(times, pd.Series([pd.Series(last).max()]))
        tables = {"installations": rows}
        if reader.has("utilisation"):
            tables["utilisation"] = _utilisation(reader)
        policy = Policy(self.service_level, self.turnaround_days)
        return PartRecords(
            tables=tables, policy=policy, findings=reader.findings, start=start, end=end
        )

    def _causes(self, reasons: pd.Series) -> pd.Series:
        named = {reason.lower(): reason.lower() for reason in self.separate_reasons}
        named |= {reason.lower(): "" for reason in self.ignored_reasons}
        usual = self.is_scheduled(reasons).map({True: "scheduled", False: "unscheduled"})
        return reasons.astype("str").str.lower().map(named).astype("str").fillna(usual)

    def _ignored(self, rows: pd.DataFrame) -> list[str]:
        ignored = {name.casefold() for name in self.ignored_columns}
        return [name for name in rows.columns if name in ignored and name not in COLUMNS]


@dataclass(kw_only=True)
class SimulatedMro(OwnParts):
    """An MRO's fleet at the paper's size."""

    origin: ClassVar[Origin] = "simulated"

    seed: int
    aircraft: Annotated[int, Field(ge=1, le=20_000)] = 500
    part_numbers: Annotated[int, Field(ge=1, le=5_000)] = 80
    signal: Annotated[float, Field(ge=0, le=2)] = 1.0

    def source(self) -> Source:
        return simulator.simulate(self.aircraft, self.part_numbers, self.signal, self.seed)[0]


def _installations(reader: Reader, exported: pd.Timestamp | None) -> pd.DataFrame:
    rows = reader.table("installations")
    if exported is not None:
        rows["removed"] = rows["removed"].mask(
            rows["removed"].dt.normalize() == exported.normalize()
        )
    return _sound(reader, "installations", rows)


def _paper_tables(reader: Reader) -> pd.DataFrame:
    """DATE is the installation in one table and the removal in the other. Ages are on that date."""
    installed = reader.table("installed").rename(columns=_PAPER_NAMES | {"DATE": "installed"})
    removed = reader.table("maintenance").rename(columns=_PAPER_NAMES | {"DATE": "removed"})
    if "installed" in removed and removed["installed"].notna().any():
        removed = reader.reject(
            "maintenance", removed, removed["installed"].isna(), "INSTALL_DATE is empty"
        )
        years = (removed["removed"] - removed["installed"]) / DAY / YEAR_DAYS
        removed = removed.assign(**{age: removed[age] - years for age in AGES if age in removed})
    else:
        removed["installed"] = pd.Series(pd.NaT, removed.index, installed["installed"].dtype)
    installed["removed"] = pd.Series(pd.NaT, installed.index, removed["removed"].dtype)
    tables = [_sound(reader, "installed", installed), _sound(reader, "maintenance", removed)]
    return pd.concat(tables, ignore_index=True)


def _sound(reader: Reader, table: str, rows: pd.DataFrame) -> pd.DataFrame:
    # By the day: a removal often has no time of day where its installation has one.
    backwards = rows["removed"].dt.normalize() < rows["installed"].dt.normalize()
    rows = _no_negatives(
        reader, table, reader.reject(table, rows, backwards, "removed before it was installed")
    )
    same = rows.duplicated(["part_number", "serial", "asset", "installed", "removed"])
    return reader.reject(table, rows, same, "repeats an earlier row's part, aircraft and dates")


def _utilisation(reader: Reader) -> pd.DataFrame:
    months = _no_negatives(reader, "utilisation", reader.table("utilisation"))
    # In UTC, a month that starts east of Greenwich starts on the last day of the one before.
    local = months["month"] + pd.Timedelta(hours=14)
    return months.assign(
        month=local.dt.to_period("M").dt.to_timestamp(), cycles=months.get("cycles", np.nan)
    )


def _no_negatives(reader: Reader, table: str, rows: pd.DataFrame) -> pd.DataFrame:
    for name in rows.columns.intersection(["hours", "cycles"]):
        rows = reader.reject(table, rows, rows[name] < 0, f"{name} is negative")
    return rows
