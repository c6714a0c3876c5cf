"""Message logs: the user's own, the simulated fleets, and the toy series."""

from dataclasses import dataclass
from typing import Annotated, ClassVar

import numpy as np
import pandas as pd
from pydantic import Field, NonNegativeFloat, PositiveFloat

from aeroprog.core.dataset import Origin, Records
from aeroprog.errors import UserError, listing
from aeroprog.maintenance.dataset import DatedDataset
from aeroprog.studies.rare_failure.datasets.simulator import START, simulate
from aeroprog.tables.dates import read_moment
from aeroprog.tables.layout import Layout, Source
from aeroprog.tables.reader import Reader

LAYOUTS = {
    "messages": Layout({"asset": "id", "time": "time", "code": "id"}, counted=True),
    "removals": Layout({"asset": "id", "time": "time", "component": "id"}, {"reason": "id"}),
    "legs": Layout({"asset": "id", "time": "time"}),
    "assets": Layout({"asset": "id"}, others="any"),
}
# Databases write 1900-01-01, 1970-01-01 or 9999-12-31 for a date that they do not have.
REAL_TIMES = pd.Timestamp("1970-01-02"), pd.Timestamp("2200-01-01")


@dataclass(kw_only=True)
class LogRecords(Records):
    """Records with their split dates, and the settings that turn them into steps."""

    start: pd.Timestamp
    end: pd.Timestamp
    train_start: pd.Timestamp
    validation_start: pd.Timestamp
    test_start: pd.Timestamp
    settings: "OwnLogs"


@dataclass(kw_only=True)
class OwnLogs(DatedDataset):
    """`messages` and `removals`, with `legs` and `assets` if there are any."""

    adjustable = DatedDataset.adjustable | {"stale_days"}

    validation_start: str | None = None
    test_start: str | None = None
    components: list[str] | None = None
    max_codes: Annotated[int, Field(gt=0, le=5000)] = 500
    removal_hours: NonNegativeFloat = 2.0
    silence_days: PositiveFloat = 90.0
    stale_days: PositiveFloat | None = None

    def read(self, source: Source) -> LogRecords:
        reader = Reader(source, LAYOUTS, self)
        needed = ["messages", "removals"]
        tables = {n: reader.table(n) for n in LAYOUTS if n in needed or reader.has(n)}
        for name in ("messages", "removals", "legs"):
            if name in tables:
                odd = ~tables[name].time.between(*REAL_TIMES)
                tables[name] = reader.reject(name, tables[name], odd, "has a placeholder date")
        if tables["messages"].empty:
            raise UserError("The table 'messages' has no rows. Export it again.")
        if "assets" in tables:
            again = tables["assets"].asset.duplicated(keep=False)
            tables["assets"] = reader.reject(
                "assets", tables["assets"], again, "conflicts with another row"
            )
        removals = tables["removals"]
        reasons = removals.get("reason", pd.Series("", removals.index))
        tables["removals"] = removals.assign(failure=~self.is_scheduled(reasons))
        if "reason" in removals and len(
            counts := reasons[tables["removals"].failure].value_counts()
        ):
            reader.findings.notes.append(
                f"These reasons count as failures: {listing(sorted(counts.index))}. "
                "dataset.scheduled_reasons lists those that do not."
            )
        start, end = self.period(*(tables[n].time for n in ("messages", "legs") if n in tables))
        return self._split(Records(tables=tables, findings=reader.findings, start=start, end=end))

    def _split(self, records: Records) -> LogRecords:
        """By calendar, 60/10/30, unless the settings give dates."""
        assert records.start is not None and records.end is not None
        start = records.start
        if self.records_start is None and "removals" in records.tables:
            start = _removals_begin(records.tables["removals"].time, start, records.end)
        span = records.end - start
        test = read_moment(self.test_start, "dataset.test_start", self)
        test = test or (start + 0.7 * span).round("D")
        validation = read_moment(self.validation_start, "dataset.validation_start", self)
        validation = validation or (start + (test - start) / 7 * 6).round("D")
        dates = {"train_start": start, "validation_start": validation, "test_start": test}
        return LogRecords(**vars(records), **dates, settings=self)


def _removals_begin(times: pd.Series, start: pd.Timestamp, end: pd.Timestamp) -> pd.Timestamp:
    """`start`, unless removals were plainly not recorded yet: those steps would pass as healthy.

    That is when the wait for the first is over three times that for the next ten.
    """
    days = times[times <= end].dt.floor("D").drop_duplicates().nsmallest(11).tolist()
    late = len(days) == 11 and days[0] - start > 3 * (days[-1] - days[0])
    return days[0] if late else start


@dataclass(kw_only=True)
class SimulatedLogs(OwnLogs):
    origin: ClassVar[Origin] = "simulated"

    shares: dict[str, Annotated[float, Field(gt=0, le=0.2)]]
    aircraft: Annotated[int, Field(gt=0, le=2000)]
    years: Annotated[float, Field(ge=0.25, le=20)]
    legs_per_day: Annotated[float, Field(ge=0.5, le=10)]
    signal: Annotated[float, Field(ge=0, le=20)]
    seed: int

    def source(self) -> Source:
        size = self.aircraft, self.years, self.legs_per_day
        return simulate(self.shares, *size, self.signal, self.seed)


@dataclass(kw_only=True)
class ToySequences(OwnLogs):
    """Uniform values, each labelled by whether its sequence's running sum exceeds a limit."""

    origin: ClassVar[Origin] = "simulated"

    sequences: Annotated[int, Field(ge=20, le=50_000)]
    length: Annotated[int, Field(ge=2, le=24)]
    signal: Annotated[float, Field(ge=0, le=1)]
    seed: int

    def load(self) -> LogRecords:
        """A sequence a day, so that the calendar split keeps each one whole."""
        rng = np.random.default_rng(self.seed)
        values, unrelated = rng.random((2, self.sequences, self.length))
        summed = self.signal * values + (1 - self.signal) * unrelated
        sequence, step = np.indices(values.shape).reshape(2, -1)
        table = pd.DataFrame(
            {
                "asset": [f"S{number:05}" for number in sequence],
                "time": START + pd.to_timedelta(24 * sequence + step, unit="h"),
                "value": values.ravel(),
                "label": (summed.cumsum(1) > self.length / 4).ravel(),
            }
        )
        return self._split(Records(tables={"sequences": table}, start=START, end=table.time.max()))
