"""When each row was recorded, and how often each channel was really sampled."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from aeroprog.tables.findings import Findings

MAX_BACKWARD_SHARE = 0.1  # of the rows; with more, they are shuffled, and no clock rolled over
MIN_HELD_RUNS = 12
_CLOCK_NAME = re.compile(r"time|(?<![a-z])(t|secs?|seconds?|utc|date)(?![a-z])", re.IGNORECASE)


def clock_column(headers: Sequence[str]) -> str | None:
    """The first column, if it is named like a clock."""
    return headers[0] if headers and _CLOCK_NAME.search(headers[0]) else None


def counts_days(times: np.ndarray) -> bool:
    """Whether times are Excel serials. As seconds of the day, they would tick at over 10 kHz."""
    ticks = np.unique(times)
    if len(ticks) < 3 or not 30_000 < ticks[0] < 60_000:
        return False
    return bool(np.median(np.diff(ticks)) < 0.9e-4)


def count_on(seconds: np.ndarray, rows: pd.DataFrame, file: str, findings: Findings) -> np.ndarray:
    """The seconds of `rows`, counting on where the clock rolls over or starts again."""
    steps = np.diff(seconds)
    if not (steps < 0).any() or (steps < 0).mean() > MAX_BACKWARD_SHARE or not (steps > 0).any():
        return seconds
    tick = np.median(steps[steps > 0])
    drops = np.flatnonzero(steps < -np.ptp(seconds) / 2)
    # A single stray time also makes a large drop, but the clock then returns to where it was.
    padded = np.concatenate([[0], steps, [0]])
    stray = np.maximum(padded[drops], padded[drops + 2]) > -steps[drops] / 2
    drops = drops[~stray]
    if len(drops) == 0 or _only_out_of_order(seconds, rows, drops[0] + 1, tick):
        return seconds
    lost = np.zeros(len(seconds))
    lost[drops + 1] = tick - steps[drops]
    findings.notes.append(
        f"{file}: the time starts again at line {rows.index[drops[0] + 1]}. "
        "The rows are kept in the file's order, and the seconds count on."
    )
    return (seconds + lost.cumsum()).round(9)


def _only_out_of_order(seconds: np.ndarray, rows: pd.DataFrame, cut: int, tick: float) -> bool:
    """Whether the rows from `cut` on belong where their times say."""
    before = rows.iloc[:cut]
    after = rows.iloc[cut:]
    other_channels = not (before.notna().any() & after.notna().any()).any()
    swapped_halves = 0 < seconds[0] - seconds[-1] < 1.5 * tick
    repeated = rows.assign(_seconds=seconds).duplicated().iloc[cut:].mean() > 0.9
    return bool(other_channels or swapped_halves or repeated)


def spread_within_ticks(seconds: np.ndarray, rows: pd.DataFrame) -> np.ndarray:
    """Give each row its own time, where the clock is coarser than the rows: 8 rows a second."""
    if (np.diff(seconds) < 0).any():
        return seconds
    ticks, first, counts = np.unique(seconds, return_index=True, return_counts=True)
    if len(ticks) < 3 or np.median(counts) < 2:
        return seconds
    if rows.assign(_seconds=seconds).drop_duplicates().count().iloc[:-1].max() < 1.5 * len(ticks):
        return seconds  # the rows of a tick hold different channels, or are copies
    slots = np.maximum(counts, np.median(counts))
    place = np.arange(len(seconds)) - first.repeat(counts)
    place[: counts[0]] += int(slots[0]) - counts[0]  # the recording may start late in a tick
    return seconds + np.median(np.diff(ticks)) * place / slots.repeat(counts)


def by_second(
    seconds: np.ndarray, rows: pd.DataFrame, file: str, findings: Findings
) -> pd.DataFrame:
    """`rows`, indexed by increasing seconds. Rows of one time are merged."""
    if (np.diff(seconds) > 0).all():
        return rows.set_axis(seconds)
    # A bus logs each packet on a row of its own, so rows may share a time without clashing.
    present = rows.notna()
    clashes = present & (present.groupby(seconds).cumsum() > 1)
    reason = "repeats an earlier row's time: the earlier values are kept"
    findings.reject(file, rows.index[clashes.any(axis=1)], reason)
    return rows.groupby(seconds).first()


def fresh_samples(values: np.ndarray) -> np.ndarray:
    """Which of a channel's values are samples, where an export repeats each until the next.

    A sensor that merely rests holds its value for any number of rows. An export holds it for
    the same number each time, give or take a row, or for a multiple of that.
    """
    everything = np.ones(len(values), bool)
    changes = np.flatnonzero(np.diff(values)) + 1
    lengths = np.diff(changes)
    if len(lengths) < MIN_HELD_RUNS:
        return everything
    hold = _rows_per_sample(lengths)
    if hold == 1:
        return everything
    rows = np.arange(len(values))
    run = (changes.searchsorted(rows, "right") - 1).clip(min=0)
    run_ends = np.append(changes[1:], len(values) + hold)[run]
    on_the_beat = (rows - changes[run]) % hold == 0
    return (on_the_beat & (run_ends - rows > hold / 2)) | (rows == changes[run])


def _rows_per_sample(lengths: np.ndarray) -> int:
    """From the `lengths` of the runs of equal values; 1 if they keep no beat."""
    commonest = int(np.bincount(lengths).argmax())
    nearly = (np.abs(lengths - commonest) == 1) & (lengths > 1)
    on_the_beat = (lengths % commonest == 0) | nearly
    if on_the_beat.mean() >= 0.97 and (lengths == commonest).mean() >= 0.5:
        return commonest
    return int(np.gcd.reduce(lengths))
