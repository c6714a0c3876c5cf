"""What `aeroprog check` says about installation records."""

import pandas as pd

from aeroprog.core.study import Audit
from aeroprog.errors import listing
from aeroprog.maintenance.coverage import QUIET_DAYS, uncovered
from aeroprog.studies.part_removal.datasets.hindsight import hindsight_columns, tails_tell_removal
from aeroprog.studies.part_removal.datasets.own import PartRecords
from aeroprog.studies.part_removal.problem.fleet import DAY, NO_TAIL, Fleet, reporting_assets
from aeroprog.studies.part_removal.problem.splits import Split, watched_fleet

FEW_REMOVALS = 30
SHOWN_PART_NUMBERS = 15


def audit(split: Split) -> Audit:
    """Usable removals by part number and split."""
    label = f"label_{split.task.headline}"
    lives = split.train.lives
    removed = {
        "training": lives[lives["cause"] != ""],
        "validation": split.validation.parts[split.validation.parts[label] == 1],
        "test": split.test[split.test[label] == 1],
    }
    warnings = record_warnings(split.records) if split.records else []
    few = [f"{len(rows)} in {name}" for name, rows in removed.items() if len(rows) < FEW_REMOVALS]
    if few:
        warnings.append(f"Too few removals to conclude anything: {listing(few)}.")
    trained = set(lives["part_number"].unique())
    unseen = sorted(set(split.test["part_number"].unique()) - trained)
    if unseen:
        warnings.append(
            f"{len(unseen):,} part numbers are absent from the training data: {listing(unseen, 5)}."
        )
    lost = split.test[label].isna().sum()
    if lost:
        warnings.append(
            f"{lost:,} test rows were lost from view within the horizon, and have no label."
        )
    return Audit(_usable(removed, sorted([*trained, *unseen])), warnings)


def record_warnings(records: PartRecords) -> list[str]:
    """What may spoil training on these records."""
    fleet = watched_fleet(records)
    warnings = []
    if fleet.end < records.fleet().end:
        warnings.append(
            f"The removals end on {fleet.end:%Y-%m-%d}, long before the installations, so training "
            "ends there too. If none happened since, set "
            f"dataset.records_end={records.end:%Y-%m-%d}."
        )
    late = hindsight_columns(fleet)
    if late:
        warnings.append(
            "These columns tell whether or when a part came off, so they cannot have been known "
            f"when it was fitted, and are not used: {listing(late)}."
        )
    if tails_tell_removal(fleet):
        warnings.append(
            "Whether a row names its aircraft tells whether the part came off, so training flies "
            "every part at the fleet's rate."
        )
    gaps = uncovered(fleet.installations["removed"], fleet.start, fleet.end, QUIET_DAYS)
    return [*warnings, *export_warnings(fleet), *gaps]


def export_warnings(fleet: Fleet) -> list[str]:
    """What may spoil a prediction as well."""
    rows = fleet.installations
    warnings = []
    last = rows["removed"].max()
    if (rows["removed"] == last).sum() > max(1, rows["removed"].isna().sum()):
        warnings.append(
            f"More parts came off on {last:%Y-%m-%d} than are still in service. If that date "
            f"means 'still installed', set dataset.still_installed={last:%Y-%m-%d}."
        )
    overlaps = _overlapping_serials(fleet)
    if overlaps:
        warnings.append(
            f"{len(overlaps):,} serials were fitted again before their removal was recorded, and "
            f"count as two parts meanwhile: {listing(overlaps, 5)}."
        )
    return [*warnings, *_utilisation_warnings(fleet)]


def _utilisation_warnings(fleet: Fleet) -> list[str]:
    if fleet.utilisation is None:
        return []
    rows = fleet.installations
    listed = {*fleet.utilisation["asset"].unique(), NO_TAIL}
    warnings = []
    unlisted = sorted(set(rows["asset"].unique()) - listed)
    if unlisted:
        warnings.append(
            f"{len(unlisted):,} aircraft have no utilisation, and use the fleet's: "
            f"{listing(unlisted, 5)}."
        )
    in_service = set(rows.loc[rows["removed"].isna(), "asset"].unique())
    stopped = sorted((in_service & listed) - reporting_assets(fleet) - {NO_TAIL})
    if stopped:
        warnings.append(
            f"The utilisation of {len(stopped):,} aircraft ends early, so they are taken to fly "
            f"as before: {listing(stopped, 5)}. If they are parked, set "
            "dataset.missing_months=parked."
        )
    return warnings


def _usable(removed: dict[str, pd.DataFrame], part_numbers: list[str]) -> pd.DataFrame:
    """A row for each of the part numbers with most removals, and one for all the others."""
    counts = {
        f"{name}_removals": rows["part_number"].value_counts() for name, rows in removed.items()
    }
    usable = pd.DataFrame(counts).reindex(part_numbers).fillna(0).astype(int)
    if len(usable) > SHOWN_PART_NUMBERS + 1:
        busiest = usable.sum(axis=1).nlargest(SHOWN_PART_NUMBERS).index
        others = usable.drop(busiest)
        usable = usable.loc[busiest]
        usable.loc[f"{len(others):,} others"] = others.sum()
    return usable.rename_axis("part_number").reset_index()


def _overlapping_serials(fleet: Fleet) -> list[str]:
    rows = fleet.installations.dropna(subset="installed")
    rows = rows.assign(until=rows["removed"].fillna(fleet.end + DAY))
    rows = rows.sort_values(["installed", "until"])
    previous = rows.groupby(["part_number", "serial"])["until"].shift()
    return sorted(rows.loc[rows["installed"] < previous, "serial"].unique())
