"""Which steps precede a failure, and which split each step belongs to."""

from dataclasses import dataclass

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
    if (toy := logs.tables.get("sequences")) is not None:
        part = np.searchsorted([logs.validation_start, logs.test_start], toy.time, "right")
        steps = {name: np.flatnonzero(part == number) for number, name in enumerate(SPLITS)}
        return Split(logs, horizon, None, steps, pd.DataFrame({"sequences": [toy.asset.nunique()]}))
    timeline = lay_out(logs, logs.end, "legs" in logs.tables, guarded=not paper)
    steps = split_steps(timeline, logs, horizon, purged=not paper)
    return Split(logs, horizon, timeline, steps, _usable_failures(timeline, logs, steps, horizon))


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
    edges = [logs.train_start.floor("D"), logs.validation_start, logs.test_start, logs.end]
    if not edges[0] <= edges[1] <= edges[2] <= edges[3].ceil("D"):
        raise UserError(
            f"The records cover {logs.train_start:%Y-%m-%d} to {logs.end:%Y-%m-%d}. Set "
            "dataset.validation_start and then dataset.test_start to dates between those."
        )
    edges[3] += pd.Timedelta(seconds=1)
    settled = timeline.keys + 1
    if purged:
        settled = np.maximum(_reach(timeline, horizon), timeline.start_of(1)) + timeline.by_leg
    usable, asset = timeline.in_service(logs.settings.silence_days), timeline.asset
    return {
        name: np.flatnonzero(
            usable & (timeline.keys >= keys_of(asset, first)) & (settled <= keys_of(asset, last))
        )
        for name, first, last in zip(SPLITS, edges, edges[1:], strict=False)
    }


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
