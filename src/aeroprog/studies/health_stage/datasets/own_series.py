"""The user's own series of indicators."""

from dataclasses import dataclass, replace
from typing import Literal

import pandas as pd
from pandas.api.types import is_numeric_dtype

from aeroprog.errors import UserError, listing
from aeroprog.settings import Horizon
from aeroprog.studies.health_stage.datasets.records import (
    KEYS,
    Maintained,
    StageRecords,
    with_indicators,
)
from aeroprog.studies.health_stage.datasets.repeats import refuse_separate_readings, running_count
from aeroprog.tables.columns import convert
from aeroprog.tables.findings import Findings
from aeroprog.tables.layout import Kind, Layout, Source
from aeroprog.tables.reader import Reader


@dataclass(kw_only=True)
class OwnSeries(Maintained):
    """Ready-made indicators, by date or by cycle."""

    adjustable = Maintained.adjustable | {"missing_values", "repeated_times"}

    missing_values: list[float] | None = None  # numbers that mean "not measured"; None asks
    repeated_times: Literal["average", "restart"] | None = None  # None asks, if in doubt
    horizon: Horizon | None = None  # its unit settles whether 44000 is a date or a count

    def read(self, source: Source) -> StageRecords:
        reader, series, removals = self._tables(source, "clock")
        if self._are_numbered_dates(series["time"], removals["time"]):
            reader, series, removals = self._tables(source, "time")
        names = _indicator_names(series, reader.findings)
        series[names] = self._without_missing_values(series[names], reader.findings)
        records = self._records(reader, "series", series, removals)
        values = records.tables["readings"][names]
        values = reader.reject("series", values, values.isna().all(axis=1), "has no values")
        records = replace(records, sentinels_are_given=self.missing_values is not None)
        return with_indicators(records, values)

    def _tables(self, source: Source, clock: Kind) -> tuple[Reader, pd.DataFrame, pd.DataFrame]:
        optional: dict[str, Kind] = {"condition": "id", "split": "text"}
        layout = Layout({"asset": "id", "time": clock}, optional, others="any")
        reader = self._reader(source, clock, series=layout)
        return reader, reader.table("series"), self._removals(reader)

    def _are_numbered_dates(self, *clocks: pd.Series) -> bool:
        """Whether times that read as numbers are Excel serials or Unix times."""
        numbers = [clock for clock in clocks if len(clock) and is_numeric_dtype(clock)]
        beside_dates = any(len(clock) and not is_numeric_dtype(clock) for clock in clocks)
        in_days = self.horizon is not None and self.horizon.unit == "days"
        if not numbers or not (beside_dates or in_days):
            return False
        sample = pd.concat(numbers).head(1000).reset_index(drop=True).to_frame("time")
        dates = convert(sample, {"time": "time"}, "series", self).values["time"]
        return bool(dates.notna().mean() > 0.9)

    def _without_missing_values(self, values: pd.DataFrame, findings: Findings) -> pd.DataFrame:
        missing = values.isin(self.missing_values or [])
        if missing.any(axis=None):
            findings.notes.append(
                f"series: {missing.to_numpy().sum():,} cells hold one of dataset.missing_values, "
                "and count as not measured."
            )
        return values.mask(missing)

    def _one_clock(
        self, tables: dict[str, pd.DataFrame], findings: Findings
    ) -> dict[str, pd.DataFrame]:
        series = tables["series"]
        removals = tables["removals"]
        if self.repeated_times is None:
            refuse_separate_readings(series, removals)
        if self.repeated_times != "restart" or not is_numeric_dtype(series["time"]):
            return tables
        findings.notes.append("Each asset's cycles are counted on through all its lives.")
        return running_count(series, removals)


def _indicator_names(series: pd.DataFrame, findings: Findings) -> list[str]:
    others = [name for name in series.columns if name not in KEYS]
    names = [name for name in others if is_numeric_dtype(series[name])]
    if not names:
        raise UserError("The table 'series' needs a numeric column besides asset and time.")
    text = [name for name in others if name not in names]
    if text:
        findings.notes.append(f"series: not numeric, and not used: {listing(text)}.")
    return names
