"""The optional `utilisation` table, read into one row per aircraft and month."""

from typing import Literal

import pandas as pd

from aeroprog.errors import UserError, listing
from aeroprog.maintenance.dates import is_placeholder, usual_range
from aeroprog.studies.part_removal.datasets.installations import blank_cells
from aeroprog.tables.findings import Findings
from aeroprog.tables.layout import Layout
from aeroprog.tables.reader import Reader

RepeatedMonths = Literal["last", "sum"]
MissingMonths = Literal["parked", "flown"]

LAYOUT = Layout(
    {"asset": "id", "month": "month", "hours": "hours"},
    {"cycles": "number"},
    may_be_blank=("hours",),
    counted=True,  # two legs of one day may take equally long
)
MONTH_HOURS = 31 * 24
LOG_DAYS = 3  # a table with this many dates in a usual month is a log by day or by week
LATE_MONTHS = 3  # how far the export's own month may lie past its last installation or removal
WHOLE_MONTH = 0.9  # of the month before, per day
FEW_HOLES = 0.05  # of the calendar
_KEYS = ["asset", "month"]


def read_months(reader: Reader) -> pd.DataFrame:
    """The rows that can be true: asset, date (as written), month, hours and cycles."""
    rows = reader.table("utilisation").reindex(columns=["asset", "month", "hours", "cycles"])
    if rows["hours"].dropna().gt(MONTH_HOURS).mean() > 0.5:
        raise UserError(
            f"Most hours in the table 'utilisation' exceed the {MONTH_HOURS} that a month has. "
            "Give the hours flown in each month, not minutes or a running total."
        )
    # A late booking can put two months' flying into one.
    impossible = (rows["hours"] < 0) | (rows["hours"] > 2 * MONTH_HOURS)
    reason = "hours is negative, or more than two months have"
    rows["hours"] = blank_cells(reader, "utilisation", rows["hours"], impossible, reason)
    negative = rows["cycles"] < 0
    rows["cycles"] = blank_cells(
        reader, "utilisation", rows["cycles"], negative, "cycles is negative"
    )

    first, last = usual_range(rows["month"].mask(is_placeholder(rows["month"])))
    far = ~rows["month"].between(first, last)
    rows = reader.reject("utilisation", rows, far, "has a month far from all the others")
    return rows.assign(date=rows["month"], month=rows["month"].dt.to_period("M").dt.to_timestamp())


def settle_months(
    reader: Reader,
    rows: pd.DataFrame,
    repeated: RepeatedMonths | None,
    missing: MissingMonths | None,
    end: pd.Timestamp,
) -> pd.DataFrame:
    """One row for each aircraft and month whose hours are known. `end` is that of the records."""
    months = _one_row_a_month(reader, rows, repeated)
    months = _without_month_to_date(months, end, reader.findings)
    months = _with_parked_months(months, missing, end, reader.findings)
    return months.dropna(subset="hours").sort_values(_KEYS, ignore_index=True)


def _one_row_a_month(
    reader: Reader, rows: pd.DataFrame, repeated: RepeatedMonths | None
) -> pd.DataFrame:
    groups = rows.groupby(_KEYS, as_index=False)
    again = rows[rows.duplicated(_KEYS)]
    is_log = rows.groupby(_KEYS)["date"].nunique().median() >= LOG_DAYS
    if len(again) and repeated is None and not is_log:
        first = again.iloc[0]
        raise UserError(
            f"{len(again):,} rows repeat an aircraft's month, such as {first['asset']} in "
            f"{first['month']:%Y-%m} ({reader.place('utilisation', again.index[0])}). Set "
            "dataset.repeated_months=last if a later row revises an earlier one, or =sum if they "
            "add up."
        )
    if len(again):
        done = "the last row counts" if repeated == "last" else "the rows are added up"
        reader.findings.notes.append(
            f"utilisation: where an aircraft's month has several rows, {done}."
        )
    if repeated == "last":
        return groups[["hours", "cycles"]].last()
    return groups[["hours", "cycles"]].sum(min_count=1)


def _without_month_to_date(
    months: pd.DataFrame, end: pd.Timestamp, findings: Findings
) -> pd.DataFrame:
    """A table that stops about when the records do, on a short month, holds no plan."""
    if months.empty:
        return months
    last = months["month"].max()
    past_the_end = (last.to_period("M") - end.to_period("M")).n
    is_this_month = last.to_period("M") == pd.Timestamp.now().to_period("M")
    if not (0 <= past_the_end <= LATE_MONTHS or is_this_month):
        return months
    daily = months["hours"] / months["month"].dt.days_in_month
    latest = daily[months["month"] == last].groupby(months["asset"]).mean()
    before = daily[months["month"] == last - pd.offsets.MonthBegin()].groupby(months["asset"])
    usual = before.mean().reindex(latest.index).sum()
    if not 0 < latest.sum() < WHOLE_MONTH * usual:
        return months
    findings.notes.append(
        f"utilisation: {last:%Y-%m} has {latest.sum() / usual:.0%} of the month before, so it is "
        "taken for the month to date, and is not used."
    )
    return months[months["month"] < last]


def _with_parked_months(
    months: pd.DataFrame, missing: MissingMonths | None, end: pd.Timestamp, findings: Findings
) -> pd.DataFrame:
    """Add zeros for the absent months that mean "parked", as many exports list only flying.

    Unless `missing` says otherwise, a month means that when its aircraft has earlier and later
    ones, and other aircraft have it.
    """
    if months.empty:
        return months
    calendar = pd.date_range(months["month"].min(), months["month"].max(), freq="MS", name="month")
    listed = months.assign(listed=True).set_index(_KEYS)["listed"].unstack(fill_value=False)
    listed = listed.reindex(columns=calendar, fill_value=False)  # [aircraft, months]
    absent = ~listed & listed.cummax(axis=1)
    resumes = listed.iloc[:, ::-1].cummax(axis=1).iloc[:, ::-1]
    if missing is None:
        parked = absent & resumes & listed.any()
        _question_holes(calendar[~listed.any()], calendar, end, findings)
    else:
        parked = absent & (missing == "parked")

    zeros = parked.stack()
    zeros = zeros[zeros].index.to_frame(index=False)
    if zeros.empty:
        return months
    findings.notes.append(
        f"utilisation: {len(zeros):,} absent months of {zeros['asset'].nunique():,} aircraft count "
        f"as parked: {listing(zeros['asset'].unique(), 5)}. If they were flown, set "
        "dataset.missing_months=flown."
    )
    has_cycles = months["cycles"].notna().any()
    zeros = zeros.assign(hours=0.0, cycles=0.0 if has_cycles else float("nan"))
    return pd.concat([months, zeros])


def _question_holes(
    holes: pd.DatetimeIndex, calendar: pd.DatetimeIndex, end: pd.Timestamp, findings: Findings
) -> None:
    """A month that every aircraft lacks may be a closed season, or a hole in the export."""
    if holes.empty:
        return
    fault = f"The table 'utilisation' has no row at all for {listing(holes.strftime('%Y-%m'), 5)}."
    # A forecast repeats the last year, while a few earlier months barely move an age.
    if holes.max() >= end - pd.DateOffset(years=1) or len(holes) > FEW_HOLES * len(calendar):
        raise UserError(
            f"{fault} Set dataset.missing_months=parked if the fleet stood still, or =flown if "
            "the export lacks them."
        )
    findings.warnings.append(
        f"{fault} They count as flown. If the fleet stood still, set dataset.missing_months=parked."
    )
