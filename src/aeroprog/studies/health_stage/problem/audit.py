"""What the records allow: usable removals per split, gaps, and reasons not to trust a result."""

import pandas as pd

from aeroprog.core.study import Audit
from aeroprog.errors import listing
from aeroprog.maintenance.coverage import uncovered
from aeroprog.studies.health_stage.datasets.records import StageRecords
from aeroprog.studies.health_stage.problem.lives import elapsed
from aeroprog.studies.health_stage.problem.splits import Split, scoreable
from aeroprog.studies.health_stage.problem.stages import Stages

FEW_REMOVALS = 10


def usable(split: Split) -> pd.DataFrame:
    """Per split, the readings whose stage can be scored, and the removals that they precede."""
    parts = {
        "training": (split.train.rows, None),
        "validation": (split.validation.rows, split.test_start),
        "test": (split.history.rows[split.is_test], split.records.end),
    }
    counts = []
    for name, (rows, end) in parts.items():
        stage = scoreable(rows, split.stages, end)["stage"]
        counts.append(
            {
                "split": name,
                "assets": rows["asset"].nunique(),
                "lives": rows["life"].nunique(),
                "readings": len(rows),
                "with a stage": stage.count(),
                "stages seen": stage.nunique(),
                "removals": rows.loc[stage.fillna(0) > 0, "life"].nunique(),
            }
        )
    return pd.DataFrame(counts)


def shortfall(counts: pd.DataFrame, stages: Stages) -> str | None:
    """Why no model can be trained and tested on the `usable` counts, if so."""
    train, validation, test = counts.to_dict("records")
    if not train["assets"] or not validation["assets"]:
        return "Two or more assets need readings before the test data, so that one can validate."
    if not train["removals"]:
        return (
            "No unscheduled removal follows a training reading. Check the assets' names in both "
            "tables, dataset.components and dataset.scheduled_reasons."
        )
    if test["stages seen"] < 2:
        return (
            f"The test data cannot be scored: a stage takes {stages.reach:g} {stages.unit} to be "
            "known, and under two stages are. Add records, raise dataset.test_share or lower "
            "horizon.length."
        )
    return None


def audit(split: Split) -> Audit:
    counts = usable(split)
    problem = shortfall(counts, split.stages)
    warnings = [problem] if problem else []
    if split.hindsight:
        warnings.append(
            f"These columns tell when the removal comes, so they are not used: "
            f"{listing(split.hindsight)}. If one was really measured at the time, name it in "
            "dataset.trusted_indicators."
        )
    # Where the held-out fifth has few removals, choices are made on folds of the training data.
    removals = counts.set_index("split")["removals"]
    warnings += [
        f"The {name} data has {removals[name]} usable removals: too few to conclude anything."
        for name in ("training", "test")
        if removals[name] < FEW_REMOVALS
    ]
    return Audit(counts, warnings + _gaps(split.records, split.stages))


def _gaps(records: StageRecords, stages: Stages) -> list[str]:
    """Assets and stretches of time that one table has and the other lacks."""
    readings = records.tables["readings"]
    log = records.tables["removals"]
    warnings = []
    strangers = sorted(set(log["asset"]) - set(readings["asset"]))
    if strangers:
        warnings.append(f"These assets have removals but no readings: {listing(strangers)}.")
    gaps = elapsed(readings.groupby("asset")["time"].diff()) > stages.length
    if gaps.any():
        warnings.append(
            f"{gaps.sum():,} gaps between readings are longer than a stage, "
            f"on {listing(readings.loc[gaps, 'asset'].unique(), 5)}."
        )
    if records.end is not None:
        times = readings["time"]
        warnings += uncovered(log["time"], times.min(), times.max(), stages.length)
    return warnings
