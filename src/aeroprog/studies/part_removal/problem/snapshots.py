"""Two views of the records on a date: lives so far, and the parts then in service."""

import numpy as np
import pandas as pd

from aeroprog.errors import UserError
from aeroprog.studies.part_removal.problem.fleet import (
    AGES,
    DAY,
    YEAR_DAYS,
    Fleet,
    Usage,
    calendar_days,
    flying_plan,
    usage_of,
)

USAGE = ["hours", "cycles", "total_hours", "total_cycles", "earlier_removals"]
HISTORY = ["earlier_hours", "earlier_cycles", "earlier_removals"]


def fitted_features(fleet: Fleet) -> list[str]:
    """What is known of a part on the day it is fitted."""
    cycles = ["earlier_cycles"] if usage_of(fleet, "cycles") else []
    return ["earlier_hours", *cycles, "earlier_removals", *fleet.covariates]


def current_features(fleet: Fleet) -> list[str]:
    """The paper's features: usage and ages as they stand on the row's date."""
    return [*USAGE, *(f"{name}_now" if name in AGES else name for name in fleet.covariates)]


def is_dated(fleet: Fleet) -> bool:
    return bool(fleet.installations["installed"].notna().all())


def require_dates(fleet: Fleet) -> None:
    if not is_dated(fleet):
        raise UserError(
            "Some parts have hours but no installation date, and nothing says how fast hours are "
            "flown. Add a utilisation table, or give an aircraft's usual hours, as in "
            "dataset.hours_per_day=9."
        )


def clock_unit(fleet: Fleet) -> str:
    """What a part's age is counted in."""
    return "hours" if usage_of(fleet, "hours") else "days"


def has_clock(fleet: Fleet, unit: str) -> bool:
    """Whether these records can count ages in `unit`."""
    return unit == "days" or clock_unit(fleet) == unit


def lives(fleet: Fleet, date: pd.Timestamp, unit: str) -> pd.DataFrame:
    """Each installation as known on `date`, watched from `entry` to `exit` on the usage clock."""
    known = fleet.known_at(date)
    clock = _clock(known, unit)
    rows = _with_usage(known, clock, unit)
    rows = rows[~(rows["removed"] <= fleet.start)]
    entry = clock.between(rows["asset"], rows["installed"], fleet.start).clip(0)
    exit_ = clock.between(rows["asset"], rows["installed"], rows["removed"].fillna(date))
    return rows.assign(entry=entry, exit=np.maximum(exit_, entry))


def in_service(
    fleet: Fleet,
    date: pd.Timestamp,
    unit: str,
    horizons: dict[str, float],
    *,
    planned: bool = False,
) -> pd.DataFrame:
    """The parts installed on `date`, with `age`, usage `ahead_<horizon>` and its daily `rate`.

    Usage ahead repeats the last twelve months, since a past day's plan is not on record.
    With `planned`, utilisation after `date` is read as the plan.
    """
    known = fleet.known_at(date)
    clock = _clock(known, unit)
    rows = _with_usage(known, clock, unit)
    rows = rows[rows["removed"].isna()]
    rows = with_totals(rows, (date - rows["installed"]) / DAY)
    plan = clock
    if planned and unit == "hours":
        plan = flying_plan(fleet, date) or clock
    ahead = {
        f"ahead_{name}": plan.between(rows["asset"], date, date + days * DAY)
        for name, days in horizons.items()
    }
    longest = max(horizons, key=horizons.__getitem__)
    age = clock.between(rows["asset"], rows["installed"], date)
    return rows.assign(
        as_of=date, age=age, rate=ahead[f"ahead_{longest}"] / horizons[longest], **ahead
    )


def with_outcomes(parts: pd.DataFrame, fleet: Fleet, horizons: dict[str, float]) -> pd.DataFrame:
    """Add what followed, up to the longest horizon: `duration`, `cause` and `label_<horizon>`."""
    outcome = fleet.installations.loc[parts.index]
    days = (outcome["removed"].fillna(fleet.end) - parts["as_of"]) / DAY
    longest = max(horizons.values())
    cause = outcome["cause"].where(days <= longest, "")
    return with_labels(parts.assign(duration=days.clip(upper=longest), cause=cause), horizons)


def with_labels(parts: pd.DataFrame, horizons: dict[str, float]) -> pd.DataFrame:
    """1 if removed within the horizon, 0 if seen to outlast it, and NaN if lost from view."""
    labels = {}
    for name, days in horizons.items():
        removed = (parts["cause"] != "") & (parts["duration"] <= days)
        labels[f"label_{name}"] = removed.astype(float).where(removed | (parts["duration"] >= days))
    return parts.assign(**labels)


def with_history(rows: pd.DataFrame) -> pd.DataFrame:
    """Add each serial's usage and removals before this installation. Rows are in date order."""
    gone = rows["removed"].notna()
    own = rows[["hours", "cycles"]].fillna(0).mul(gone, axis=0).assign(removals=gone.astype(float))
    earlier = own.groupby([rows["part_number"], rows["serial"]]).cumsum() - own
    return rows.join(earlier.add_prefix("earlier_"))


def with_totals(rows: pd.DataFrame, days_installed: pd.Series) -> pd.DataFrame:
    """Add lifetime totals, and the ages after `days_installed`."""
    years = days_installed.fillna(0) / YEAR_DAYS
    return rows.assign(
        total_hours=rows["earlier_hours"] + rows["hours"],
        total_cycles=rows["earlier_cycles"] + rows["cycles"],
        **{f"{age}_now": rows[age] + years for age in AGES if age in rows},
    )


def _with_usage(known: Fleet, clock: Usage, unit: str) -> pd.DataFrame:
    """A row's own hours are not known until the part comes off, so the clock stands in."""
    rows = known.installations
    if unit == "days":  # hours recorded since training must not be added to days
        rows = rows.assign(hours=np.nan)
    until = rows["removed"].fillna(known.end)
    for measure, usage in {"hours": clock, "cycles": usage_of(known, "cycles")}.items():
        if usage is not None:
            estimate = usage.between(rows["asset"], rows["installed"], until)
            rows = rows.assign(**{measure: np.where(rows[measure].isna(), estimate, rows[measure])})
    return with_history(rows)


def _clock(known: Fleet, unit: str) -> Usage:
    clock = usage_of(known, "hours") if unit == "hours" else calendar_days()
    if clock is None:
        raise UserError(
            f"This model counts flight hours, and none are on record by {known.end:%Y-%m-%d}. "
            "Add a utilisation table, or an hours column for the removed parts."
        )
    return clock
