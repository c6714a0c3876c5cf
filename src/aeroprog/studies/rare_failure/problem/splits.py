"""Which steps precede a failure, and which split each step belongs to."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pandas as pd

from aeroprog.errors import UserError, unknown
from aeroprog.settings import Horizon
from aeroprog.studies.rare_failure.datasets.own import LogRecords
from aeroprog.studies.rare_failure.problem.timeline import DAY_S, Timeline, keys_of, lay_out
from aeroprog.tables.reader import fold

SPLITS = ("train", "validation", "test")
MIN_FAILURES = 3  # in training data, for a component to get a model


@dataclass(frozen=True)
class Split:
    """The records as steps, and the steps of each split."""

    records: LogRecords
    horizon: Horizon
    timeline: Timeline | None  # the toy series has none
    steps: dict[str, np.ndarray]  # the step numbers of each of SPLITS
    usable: pd.DataFrame  # failures by component and split

    @property
    def components(self) -> list[str]:
        """Those with enough failures to train on."""
        return list(self.usable.component[self.usable.train >= MIN_FAILURES])


def split(logs: LogRecords, horizon: Horizon, paper: bool) -> Split:
    """Under the `paper`'s protocol, labels cross the cuts and a removal's messages precede it."""
    if "sequences" in logs.tables:
        return _split_sequences(logs, horizon)
    timeline = lay_out(logs, logs.end, "legs" in logs.tables, guarded=not paper)
    steps = split_steps(timeline, logs, horizon, purged=not paper)
    return Split(logs, horizon, timeline, steps, _usable_failures(timeline, logs, steps, horizon))


def _split_sequences(logs: LogRecords, horizon: Horizon) -> Split:
    """The toy series, whose rows are its steps."""
    table = logs.tables["sequences"]
    part = np.searchsorted([logs.validation_start, logs.test_start], table.time, "right")
    steps = {name: np.flatnonzero(part == number) for number, name in enumerate(SPLITS)}
    return Split(logs, horizon, None, steps, pd.DataFrame({"sequences": [table.asset.nunique()]}))


def coming_failure(timeline: Timeline, component: str, horizon: Horizon) -> np.ndarray:
    """For each step, the position in `timeline.removals` of the next failure in reach, or -1.

    Without legs a step is a day, so either unit counts whole days after the step's own.
    """
    removals = timeline.removals
    mine = (removals.component == component) & removals.failure & (removals.step >= 0)
    failures = np.append(np.flatnonzero(mine), -1)
    following = failures[np.searchsorted(removals.step[mine], np.arange(len(timeline.keys)))]
    due = np.append(removals.key, 0)[following]
    reach = _reach(timeline, horizon)
    within = due <= reach if timeline.by_leg else due < reach
    return np.where((following >= 0) & within, following, -1)


def split_steps(
    timeline: Timeline, logs: LogRecords, horizon: Horizon, purged: bool
) -> dict[str, np.ndarray]:
    """The step numbers of each split.

    If `purged`, a step is left out when its label is not settled by the end of its split.
    """
    logs.cuts.check(logs.end)
    after_end = logs.end + pd.Timedelta(seconds=1)
    edges = [logs.train_start.floor("D"), logs.validation_start, logs.test_start, after_end]
    settled = settled_keys(timeline, horizon) if purged else timeline.keys + 1
    in_service = timeline.in_service(logs.settings.silence_days)
    steps = {}
    for name, (start, end) in zip(SPLITS, pairwise(edges), strict=True):
        started = timeline.keys >= keys_of(timeline.asset, start)
        ended = settled <= keys_of(timeline.asset, end)
        steps[name] = np.flatnonzero(in_service & started & ended)
    return steps


def settled_keys(timeline: Timeline, horizon: Horizon) -> np.ndarray:
    """The key just past the last moment that can change each step's label."""
    return np.maximum(_reach(timeline, horizon), timeline.start_of(1)) + timeline.by_leg


def _reach(timeline: Timeline, horizon: Horizon) -> np.ndarray:
    """The key at which each step's horizon ends."""
    if horizon.unit not in ("legs", "days"):
        raise UserError(f"horizon.unit={horizon.unit} does not fit this study. Use legs or days.")
    if not timeline.by_leg:
        return timeline.start_of(horizon.length + 1)
    if horizon.unit == "legs":
        return timeline.start_of(horizon.length)
    return timeline.keys + horizon.length * DAY_S


def _usable_failures(
    timeline: Timeline, logs: LogRecords, splits: dict[str, np.ndarray], horizon: Horizon
) -> pd.DataFrame:
    """By component, the failures that some step of each split precedes, and the other removals."""
    removals = timeline.removals
    rows = []
    for name in _chosen_components(removals, logs.settings.components):
        is_failure = removals.failure[removals.component == name]
        preceded: dict[str, set[int]] = {part: set() for part in SPLITS}
        if is_failure.any():
            failure = coming_failure(timeline, name, horizon)
            preceded = {
                part: set(np.unique(failure[steps])) - {-1} for part, steps in splits.items()
            }
        counts = [len(preceded[part]) for part in SPLITS]
        unusable = is_failure.sum() - len(set().union(*preceded.values()))
        rows.append([name, *counts, unusable, (~is_failure).sum()])
    return pd.DataFrame(rows, columns=["component", *SPLITS, "unusable failures", "scheduled"])


def _chosen_components(removals: pd.DataFrame, wanted: list[str] | None) -> list[str]:
    """Those `wanted`, or else all, spelled as in the removals and sorted."""
    present = {fold(name): name for name in sorted(removals.component.unique())}
    absent = [name for name in wanted or [] if fold(name) not in present]
    if absent:
        raise unknown("component in the removals named", absent[0], present.values())
    chosen = {fold(name) for name in wanted or present}
    return [name for folded, name in present.items() if folded in chosen]
