"""Message logs: the user's own, the simulated fleets, and the toy series."""

from dataclasses import dataclass
from typing import Annotated, ClassVar, Literal

import numpy as np
import pandas as pd
from pydantic import Field, NonNegativeFloat, PositiveFloat

from aeroprog.core.dataset import Origin, Records
from aeroprog.errors import UserError
from aeroprog.maintenance.calendar import Cuts, cut_calendar
from aeroprog.maintenance.coverage import removals_begin
from aeroprog.maintenance.dataset import DatedDataset
from aeroprog.maintenance.spelling import match_assets
from aeroprog.studies.rare_failure.datasets.simulator import START, simulate
from aeroprog.tables.dates import read_moment
from aeroprog.tables.findings import Findings
from aeroprog.tables.layout import Layout, Source
from aeroprog.tables.reader import Reader

LAYOUTS = {
    "messages": Layout({"asset": "id", "time": "time", "code": "id"}, counted=True),
    "removals": Layout({"asset": "id", "time": "time", "component": "id"}, {"reason": "id"}),
    "legs": Layout({"asset": "id", "time": "time"}),
    "assets": Layout({"asset": "id"}, others="any"),
}


@dataclass(kw_only=True)
class LogRecords(Records):
    """Records with their split dates, and the settings that turn them into steps."""

    start: pd.Timestamp
    end: pd.Timestamp
    train_start: pd.Timestamp
    validation_start: pd.Timestamp
    test_start: pd.Timestamp
    settings: "OwnLogs"

    @property
    def cuts(self) -> Cuts:
        return Cuts(self.train_start, self.validation_start, self.test_start)


@dataclass(kw_only=True)
class OwnLogs(DatedDataset):
    """`messages` and `removals`, with `legs` and `assets` if there are any."""

    adjustable = DatedDataset.adjustable | {"stale_days"}

    validation_start: str | None = None
    components: list[str] | None = None
    max_codes: Annotated[int, Field(gt=0, le=5000)] = 500
    removal_hours: NonNegativeFloat = 2.0
    silence_days: PositiveFloat = 90.0
    stale_days: PositiveFloat | None = None
    inputs: Literal["paper", "all"] | None = None

    def load(self) -> Records:
        return self.while_removals_last(super().load(), "messages")

    def read(self, source: Source) -> LogRecords:
        reader = Reader(source, LAYOUTS, self)
        tables = {name: reader.table(name) for name in ("messages", "removals")}
        if reader.has("legs"):
            tables["legs"] = reader.table("legs")
        tables = self.with_sound_dates(reader, tables)
        if tables["messages"].empty:
            raise UserError("The table 'messages' has no rows. Export it again.")
        if reader.has("assets"):
            tables["assets"] = reader.table("assets")
        tables = match_assets(tables, reader.findings)
        if "assets" in tables:
            again = tables["assets"].asset.duplicated(keep=False)
            tables["assets"] = reader.reject(
                "assets", tables["assets"], again, "conflicts with another row"
            )
        removals = tables["removals"]
        reasons = removals.get("reason", pd.Series("", removals.index))
        tables["removals"] = removals.assign(failure=~self.is_scheduled(reasons, reader.findings))
        logged = [tables[name].time for name in ("messages", "legs") if name in tables]
        start, end = self.period(*logged)
        return self._with_cuts(tables, reader.findings, start, end)

    def _with_cuts(
        self,
        tables: dict[str, pd.DataFrame],
        findings: Findings,
        start: pd.Timestamp,
        end: pd.Timestamp,
    ) -> LogRecords:
        """Training starts with the removals, if the messages begin long before them."""
        train_start = start
        if self.records_start is None and "removals" in tables:
            train_start = removals_begin(tables["removals"].time, start, end)
        validation_start = read_moment(self.validation_start, "dataset.validation_start", self)
        cuts = cut_calendar(train_start, end, self.given_test_start, validation_start, nearest=True)
        return LogRecords(
            tables=tables,
            findings=findings,
            start=start,
            end=end,
            train_start=cuts.train_start,
            validation_start=cuts.validation_start,
            test_start=cuts.test_start,
            settings=self,
        )


@dataclass(kw_only=True)
class SimulatedLogs(OwnLogs):
    """A simulated fleet, read as an export would be."""

    origin: ClassVar[Origin] = "simulated"

    shares: dict[str, Annotated[float, Field(gt=0, le=0.2)]]
    aircraft: Annotated[int, Field(gt=0, le=2000)]
    years: Annotated[float, Field(ge=0.25, le=20)]
    legs_per_day: Annotated[float, Field(ge=0.5, le=10)]
    signal: Annotated[float, Field(ge=0, le=20)]
    seed: int

    def source(self) -> Source:
        return simulate(
            self.shares, self.aircraft, self.years, self.legs_per_day, self.signal, self.seed
        )


@dataclass(kw_only=True)
class ToySequences(OwnLogs):
    """Sequences of uniform values, each labelled by its running sum or by its rank."""

    origin: ClassVar[Origin] = "simulated"

    sequences: Annotated[int, Field(ge=20, le=50_000)]
    length: Annotated[int, Field(ge=2, le=24)]
    signal: Annotated[float, Field(ge=0, le=1)]
    seed: int
    task: Literal["running_sum", "above_median"] = "running_sum"

    def load(self) -> LogRecords:
        """A sequence a day, so that the calendar split keeps each one whole."""
        rng = np.random.default_rng(self.seed)
        values, unrelated = rng.random((2, self.sequences, self.length))
        deciding = self.signal * values + (1 - self.signal) * unrelated
        sequence, step = np.indices(values.shape).reshape(2, -1)
        table = pd.DataFrame(
            {
                "asset": [f"S{number:05}" for number in sequence],
                "time": START + pd.to_timedelta(24 * sequence + step, unit="h"),
                "value": values.ravel(),
                "label": self._labels(deciding).ravel(),
            }
        )
        return self._with_cuts({"sequences": table}, Findings(), START, table.time.max())

    def _labels(self, values: np.ndarray) -> np.ndarray:
        """(sequences, length). A running sum needs only the past, and a rank both sides."""
        if self.task == "running_sum":
            return values.cumsum(1) > self.length / 4
        return values > np.median(values, axis=1, keepdims=True)
