"""New records beside a model's training data: what stops a forecast, and which parts it skips.

A fault in a whole column or table stops it. A fault in one part's data makes that part unknown.
"""

from collections.abc import Collection
from dataclasses import replace

import pandas as pd
from pandas.api.types import is_numeric_dtype

from aeroprog.errors import UserError, listing
from aeroprog.maintenance.coverage import QUIET_DAYS, require_recent_removals
from aeroprog.maintenance.profile import Profile
from aeroprog.studies.part_removal.datasets.own import PartRecords
from aeroprog.studies.part_removal.datasets.part_details import part_respellings
from aeroprog.studies.part_removal.problem import audit, snapshots
from aeroprog.studies.part_removal.problem.fleet import (
    AGES,
    DAY,
    NO_TAIL,
    Fleet,
    reporting_assets,
    usage_of,
)
from aeroprog.studies.part_removal.problem.splits import RemovalTask
from aeroprog.studies.part_removal.problem.training_values import TrainingValues, daily_usage
from aeroprog.tables.cells import key
from aeroprog.tables.findings import Findings

STALE_RECORDS = 183 * DAY
USAGE_FACTOR = 3  # a fleet's usual day does not change this much, but its unit may
# In widths of the training range. Fleets age, so values may well drift past its end.
FAR_FOR_MANY = 3
FAR_FOR_ONE = 10
MANY = 0.2
SHRUNK = 0.1  # of the training range, as when months become years


def as_trained(
    records: PartRecords,
    task: RemovalTask,
    part_numbers: Collection[str],
    as_of: pd.Timestamp | None,
) -> Fleet:
    """The records with the training data's columns and spelling of `part_numbers`.

    The installations gain `odd_value`: the column whose value the model cannot judge, or "".
    """
    fleet = records.fleet()
    date = fleet.end if as_of is None else as_of.normalize()
    snapshots.require_dates(fleet)
    if not records.end_is_given:
        rows = fleet.installations
        last_change = min(date, rows[["installed", "removed"]].max().max())
        require_recent_removals(rows["removed"], last_change, QUIET_DAYS)
    records.findings.warnings += audit.export_warnings(fleet)

    fleet = _with_trained_columns(fleet, task)
    fleet = _with_trained_spelling(fleet, part_numbers, records.findings)
    fleet = replace(fleet, installations=fleet.installations.assign(odd_value=""))
    if task.values is None:
        return fleet
    known = fleet.known_at(date)
    _refuse_other_usage(known, task, task.values)
    _refuse_other_units(known, task.values.numbers, part_numbers)
    records.findings.warnings += _unfamiliar_columns(known, task.values)
    return _without_odd_values(fleet, task.values.numbers)


def unknown_reasons(parts: pd.DataFrame, known: Fleet) -> pd.Series:
    """Why each part in service cannot be judged, or "". `known` is the fleet on their date."""
    odd = parts["odd_value"] != ""
    reasons = (parts["odd_value"] + " is unlike the training data").where(odd, "")
    return reasons.mask(_stale(parts["asset"], known), "stale data")


def _stale(assets: pd.Series, known: Fleet) -> pd.Series:
    """Whose utilisation stopped, or all if the fleet has recorded no change for half a year."""
    last_change = known.installations[["installed", "removed"]].max().max()
    stale = pd.Series(known.end - last_change > STALE_RECORDS, assets.index)
    if known.utilisation is None:
        return stale
    current = reporting_assets(known)
    if current:
        current.add(NO_TAIL)  # it flies at the fleet's rate
    return stale | ~assets.isin(current)


def _with_trained_columns(fleet: Fleet, task: RemovalTask) -> Fleet:
    rows = fleet.installations
    not_covariates = [*snapshots.HISTORY, "part_number"]
    trained = [name for name in task.fitted_features if name not in not_covariates]
    headers = {key(name): name for name in rows.columns}
    lacking = [name for name in trained if key(name) not in headers]
    if "earlier_cycles" in task.fitted_features and usage_of(fleet, "cycles") is None:
        lacking.append("cycles")
    if lacking:
        raise UserError(
            f"The model was trained with columns that these records lack: {listing(lacking)}. "
            "Add them."
        )
    columns = {name: rows[headers[key(name)]] for name in trained if name not in rows}
    return replace(fleet, installations=rows.assign(**columns), covariates=trained)


def _with_trained_spelling(fleet: Fleet, usual: Collection[str], findings: Findings) -> Fleet:
    changes = part_respellings(fleet.installations["part_number"], usual, findings)

    def respelled(table: pd.DataFrame) -> pd.DataFrame:
        return table.assign(part_number=table["part_number"].replace(changes))

    parts = None if fleet.parts is None else respelled(fleet.parts)
    return replace(fleet, installations=respelled(fleet.installations), parts=parts)


def _refuse_other_usage(known: Fleet, task: RemovalTask, values: TrainingValues) -> None:
    used = {"hours": task.unit == "hours", "cycles": "earlier_cycles" in task.fitted_features}
    for measure, trained in values.daily_usage.items():
        if not (used[measure] and trained):
            continue
        for table, now in daily_usage(known, measure).items():
            before = trained.get(table, max(trained.values()))
            if not 1 / USAGE_FACTOR < now / before < USAGE_FACTOR:
                raise UserError(
                    f"The {measure} in the table '{table}' come to {now:.3g} a day, but came to "
                    f"{before:.3g} in training. Give them in the same unit, or train again on "
                    "these records."
                )


def _refuse_other_units(known: Fleet, profile: Profile, part_numbers: Collection[str]) -> None:
    rows = known.installations.sort_values("installed")
    numbers = _numbers(rows, profile)
    numbers = numbers.mask(_is_sentinel(numbers, rows["serial"], profile))
    # Every part fitted to an ageing fleet lies past the training range, so ages are spared this.
    changed = profile.other_units(numbers.drop(columns=list(AGES), errors="ignore"), rows["asset"])
    far = profile.outside(numbers, FAR_FOR_MANY).sum()
    # A few part numbers may well cover a small part of the range.
    is_whole_fleet = set(part_numbers) <= set(rows["part_number"]) and len(rows) >= 100
    for name, column in numbers.items():
        width = profile.high[str(name)] - profile.low[str(name)]
        shrunk = is_whole_fleet and 0 < column.max() - column.min() < SHRUNK * width
        if name in changed or far[name] > MANY * column.count() or shrunk:
            raise UserError(
                f"{profile.contrast(column)}. Give it in the same unit, or train again on these "
                "records."
            )


def _without_odd_values(fleet: Fleet, profile: Profile) -> Fleet:
    """Blank each odd value, so that its part enters the plan as an ordinary one."""
    rows = fleet.installations.copy()
    numbers = _numbers(rows, profile)
    odd = _is_sentinel(numbers, rows["serial"], profile) | profile.outside(numbers, FAR_FOR_ONE)
    for name in numbers:
        rows[name] = numbers[name].mask(odd[name])
        rows["odd_value"] = rows["odd_value"].mask(odd[name], name)
    return replace(fleet, installations=rows)


def _is_sentinel(numbers: pd.DataFrame, serials: pd.Series, profile: Profile) -> pd.DataFrame:
    """[rows, columns]: the values that stand for "not recorded", such as -999, or an age of -1."""
    codes = profile.sentinels(numbers, serials)
    found = pd.DataFrame(index=numbers.index)
    for name, low in profile.low.items():
        found[name] = numbers[name].isin(codes.get(name, [])) | ((numbers[name] == -1) & (low >= 0))
    return found


def _numbers(rows: pd.DataFrame, profile: Profile) -> pd.DataFrame:
    for name in profile.low:
        if not is_numeric_dtype(rows[name]) and rows[name].notna().any():
            raise UserError(
                f"The column {name} held numbers in training, and now holds text. Correct it."
            )
    return rows[list(profile.low)].astype(float)


def _unfamiliar_columns(known: Fleet, values: TrainingValues) -> list[str]:
    """A model takes an empty cell, and a category that it never saw, for an average one."""
    rows = known.installations[known.installations["removed"].isna()]
    warnings = []
    for name in [*values.numbers.low, *values.levels]:
        cells = rows[name].dropna()
        if len(rows) and cells.empty:
            warnings.append(f"{name} is empty for every part in service, so no risk reflects it.")
    for name, levels in values.levels.items():
        cells = rows[name].dropna().astype("str").str.removesuffix(".0")
        new = sorted(level for level in cells.unique() if key(level) not in levels)
        if cells.isin(new).mean() > MANY:
            warnings.append(
                f"{cells.isin(new).sum():,} parts have a {name} that training never saw, so their "
                f"risk does not reflect it: {listing(new, 5)}. Use the earlier spelling, or train "
                "again."
            )
    return warnings
