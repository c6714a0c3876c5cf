"""What series and recordings share: readings of units, and their removals."""

from dataclasses import dataclass, field, replace
from typing import Annotated, ClassVar

import pandas as pd
from pandas.api.types import is_numeric_dtype
from pydantic import Field, PositiveFloat

from aeroprog.core.cache import Cache
from aeroprog.core.dataset import Records
from aeroprog.errors import UserError, listing
from aeroprog.maintenance.dataset import DatedDataset
from aeroprog.maintenance.dates import date_only
from aeroprog.maintenance.spelling import match_assets
from aeroprog.studies.health_stage.problem.features import FeatureSettings, InputSet
from aeroprog.tables.cells import key
from aeroprog.tables.findings import Findings
from aeroprog.tables.layout import Kind, Layout, Source
from aeroprog.tables.reader import Reader, fold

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

    `removals` has asset, time, side, removed (false for scheduled work) and date_only.
    `listed` has each asset's first time, usable or not. Without `end`, time counts cycles.
    """

    cache: Cache
    features: FeatureSettings
    test_share: float
    test_start: pd.Timestamp | None
    stale_days: float
    inputs: InputSet = None
    paired: bool = False  # indicators come as "left NAME" and "right NAME", or "both NAME"
    stop: str | None = None  # why nothing may be learned or predicted from these records
    life_cap: float | None = None
    end_is_given: bool = False  # the user vouches for the records up to `end`
    sentinels_are_given: bool = False  # the user has said which numbers mean "not measured"
    trusted: list[str] = field(default_factory=list)  # indicators that hold no hindsight


@dataclass(kw_only=True)
class Maintained(DatedDataset):
    """What both layouts share: the removals, and the period."""

    adjustable = DatedDataset.adjustable | {"components", "stale_days"}
    sided: ClassVar[bool] = False  # whether readings tell left from right

    cache_dir: str | None = None
    features: FeatureSettings = field(default_factory=FeatureSettings)
    inputs: InputSet = None
    components: list[str] | None = None  # whose removals end a life; None is all
    test_share: Annotated[float, Field(gt=0, lt=1)] = 0.3
    stale_days: PositiveFloat = 30
    trusted_indicators: list[str] = field(default_factory=list)

    @property
    def cache(self) -> Cache:
        return Cache.open(self.cache_dir, create=False)

    def load(self) -> Records:
        Cache.open(self.cache_dir, create=True)
        return self.while_removals_last(super().load(), "readings")

    def _reader(self, source: Source, clock: Kind, **tables: Layout) -> Reader:
        removals = Layout(
            {"asset": "id", "time": clock, "component": "id"}, {"reason": "text", "side": "text"}
        )
        return Reader(source, {**tables, "removals": removals}, self)

    def _removals(self, reader: Reader) -> pd.DataFrame:
        table = self._of_components(reader.table("removals"), reader.findings)
        blank = pd.Series("", table.index, dtype="str")
        sides = {word: side for side, words in SIDE_SPELLINGS.items() for word in words}
        side = table.get("side", blank).fillna("") if self.sided else blank
        scheduled = self.is_scheduled(table.get("reason", blank), reader.findings)
        table = table.assign(side=side.map(key).map(sides), removed=~scheduled)
        table = reader.reject("removals", table, table["side"].isna(), "side is not left or right")
        return table[["asset", "time", "side", "removed"]]

    def _of_components(self, removals: pd.DataFrame, findings: Findings) -> pd.DataFrame:
        """The removals that end a life."""
        if self.components is None:
            components = sorted(removals["component"].unique())
            if len(components) > 1:
                findings.notes.append(
                    f"A removal of any of these components ends a life: {listing(components)}. "
                    "Choose those that the sensors watch with dataset.components=[NAME,...]."
                )
            return removals
        wanted = removals["component"].map(fold).isin([fold(name) for name in self.components])
        if not wanted.all():
            others = listing(removals.loc[~wanted, "component"].unique())
            findings.notes.append(f"dataset.components leaves out removals of {others}.")
        return removals[wanted]

    def _in_period(self, reader: Reader, name: str, table: pd.DataFrame) -> StageRecords:
        """Records whose `readings` are the rows of `table` in the period, with the removals."""
        return self._records(reader, name, table, self._removals(reader))

    def _one_clock(
        self, tables: dict[str, pd.DataFrame], findings: Findings
    ) -> dict[str, pd.DataFrame]:
        """The tables, with times that tell an asset's readings apart. Those of flights do so."""
        return tables

    def _records(
        self, reader: Reader, name: str, table: pd.DataFrame, removals: pd.DataFrame
    ) -> StageRecords:
        if table.empty:
            raise UserError(f"The table '{name}' has no rows.")
        if removals.empty:
            removals = removals.astype({"time": table["time"].dtype})
        in_cycles = is_numeric_dtype(table["time"])
        if in_cycles != is_numeric_dtype(removals["time"]):
            raise UserError(f"Give time in '{name}' and 'removals' alike: as dates, or as cycles.")
        if in_cycles and (self.records_start or self.records_end or self.test_start):
            raise UserError("Time counts cycles here, so no date applies: leave the dates unset.")

        tables = match_assets({name: table, "removals": removals}, reader.findings)
        tables = self._one_clock(tables, reader.findings)
        start = end = None
        if not in_cycles:
            tables = self.with_sound_dates(reader, tables)
            start, end = self.period(tables[name]["time"], tables["removals"]["time"])
            tables = _within(tables, name, start, end, reader.findings)
        table = tables[name]
        if len(table) > MAX_READINGS:
            raise UserError(
                f"The table '{name}' has {len(table):,} rows, over the limit of {MAX_READINGS:,}. "
                "Give one row per flight or day, or set a later dataset.records_start."
            )
        removals = tables["removals"].sort_values([*removals.columns], ignore_index=True)
        removals["date_only"] = False if in_cycles else date_only(removals["time"], self.timezone)
        return StageRecords(
            tables={
                "readings": table,
                "listed": table.groupby("asset", as_index=False)["time"].min(),
                "removals": removals,
            },
            findings=reader.findings,
            start=start,
            end=end,
            end_is_given=self.records_end is not None,
            cache=self.cache,
            features=self.features,
            inputs=self.inputs,
            test_share=self.test_share,
            test_start=self.given_test_start,
            stale_days=self.stale_days,
            trusted=self.trusted_indicators,
        )


def _within(
    tables: dict[str, pd.DataFrame],
    name: str,
    start: pd.Timestamp,
    end: pd.Timestamp,
    findings: Findings,
) -> dict[str, pd.DataFrame]:
    """The readings (the table `name`) from `start` to `end`, and the removals up to `end`."""
    inside = tables[name]["time"].between(start, end)
    if not inside.any():
        raise UserError(f"The table '{name}' has no rows between {start} and {end}.")
    # Earlier removals stay: they date the parts that were in service at the start.
    known = tables["removals"]["time"] <= end
    outside = (~inside).sum() + (~known).sum()
    if outside:
        findings.notes.append(f"{outside:,} rows lie outside the period of records.")
    return {name: tables[name][inside], "removals": tables["removals"][known]}


def with_indicators(records: StageRecords, indicators: pd.DataFrame) -> StageRecords:
    """One reading per asset and time, in order."""
    readings = records.tables["readings"].loc[indicators.index]
    keys = readings.reindex(columns=KEYS).astype({"condition": "str", "split": "str"})
    keys = keys.fillna({"condition": "", "split": ""})
    means = indicators.groupby([keys[name] for name in KEYS]).mean()
    shared = len(indicators) - len(means)
    if shared:
        records.findings.notes.append(
            f"{shared:,} readings share their asset and time with another, and are averaged."
        )
    tables = {
        "readings": means.index.to_frame(index=False),
        "indicators": means.reset_index(drop=True),
    }
    return replace(records, tables=records.tables | tables)
