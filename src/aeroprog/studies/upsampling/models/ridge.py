"""The closed-form parts of `cross_channel`: its samples, scaling, ridge filter and safety gain."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from typing import Self

import numpy as np
import pandas as pd

from aeroprog.studies.upsampling.problem.features import (
    Intervals,
    describe_intervals,
    linear_errors,
)
from aeroprog.studies.upsampling.problem.layout import PacketLayout

MAX_INPUT_VALUES = 20_000_000  # per packet and split; beyond it, intervals are drawn at random
MAX_PHASES = 16
PENALTIES = np.logspace(-9, 2, 12)
USUALLY_KNOWN = 0.95
REACH = 4  # times an input's largest size in training; beyond it a correction is a guess


def collect(
    flights: Sequence[pd.DataFrame], layout: PacketLayout, number: int, context: int
) -> tuple[Intervals, np.ndarray] | None:
    """Packet `number`'s intervals and their linear errors, or None if the flights have none.

    The errors are (intervals, places, channels), where a place is a hidden sample's position.
    Each flight is thinned at every phase in turn, which multiplies the examples for free.
    """
    rng = np.random.default_rng(0)
    phases = range(0, layout.factor, math.ceil(layout.factor / MAX_PHASES))
    values_per_row = MAX_INPUT_VALUES / sum(map(len, flights)) / len(phases)
    parts = []
    for flight, phase in product(flights, phases):
        sparse, truths = layout.thin(flight, phase)
        seen = describe_intervals(sparse, layout, number, context)
        if seen is None:
            continue
        errors = linear_errors(sparse.packets[number], truths[number], layout.factor)
        usable = np.flatnonzero(seen.regular & ~np.isnan(errors).all(axis=(1, 2)))
        most = 1 + int(values_per_row * len(flight) / seen.changes.shape[1])
        rows = rng.permutation(usable)[:most]
        if len(rows):
            parts.append((seen.changes[rows], seen.levels[rows], errors[rows]))
    if not parts:
        return None
    changes, levels, errors = (np.concatenate(part) for part in zip(*parts, strict=True))
    return Intervals(changes, levels, np.ones(len(errors), bool)), errors


@dataclass(frozen=True, kw_only=True)
class InputScaler:
    """Standardises intervals as the training flights were, and knows which ones it can trust."""

    centre: np.ndarray  # per input
    scale: np.ndarray  # infinite for an input that never varied, which silences it
    limit: np.ndarray  # of its standardised size
    required: np.ndarray  # channels that training almost never lacked

    @classmethod
    def fit(cls, seen: Intervals) -> Self:
        levels = pd.DataFrame(seen.levels)
        centre = np.concatenate([np.zeros(seen.changes.shape[1]), levels.mean().fillna(0)])
        centred = _centred(seen, centre)
        largest = np.abs(centred).max(axis=0)
        # Rounding noise in a constant channel must not be scaled up to look like a signal.
        scale = np.where(largest > 1e-9 * np.abs(centre), root_mean_square(centred, 0), np.inf)
        required = (levels.notna().mean() >= USUALLY_KNOWN).to_numpy()
        return cls(centre=centre, scale=scale, limit=REACH * largest / scale, required=required)

    def inputs(self, seen: Intervals) -> np.ndarray:
        """(intervals, inputs). None is clipped: that would break the relations between them."""
        return _centred(seen, self.centre) / self.scale

    def familiar(self, seen: Intervals, inputs: np.ndarray) -> np.ndarray:
        """Which intervals are enough like the training ones to be corrected."""
        lacking = np.isnan(seen.levels[:, self.required]).any(axis=1)
        return seen.regular & ~lacking & (np.abs(inputs) <= self.limit).all(axis=1)


def _centred(seen: Intervals, centre: np.ndarray) -> np.ndarray:
    values = np.hstack([seen.changes, seen.levels]) - centre
    values[np.isnan(values)] = 0
    return values


def root_mean_square(values: np.ndarray, axis: int | tuple[int, ...]) -> np.ndarray:
    """A scale to divide by: NaN is skipped, and where there is nothing to scale it is 1."""
    count = (~np.isnan(values)).sum(axis).clip(min=1)
    scale = np.sqrt(np.nansum(values**2, axis) / count)
    return np.where(scale > 0, scale, 1)


def fit_ridge(
    train: tuple[np.ndarray, np.ndarray], validation: tuple[np.ndarray, np.ndarray]
) -> np.ndarray:
    """Weights (inputs, places, channels), with each channel's penalty chosen on validation.

    Each split is inputs (intervals, inputs) and errors (intervals, places, channels).
    """
    inputs, errors = train
    held_inputs, held_errors = validation
    # One eigendecomposition solves the normal equations for every penalty.
    spectrum, basis = np.linalg.eigh(inputs.T @ inputs / len(inputs))
    moments = np.tensordot(basis.T, np.tensordot(inputs.T, np.nan_to_num(errors), 1), 1)
    moments /= (~np.isnan(errors)).sum(axis=0).clip(min=1)
    candidates = np.stack(
        [
            np.tensordot(basis / (spectrum.clip(min=0) + penalty), moments, 1)
            for penalty in PENALTIES
        ]
    )
    losses = [
        np.nansum((np.tensordot(held_inputs, weights, 1) - held_errors) ** 2, axis=(0, 1))
        for weights in candidates
    ]
    best = np.argmin(losses, axis=0)
    return np.take_along_axis(candidates, best[None, None, None], axis=0)[0]


def safe_gain(corrections: np.ndarray, errors: np.ndarray) -> np.ndarray:
    """The share of `corrections`, 0 to 1 per channel, that best explains `errors`."""
    corrections = np.where(np.isnan(errors), 0, corrections)
    power = (corrections**2).sum(axis=(0, 1))
    agreement = np.nansum(corrections * errors, axis=(0, 1))
    return (agreement / np.where(power > 0, power, np.inf)).clip(0, 1)
