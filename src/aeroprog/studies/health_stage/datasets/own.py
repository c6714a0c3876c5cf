"""Indicator series and flight recordings: the user's own, or the simulated fleet's."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal

import pandas as pd
from pandas.api.types import is_numeric_dtype
from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt

from aeroprog.core.cache import Cache
from aeroprog.core.dataset import DatedDataset, Origin, Records
from aeroprog.errors import UserError, listing
from aeroprog.studies.health_stage.datasets.flights import Channels, Recording, flight_means
from aeroprog.studies.health_stage.datasets.recordings import Format, recorded_flights
from aeroprog.studies.health_stage.datasets.simulator import CHANNELS, SimulatedFleet, simulate
from aeroprog.studies.health_stage.problem.features import FeatureSettings
from aeroprog.tables.cells import key
from aeroprog.tables.dates import read_moment
from aeroprog.tables.findings import Findings
from aeroprog.tables.layout import Conventions, Kind, Layout, Source
from aeroprog.tables.reader import Reader, fold
from aeroprog.tables.writing import write_csv

MAX_READINGS = 1_000_000
KEYS = ["asset", "time", "condition", "split"]
SIDE_SPELLINGS = {
    "left": ["left", "l", "lh", "1", "port"],
    "right": ["right", "r", "rh", "2", "starboard"],
    "": ["", "both"],
}


@dataclass(kw_only=True)
class StageRecords(Records):
    """`readings` (the KEYS) and `indicators` row for row; `removals`; one example `flight`.

    `removals` has asset, time, side and removed, which is false for scheduled work.
    `listed` has each asset's first time, usable or not. Without `end`, time counts cycles.
    """

    cache: Cache
    features: FeatureSettings
    test_share: float
    test_start: pd.Timestamp | None
    stale_days: float
    paired: bool = False  # every indicator comes as "left NAME" and "right NAME"
    life_cap: float | None = None


@dataclass(kw_only=True)
class _Maintained(DatedDataset):
    """What both layouts share: the removals, and the period."""

    adjustable = DatedDataset.adjustable | {"components", "stale_days"}
    sided: ClassVar[bool] = False  # whether readings tell left from right

    cache_dir: str | None = None
    features: FeatureSettings = field(default_factory=FeatureSettings)
    components: list[str] | None = None  # whose removals end a life; None is all
    test_share: Annotated[float, Field(gt=0, lt=1)] = 0.3
    test_start: str | None = None  # a date, in place of the share
    stale_days: PositiveFloat = 30

    @property
    def cache(self) -> Cache:
        return Cache.open(self.cache_dir, create=False)

    def load(self) -> Records:
        Cache.open(self.cache_dir, create=True)
        return super().load()

    def _reader(self, source: Source, clock: Kind, **tables: Layout) -> Reader:
        removals = Layout(
            {"asset": "id", "time": clock, "component": "id"}, {"reason": "text", "side": "text"}
        )
        return Reader(source, {**tables, "removals": removals}, self)

    def _removals(self, reader: Reader) -> pd.DataFrame:
        table = reader.table("removals")
        if self.components is not None:
            wanted = table["component"].map(fold).isin([fold(name) for name in self.components])
            if not wanted.all():
                others = listing(table.loc[~wanted, "component"].unique())
                reader.findings.notes.append(f"dataset.components leaves out removals of {others}.")
            table = table[wanted]
        elif len(components := table["component"].unique()) > 1:
            reader.findings.notes.append(
                f"A removal of any of these components ends a life: {listing(sorted(components))}. "
                "Choose those that the sensors watch with dataset.components=[NAME,...]."
            )
        blank = pd.Series("", table.index, dtype="str")
        sides = {word: side for side, words in SIDE_SPELLINGS.items() for word in words}
        side = table.get("side", blank).fillna("") if self.sided else blank
        table = table.assign(
            side=side.map(key).map(sides), removed=~self.is_scheduled(table.get("reason", blank))
        )
        table = reader.reject("removals", table, table["side"].isna(), "side is not left or right")
        return table[["asset", "time", "side", "removed"]]

    def _in_period(self, reader: Reader, name: str, table: pd.DataFrame) -> StageRecords:
        """Records whose `readings` are the rows of `table` in the period."""
        removals, start, end = self._removals(reader), None, None
        if table.empty:
            raise UserError(f"The table '{name}' has no rows.")
        in_cycles = is_numeric_dtype(table["time"])
        if removals.empty:
            removals = removals.astype({"time": table["time"].dtype})
        if in_cycles != is_numeric_dtype(removals["time"]):
            raise UserError(f"Give time in '{name}' and 'removals' alike: as dates, or as cycles.")
        if not in_cycles:
            start, end = self.period(table["time"], removals["time"])
            inside = table["time"].between(start, end)
            if not inside.any():
                raise UserError(f"The table '{name}' has no rows between {start} and {end}.")
            if outside := (~inside).sum() + (removals["time"] > end).sum():
                reader.findings.notes.append(f"{outside:,} rows lie outside the period of records.")
            # Earlier removals stay: they date the parts that were in service at the start.
            table, removals = table[inside], removals[removals["time"] <= end]
        elif self.records_start or self.records_end or self.test_start:
            raise UserError("Time counts cycles here, so no date applies: leave the dates unset.")
        if len(table) > MAX_READINGS:
            raise UserError(
                f"The table '{name}' has {len(table):,} rows, over the limit of {MAX_READINGS:,}. "
                "Give one row per flight or day, or set a later dataset.records_start."
            )
        return StageRecords(
            tables={
                "readings": table,
                "listed": table.groupby("asset", as_index=False)["time"].min(),
                "removals": removals.sort_values([*removals.columns], ignore_index=True),
            },
            findings=reader.findings,
            start=start,
            end=end,
            cache=self.cache,
            features=self.features,
            test_share=self.test_share,
            test_start=read_moment(self.test_start, "dataset.test_start", self),
            stale_days=self.stale_days,
        )


def _with_indicators(records: StageRecords, indicators: pd.DataFrame) -> StageRecords:
    """One reading per asset and time, in order."""
    readings = records.tables["readings"].loc[indicators.index]
    keys = readings.reindex(columns=KEYS).astype({"condition": "str", "split": "str"})
    keys = keys.fillna({"condition": "", "split": ""})
    means = indicators.groupby([keys[name] for name in KEYS]).mean()
    if shared := len(indicators) - len(means):
        records.findings.notes.append(
            f"{shared:,} readings share their asset and time with another, and are averaged."
        )
    tables = {
        "readings": means.index.to_frame(index=False),
        "indicators": means.reset_index(drop=True),
    }
    return replace(records, tables=records.tables | tables)


@dataclass(kw_only=True)
class OwnSeries(_Maintained):
    """Ready-made indicators, by date or by cycle."""

    def read(self, source: Source) -> StageRecords:
        layout = Layout(
            {"asset": "id", "time": "clock"}, {"condition": "id", "split": "text"}, others="any"
        )
        reader = self._reader(source, "clock", series=layout)
        series = reader.table("series")
        others = series.drop(columns=KEYS, errors="ignore")
        names = [name for name in others.columns if is_numeric_dtype(others[name])]
        if not names:
            raise UserError("The table 'series' needs a numeric column besides asset and time.")
        if text := [name for name in others.columns if name not in names]:
            reader.findings.notes.append(f"series: not numeric, and not used: {listing(text)}.")
        records = self._in_period(reader, "series", series)
        values = records.tables["readings"][names]
        values = reader.reject("series", values, values.isna().all(axis=1), "has no values")
        return _with_indicators(records, values)


@dataclass(kw_only=True)
class OwnFlights(_Maintained):
    """One recording per flight."""

    adjustable = _Maintained.adjustable | {"altitude", "altitude_unit", "pairs", "discretes"}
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
        layout = Layout({"asset": "id", "time": "time", "file": "text"})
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
        return _with_indicators(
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
