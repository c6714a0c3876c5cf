"""From records to a labelled, split task, and the audit of what that leaves."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from aeroprog.errors import UserError, listing, unknown
from aeroprog.settings import Horizon
from aeroprog.studies.rare_failure.datasets import Logs
from aeroprog.studies.rare_failure.features import Features, Steps, Task
from aeroprog.studies.rare_failure.labels import SPLITS, coming_failure, split
from aeroprog.studies.rare_failure.staleness import usual_silences
from aeroprog.studies.rare_failure.timeline import DAY, Timeline, date_only, lay_out, times_of
from aeroprog.study import Audit
from aeroprog.tables.reader import fold

MIN_FAILURES = 3  # in training data, for a component to get a model
ENOUGH_FAILURES = 10  # in a split, for its scores to mean much
MAX_COMPONENTS = 100
GAP_DAYS = 30


@dataclass
class Data:
    """A task, with the test steps and what is needed to describe a prediction."""

    task: Task
    test: np.ndarray
    features: Features
    assets: pd.Index
    time: np.ndarray  # (steps,)
    failure: np.ndarray  # (steps, components) the row of `removals` that a step precedes, or -1
    removals: pd.DataFrame
    silences: dict[str, float]  # days without records that are still ordinary


def prepare(logs: Logs, horizon: Horizon, leaky: bool) -> Data:
    if "sequences" in logs.tables:
        return _prepare_sequences(logs)
    timeline = lay_out(logs, logs.end, "legs" in logs.tables, guarded=not leaky)
    splits = split(timeline, logs, horizon, purged=not leaky)
    for name, rows in splits.items():
        if not len(rows):
            raise UserError(
                f"The {name} split has no step with {horizon} of records after it. Use a longer "
                "log or a shorter horizon.length, or move dataset.test_start."
            )
    components = _modelled(_usable_failures(timeline, logs, splits, horizon))
    if not components:
        raise UserError(
            f"No component has {MIN_FAILURES} failures in the training period, which ends on "
            f"{logs.validation_start:%Y-%m-%d}. `aeroprog check` shows the counts. "
            "Use a longer log."
        )
    if len(components) > MAX_COMPONENTS:
        raise UserError(
            f"{len(components)} components are over the limit of {MAX_COMPONENTS} for one run. "
            "Choose some with dataset.components=[A,B]."
        )
    features = Features.fit(timeline, logs, splits["train"], components)
    failure = np.stack([coming_failure(timeline, name, horizon) for name in components], 1)
    steps = features.steps(timeline, logs)
    task = Task(steps, components, failure >= 0, splits["train"], splits["validation"])
    silences = usual_silences(timeline, logs.validation_start)
    time, removals = times_of(timeline.keys), timeline.removals
    return Data(task, splits["test"], features, timeline.assets, time, failure, removals, silences)


def _prepare_sequences(logs: Logs) -> Data:
    """The toy series, where the one value of a step stands for its counts."""
    table = logs.tables["sequences"]
    asset, assets = pd.factorize(table.asset)
    first, size = np.searchsorted(asset, asset), len(table)
    counts = csr_array(table[["value"]].to_numpy(np.float32))
    steps = Steps(
        asset, first, counts, np.zeros((size, 1)), first[:, None], np.zeros((size, 0)), True
    )
    part = np.searchsorted([logs.validation_start, logs.test_start], table.time, "right")
    train, validation, test = (np.flatnonzero(part == number) for number in range(3))
    task = Task(steps, ["running sum"], table[["label"]].to_numpy(), train, validation)
    ends = table.assign(step=np.arange(size), component="running sum").groupby("asset").tail(1)
    failure = np.where(table.label, asset, -1)[:, None]
    features = Features(True, ["value"], task.components, [], [])
    return Data(task, test, features, assets, table.time.to_numpy(), failure, ends, {})


def _usable_failures(
    timeline: Timeline, logs: Logs, splits: dict[str, np.ndarray], horizon: Horizon
) -> pd.DataFrame:
    """By component, the failures that some step of each split precedes, and the other removals."""
    removals = timeline.removals
    present = {fold(name): name for name in sorted(removals.component.unique())}
    for name in logs.settings.components or ():
        if fold(name) not in present:
            raise unknown("component in the removals named", name, present.values())
    chosen = {fold(name) for name in logs.settings.components or present}
    rows = []
    for name in (name for folded, name in present.items() if folded in chosen):
        mine, row = removals.failure[removals.component == name], {"component": name}
        usable = {part: np.array([], int) for part in SPLITS}
        if mine.any():
            failure = coming_failure(timeline, name, horizon)
            usable = {
                part: np.unique(failure[steps][failure[steps] >= 0])
                for part, steps in splits.items()
            }
        row |= {part: len(found) for part, found in usable.items()}
        unusable = mine.sum() - len(np.unique(np.concatenate(list(usable.values()))))
        rows.append(row | {"unusable failures": unusable, "scheduled": (~mine).sum()})
    return pd.DataFrame(rows, columns=["component", *SPLITS, "unusable failures", "scheduled"])


def _modelled(usable: pd.DataFrame) -> list[str]:
    return list(usable.component[usable.train >= MIN_FAILURES])


def audit(logs: Logs, horizon: Horizon, leaky: bool) -> Audit:
    if "sequences" in logs.tables:
        return Audit(pd.DataFrame({"sequences": [logs.tables["sequences"].asset.nunique()]}))
    timeline = lay_out(logs, logs.end, "legs" in logs.tables, guarded=not leaky)
    splits = split(timeline, logs, horizon, purged=not leaky)
    usable = _usable_failures(timeline, logs, splits, horizon)
    modelled = usable[usable.component.isin(_modelled(usable))]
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


def _coverage(timeline: Timeline, logs: Logs) -> list[str]:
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
    days = removals.time.dt.floor("D").drop_duplicates().nlargest(11).tolist()
    if len(days) == 11 and logs.end - days[0] > 3 * (days[0] - days[-1]):
        warnings.append(
            f"The removals end long before the messages, on {days[0]:%Y-%m-%d}. If later ones "
            "are missing, the test scores are wrong: set dataset.records_end to that day."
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
    if twice := int((removals.groupby(["asset", "component"]).key.diff() < DAY).sum()):
        warnings.append(
            f"Overlap: {twice:,} removals come within a day of another of the same component."
        )
    return warnings


def _mismatches(timeline: Timeline, logs: Logs) -> list[str]:
    """Tables that are coarser, or cover less of the period, than the steps assume."""
    warnings, zone = [], logs.settings.timezone
    if timeline.by_leg and date_only(logs.tables["legs"].time, zone).mean() > 0.5:
        warnings.append(
            "The legs have no time of day, so an aircraft's legs of one day count as one leg, in "
            "the horizon too."
        )
    removed = timeline.removals.time[timeline.removals.time >= logs.start]
    if len(removed) > 1:
        first, last = removed.min(), removed.max()
        # At a steady rate, a wait of ten mean intervals has a chance of 1 in 22,000.
        longest = max(10 * ((last - first) / (len(removed) - 1)), pd.Timedelta(days=GAP_DAYS))
        for begin, end, setting in [(logs.start, first, "start"), (last, logs.end, "end")]:
            if end - begin > longest:
                warnings.append(
                    f"Gap: no removal between {begin:%Y-%m-%d} and {end:%Y-%m-%d}, so those steps "
                    f"all count as healthy. If the removals export does not cover that time, set "
                    f"dataset.records_{setting}."
                )
    return warnings
