"""The user's own series of indicators."""

from dataclasses import dataclass

from pandas.api.types import is_numeric_dtype

from aeroprog.errors import UserError, listing
from aeroprog.studies.health_stage.datasets.records import (
    KEYS,
    Maintained,
    StageRecords,
    with_indicators,
)
from aeroprog.tables.layout import Layout, Source


@dataclass(kw_only=True)
class OwnSeries(Maintained):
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
        return with_indicators(records, values)
