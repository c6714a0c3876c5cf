"""The user's own installation records in either layout, and the simulator that writes the first."""

from dataclasses import dataclass, field
from typing import Annotated, ClassVar

import pandas as pd
from pydantic import Field, PositiveFloat

from aeroprog.core.dataset import Origin, Records
from aeroprog.errors import UserError, listing
from aeroprog.maintenance.dataset import DatedDataset
from aeroprog.studies.part_removal.datasets import layouts, part_details, simulator
from aeroprog.studies.part_removal.problem.fleet import COLUMNS, Fleet, Policy, covariate_name
from aeroprog.tables.cells import key
from aeroprog.tables.dates import read_moment
from aeroprog.tables.layout import Source
from aeroprog.tables.reader import Reader

MAX_INSTALLATIONS = 1_500_000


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
            parts=self.tables.get("parts"),
        )


@dataclass(kw_only=True)
class OwnParts(DatedDataset):
    """`installations`, or the paper's `installed` and `maintenance`; and optional `utilisation`."""

    adjustable = DatedDataset.adjustable | {"service_level", "turnaround_days", "still_installed"}
    adjustable |= {"ignored_reasons", "ignored_columns"}

    still_installed: str | None = None  # a removal date that stands for "not removed"
    ignored_reasons: list[str] = field(default_factory=list)  # these removals are censored
    separate_reasons: list[str] = field(default_factory=list)  # each is a cause of its own
    covariates: list[str] = field(default_factory=list)  # the extra columns that are features
    ignored_columns: list[str] = field(default_factory=list)  # these are not covariates
    service_level: Annotated[float, Field(gt=0, lt=1)] = 0.95
    turnaround_days: PositiveFloat = 60

    def read(self, source: Source) -> Records:
        reader = Reader(source, layouts.LAYOUTS | {"parts": part_details.LAYOUT}, self)
        exported = read_moment(self.still_installed, "dataset.still_installed", self)
        if reader.has("maintenance") and not reader.has("installations"):
            rows = layouts.read_paper_tables(reader)
        else:
            rows = layouts.read_installations(reader, exported)
        if rows.empty:
            raise UserError(
                "There are no installations to read. Check dataset.path and its tables."
            )
        if len(rows) > MAX_INSTALLATIONS:
            raise UserError(
                f"{len(rows):,} installations are over the limit of {MAX_INSTALLATIONS:,} for one "
                "run. Split the export by part number or by fleet."
            )
        rows = rows.reindex(columns=rows.columns.union(["reason", "hours", "cycles"], sort=False))
        reader.findings.notes += self._unmatched(rows)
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
            tables["utilisation"] = layouts.read_utilisation(reader, rows["asset"])
        if reader.has("parts"):
            tables["parts"] = part_details.read_part_details(reader, rows["part_number"])
        policy = Policy(self.service_level, self.turnaround_days)
        return PartRecords(
            tables=tables, policy=policy, findings=reader.findings, start=start, end=end
        )

    def _causes(self, reasons: pd.Series) -> pd.Series:
        named = {key(reason): reason.lower() for reason in self.separate_reasons}
        named |= {key(reason): "" for reason in self.ignored_reasons}
        usual = self.is_scheduled(reasons).map({True: "scheduled", False: "unscheduled"})
        given = {r: named[key(r)] for r in reasons.dropna().unique() if key(r) in named}
        return reasons.map(given).astype("str").fillna(usual)

    def _unmatched(self, rows: pd.DataFrame) -> list[str]:
        """A mistyped name would otherwise do nothing, unnoticed."""
        reasons = rows["reason"].dropna().unique()
        settings = {
            "ignored_columns": (self.ignored_columns, rows.columns),
            "ignored_reasons": (self.ignored_reasons, reasons),
            "separate_reasons": (self.separate_reasons, reasons),
        }
        return [
            f"dataset.{setting} names {name}, which is not among: {listing(found, 30) or 'none'}."
            for setting, (names, found) in settings.items()
            for name in names
            if key(name) not in map(key, found)
        ]

    def _ignored(self, rows: pd.DataFrame) -> list[str]:
        ignored = set(map(key, self.ignored_columns))
        return [name for name in rows.columns if key(name) in ignored and name not in COLUMNS]


@dataclass(kw_only=True)
class SimulatedMro(OwnParts):
    """An MRO's fleet at the paper's size."""

    origin: ClassVar[Origin] = "simulated"

    seed: int
    aircraft: Annotated[int, Field(ge=1, le=20_000)] = 500
    part_numbers: Annotated[int, Field(ge=1, le=5_000)] = 80
    signal: Annotated[float, Field(ge=0, le=2)] = 1.0

    def source(self) -> Source:
        return simulator.simulate(self.aircraft, self.part_numbers, self.signal, self.seed)
