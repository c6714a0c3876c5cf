"""Installation dates, worked back from the hours that each part has flown since."""

import numpy as np
import pandas as pd

from aeroprog.errors import UserError
from aeroprog.studies.part_removal.datasets.installations import Tables
from aeroprog.studies.part_removal.datasets.period import Period
from aeroprog.studies.part_removal.problem.fleet import (
    AGES,
    DAY,
    NO_TAIL,
    YEAR_DAYS,
    Usage,
    finished_usage,
    monthly_usage,
    steady_usage,
)
from aeroprog.tables.reader import Reader

SEARCH_STEPS = 15
LONGEST_DAYS = 2**SEARCH_STEPS - 1  # 90 years
MIN_ROWS = 20
MOST_OVERFILLED = 3  # an aircraft's positions do not shrink by this factor
OVERLAP_SLACK = 0.25  # of a life: the error that a rough rate of flying can put in its start


def with_installation_dates(
    reader: Reader,
    tables: Tables,
    months: pd.DataFrame | None,
    hours_per_day: float | None,
    period: Period,
) -> Tables:
    """The tables with a date in every row that has hours, if anything says how much is flown.

    Otherwise those rows stay undated, and only the paper's protocol can use them.
    """
    clocks = {
        "the utilisation": monthly_usage(months, "hours"),
        "dataset.hours_per_day": steady_usage(hours_per_day) if hours_per_day else None,
        "the rate of the dated rows": finished_usage(pd.concat(tables), "hours"),
    }
    usable = {source: clock for source, clock in clocks.items() if clock}
    source = next(iter(usable), None)
    dated = {}
    for name, rows in tables.items():
        undated = rows["installed"].isna()
        lost = undated & rows["hours"].isna()
        if source and undated.any():
            dates = installation_dates(rows[undated], usable[source], period.exported)
            rows = rows.assign(installed=rows["installed"].fillna(dates))
            lost = rows["installed"].isna()
            if dates.notna().any():
                reader.findings.notes.append(
                    f"{name}: {dates.count():,} installation dates are worked back from the hours "
                    f"since installation, through {source}. The hours of parts in service are "
                    f"taken as of {period.exported:%Y-%m-%d} (dataset.records_end)."
                )
        _refuse_if_most(name, rows, lost)
        reason = "has no installation date, and no usable hours to work one out from"
        dated[name] = _ages_as_fitted(name, reader.reject(name, rows, lost, reason))
    given = pd.concat(tables)
    if source and given.loc[given["removed"].notna(), "installed"].isna().mean() > 0.5:
        _refuse_impossible_history(pd.concat(dated.values(), ignore_index=True), period, source)
    return dated


def installation_dates(rows: pd.DataFrame, clock: Usage, exported: pd.Timestamp) -> pd.Series:
    """The day since which each row's aircraft has flown the row's `hours`, or NaT if none is.

    The hours end at the removal, or on the day `exported` for a part in service. Usage never
    falls, so a bisection finds the latest such day.
    """
    until = rows["removed"].fillna(exported).dt.normalize()

    def reaches(days: np.ndarray) -> np.ndarray:
        since = until - pd.to_timedelta(days + 0.5, "D")  # the half rounds to the nearest day
        return clock.between(rows["asset"], since, until) >= rows["hours"].to_numpy()

    fewest = np.zeros(len(rows), dtype=int)
    most = np.full(len(rows), LONGEST_DAYS)
    for _ in range(SEARCH_STEPS):
        middle = (fewest + most) // 2
        enough = reaches(middle)
        most = np.where(enough, middle, most)
        fewest = np.where(enough, fewest, middle + 1)
    return (until - pd.to_timedelta(most, "D")).where(reaches(most))


def _refuse_if_most(table: str, rows: pd.DataFrame, lost: pd.Series) -> None:
    """Either kind of row without the other would bend every risk."""
    removed = rows["removed"].notna()
    for kind, chosen in {"removed parts": removed, "parts in service": ~removed}.items():
        if lost[chosen].mean() > 0.5:
            raise UserError(
                f"In the table '{table}', most {kind} have no installation date, and no hours "
                "that could have been flown since one. Add the dates, or the hours since "
                "installation."
            )


def _refuse_impossible_history(rows: pd.DataFrame, period: Period, source: str) -> None:
    """Hours since new, or minutes, put the installations back to where they cannot have been."""
    rows = rows.sort_values("removed")
    previous = rows.groupby(["part_number", "serial"])["removed"].shift()
    life = rows["removed"].fillna(period.exported) - rows["installed"]
    overlaps = (previous - rows["installed"] > OVERLAP_SLACK * life)[previous.notna()]

    # Aircraft and part numbers that have left the fleet would raise the earlier count by right.
    now = rows[rows["removed"].isna()]
    stayed = rows["part_number"].isin(now["part_number"])
    stayed &= rows["asset"].isin([*now["asset"].unique(), NO_TAIL])
    then = stayed & (rows["installed"] <= period.start) & ~(rows["removed"] <= period.start)

    if len(overlaps) >= MIN_ROWS and overlaps.mean() > 0.5:
        fault = "most serials would have been fitted again before they came off"
    elif len(now) >= MIN_ROWS and then.sum() > MOST_OVERFILLED * len(now):
        fault = (
            f"over {MOST_OVERFILLED} times as many parts would have been in service on "
            f"{period.start:%Y-%m-%d} as at the end"
        )
    else:
        return
    raise UserError(
        f"By their hours and {source}, {fault}. Give the hours flown in each installation, not "
        "minutes or the time since new, and list every part in service."
    )


def _ages_as_fitted(table: str, rows: pd.DataFrame) -> pd.DataFrame:
    """The paper's `maintenance` gives ages on the day of removal."""
    if table != "maintenance":
        return rows
    years = ((rows["removed"] - rows["installed"]) / DAY / YEAR_DAYS).fillna(0)
    return rows.assign(**{age: rows[age] - years for age in AGES if age in rows})
