"""Flight recordings: the user's own, or the simulated fleet's."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, ClassVar, Literal

import pandas as pd
from pydantic import NonNegativeFloat, PositiveFloat, PositiveInt

from aeroprog.core.cache import Cache
from aeroprog.core.dataset import Origin
from aeroprog.errors import UserError
from aeroprog.studies.health_stage.datasets.flights import Channels, Recording, flight_means
from aeroprog.studies.health_stage.datasets.recordings import Format, recorded_flights
from aeroprog.studies.health_stage.datasets.records import (
    Maintained,
    StageRecords,
    with_indicators,
)
from aeroprog.studies.health_stage.datasets.simulator import CHANNELS, SimulatedFleet, simulate
from aeroprog.tables.findings import Findings
from aeroprog.tables.layout import Conventions, Layout, Source
from aeroprog.tables.reader import Reader
from aeroprog.tables.writing import write_csv


@dataclass(kw_only=True)
class OwnFlights(Maintained):
    """One recording per flight."""

    adjustable = Maintained.adjustable | {"altitude", "altitude_unit", "pairs", "discretes"}
    adjustable |= {"time_column", "rate_hz"}
    sided: ClassVar[bool] = True

    altitude: str
    pairs: dict[str, list[str]]
    discretes: dict[str, Any] = field(default_factory=dict)
    altitude_unit: Literal["ft", "m"] = "ft"
    time_column: str = "time"
    rate_hz: PositiveFloat = 1

    @property
    def channels(self) -> Channels:
        return Channels(
            altitude=self.altitude,
            pairs=self.pairs,
            discretes=self.discretes,
            altitude_unit=self.altitude_unit,
        )

    def read(self, source: Source) -> StageRecords:
        folder = source if isinstance(source, Path) else Path()
        conventions = Conventions(
            dayfirst=self.dayfirst, decimal=self.decimal, timezone=self.timezone
        )
        form = Format(self.channels, conventions, self.time_column, self.rate_hz)
        return self._read(source, lambda names: recorded_flights(folder, names, form, self.cache))

    def files(self) -> list[Path]:
        source = self.source() if self.origin == "own" else None
        if not isinstance(source, Path):
            return []
        named = self._flights_reader(source).table("flights")["file"].str.replace("\\", "/")
        return sorted({*super().files(), *filter(Path.is_file, (source / name for name in named))})

    def _flights_reader(self, source: Source) -> Reader:
        layout = Layout({"asset": "id", "time": "time", "file": "file"})
        return self._reader(source, "time", flights=layout)

    def _read(
        self, source: Source, find: Callable[[list[str]], Sequence[Recording]]
    ) -> StageRecords:
        reader, channels = self._flights_reader(source), self.channels
        flights = reader.table("flights").sort_values(["time", "asset", "file"])
        records = self._in_period(reader, "flights", flights)
        flights = records.tables["readings"]
        recordings = find(flights["file"].tolist())
        means = flight_means(recordings, channels, self.cache, reader.findings)
        if len(means) < len(flights) / 2:
            first = reader.findings.rejected.query("line.isna()").iloc[0]
            raise UserError(
                f"Only {len(means):,} of {len(flights):,} flights are usable. "
                f"{first['file']}: {first['reason']}."
            )
        signals = recordings[means.count(axis=1).idxmax()].read(Findings())
        records.tables["flight"] = pd.DataFrame(
            {"altitude": signals[self.altitude], "regime": channels.regimes(signals)}
        )
        return with_indicators(
            replace(records, paired=True), means.set_axis(flights.index[means.index])
        )


@dataclass(kw_only=True)
class SimulatedB737(OwnFlights):
    origin: ClassVar[Origin] = "simulated"

    altitude: str = CHANNELS.altitude
    pairs: dict[str, list[str]] = field(default_factory=CHANNELS.pairs.copy)
    discretes: dict[str, Any] = field(default_factory=CHANNELS.discretes.copy)

    seed: int
    signal: NonNegativeFloat
    aircraft: PositiveInt
    years: PositiveFloat
    flights: PositiveInt
    cruise_minutes: PositiveFloat

    def fleet(self) -> SimulatedFleet:
        return simulate(
            aircraft=self.aircraft,
            years=self.years,
            flights=self.flights,
            signal=self.signal,
            seed=self.seed,
            cruise_minutes=self.cruise_minutes,
        )

    def source(self) -> dict[str, pd.DataFrame]:
        return self.fleet().tables

    def load(self) -> StageRecords:
        """Like `read`, but each recording is generated in place of being opened."""
        Cache.open(self.cache_dir, create=True)
        fleet = self.fleet()
        return self._read(fleet.tables, lambda names: [fleet.recordings[name] for name in names])

    def write(self, folder: Path) -> None:
        fleet = self.fleet()
        for name, table in fleet.tables.items():
            write_csv(table, folder, name)
        for name, recording in fleet.recordings.items():
            (folder / name).parent.mkdir(exist_ok=True)
            pd.DataFrame(recording.read(Findings()), dtype=float).round(1).to_parquet(folder / name)
