"""What `aeroprog check` says about installation records."""

import pandas as pd

from aeroprog.core.study import Audit
from aeroprog.errors import listing
from aeroprog.studies.part_removal.datasets.hindsight import hindsight_columns
from aeroprog.studies.part_removal.datasets.own import PartRecords
from aeroprog.studies.part_removal.problem.fleet import DAY, Fleet
from aeroprog.studies.part_removal.problem.splits import Split

FEW_REMOVALS = 30
GAP_DAYS = 183


def record_warnings(records: PartRecords) -> list[str]:
    fleet = records.fleet()
    rows, warnings = fleet.installations, []
    removed = rows["removed"].dropna().sort_values()
    if len(removed) > 1 and (removed == removed.max()).sum() > rows["removed"].isna().sum():
        warnings.append(
            f"More parts came off on {removed.max():%Y-%m-%d} than are still in service. If that "
            f"date means 'still installed', set dataset.still_installed={removed.max():%Y-%m-%d}."
        )
    if late := hindsight_columns(fleet):
        warnings.append(
            "These columns tell whether or when a part came off, so they cannot have been known "
            f"when it was fitted, and are not used: {listing(late)}."
        )
    if (overlaps := _overlapping_serials(fleet)).size:
        warnings.append(
            f"{len(overlaps):,} serials were fitted again before their removal was recorded, and "
            f"count as two parts meanwhile: {listing(overlaps, 5)}."
        )
    gaps = removed.diff() / DAY
    if gaps.max() > max(GAP_DAYS, 20 * gaps.mean()):
        warnings.append(
            f"No removal is on record in the {gaps.max():.0f} days before "
            f"{removed[gaps.idxmax()]:%Y-%m-%d}. If records are missing, set "
            "dataset.records_start to that date."
        )
    if fleet.utilisation is not None and (
        unknown := set(rows["asset"]) - set(fleet.utilisation["asset"])
    ):
        warnings.append(
            f"{len(unknown):,} aircraft have no utilisation, and use the fleet's: "
            f"{listing(sorted(unknown), 5)}."
        )
    return warnings


def audit(split: Split) -> Audit:
    """Usable removals by part number and split."""
    label = f"label_{split.task.headline}"
    removed = {
        "training": split.train.lives.query("cause != ''"),
        "validation": split.validation.parts.query(f"`{label}` == 1"),
        "test": split.test.query(f"`{label}` == 1"),
    }
    names = sorted(
        {*split.train.lives["part_number"].unique(), *split.test["part_number"].unique()}
    )
    counts = {
        f"{name}_removals": rows["part_number"].value_counts() for name, rows in removed.items()
    }
    usable = pd.DataFrame(counts).reindex(names).fillna(0).astype(int)
    few = [f"{len(rows)} in {name}" for name, rows in removed.items() if len(rows) < FEW_REMOVALS]
    notes = [f"Too few removals to conclude anything: {listing(few)}."] if few else []
    if unseen := sorted(set(names) - set(split.train.lives["part_number"].unique())):
        notes.append(
            f"{len(unseen):,} part numbers are absent from the training data: {listing(unseen, 5)}."
        )
    if lost := int(split.test[label].isna().sum()):
        notes.append(
            f"{lost:,} test rows were lost from view within the horizon, and have no label."
        )
    warnings = record_warnings(split.records) if split.records else []
    return Audit(usable.rename_axis("part_number").reset_index(), [*warnings, *notes])


def _overlapping_serials(fleet: Fleet) -> pd.Index:
    rows = fleet.installations.dropna(subset="installed")
    rows = rows.assign(until=rows["removed"].fillna(fleet.end + DAY)).sort_values(
        ["installed", "until"]
    )
    previous = rows.groupby(["part_number", "serial"])["until"].shift()
    return pd.Index(rows.loc[rows["installed"] < previous, "serial"].unique())
