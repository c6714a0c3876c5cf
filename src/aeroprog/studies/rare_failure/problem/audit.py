"""What the records allow: usable failures per split, gaps, and reasons not to trust a result."""

import numpy as np

from aeroprog.core.study import Audit
from aeroprog.errors import listing
from aeroprog.maintenance.coverage import uncovered
from aeroprog.studies.rare_failure.datasets.own import LogRecords
from aeroprog.studies.rare_failure.problem.splits import MIN_FAILURES, Split
from aeroprog.studies.rare_failure.problem.timeline import DAY_S, Timeline, date_only

ENOUGH_FAILURES = 10  # in a split, for its scores to mean much
GAP_DAYS = 30


def audit(split: Split) -> Audit:
    logs, horizon, timeline, usable = split.records, split.horizon, split.timeline, split.usable
    if timeline is None:
        return Audit(usable)
    modelled = usable[usable.component.isin(split.components)]
    warnings = [*_coverage(timeline, logs), *_mismatches(timeline, logs)]
    if not timeline.by_leg and horizon.unit == "legs":
        warnings.append(f"There is no legs table, so the horizon is {horizon.length} days.")
    if len(left_out := usable.component.drop(modelled.index)) or usable.empty:
        warnings.append(
            f"Too few failures to train on (under {MIN_FAILURES} in the training period), so no "
            f"model for: {listing(left_out) or 'any component'}."
        )
    if len(thin := modelled.component[modelled.test < ENOUGH_FAILURES]):
        warnings.append(
            f"Too few failures to conclude anything (under {ENOUGH_FAILURES} in the test period) "
            f"for: {listing(thin)}."
        )
    return Audit(usable, warnings)


def _coverage(timeline: Timeline, logs: LogRecords) -> list[str]:
    """Records that found no step, gaps, and removals so close that their warnings overlap."""
    messages, removals, warnings = timeline.messages, timeline.removals, []
    if lost := len(logs.tables["messages"]) - int((messages.step >= 0).sum()):
        warnings.append(
            f"{lost:,} messages are not used: they lie outside the period, before their "
            "aircraft's first leg, or in a removal after its last."
        )
    if logs.train_start > logs.start:
        warnings.append(
            f"The removals begin long after the messages, so training starts with them, on "
            f"{logs.train_start:%Y-%m-%d}. Set dataset.records_start if none was missed before."
        )
    if late := len(logs.tables["removals"]) - len(removals):
        warnings.append(f"{late:,} removals are not used: they follow the end of the records.")
    if silent := sorted(set(timeline.assets) - set(messages.asset.unique())):
        warnings.append(f"No messages at all, so perhaps misspelt: {listing(silent)}.")
    if idle := int((~timeline.in_service(logs.settings.silence_days)).sum()):
        warnings.append(
            f"{idle:,} steps are not used: their aircraft had logged nothing for "
            f"over {logs.settings.silence_days:g} days (dataset.silence_days)."
        )
    fleet = np.unique(messages.time.to_numpy().astype("datetime64[D]"))
    for i in np.flatnonzero(np.diff(fleet).astype(int) > GAP_DAYS)[:5]:
        warnings.append(f"Gap: no aircraft logged a message between {fleet[i]} and {fleet[i + 1]}.")
    if twice := int((removals.groupby(["asset", "component"]).key.diff() < DAY_S).sum()):
        warnings.append(
            f"Overlap: {twice:,} removals come within a day of another of the same component."
        )
    return warnings


def _mismatches(timeline: Timeline, logs: LogRecords) -> list[str]:
    """Tables that are coarser, or cover less of the period, than the steps assume."""
    warnings, zone = [], logs.settings.timezone
    if timeline.by_leg and date_only(logs.tables["legs"].time, zone).mean() > 0.5:
        warnings.append(
            "The legs have no time of day, so an aircraft's legs of one day count as one leg, in "
            "the horizon too."
        )
    removed = timeline.removals.time[timeline.removals.time >= logs.start]
    return warnings + uncovered(removed, logs.train_start, logs.end, GAP_DAYS)
