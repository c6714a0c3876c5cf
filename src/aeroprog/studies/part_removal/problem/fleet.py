"""Installation records, what was known of them on a date, and the usage clock."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from aeroprog.tables.reader import fold

DAY = pd.Timedelta(days=1)
YEAR_DAYS = 365.25
AGES = ("asset_age", "serial_age")
COLUMNS = ("part_number", "serial", "asset", "installed", "removed", "hours", "cycles")
# The columns that this study adds, which a covariate must not overwrite.
_DERIVED = re.compile(
    r"cause|entry|exit|age|rate|duration|as_of|status|rare|alert|.*_now"
    r"|(label|risk|ahead|earlier|total)(_.*)?"
)
ROW_ORDER = ["part_number", "serial", "removed", "installed", "asset"]


@dataclass(frozen=True)
class Policy:
    """The share of removals that should find a spare, and how long a repair takes."""

    service_level: float
    turnaround_days: float


@dataclass(frozen=True, kw_only=True)
class Fleet:
    """Every installation that was in service at some time between `start` and `end`.

    `installations` has part_number, serial, asset, installed, removed (NaT in service), cause,
    hours, cycles and the `covariates`, which describe the part as it was fitted (ages in years).
    The cause is "" in service, and for a removal that says nothing of the part's life.
    `utilisation` has asset, month (its first day), hours and cycles.
    `parts` has a row per part_number, with turnaround_days, on_hand, price and group, or NaN.
    """

    installations: pd.DataFrame
    start: pd.Timestamp
    end: pd.Timestamp
    policy: Policy
    covariates: list[str] = field(default_factory=list)
    utilisation: pd.DataFrame | None = None
    parts: pd.DataFrame | None = None

    def known_at(self, date: pd.Timestamp) -> "Fleet":
        """The records as they stood on `date`, in an order that ignores the file's."""
        rows = self.installations[self.installations["installed"] <= date]
        gone = rows["removed"] <= date
        rows = rows.assign(
            removed=rows["removed"].where(gone),
            cause=rows["cause"].where(gone, ""),
            hours=rows["hours"].where(gone),
            cycles=rows["cycles"].where(gone),
        )
        months = self.utilisation
        if months is not None:
            months = months[months["month"] + pd.offsets.MonthBegin() <= date]
        return replace(
            self, installations=rows.sort_values(ROW_ORDER), utilisation=months, end=date
        )


@dataclass(frozen=True)
class Usage:
    """Hours or cycles that each aircraft accumulates between two dates.

    Recorded months count as they are. Earlier ones count at the aircraft's mean rate, and later
    ones repeat its last twelve, which keeps the seasons. An aircraft without records uses the
    fleet's rates: the last row.
    """

    assets: pd.Index
    edges: np.ndarray  # [months + 1], days since 1970
    rates: np.ndarray  # [assets + 1, months], per day

    def between(
        self, assets: pd.Series, start: pd.Series | pd.Timestamp, end: pd.Series | pd.Timestamp
    ) -> np.ndarray:
        row = self.assets.get_indexer(pd.Index(assets))
        return self._total(row, _days(end)) - self._total(row, _days(start))

    def _total(self, row: np.ndarray, day: np.ndarray) -> np.ndarray:
        lengths = np.diff(self.edges)
        flown = self.rates * lengths
        laps = np.ceil((day - self.edges[-1]).clip(0) / lengths[-12:].sum())
        day = day - laps * lengths[-12:].sum()
        month = np.searchsorted(self.edges[1:-1], day, side="right")
        mean = flown.sum(1) / lengths.sum()
        rate = np.where(day < self.edges[0], mean[row], self.rates[row, month])
        total = (flown.cumsum(1) - flown)[row, month] + rate * (day - self.edges[month])
        return total + laps * flown[:, -12:].sum(1)[row]


def covariate_name(column: str) -> str:
    return f"given_{column}_column" if _DERIVED.fullmatch(column) else column


def spelled_like(ids: pd.Series, usual: Iterable[str]) -> pd.Series:
    """The ids, in the `usual` spelling where they differ from one only in case or spacing."""
    spellings = {fold(name): name for name in usual}
    return ids.map({name: spellings.get(fold(name), name) for name in ids.unique()}).astype("str")


def usage_of(fleet: Fleet, measure: str) -> Usage | None:
    """Usage in "hours" or "cycles" from the monthly table, else from finished installations."""
    if fleet.utilisation is not None and fleet.utilisation[measure].gt(0).any():
        return _monthly_usage(fleet.utilisation.dropna(subset=measure), measure)
    rows = fleet.installations
    rows = rows.assign(days=(rows["removed"] - rows["installed"]) / DAY)
    totals = (
        rows[(rows["days"] > 0) & (rows[measure] > 0)].groupby("asset")[[measure, "days"]].sum()
    )
    if totals.empty:
        return None
    rates = np.append(
        totals[measure] / totals["days"], totals[measure].sum() / totals["days"].sum()
    )
    return Usage(totals.index, np.array([0.0, 1.0]), rates[:, None])


def calendar_days() -> Usage:
    """The clock of a fleet that records no hours."""
    return Usage(pd.Index([], dtype="str"), np.array([0.0, 1.0]), np.ones((1, 1)))


def _monthly_usage(months: pd.DataFrame, measure: str) -> Usage:
    first, last = months["month"].min(), months["month"].max()
    edges = pd.date_range(first, last + pd.offsets.MonthBegin(), freq="MS")
    table = months.groupby(["asset", "month"])[measure].sum().unstack().reindex(columns=edges[:-1])
    rates = table.to_numpy(float) / np.diff(_days(edges))
    rates = np.where(np.isnan(rates), np.nanmean(rates, axis=1, keepdims=True), rates)
    return Usage(table.index, _days(edges), np.vstack([rates, rates.mean(0)]))


def _days(dates: pd.Series | pd.Timestamp | pd.DatetimeIndex) -> np.ndarray:
    return np.asarray((dates - pd.Timestamp(0)) / DAY, dtype=float)
