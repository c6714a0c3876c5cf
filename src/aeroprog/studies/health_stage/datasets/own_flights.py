"""Flight recordings: the user's own, or the simulated fleet's."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar, Literal

import pandas as pd
from pydantic import NonNegativeFloat, PositiveFloat, PositiveInt

from aeroprog.core.cache import Cache
from aeroprog.core.dataset import Origin
from aeroprog.errors import listing
from aeroprog.recordings.channels import ChannelSettings
from aeroprog.recordings.recording import Timing
from aeroprog.studies.health_stage.datasets.baselining import Baselined, baseline
from aeroprog.studies.health_stage.datasets.flight_records import (
    FlightRecords,
    name_skipped,
    odd_flights,
    reason_to_stop,
)
from aeroprog.studies.health_stage.datasets.flights import Columns, Recording
from aeroprog.studies.health_stage.datasets.pictures import flight_table
from aeroprog.studies.health_stage.datasets.recordings import Format, path_of, recorded_flights
from aeroprog.studies.health_stage.datasets.records import (
    Maintained,
    StageRecords,
    with_indicators,
)
from aeroprog.studies.health_stage.datasets.replays import baseline_replays
from aeroprog.studies.health_stage.datasets.simulator import COLUMNS, SimulatedFleet, simulate
from aeroprog.tables.findings import Findings
from aeroprog.tables.layout import Conventions, Layout, Source
from aeroprog.tables.reader import Reader
from aeroprog.tables.writing import write_csv


@dataclass(kw_only=True)
class OwnFlights(Maintained, ChannelSettings):
    """A table of flights, which names a recording of one or more legs in each row."""

    names_files = True
    adjustable = Maintained.adjustable | {"altitude", "altitude_unit", "pairs", "sensors"}
    adjustable |= {"discretes", "time_column", "rate_hz", "kinds", "invalid", "valid_range"}
    sided: ClassVar[bool] = True

    altitude: str
    pairs: dict[str, list[str]] = field(default_factory=dict)
    sensors: dict[str, str] = field(default_factory=dict)
    discretes: dict[str, Any] = field(default_factory=dict)
    altitude_unit: Literal["ft", "m"] = "ft"
    time_column: str = "time"
    rate_hz: PositiveFloat | None = None  # of a table with no time column
    format_1_rules: bool = False  # true in models of that format, so that they keep their inputs

    @property
    def columns(self) -> Columns:
        return Columns(
            altitude=self.altitude,
            pairs=self.pairs,
            sensors=self.sensors,
            discretes=self.discretes,
            altitude_unit=self.altitude_unit,
            format_1_rules=self.format_1_rules,
        )

    def read(self, source: Source) -> StageRecords:
        folder = source if isinstance(source, Path) else Path()
        self.check_names(self.columns.named)
        form = Format(
            self.columns,
            Conventions(
                dayfirst=self.dayfirst,
                yearfirst=self.yearfirst,
                decimal=self.decimal,
                timezone=self.timezone,
            ),
            Timing(column=self.time_column, rate_hz=self.rate_hz),
            ChannelSettings(kinds=self.kinds, invalid=self.invalid, valid_range=self.valid_range),
        )
        records = self._read(
            source, lambda names: recorded_flights(folder, names, form, self.cache), baseline
        )
        records.findings.used.update(
            path_of(folder, name) for name in records.tables["files"]["file"]
        )
        return records

    def files(self) -> list[Path]:
        source = self.source() if self.origin == "own" else None
        if not isinstance(source, Path):
            return []
        names = self._flights_reader(source).table("flights")["file"]
        paths = [path_of(source, name) for name in names]
        return sorted({*super().files(), *(path for path in paths if path.is_file())})

    def _flights_reader(self, source: Source) -> Reader:
        layout = Layout({"asset": "id", "time": "time", "file": "file"})
        return self._reader(source, "time", flights=layout)

    def _read(
        self,
        source: Source,
        find: Callable[[list[str]], Sequence[Recording]],
        summarise: Callable[[Any, Columns, Cache, Findings], Baselined],
    ) -> StageRecords:
        """`find` gives the recordings of these file names, and `summarise` baselines them."""
        columns = self.columns
        reader = self._flights_reader(source)
        flights = reader.table("flights").sort_values(["time", "asset", "file"])
        in_period = self._in_period(reader, "flights", flights)
        files = in_period.tables["readings"]["file"].tolist()
        recordings = find(files)
        baselined = summarise(recordings, columns, self.cache, reader.findings)
        name_skipped(baselined.skipped, files, reader.findings)

        by_file = dict(zip(files, recordings, strict=True))
        records = FlightRecords(**vars(in_period), columns=columns, recordings=by_file)
        records.tables["files"] = flights[["file"]]
        records.paired = bool(self.pairs)
        records.stop = records.stop or reason_to_stop(baselined.skipped, files)
        legs = self._legs_as_readings(records, baselined)
        means = baselined.means.loc[legs.index]
        if len(legs):
            fullest = legs.loc[means.count(axis=1).idxmax(), "file"]
            records.tables["flight"] = flight_table(by_file[fullest], columns)
        # The simulator makes its odd flights on purpose.
        remarks = records.findings.warnings if self.origin == "own" else records.findings.notes
        remarks += odd_flights(legs)
        return with_indicators(records, means)

    def _legs_as_readings(self, records: StageRecords, baselined: Baselined) -> pd.DataFrame:
        """Put a row per leg in place of each row of flights, at the time when the leg begins."""
        flights = records.tables["readings"].iloc[baselined.legs["recording"]]
        legs = flights[["file", "asset", "time"]].reset_index(drop=True)
        legs["time"] += pd.to_timedelta(baselined.legs["start_s"], unit="s")
        legs = legs.join(baselined.legs.drop(columns="recording"))
        several = legs.loc[legs["leg"] == 2, "file"]
        if len(several):
            records.findings.notes.append(
                f"{listing(several, 3)}: There are several legs, and each is a reading."
            )
        late = legs["time"] > records.end
        if late.any() and self.records_end:
            records.findings.notes.append(f"{late.sum():,} legs begin after dataset.records_end.")
            legs = legs[~late]
        elif late.any():
            records.end = legs["time"].max()
        records.tables["legs"] = legs
        records.tables["readings"] = legs[["asset", "time"]]
        return legs


@dataclass(kw_only=True)
class SimulatedB737(OwnFlights):
    """The fleet of `simulator.py`, in the layout of `OwnFlights`."""

    origin: ClassVar[Origin] = "simulated"

    altitude: str = COLUMNS.altitude
    pairs: dict[str, list[str]] = field(default_factory=COLUMNS.pairs.copy)
    discretes: dict[str, Any] = field(default_factory=COLUMNS.discretes.copy)

    seed: int
    signal: NonNegativeFloat
    aircraft: PositiveInt
    years: PositiveFloat
    flights: PositiveInt
    cruise_minutes: PositiveFloat
    distinct_flights: PositiveInt | None = None  # a larger fleet flies these again

    @property
    def replays(self) -> bool:
        return self.distinct_flights is not None and self.flights > self.distinct_flights

    def fleet(self) -> SimulatedFleet:
        return simulate(
            aircraft=self.aircraft,
            years=self.years,
            flights=self.flights,
            signal=self.signal,
            seed=self.seed,
            cruise_minutes=self.cruise_minutes,
            distinct_flights=self.distinct_flights if self.replays else None,
        )

    def source(self) -> dict[str, pd.DataFrame]:
        return self.fleet().tables

    def load(self) -> StageRecords:
        """Like `read`, but each recording is generated in place of being opened."""
        Cache.open(self.cache_dir, create=True)
        fleet = self.fleet()
        return self._read(
            fleet.tables,
            lambda names: [fleet.recordings[name] for name in names],
            baseline_replays if self.replays else baseline,
        )

    def write(self, folder: Path) -> None:
        fleet = self.fleet()
        for name, table in fleet.tables.items():
            write_csv(table, folder, name)
        for name, recording in fleet.recordings.items():
            (folder / name).parent.mkdir(exist_ok=True)
            table = pd.DataFrame(recording.read(Findings()).values, dtype=float).round(1)
            table.insert(0, "time", table.index)
            table.to_parquet(folder / name)
