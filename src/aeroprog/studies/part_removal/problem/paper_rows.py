"""The rows of the paper's protocol: one export, in which a row's label is its table."""

import pandas as pd

from aeroprog.studies.part_removal.problem import snapshots
from aeroprog.studies.part_removal.problem.fleet import DAY, ROW_ORDER, Fleet


def export_rows(fleet: Fleet, date: pd.Timestamp, unit: str) -> pd.DataFrame:
    """A row per installation: a removed part as on its removal date, the others as on `date`."""
    if snapshots.is_dated(fleet):
        rows = snapshots.lives(fleet, date, unit)
    else:
        rows = snapshots.with_history(fleet.installations.sort_values(ROW_ORDER))
    rows = rows.assign(
        as_of=rows["removed"].fillna(date), label_export=(rows["cause"] != "").astype(float)
    )
    rows = snapshots.with_totals(rows, (rows["as_of"] - rows["installed"]) / DAY)
    return from_new(rows, rows["hours"]).assign(ahead_export=rows["hours"])


def from_new(rows: pd.DataFrame, duration: pd.Series) -> pd.DataFrame:
    """Rows that are watched, and forecast, from age zero."""
    return rows.assign(entry=0.0, exit=duration, duration=duration, age=0.0, rate=1.0)


def advanced(parts: pd.DataFrame, horizon: str, days: float) -> pd.DataFrame:
    """Parts in service as an export would show them `days` later, if they stayed on."""
    hours = parts["hours"] + parts[f"ahead_{horizon}"]
    cycles = parts["cycles"] * hours / parts["hours"].where(parts["hours"] > 0)
    later = parts.assign(hours=hours, cycles=cycles, age=0.0, ahead_export=hours)
    return snapshots.with_totals(later, (parts["as_of"] - parts["installed"]) / DAY + days)
