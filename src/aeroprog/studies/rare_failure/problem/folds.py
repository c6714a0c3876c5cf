"""Where the validation period has few failures: what to stop on, and where to forecast from."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from aeroprog.evaluation.folds import forecast_periods, is_ample, unit_folds
from aeroprog.studies.rare_failure.problem.features import Task

FORECAST_DATES = 3
MIN_EVENTS = 2  # before a forecast date, for a component to get a model at that date
STRETCHES = 8  # into which an asset's steps are cut
HELD_OUT_EVERY = 5  # stretches


@dataclass
class Fold:
    task: Task  # what was known on the forecast date
    components: np.ndarray  # the numbers of the task's components among all
    later: np.ndarray  # the steps to forecast


def count_events(data: Task, rows: np.ndarray) -> np.ndarray:
    """(components,) unbroken runs of positive steps: failures in close succession count once."""
    starts_asset = data.steps.first[rows] == rows
    continues = data.labels[rows - 1] & ~starts_asset[:, None]
    return (data.labels[rows] & ~continues).sum(0)


def pools(events: np.ndarray) -> list[list[int]]:
    """Components by number: each one with ample events alone, and all the others together."""
    alone = [[number] for number, count in enumerate(events) if is_ample(count)]
    few = [number for number, count in enumerate(events) if not is_ample(count)]
    return [*alone, few] if few else alone


def has_ample_validation(data: Task) -> bool:
    events = count_events(data, data.validation)
    return all(is_ample(events[pool].sum()) for pool in pools(events))


def stretches(data: Task, time: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """(rows,) a number for each asset and equal part of the period. `time` is (steps,)."""
    elapsed = (time[rows] - time[rows].min()) / np.timedelta64(1, "s")
    part = (STRETCHES * elapsed / (elapsed.max() + 1)).astype(int)
    return data.steps.asset[rows] * STRETCHES + part


def hold_out(data: Task, time: np.ndarray, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Training and validation steps, where validation has a fifth of the stretches and failures."""
    labels = data.labels[rows]
    held = unit_folds(stretches(data, time, rows), labels.any(1), HELD_OUT_EVERY) == 1
    if not held.any():
        return rows, rows
    # A component whose failures are all held out has to learn from them too.
    needed = labels[:, ~labels[~held].any(0)].any(1)
    return rows[~held | needed], rows[held]


def forecast_folds(
    data: Task, time: np.ndarray, settled: np.ndarray, rows: np.ndarray
) -> Iterator[Fold]:
    """A fold for each of several dates among the steps `rows`.

    `time` and `settled` are (steps,): when each step starts, and when its label is known.
    """
    start = pd.Timestamp(time[rows].min())
    end = pd.Timestamp(time[rows].max()) + pd.Timedelta(days=1)
    for date, period_end in forecast_periods(start, end, FORECAST_DATES):
        known = rows[settled[rows] <= date]
        later = rows[(time[rows] >= date) & (time[rows] < period_end)]
        components = np.flatnonzero(count_events(data, known) >= MIN_EVENTS)
        if len(components) and len(later):
            train, validation = hold_out(data, time, known)
            names = [data.components[number] for number in components]
            steps = data.steps.only(components)
            task = Task(steps, names, data.labels[:, components], train, validation)
            yield Fold(task, components, later)
