"""Installation records, what was known of them on a date, and the usage clock."""

from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

DAY = pd.Timedelta(days=1)
YEAR_DAYS = 365.25
AGES = ("asset_age", "serial_age")
COLUMNS = ("part_number", "serial", "asset", "installed", "removed", "hours", "cycles")
ROW_ORDER = ["part_number", "serial", "removed", "installed", "asset"]
STALE_UTILISATION = 92 * DAY
NO_TAIL = "(no tail)"  # the asset of a row that names none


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
        """[assets]: the usage from `start` to `end`."""
        row = self.assets.get_indexer(pd.Index(assets))  # -1, the last row, for an unknown one
        return self._total(row, _days(end)) - self._total(row, _days(start))

    def _total(self, row: np.ndarray, day: np.ndarray) -> np.ndarray:
        """The usage from the first recorded day to `day`, which is negative before it."""
        lengths = np.diff(self.edges)
        flown = self.rates * lengths
        flown_before = flown.cumsum(1) - flown
        mean_rate = flown.sum(1) / lengths.sum()

        # A day past the records moves back into their last year, and the years between are added.
        year_length = lengths[-12:].sum()
        years = np.ceil((day - self.edges[-1]).clip(0) / year_length)
        day = day - years * year_length

        month = np.searchsorted(self.edges[1:-1], day, side="right")
        rate = np.where(day < self.edges[0], mean_rate[row], self.rates[row, month])
        total = flown_before[row, month] + rate * (day - self.edges[month])
        return total + years * flown[:, -12:].sum(1)[row]


def reporting_assets(fleet: Fleet) -> set[str]:
    """The aircraft whose utilisation reaches to about the end of the records."""
    months = fleet.utilisation
    if months is None:
        return set()
    is_recent = months["month"] + pd.offsets.MonthBegin() >= fleet.end - STALE_UTILISATION
    return set(months.loc[is_recent, "asset"].unique())


def usage_of(fleet: Fleet, measure: str) -> Usage | None:
    """Usage in "hours" or "cycles" from the monthly table, else from finished installations."""
    monthly = monthly_usage(fleet.utilisation, measure)
    return monthly or finished_usage(fleet.installations, measure)


def flying_plan(fleet: Fleet, date: pd.Timestamp) -> Usage | None:
    """The hours with the utilisation after `date` read as the plan, if there is any."""
    months = fleet.utilisation
    # A table that stops in the current month holds the hours to date, and no plan.
    if months is None or months["month"].max() < date:
        return None
    return monthly_usage(months, "hours")


def monthly_usage(months: pd.DataFrame | None, measure: str) -> Usage | None:
    """A month without a value counts at the aircraft's mean rate."""
    if months is None or not months[measure].gt(0).any():
        return None
    months = months.dropna(subset=measure)
    end = months["month"].max() + pd.offsets.MonthBegin()
    edges = pd.date_range(months["month"].min(), end, freq="MS")
    table = months.groupby(["asset", "month"])[measure].sum().unstack().reindex(columns=edges[:-1])
    rates = table.to_numpy(float) / np.diff(_days(edges))
    rates = _continued(rates)
    rates = np.where(np.isnan(rates), np.nanmean(rates, axis=1, keepdims=True), rates)
    return Usage(table.index, _days(edges), np.vstack([rates, rates.mean(0)]))


def finished_usage(installations: pd.DataFrame, measure: str) -> Usage | None:
    """Each aircraft's steady rate: the usage of its removed parts, over their days installed."""
    rows = installations.assign(days=(installations["removed"] - installations["installed"]) / DAY)
    rows = rows[(rows["days"] > 0) & (rows[measure] > 0)]
    if rows.empty:
        return None
    totals = rows.groupby("asset")[[measure, "days"]].sum()
    fleet_rate = totals[measure].sum() / totals["days"].sum()
    rates = np.append(totals[measure] / totals["days"], fleet_rate)
    return Usage(totals.index, np.array([0.0, 1.0]), rates[:, None])


def steady_usage(per_day: float) -> Usage:
    """One rate for every aircraft and day."""
    return Usage(pd.Index([], dtype="str"), np.array([0.0, 1.0]), np.full((1, 1), per_day))


def calendar_days() -> Usage:
    """The clock of a fleet that records no hours."""
    return steady_usage(1.0)


def _continued(rates: np.ndarray) -> np.ndarray:
    """[assets, months], in which an aircraft whose months end early repeats its last twelve.

    Otherwise one aircraft's plan would put all the others back at their lifetime mean.
    """
    month = np.arange(rates.shape[1])
    last = np.where(np.isnan(rates), -1, month).max(1, keepdims=True)
    years_past = np.ceil((month - last).clip(0) / 12).astype(int)
    source = month - 12 * years_past
    return np.where(source >= 0, np.take_along_axis(rates, source.clip(0), axis=1), np.nan)


def _days(dates: pd.Series | pd.Timestamp | pd.DatetimeIndex) -> np.ndarray:
    return np.asarray((dates - pd.Timestamp(0)) / DAY, dtype=float)
