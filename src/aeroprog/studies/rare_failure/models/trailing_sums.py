"""Sums of one number per step over recent steps: how many steps, and from a sum to log-odds."""

import numpy as np

from aeroprog.evaluation.calibration import log_odds_line
from aeroprog.evaluation.ranking import ranking
from aeroprog.studies.rare_failure.problem.features import Steps, Task

Lines = list[tuple[float, float]]  # for each component, a slope and an intercept


def trailing_sum(steps: Steps, values: np.ndarray, length: int) -> np.ndarray:
    """(steps,) → (steps,) sums over each step and the `length` - 1 before it on the same asset."""
    total = np.zeros(len(values))
    position = np.arange(len(values)) - steps.first
    for lag in range(min(length, len(values))):
        total[lag:] += values[: len(values) - lag] * (position[lag:] >= lag)
    return total


def best_windows(data: Task, values: np.ndarray, lengths: list[int]) -> list[int]:
    """For each component, the first of `lengths` whose sum has the best validation AP."""
    rows = data.validation
    sums = [trailing_sum(data.steps, values, length)[rows] for length in lengths]
    chosen = []
    for label in data.labels[rows].T:
        precisions = [ranking(label, total)[0] for total in sums]
        chosen.append(lengths[np.nan_to_num(precisions).argmax()])
    return chosen


def sums_by_component(
    steps: Steps, values: np.ndarray, windows: list[int], rows: np.ndarray
) -> np.ndarray:
    """(rows, components) sums, each over its component's window."""
    sums = {length: trailing_sum(steps, values, length)[rows] for length in set(windows)}
    return np.stack([sums[length] for length in windows], axis=1)


def fit_lines(data: Task, sums: np.ndarray) -> Lines:
    """From the training steps' (rows, components) sums to log-odds.

    Sums over windows of different lengths then mean the same, as calibration needs.
    """
    pairs = zip(data.labels[data.train].T, np.log1p(sums).T, strict=True)
    return [log_odds_line(label, value) for label, value in pairs]


def log_odds(sums: np.ndarray, lines: Lines | None) -> np.ndarray:
    """Models saved in format 1 have no lines, and were calibrated on the sums themselves."""
    if lines is None:
        return sums
    slopes, intercepts = np.transpose(lines)
    return slopes * np.log1p(sums, dtype=float) + intercepts
