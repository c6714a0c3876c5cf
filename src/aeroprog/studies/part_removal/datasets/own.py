"""The user's own installation records in either layout, and the simulator that writes the first."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, ClassVar, Literal

import numpy as np
import pandas as pd
from pydantic import Field, PositiveFloat

from aeroprog.core.dataset import Origin, Records
from aeroprog.errors import UserError, listing
from aeroprog.maintenance.dataset import DatedDataset
from aeroprog.maintenance.spelling import match_assets
from aeroprog.studies.part_removal.datasets import (
    installations,
    part_details,
    simulator,
    utilisation,
)
from aeroprog.studies.part_removal.datasets.covariates import (
    check_names,
    chosen_covariates,
    covariate_name,
    further_columns,
    without_codes,
)
from aeroprog.studies.part_removal.datasets.dating import with_installation_dates
from aeroprog.studies.part_removal.datasets.installations import PAPER_COVARIATES, Tables
from aeroprog.studies.part_removal.datasets.period import period_of
from aeroprog.studies.part_removal.problem.fleet import COLUMNS, Fleet, Policy
from aeroprog.studies.part_removal.problem.snapshots import is_dated
from aeroprog.studies.part_removal.spares.reliability import Reliability
from aeroprog.tables.cells import key
from aeroprog.tables.dates import read_moment
from aeroprog.tables.findings import Findings
from aeroprog.tables.layout import Source
from aeroprog.tables.reader import Reader
from aeroprog.tables.writing import write_csv

MAX_INSTALLATIONS = 1_500_000

Inputs = Literal["paper", "all"]  # every model without the part number, or with it


@dataclass(kw_only=True)
class PartRecords(Records):
    """`installations` keeps every further column, since an earlier model may read any of them."""

    policy: Policy
    covariates: list[str] = field(default_factory=list)  # the columns that training may use
    test_start: pd.Timestamp | None = None
    end_is_given: bool = False  # the user vouches that removals were recorded until `end`
    inputs: Inputs | None = None
    backtest: bool = True

    def fleet(self) -> Fleet:
        """The records to the day, so that a date means the end of that day everywhere."""
        assert self.start is not None and self.end is not None
        rows = self.tables["installations"]
        return Fleet(
            installations=rows.assign(
                installed=rows["installed"].dt.normalize(), removed=rows["removed"].dt.normalize()
            ),
            start=self.start.normalize(),
            end=self.end.normalize(),
            policy=self.policy,
            covariates=self.covariates,
            utilisation=self.tables.get("utilisation"),
            parts=self.tables.get("parts"),
        )

    def write_checks(self, folder: Path) -> list[Path]:
        """The reliability tables, which even records that are too short to train on can give."""
        fleet = self.fleet()
        if not (is_dated(fleet) and (fleet.installations["installed"] <= fleet.end).any()):
            return []
        tables = Reliability(fleet, fleet.end).tables()
        return [write_csv(table, folder, name) for name, table in tables.items()]


@dataclass(kw_only=True)
class OwnParts(DatedDataset):
    """`installations`, or the paper's `installed` and `maintenance`; `utilisation` and `parts`."""

    adjustable = DatedDataset.adjustable | {"service_level", "turnaround_days", "still_installed"}
    adjustable |= {"ignored_reasons", "ignored_columns"}
    adjustable |= {"hours_per_day", "repeated_months", "missing_months"}

    still_installed: str | None = None  # a removal date that stands for "not removed"
    ignored_reasons: list[str] = field(default_factory=list)  # these removals are censored
    separate_reasons: list[str] = field(default_factory=list)  # each is a cause of its own
    covariates: list[str] = field(default_factory=list)  # the further columns that are features
    ignored_columns: list[str] = field(default_factory=list)  # these are read as absent
    hours_per_day: Annotated[float, Field(gt=0, le=24)] | None = None
    repeated_months: utilisation.RepeatedMonths | None = None
    missing_months: utilisation.MissingMonths | None = None
    service_level: Annotated[float, Field(gt=0, lt=1)] = 0.95
    turnaround_days: PositiveFloat = 60
    inputs: Inputs | None = None
    backtest: bool = True  # whether a run back-tests the spares plan

    def load(self) -> Records:
        """Training needs every named covariate. A prediction needs only those that it used."""
        records = super().load()
        assert isinstance(records, PartRecords)
        rows = records.tables["installations"]
        records.tables["installations"] = without_codes(rows, records.covariates, records.findings)
        found = further_columns(rows)
        known = {key(name) for name in [*found, *map(covariate_name, self.ignored_columns)]}
        absent = [name for name in self.covariates if key(covariate_name(name)) not in known]
        if absent:
            raise UserError(
                f"dataset.covariates names {listing(absent)}, but the further columns are: "
                f"{listing(found, 30) or 'none'}. Correct the list."
            )
        return records

    def read(self, source: Source) -> Records:
        check_names(self.covariates)
        layouts = installations.layouts(self.covariates)
        layouts |= {"utilisation": utilisation.LAYOUT, "parts": part_details.LAYOUT}
        reader = Reader(source, layouts, self)
        findings = reader.findings
        still_installed = read_moment(self.still_installed, "dataset.still_installed", self)

        is_paper = reader.has("maintenance") and not reader.has("installations")
        if is_paper:
            tables = installations.read_paper_tables(reader)
        else:
            tables = installations.read_installations(reader, still_installed)
        self._check_size(tables)
        findings.notes += self._unmatched(pd.concat(tables))
        tables = {name: self._without_ignored(rows) for name, rows in tables.items()}
        if reader.has("utilisation"):
            tables["utilisation"] = utilisation.read_months(reader)
        tables = match_assets(tables, findings)
        months = tables.pop("utilisation", None)
        tables = installations.drop_impossible(reader, tables, self)
        self._check_size(tables)

        period = period_of(pd.concat(tables), still_installed, self, findings)
        if months is not None:
            months = utilisation.settle_months(
                reader, months, self.repeated_months, self.missing_months, period.exported
            )
        tables = with_installation_dates(reader, tables, months, self.hours_per_day, period)
        rows = pd.concat(tables.values(), ignore_index=True)
        rows["cause"] = self._causes(rows.pop("reason"), rows["removed"].notna(), findings)

        # The paper defines its columns. Any other may have been written at the removal.
        named = [*self.covariates, *(PAPER_COVARIATES if is_paper else [])]
        read = {"installations": rows}
        if months is not None:
            read["utilisation"] = months
        if reader.has("parts"):
            read["parts"] = part_details.read_part_details(reader, rows["part_number"])
        return PartRecords(
            tables=read,
            findings=findings,
            start=period.start,
            end=period.end,
            policy=Policy(self.service_level, self.turnaround_days),
            covariates=chosen_covariates(rows, named, findings),
            test_start=self.given_test_start,
            end_is_given=self.records_end is not None,
            inputs=self.inputs,
            backtest=self.backtest,
        )

    def _causes(self, reasons: pd.Series, removed: pd.Series, findings: Findings) -> pd.Series:
        """By row: "scheduled", "unscheduled", a separate reason, or "" if it ends no life."""
        named = {key(reason): reason.lower() for reason in self.separate_reasons}
        named |= {key(reason): "" for reason in self.ignored_reasons}
        given = {reason: named.get(key(reason)) for reason in reasons.dropna().unique()}
        causes = reasons.map(given).astype("str").where(removed, "")
        others = causes.isna()
        if others.any():
            scheduled = self.is_scheduled(reasons[others], findings)
            causes[others] = np.where(scheduled, "scheduled", "unscheduled")
        return causes

    def _unmatched(self, rows: pd.DataFrame) -> list[str]:
        """A mistyped name would otherwise do nothing, unnoticed."""
        reasons = rows["reason"].dropna().unique()
        settings = {
            "ignored_columns": (map(covariate_name, self.ignored_columns), rows.columns),
            "ignored_reasons": (self.ignored_reasons, reasons),
            "separate_reasons": (self.separate_reasons, reasons),
        }
        return [
            f"dataset.{setting} names {name}, which is not among: {listing(found, 30) or 'none'}."
            for setting, (names, found) in settings.items()
            for name in names
            if key(name) not in map(key, found)
        ]

    def _without_ignored(self, rows: pd.DataFrame) -> pd.DataFrame:
        ignored = {key(covariate_name(name)) for name in self.ignored_columns}
        names = pd.Index([name for name in rows.columns if key(name) in ignored])
        blanked = dict.fromkeys(names.intersection(["hours", "cycles"]), np.nan)
        return rows.drop(columns=names.difference([*COLUMNS, "reason"])).assign(**blanked)

    @staticmethod
    def _check_size(tables: Tables) -> None:
        count = sum(len(rows) for rows in tables.values())
        if count == 0:
            raise UserError(
                "There are no installations to read. Check dataset.path and its tables."
            )
        if count > MAX_INSTALLATIONS:
            raise UserError(
                f"{count:,} installations are over the limit of {MAX_INSTALLATIONS:,} for one "
                "run. Split the export by part number or by fleet."
            )


@dataclass(kw_only=True)
class SimulatedMro(OwnParts):
    """An MRO's fleet at the paper's size."""

    origin: ClassVar[Origin] = "simulated"

    covariates: list[str] = field(default_factory=lambda: list(PAPER_COVARIATES))
    seed: int
    aircraft: Annotated[int, Field(ge=1, le=20_000)] = 500
    part_numbers: Annotated[int, Field(ge=1, le=5_000)] = 80
    signal: Annotated[float, Field(ge=0, le=2)] = 1.0

    def source(self) -> Source:
        tables, _ = simulator.simulate(self.aircraft, self.part_numbers, self.signal, self.seed)
        return tables
