"""The tables of either layout, read into one table of installations and one of utilisation."""

import numpy as np
import pandas as pd

from aeroprog.errors import UserError, listing
from aeroprog.studies.part_removal.problem.fleet import AGES, DAY, YEAR_DAYS, spelled_like
from aeroprog.tables.layout import Kind, Layout
from aeroprog.tables.reader import Reader

MONTH_HOURS = 31 * 24
_PAPER_REQUIRED: dict[str, Kind] = {
    "PN": "id",
    "SN": "id",
    "AC": "id",
    "DATE": "time",
    "SN_FH": "hours",
}
_PAPER_OPTIONAL: dict[str, Kind] = {
    "SN_FC": "number",
    "AC_TYPE": "id",
    "AC_AGE": "number",
    "SN_AGE": "number",
    "CONDITION": "id",
}
_PAPER_NAMES = {
    "PN": "part_number",
    "SN": "serial",
    "AC": "asset",
    "SN_FH": "hours",
    "SN_FC": "cycles",
    "AC_TYPE": "asset_type",
    "AC_AGE": "asset_age",
    "SN_AGE": "serial_age",
    "CONDITION": "condition",
    "REASON_CATEGORY": "reason",
    "INSTALL_DATE": "installed",
}
LAYOUTS = {
    "installations": Layout(
        {
            "part_number": "id",
            "serial": "id",
            "asset": "id",
            "installed": "time",
            "removed": "time",
        },
        {"reason": "id", "hours": "hours", "cycles": "number"},
        may_be_blank=("removed",),
        others="any",
    ),
    "installed": Layout(_PAPER_REQUIRED, _PAPER_OPTIONAL),
    "maintenance": Layout(
        _PAPER_REQUIRED, _PAPER_OPTIONAL | {"REASON_CATEGORY": "id", "INSTALL_DATE": "time"}
    ),
    "utilisation": Layout({"asset": "id", "month": "time", "hours": "hours"}, {"cycles": "number"}),
}


def read_installations(reader: Reader, exported: pd.Timestamp | None) -> pd.DataFrame:
    rows = reader.table("installations")
    if exported is not None:
        rows["removed"] = rows["removed"].mask(
            rows["removed"].dt.normalize() == exported.normalize()
        )
    if (ahead := _in_future(rows["removed"])).any():
        reader.findings.notes.append(
            f"installations: {ahead.sum():,} removal dates lie in the future, so those parts count "
            f"as in service: lines {listing(rows.index[ahead], 5)}."
        )
    return _sound(reader, "installations", rows.assign(removed=rows["removed"].mask(ahead)))


def read_paper_tables(reader: Reader) -> pd.DataFrame:
    """DATE is the installation in one table and the removal in the other. Ages are on that date."""
    installed = reader.table("installed").rename(columns=_PAPER_NAMES | {"DATE": "installed"})
    removed = reader.table("maintenance").rename(columns=_PAPER_NAMES | {"DATE": "removed"})
    if "installed" in removed and removed["installed"].notna().any():
        removed = reader.reject(
            "maintenance", removed, removed["installed"].isna(), "INSTALL_DATE is empty"
        )
        years = (removed["removed"] - removed["installed"]) / DAY / YEAR_DAYS
        removed = removed.assign(**{age: removed[age] - years for age in AGES if age in removed})
    else:
        removed["installed"] = pd.Series(pd.NaT, removed.index, installed["installed"].dtype)
    installed["removed"] = pd.Series(pd.NaT, installed.index, removed["removed"].dtype)
    tables = [_sound(reader, "installed", installed), _sound(reader, "maintenance", removed)]
    return pd.concat(tables, ignore_index=True)


def _sound(reader: Reader, table: str, rows: pd.DataFrame) -> pd.DataFrame:
    ahead = _in_future(rows["installed"]) | _in_future(rows["removed"])
    rows = reader.reject(table, rows, ahead, "its date lies in the future")
    # By the day: a removal often has no time of day where its installation has one.
    backwards = rows["removed"].dt.normalize() < rows["installed"].dt.normalize()
    rows = _no_negatives(
        reader, table, reader.reject(table, rows, backwards, "removed before it was installed")
    )
    same = rows.duplicated(["part_number", "serial", "asset", "installed", "removed"])
    return reader.reject(table, rows, same, "repeats an earlier row's part, aircraft and dates")


def _in_future(dates: pd.Series) -> pd.Series:
    """A plan, a placeholder or a typing error, any of which would move the end of the records."""
    return dates > pd.Timestamp.now() + DAY  # the day allows for time zones


def read_utilisation(reader: Reader, assets: pd.Series) -> pd.DataFrame:
    """With the aircraft spelled as in `assets`."""
    months = _no_negatives(reader, "utilisation", reader.table("utilisation"))
    if months["hours"].gt(MONTH_HOURS).mean() > 0.5:
        raise UserError(
            f"Most hours in the table 'utilisation' exceed the {MONTH_HOURS} that a month has. "
            "Give the hours flown in each month, not minutes or a running total."
        )
    # A late booking can put two months' flying into one.
    impossible = months["hours"] > 2 * MONTH_HOURS
    months = reader.reject("utilisation", months, impossible, "has more hours than two months")
    # In UTC, a month that starts east of Greenwich starts on the last day of the one before.
    local = months["month"] + pd.Timedelta(hours=14)
    return months.assign(
        asset=spelled_like(months["asset"], assets.unique()),
        month=local.dt.to_period("M").dt.to_timestamp(),
        cycles=months.get("cycles", np.nan),
    )


def _no_negatives(reader: Reader, table: str, rows: pd.DataFrame) -> pd.DataFrame:
    for name in rows.columns.intersection(["hours", "cycles"]):
        rows = reader.reject(table, rows, rows[name] < 0, f"{name} is negative")
    return rows
