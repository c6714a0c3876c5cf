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
from aeroprog.studies.health_stage.problem.features import FeatureSettings
from aeroprog.tables.cells import key
from aeroprog.tables.dates import read_moment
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

    `removals` has asset, time, side and removed, which is false for scheduled work.
    `listed` has each asset's first time, usable or not. Without `end`, time counts cycles.
    """

    cache: Cache
    features: FeatureSettings
    test_share: float
    test_start: pd.Timestamp | None
    stale_days: float
    paired: bool = False  # indicators come as "left NAME" and "right NAME", or "both NAME"
    stop: str | None = None  # why nothing may be learned or predicted from these records
    life_cap: float | None = None


@dataclass(kw_only=True)
class Maintained(DatedDataset):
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


def with_indicators(records: StageRecords, indicators: pd.DataFrame) -> StageRecords:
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
