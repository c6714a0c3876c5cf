"""A baseline, and what a reliability engineer fits today: a Weibull by part number and cause.

It knows the part number and the age, and no more. It allows for censoring and late entry.
"""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import pandas as pd

from aeroprog.studies.part_removal.fitted import Model
from aeroprog.studies.part_removal.models.survival import SurvivalModel, causes_of
from aeroprog.studies.part_removal.problem.splits import Sample, Split

# The steepest shapes describe hard-time limits.
SHAPES = np.geomspace(0.25, 40, 160)
LOG_SHAPE_SPREAD = 0.5
PRIOR_REMOVALS = 1.0
RUN_IN = 0.01  # of a part number's median age at removal


@dataclass(frozen=True)
class WeibullTable(SurvivalModel):
    """H(t) = (t / scale) ** shape. Arrays are (part numbers + 1, causes), the fleet last."""

    part_numbers: list[str]
    causes: list[str]
    shape: np.ndarray
    scale: np.ndarray

    def reads_part_number(self) -> bool:
        return len(self.part_numbers) > 1

    def rows(self, parts: pd.DataFrame) -> np.ndarray:
        """An unseen part number gets -1: the fleet's row."""
        return pd.Index(self.part_numbers).get_indexer(pd.Index(parts["part_number"]))

    def hazards(self, parts: pd.DataFrame, times: np.ndarray) -> np.ndarray:
        row = self.rows(parts)
        return (times[:, None] / self.scale[row, :, None]) ** self.shape[row, :, None]


@dataclass(kw_only=True)
class Weibull(Model):
    stops_early: ClassVar[bool] = False

    def fit(self, data: Split) -> WeibullTable:
        return fit_weibull(weibull_lives(data.train, data))


def weibull_lives(sample: Sample, data: Split) -> pd.DataFrame:
    """The lives to fit on. With the paper's inputs alone, they all share one curve."""
    lives = sample.lives
    if data.task.inputs == "paper":
        lives = lives.assign(part_number="")
    return after_run_in(lives) if data.fleet else lives


def after_run_in(lives: pd.DataFrame) -> pd.DataFrame:
    """The lives as watched from the end of a short run-in.

    A few failures on fitting would flatten the steepest wear-out, and a part that is in service is
    past them. As late entry, leaving them out biases nothing that follows.
    """
    removal_ages = lives["exit"].where((lives["cause"] != "") & (lives["exit"] > 0))
    run_in = RUN_IN * removal_ages.groupby(lives["part_number"]).transform("median").fillna(0)
    later = lives.assign(entry=np.maximum(lives["entry"], run_in))[lives["exit"] > run_in]
    return later if (later["cause"] != "").any() else lives


def fit_weibull(lives: pd.DataFrame) -> WeibullTable:
    """Maximum likelihood on `lives` (part_number, entry, exit, cause), with the fleet as the prior.

    For a given shape the best scale has a closed form, so one pass over a grid of shapes fits
    every part number at once, and nothing can fail to converge.
    """
    group, names = pd.factorize(lives["part_number"], sort=True)
    causes = causes_of(lives)
    unit = float(lives["exit"].max()) or 1.0
    entry = lives["entry"].to_numpy() / unit
    # A part removed on the day it was fitted still lasted a moment.
    exit_ = np.maximum(lives["exit"].to_numpy() / unit, entry + 1e-4)

    def totals(values: np.ndarray) -> np.ndarray:
        by_group = np.bincount(group, values)
        return np.append(by_group, by_group.sum())

    exposure = np.stack([totals(exit_**shape - entry**shape) for shape in SHAPES], axis=1)
    share_of_fleet = totals(exit_ - entry) / (exit_ - entry).sum()
    shapes = []
    scales = []
    for cause in causes:
        removed = (lives["cause"] == cause).to_numpy(float)
        count = totals(removed)
        log_times = totals(removed * np.log(exit_))
        likelihood = count[:, None] * np.log(SHAPES / exposure) + np.outer(log_times, SHAPES - 1)
        fleet_shape = SHAPES[(likelihood[-1] + _shape_prior(1.0)).argmax()]
        best = (likelihood + _shape_prior(fleet_shape)).argmax(1)
        # A gamma prior pulls each count toward what the fleet's rate would give.
        pooled = (count + PRIOR_REMOVALS) / (1 + PRIOR_REMOVALS / (count[-1] * share_of_fleet))
        shapes.append(SHAPES[best])
        scales.append(unit * (exposure[np.arange(len(best)), best] / pooled) ** (1 / SHAPES[best]))
    return WeibullTable(list(names), causes, np.stack(shapes, 1), np.stack(scales, 1))


def _shape_prior(centre: float) -> np.ndarray:
    return -0.5 * (np.log(SHAPES / centre) / LOG_SHAPE_SPREAD) ** 2
