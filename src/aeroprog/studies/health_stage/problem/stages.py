"""Health stages: ranges of remaining life, and what a censored life says about them."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

UNKNOWN = -1
STEPS_PER_STAGE = 4  # how finely the time of a removal is learnt and scored


@dataclass(frozen=True, kw_only=True)
class Stages:
    """The last stage is a life in [0, length], the one before in (length, 2 length], and so on.

    Stage 0 is open-ended, so expected remaining life is the mean of a life capped at `cap`.
    """

    length: float
    count: int
    unit: str  # days or cycles
    cap: float

    @property
    def edges(self) -> np.ndarray:
        """The upper bounds of the last stage down to stage 1."""
        return self.length * np.arange(1, self.count)

    @property
    def reach(self) -> float:
        """The remaining life beyond which a unit is in stage 0."""
        return self.length * (self.count - 1)

    @property
    def names(self) -> list[str]:
        """Each stage's range, from stage 0."""
        bounded = [f"{edge - self.length:g}–{edge:g}" for edge in self.edges[::-1]]
        return [f"over {self.reach:g}", *bounded]

    @property
    def columns(self) -> list[str]:
        """The names of the stages' probabilities in a table."""
        return [f"p_{stage}" for stage in range(self.count)]

    @property
    def steps(self) -> "Stages":
        """Finer stages with the same reach: each bounded stage, cut into equal steps."""
        count = (self.count - 1) * STEPS_PER_STAGE + 1
        return replace(self, length=self.length / STEPS_PER_STAGE, count=count)

    def spread(self, probabilities: np.ndarray, timing: np.ndarray) -> np.ndarray:
        """(rows, steps) probabilities: each stage's, shared out in proportion to `timing`.

        `timing` is (rows, steps). Where it is zero, a stage is shared out evenly.
        """
        shape = (len(timing), self.count - 1, STEPS_PER_STAGE)
        weights = timing[:, 1:].reshape(shape) + 1e-6
        bounded = probabilities[:, 1:, None] * weights / weights.sum(2, keepdims=True)
        return np.column_stack([probabilities[:, 0], bounded.reshape(timing[:, 1:].shape)])

    def possible_for(self, rows: pd.DataFrame) -> np.ndarray:
        """`possible`, for the rows of `Lives`."""
        return self.possible(rows["remaining"].to_numpy(), rows["removed"].to_numpy())

    def possible(self, remaining: np.ndarray, removed: np.ndarray) -> np.ndarray:
        """(rows, stages): how much of each stage a row can be in, from 0 to 1.

        Where not `removed`, the life is only known to exceed `remaining`. That rules out part of
        a stage too; counting all of that stage as possible would overstate the risk.
        """
        exact = self.count - 1 - np.searchsorted(self.edges, remaining)
        upper = np.append(np.inf, self.edges[::-1])
        still_open = ((upper - remaining[:, None]) / self.length).clip(0, 1)
        return np.where(removed[:, None], np.arange(self.count) == exact[:, None], still_open)

    def expected_life(self, probabilities: np.ndarray) -> np.ndarray:
        """Capped remaining life, taking each bounded stage at its middle."""
        middles = np.append(np.inf, self.edges[::-1] - self.length / 2)
        return probabilities @ np.minimum(middles, self.cap)


def known_stage(possible: np.ndarray) -> np.ndarray:
    """Each row's stage, or `UNKNOWN` where censoring hides it."""
    return np.where((possible > 0).sum(1) == 1, possible.argmax(1), UNKNOWN)


def life_table(possible: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Two (rows, stages - 1) arrays, soonest stage first: the share at risk, and removed in it."""
    soonest_first = possible[:, :0:-1]
    removal = (soonest_first > 0) & (possible[:, :1] == 0)
    removed_sooner = removal.cumsum(1) > removal
    at_risk = np.where(removal, 1, 1 - soonest_first) * ~removed_sooner
    return at_risk, removal


def stage_shares(possible: np.ndarray) -> np.ndarray:
    """Each stage's share of the rows (stages,), by a life table so that censored rows count."""
    at_risk, removal = life_table(possible)
    hazards = removal.sum(0) / at_risk.sum(0).clip(1)
    return from_hazards(hazards[None])[0]


def from_hazards(hazards: np.ndarray) -> np.ndarray:
    """(rows, stages) probabilities, from the chance of removal in each stage if it is reached.

    `hazards` is (rows, stages - 1), soonest stage first.
    """
    return from_cumulative(1 - np.cumprod(1 - hazards, 1))


def from_cumulative(removed_by: np.ndarray) -> np.ndarray:
    """(rows, stages) probabilities, from the chance of removal by each of the edges."""
    return np.diff(removed_by, prepend=0, append=1)[:, ::-1].clip(0)
