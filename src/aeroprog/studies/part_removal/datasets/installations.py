"""The tables of either layout, read into rows of installations that can be true."""

from collections.abc import Sequence

import pandas as pd

from aeroprog.errors import UserError, listing
from aeroprog.maintenance.coverage import ends_early
from aeroprog.maintenance.dataset import DatedDataset
from aeroprog.maintenance.dates import is_placeholder
from aeroprog.studies.part_removal.datasets import serials
from aeroprog.studies.part_removal.datasets.covariates import covariate_name
from aeroprog.studies.part_removal.problem.fleet import DAY, NO_TAIL, YEAR_DAYS
from aeroprog.tables.cells import key
from aeroprog.tables.layout import Kind, Layout
from aeroprog.tables.reader import Reader

Tables = dict[str, pd.DataFrame]  # by the reader's name for each, so that a row keeps its line

PAPER_COVARIATES = ["asset_type", "asset_age", "serial_age", "condition"]
MOST_HOURS_A_DAY = 48  # late bookings and dates without a time can put a short life above 24
LONE_ROW_DAYS = 60
LONE_INSTALLATION = 50 * YEAR_DAYS * DAY  # an original part may be far older than the rest

_PAPER_REQUIRED: dict[str, Kind] = {"PN": "id", "SN": "id", "DATE": "time", "SN_FH": "hours"}
_PAPER_OPTIONAL: dict[str, Kind] = {
    "AC": "id",
    "SN_FC": "number",
    "AC_TYPE": "id",
    "AC_AGE": "number",
    "SN_AGE": "number",
    "CONDITION": "id",
    "POSITION": "any",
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
    "REASON_CATEGORY": "reason",
    "INSTALL_DATE": "installed",
}


def layouts(covariates: Sequence[str]) -> dict[str, Layout]:
    """The three tables that hold installations. A named covariate is mapped like any column."""
    named: dict[str, Kind] = dict.fromkeys(covariates, "any")
    paper_columns = {key(name) for name in [*_PAPER_OPTIONAL, *PAPER_COVARIATES]}
    paper_optional = _PAPER_OPTIONAL | {
        name: kind for name, kind in named.items() if key(name) not in paper_columns
    }
    optional: dict[str, Kind] = {
        "asset": "id",
        "installed": "time",
        "reason": "id",
        "hours": "hours",
        "cycles": "number",
    }
    if "position" not in map(key, named):
        optional["position"] = "any"
    return {
        "installations": Layout(
            {"part_number": "id", "serial": "id", "removed": "time"},
            optional | named,
            may_be_blank=("serial", "removed"),
            others="any",
            keeps_repeats=True,
        ),
        "installed": Layout(
            _PAPER_REQUIRED, paper_optional, may_be_blank=("SN",), keeps_repeats=True
        ),
        "maintenance": Layout(
            _PAPER_REQUIRED,
            paper_optional | {"REASON_CATEGORY": "id", "INSTALL_DATE": "time"},
            may_be_blank=("SN",),
            keeps_repeats=True,
        ),
    }


def read_installations(reader: Reader, still_installed: pd.Timestamp | None) -> Tables:
    rows = reader.table("installations")
    if "installed" not in rows and "hours" not in rows:
        raise UserError(
            "The table 'installations' has no column 'installed', and no 'hours' to work it out "
            f"from. Found: {listing(rows.columns, 30)}. "
            "Map one with dataset.tables.installations.columns.installed=NAME."
        )
    if still_installed is not None:
        still_on = rows["removed"].dt.normalize() == still_installed.normalize()
        rows["removed"] = rows["removed"].mask(still_on)
    unreal = _in_future(rows["removed"]) | is_placeholder(rows["removed"])
    if unreal.any():
        first = reader.place("installations", rows.index[unreal][0])
        reader.findings.notes.append(
            f"installations: {unreal.sum():,} removal dates are placeholders or lie in the future, "
            f"so those parts count as in service. The first is {first}."
        )
    rows["removed"] = rows["removed"].mask(unreal)
    return {"installations": _with_every_column(reader, "installations", rows)}


def read_paper_tables(reader: Reader) -> Tables:
    """DATE is the installation in one table and the removal in the other."""
    tables = {}
    for name, date in {"installed": "installed", "maintenance": "removed"}.items():
        rows = reader.table(name).rename(columns=_PAPER_NAMES | {"DATE": date})
        tables[name] = _with_every_column(reader, name, rows)
    return tables


def drop_impossible(reader: Reader, tables: Tables, dataset: DatedDataset) -> Tables:
    """Leave out the rows, and the cells, that cannot be true. Each is rejected with its line."""
    tables = {name: _possible_dates(reader, name, rows) for name, rows in tables.items()}
    tables = _without_lone_dates(reader, tables, dataset)
    tables = {name: _possible_usage(reader, name, rows) for name, rows in tables.items()}
    return _without_repeats(reader, tables)


def blank_cells(
    reader: Reader, table: str, cells: pd.Series, bad: pd.Series, reason: str
) -> pd.Series:
    """A column without its `bad` cells. Their rows still tell what happened."""
    reader.reject(table, cells.to_frame(), bad, f"{reason}: only that cell is left out")
    return cells.mask(bad)


def _with_every_column(reader: Reader, table: str, rows: pd.DataFrame) -> pd.DataFrame:
    if "asset" not in rows:
        column = "asset" if table == "installations" else "AC"
        reader.findings.warnings.append(
            f"{table} has no column '{column}', so its parts fly at the fleet's rate. If it has "
            f"tails, map them with dataset.tables.{table}.columns.{column}=NAME."
        )
    elif rows["asset"].hasnans:
        reader.findings.notes.append(
            f"{table}: {rows['asset'].isna().sum():,} rows name no aircraft, and fly at the "
            "fleet's rate."
        )
    dates = rows["removed" if "removed" in rows else "installed"].dtype
    kinds = {
        "asset": "str",
        "installed": dates,
        "removed": dates,
        "reason": "str",
        "hours": float,
        "cycles": float,
    }
    absent = {name: pd.Series(None, rows.index, kinds[name]) for name in kinds if name not in rows}
    rows = rows.assign(**absent).fillna({"asset": NO_TAIL}).rename(columns=covariate_name)
    return rows.loc[:, ~rows.columns.duplicated()]


def _possible_dates(reader: Reader, table: str, rows: pd.DataFrame) -> pd.DataFrame:
    ahead = _in_future(rows["installed"]) | _in_future(rows["removed"])
    rows = reader.reject(table, rows, ahead, "its date lies in the future")

    # Among older dates, 1970-01-01 is a real one.
    placeholder = is_placeholder(rows["installed"])
    real = rows["installed"].mask(placeholder)
    unknown = placeholder & ~(rows["installed"] >= real.min())
    unknown |= rows["installed"] < real.quantile(0.01, "higher") - LONE_INSTALLATION
    reason = "installed is a placeholder, or decades before the others"
    rows = rows.assign(installed=blank_cells(reader, table, rows["installed"], unknown, reason))

    # By the day: a removal often has no time of day where its installation has one.
    backwards = rows["removed"].dt.normalize() < rows["installed"].dt.normalize()
    shared = rows.loc[backwards, "removed"].value_counts()
    if len(shared) and shared.max() > max(2, len(rows) / 20):  # as 31-Dec-99 is, meaning 9999
        day = f"{shared.idxmax():%Y-%m-%d}"
        raise UserError(
            f"In the table '{table}', {shared.max():,} parts are removed on {day}, before they "
            f"were installed. If that date means in service, set dataset.still_installed={day}."
        )
    return reader.reject(table, rows, backwards, "removed before it was installed")


def _without_lone_dates(reader: Reader, tables: Tables, dataset: DatedDataset) -> Tables:
    """One mistyped year would move the start or the end of the records."""
    last_events = {name: rows["removed"].fillna(rows["installed"]) for name, rows in tables.items()}
    middle = pd.concat(last_events).median()
    dates = {}
    for name, rows in tables.items():
        # A part that was fitted long ago and is still in service bounds nothing.
        bounding = rows["removed"].notna() | (rows["installed"] >= middle)
        dates[name] = last_events[name].where(bounding).to_frame("time")
    sound = dataset.with_sound_dates(reader, dates)
    tables = {name: rows.loc[sound[name].index] for name, rows in tables.items()}

    # A true removal comes with its replacement, so a shorter wait sets a single row apart.
    times = pd.concat([table["time"] for table in sound.values()]).dropna().sort_values()
    if dataset.records_end is None and ends_early(times.iloc[:-1], times.max(), LONE_ROW_DAYS):
        reason = f"has a date far from all the others (to {times.iloc[-2]:%Y-%m-%d})"
        for name, rows in tables.items():
            tables[name] = reader.reject(name, rows, sound[name]["time"] == times.max(), reason)
    return tables


def _possible_usage(reader: Reader, table: str, rows: pd.DataFrame) -> pd.DataFrame:
    days = (rows["removed"] - rows["installed"]) / DAY
    too_many = rows["hours"] > MOST_HOURS_A_DAY * (days + 1)
    if too_many[days.notna() & rows["hours"].notna()].mean() > 0.5:
        raise UserError(
            f"Most hours in the table '{table}' are more than fit between installation and "
            "removal. Give the hours flown in that installation, not minutes or the time since "
            "new, or leave them out with dataset.ignored_columns=[hours]."
        )
    hours = blank_cells(reader, table, rows["hours"], too_many, "hours do not fit in its dates")
    return rows.assign(
        hours=blank_cells(reader, table, hours, hours < 0, "hours is negative"),
        cycles=blank_cells(reader, table, rows["cycles"], rows["cycles"] < 0, "cycles is negative"),
    )


def _without_repeats(reader: Reader, tables: Tables) -> Tables:
    """Rows that look alike are one installation, unless they have no serial to prove it."""
    together = pd.concat(tables)
    anonymous = serials.unserialised(together)
    repeated = serials.repeats(together) & ~anonymous
    together["serial"] = serials.numbered(together, anonymous)
    if anonymous.any():
        reader.findings.notes.append(
            f"{anonymous.sum():,} rows have no serial, or one that many parts share. Each counts "
            "as a part of its own, even where rows look alike."
        )
    kept = {}
    for name, rows in tables.items():
        own = together.index.get_level_values(0) == name
        rows = rows.assign(serial=together["serial"].array[own])
        repeats = repeated[own].set_axis(rows.index)
        reason = "repeats another row's part, aircraft, position and dates"
        kept[name] = reader.reject(name, rows, repeats, reason)
    return kept


def _in_future(dates: pd.Series) -> pd.Series:
    """A plan, a placeholder or a typing error, any of which would move the end of the records."""
    return dates > pd.Timestamp.now() + DAY  # the day allows for time zones
