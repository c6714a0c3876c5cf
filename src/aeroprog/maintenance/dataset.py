"""A data set that covers a period, and gives reasons for removals."""

from abc import ABC
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import pandas as pd

from aeroprog.core.dataset import Dataset, Records
from aeroprog.errors import UserError
from aeroprog.maintenance.coverage import QUIET_DAYS, ends_early
from aeroprog.maintenance.dates import date_faults
from aeroprog.maintenance.reasons import is_scheduled
from aeroprog.tables.dates import read_moment
from aeroprog.tables.findings import Findings
from aeroprog.tables.reader import Reader


@dataclass(kw_only=True)
class DatedDataset(Dataset, ABC):
    """Maintenance records, which cover a period and give reasons for removals."""

    adjustable = Dataset.adjustable | {"records_start", "records_end"}
    adjustable |= {"scheduled_reasons", "failure_reasons"}
    training_only = frozenset({"records_end"})

    records_start: str | None = None
    records_end: str | None = None
    test_start: str | None = None
    scheduled_reasons: list[str] = field(default_factory=lambda: ["scheduled"])
    failure_reasons: list[str] = field(default_factory=list)

    @property
    def given_test_start(self) -> pd.Timestamp | None:
        return read_moment(self.test_start, "dataset.test_start", self)

    def period(self, *times: pd.Series) -> tuple[pd.Timestamp, pd.Timestamp]:
        """What was observed: the two settings, else the range of `times`."""
        seen = pd.concat([column.agg(["min", "max"]) for column in times])
        given_start, given_end = self._given_period()
        start = given_start or seen.min()
        end = given_end or seen.max()
        if not start <= end:
            raise UserError(
                f"There are no records between {start} and {end}. "
                "Check the tables, dataset.records_start, and dataset.records_end or --as-of."
            )
        return start, end

    def while_removals_last(self, records: Records, observed: str) -> Records:
        """Training records that end with the removals, if the table `observed` runs far past them.

        That later time would pass as healthy.
        """
        if self.origin != "own" or self.records_end is not None or records.end is None:
            return records
        removals = records.tables["removals"]["time"]
        overlap = (records.tables[observed]["time"] < removals.max()).any()
        if not (overlap and ends_early(removals, records.end, QUIET_DAYS)):
            return records
        last = f"{removals.max():%Y-%m-%d}"
        shorter = replace(self, records_end=last).load()
        shorter.findings.warnings.append(
            f"The removals end on {last}, long before the other records, so training ends there "
            f"too. If none happened since, set dataset.records_end={records.end:%Y-%m-%d}."
        )
        return shorter

    def with_sound_dates(
        self, reader: Reader, tables: Mapping[str, pd.DataFrame], column: str = "time"
    ) -> dict[str, pd.DataFrame]:
        """The tables, less the rows whose date cannot be true. Those are rejected with their line.

        A date on the side of a given `records_start` or `records_end`, and within it, is trusted.
        """
        times = pd.concat([table[column] for table in tables.values()], ignore_index=True)
        faults = date_faults(times)
        if (faults == "").all():
            return dict(tables)
        given_start, given_end = self._given_period()
        middle = times[faults == ""].median()
        faults[times.between(given_start or middle, given_end or middle)] = ""
        sound = {}
        for name, table in tables.items():
            own_faults = faults.iloc[: len(table)].set_axis(table.index)
            faults = faults.iloc[len(table) :]
            for fault in sorted(set(own_faults) - {""}):
                table = reader.reject(name, table, own_faults[table.index] == fault, fault)
            sound[name] = table
        return sound

    def is_scheduled(self, reasons: pd.Series, findings: Findings) -> pd.Series:
        """Which removals were planned, with a note in `findings` of which reasons count."""
        return is_scheduled(reasons, self.scheduled_reasons, self.failure_reasons, findings)

    def _given_period(self) -> tuple[pd.Timestamp | None, pd.Timestamp | None]:
        start = read_moment(self.records_start, "dataset.records_start", self)
        end = read_moment(self.records_end, "dataset.records_end", self, day_end=True)
        return start, end
