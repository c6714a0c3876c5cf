"""What the records allow: usable failures per split, gaps, and reasons not to trust a result."""

import numpy as np

from aeroprog.core.study import Audit
from aeroprog.errors import listing
from aeroprog.maintenance.coverage import uncovered
from aeroprog.maintenance.dates import date_only
from aeroprog.studies.rare_failure.datasets.own import LogRecords
from aeroprog.studies.rare_failure.problem.splits import MIN_FAILURES, Split
from aeroprog.studies.rare_failure.problem.timeline import DAY_S, Timeline

ENOUGH_FAILURES = 10  # in a split, for its scores to mean much
GAP_DAYS = 30


def audit(split: Split) -> Audit:
    timeline = split.timeline
    if timeline is None:
        return Audit(split.usable)
    warnings = [
        *_too_few_failures(split),
        *_unused_records(timeline, split.records),
        *_gaps(timeline, split.records),
        *_coarse_records(timeline, split),
    ]
    return Audit(split.usable, warnings)


def _too_few_failures(split: Split) -> list[str]:
    usable = split.usable
    modelled = usable.component.isin(split.components)
    warnings = []
    if usable.empty or not modelled.all():
        warnings.append(
            f"Too few failures to train on (under {MIN_FAILURES} in the training period), so no "
            f"model for: {listing(usable.component[~modelled]) or 'any component'}."
        )
    thin = usable.component[modelled & (usable.test < ENOUGH_FAILURES)]
    if len(thin):
        warnings.append(
            f"Too few failures to conclude anything (under {ENOUGH_FAILURES} in the test period) "
            f"for: {listing(thin)}."
        )
    return warnings


def _unused_records(timeline: Timeline, logs: LogRecords) -> list[str]:
    warnings = []
    lost = len(logs.tables["messages"]) - (timeline.messages.step >= 0).sum()
    if lost:
        warnings.append(
            f"{lost:,} messages are not used: they lie outside the period, before their "
            "aircraft's first leg, or in a removal after its last."
        )
    if logs.train_start > logs.start:
        warnings.append(
            f"The removals begin long after the messages, so training starts with them, on "
            f"{logs.train_start:%Y-%m-%d}. Set dataset.records_start if none was missed before."
        )
    late = len(logs.tables["removals"]) - len(timeline.removals)
    if late:
        warnings.append(f"{late:,} removals are not used: they follow the end of the records.")
    idle = (~timeline.in_service(logs.settings.silence_days)).sum()
    if idle:
        warnings.append(
            f"{idle:,} steps are not used: their aircraft had logged nothing for "
            f"over {logs.settings.silence_days:g} days (dataset.silence_days)."
        )
    return warnings


def _gaps(timeline: Timeline, logs: LogRecords) -> list[str]:
    """Aircraft with no messages, and stretches in which the fleet has no messages or removals."""
    warnings = []
    silent = sorted(set(timeline.assets) - set(timeline.messages.asset.unique()))
    if silent:
        warnings.append(f"No messages at all, so perhaps misspelt: {listing(silent)}.")
    days = np.unique(timeline.messages.time.to_numpy().astype("datetime64[D]"))
    for i in np.flatnonzero(np.diff(days).astype(int) > GAP_DAYS)[:5]:
        warnings.append(f"Gap: no aircraft logged a message between {days[i]} and {days[i + 1]}.")
    removed = timeline.removals.time[timeline.removals.time >= logs.start]
    return warnings + uncovered(removed, logs.train_start, logs.end, GAP_DAYS)


def _coarse_records(timeline: Timeline, split: Split) -> list[str]:
    """Events that the steps cannot tell apart."""
    logs = split.records
    warnings = []
    if not timeline.by_leg and split.horizon.unit == "legs":
        warnings.append(f"There is no legs table, so the horizon is {split.horizon.length} days.")
    if timeline.by_leg and date_only(logs.tables["legs"].time, logs.settings.timezone).mean() > 0.5:
        warnings.append(
            "The legs have no time of day, so an aircraft's legs of one day count as one leg, in "
            "the horizon too."
        )
    twice = (timeline.removals.groupby(["asset", "component"]).key.diff() < DAY_S).sum()
    if twice:
        warnings.append(
            f"Overlap: {twice:,} removals come within a day of another of the same component."
        )
    return warnings
