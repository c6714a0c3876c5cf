"""Which steps precede a failure, and which split each step belongs to."""

import numpy as np
import pandas as pd

from aeroprog.errors import UserError
from aeroprog.settings import Horizon
from aeroprog.studies.rare_failure.datasets import Logs
from aeroprog.studies.rare_failure.timeline import DAY, Timeline, keys_of

SPLITS = ("train", "validation", "test")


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


def split(timeline: Timeline, logs: Logs, horizon: Horizon, purged: bool) -> dict[str, np.ndarray]:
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
    return timeline.keys + horizon.length * DAY
