"""Message logs: the user's own, the simulated fleets, Microsoft's sample, and the toy series."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, ClassVar

import numpy as np
import pandas as pd
from pydantic import Field, NonNegativeFloat, PositiveFloat

from aeroprog.dataset import DatedDataset, Origin, Records
from aeroprog.errors import UserError, listing
from aeroprog.studies.rare_failure.simulator import START, simulate
from aeroprog.tables.dates import read_moment
from aeroprog.tables.downloads import Download
from aeroprog.tables.layout import Layout, Source
from aeroprog.tables.reader import Reader

LAYOUTS = {
    "messages": Layout({"asset": "id", "time": "time", "code": "id"}),
    "removals": Layout({"asset": "id", "time": "time", "component": "id"}, {"reason": "id"}),
    "legs": Layout({"asset": "id", "time": "time"}),
    "assets": Layout({"asset": "id"}, others="any"),
}
# Databases write 1900-01-01, 1970-01-01 or 9999-12-31 for a date that they do not have.
REAL_TIMES = pd.Timestamp("1970-01-02"), pd.Timestamp("2200-01-01")

AZURE = Download(
    "azure_pdm",
    "https://raw.githubusercontent.com/microsoft/sqlworkshops/"
    "e836f4e866028db7fd7d1a66b88f79664a1f4eac/"
    "SQLServerAndAzureMachineLearning/ML%20Services%20for%20SQL%20Server/data/",
    {
        "PdM_errors.csv": "9c2a2a010ad77227e2bb0c94e7971bca78810790ddd1f28a8bee4f12c2f62370",
        "PdM_failures.csv": "0c6c31a4fd52ef2df95ad7c44e8b0c8c32917bcef29ba5a1ba3ba45531ded3b7",
        "PdM_maint.csv": "481ed4e155f609e6ca6130754d2c035453093902a507cce5b3f3e235995f1db6",
        "PdM_machines.csv": "5e8e1571c4999bf88abb7cae3925964c218d946fe851a9a100bb3d19330652bc",
    },
)


@dataclass(kw_only=True)
class Logs(Records):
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

    validation_start: str | None
    test_start: str | None
    components: list[str] | None
    max_codes: Annotated[int, Field(gt=0, le=5000)]
    removal_hours: NonNegativeFloat
    silence_days: PositiveFloat
    stale_days: PositiveFloat | None

    def read(self, source: Source) -> Logs:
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

    def _split(self, records: Records) -> Logs:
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
        return Logs(**vars(records), **dates, settings=self)


def _removals_begin(times: pd.Series, start: pd.Timestamp, end: pd.Timestamp) -> pd.Timestamp:
    """`start`, unless removals were plainly not recorded yet: those steps would pass as healthy.

    That is when the wait for the first is over three times that for the next ten.
    """
    days = times[times <= end].dt.floor("D").drop_duplicates().nsmallest(11).tolist()
    late = len(days) == 11 and days[0] - start > 3 * (days[-1] - days[0])
    return days[0] if late else start


@dataclass(kw_only=True)
class SimulatedFleet(OwnLogs):
    origin: ClassVar[Origin] = "simulated"

    shares: dict[str, Annotated[float, Field(gt=0, le=0.2)]]
    aircraft: Annotated[int, Field(gt=0, le=2000)]
    years: Annotated[float, Field(ge=0.25, le=20)]
    legs_per_day: Annotated[float, Field(ge=0.5, le=10)]
    signal: Annotated[float, Field(ge=0, le=20)]
    seed: int

    def source(self) -> Source:
        size = self.aircraft, self.years, self.legs_per_day
        return simulate(self.shares, *size, self.signal, self.seed).tables


@dataclass(kw_only=True)
class AzurePdm(OwnLogs):
    origin: ClassVar[Origin] = "public"
    credit: ClassVar[str] = (
        "Microsoft's predictive-maintenance sample (CC BY 4.0), itself simulated."
    )

    data_dir: str

    def files(self) -> list[Path]:
        return AZURE.fetch(self.data_dir)

    def source(self) -> Source:
        names = {"datetime": "time", "machineID": "asset", "errorID": "code"}
        names |= {"failure": "component", "comp": "component"}
        errors, failures, replaced, machines = (
            pd.read_csv(f).rename(columns=names) for f in self.files()
        )
        # A failed part's replacement is in both files.
        removals = pd.concat(
            [failures.assign(reason="failure"), replaced.assign(reason="scheduled")]
        )
        removals = removals.drop_duplicates(["asset", "time", "component"])
        return {"messages": errors, "removals": removals, "assets": machines}


@dataclass(kw_only=True)
class ToySequences(OwnLogs):
    """Uniform values, each labelled by whether its sequence's running sum exceeds a limit."""

    origin: ClassVar[Origin] = "simulated"

    sequences: Annotated[int, Field(ge=20, le=50_000)]
    length: Annotated[int, Field(ge=2, le=24)]
    signal: Annotated[float, Field(ge=0, le=1)]
    seed: int

    def load(self) -> Logs:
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
