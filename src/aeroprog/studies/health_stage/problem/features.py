"""From indicators to model inputs: scaling per operating condition, ACD, forest selection."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Annotated, Literal

import numpy as np
import pandas as pd
from pydantic import Field, PositiveInt

from aeroprog.core import journal
from aeroprog.core.cache import Cache
from aeroprog.errors import UserError, listing
from aeroprog.studies.health_stage.problem.lives import Lives, failure_intervals, life_slices
from aeroprog.studies.health_stage.problem.stages import UNKNOWN, Stages, known_stage
from aeroprog.studies.health_stage.problem.trends import cached_trends
from aeroprog.tables.reader import fold

OUTLIER_SDS = 10  # scaled values are clipped at this many deviations
FOREST_ROWS = 5000  # at most, for ranking the indicators
INDICATORS_AT_ONCE = 10  # whose trends are in memory while they are ranked
REGULAR_SHARE = 0.9  # of the training readings have a value of a regular indicator
ROWS_AT_ONCE = 4096  # that a network is given outside training

Spans = Annotated[list[PositiveInt], Field(min_length=1)]  # of moving averages, in readings
InputSet = Literal["paper", "all"] | None  # what every model reads; with None, each reads its own


@dataclass(frozen=True, kw_only=True)
class FeatureSettings:
    """The `dataset.features` settings: one switch per step."""

    difference: bool = True  # own side minus the other side
    acd: bool = True
    acd_window: PositiveInt = 50  # how many past readings each trend is fitted to
    acd_every: PositiveInt = 1  # readings between two fits; the trend holds in between
    select: PositiveInt | None = 8  # how many indicators the forest keeps; None keeps all
    life_context: bool = True  # give the GRU each unit's age and starting level too
    start_readings: PositiveInt = 40  # how many readings set the starting level


@dataclass(frozen=True)
class Inputs:
    """What models read, a row per reading. The arrays are (rows, indicators), in deviations.

    Under `dataset.inputs=paper`, `start` and `age` are zero, so that no model can learn from them.
    """

    rows: pd.DataFrame  # as in `Lives`
    values: np.ndarray
    trend: np.ndarray  # `values` after ACD, or `values` without it
    start: np.ndarray  # the mean of the life's first readings, so far
    age: np.ndarray  # (rows, 1)
    life_context: bool

    def select(self, keep: np.ndarray) -> "Inputs":
        return replace(
            self,
            rows=self.rows[keep].reset_index(drop=True),
            values=self.values[keep],
            trend=self.trend[keep],
            start=self.start[keep],
            age=self.age[keep],
        )

    def possible(self, stages: Stages) -> np.ndarray:
        """(rows, stages): how much of each stage a reading can be in."""
        return stages.possible_for(self.rows)

    def sequences(self) -> np.ndarray:
        """(rows, inputs) for a model with a memory: the trends, then the start and the age."""
        context = [self.start, self.age] if self.life_context else []
        return np.hstack([self.trend, *context], dtype=np.float32)

    def drifts(self, spans: list[int]) -> np.ndarray:
        """(rows, inputs) for a model with no memory: level, drift from the start, slopes and age.

        The level is a moving average over the first of `spans`; slopes compare one with the next.
        """
        by_life = pd.DataFrame(self.values).groupby(self.rows["life"].to_numpy(), sort=False)
        means = [by_life.ewm(span=span).mean().to_numpy() for span in spans]
        slopes = [short - long for short, long in pairwise(means)]
        return np.hstack([means[0], means[0] - self.start, *slopes, self.age], dtype=np.float32)


@dataclass(frozen=True, kw_only=True)
class Features:
    """The fitted steps. Training and prediction both go through `transform`."""

    settings: FeatureSettings
    interval_acd: bool  # as in the paper, which lets each reading see up to the next removal
    names: list[str]
    regular: list[str]  # those that nearly every training reading has
    conditions: list[str]
    centre: np.ndarray  # (conditions, indicators)
    scale: np.ndarray
    age_scale: list[float]  # mean and deviation
    importance: dict[str, float]  # of every candidate indicator, if the forest ran
    paper_inputs: bool = False  # no model gets age and starting level

    @classmethod
    def fit(
        cls,
        train: Lives,
        settings: FeatureSettings,
        inputs: InputSet,
        stages: Stages,
        paper: bool,
        seed: int,
        cache: Cache,
    ) -> "Features":
        """Fit the scaling and the selection on training lives."""
        by_condition = train.indicators.groupby(train.rows["condition"])
        varies = (by_condition.max() > by_condition.min()).any()
        if not varies.any():
            raise UserError("No indicator varies in the training data. Check the sensor columns.")
        constant = list(varies.index[~varies & train.indicators.notna().any()])
        if constant:
            journal.current().note(
                f"These indicators never vary and are unused: {listing(constant)}."
            )
        names = sorted(varies.index[varies])
        centre = by_condition.mean()[names]
        scale = by_condition.std()[names]
        measured = train.indicators.notna().mean()
        age = train.rows["age"]
        life_context = inputs == "all" if inputs else settings.life_context and not paper
        features = cls(
            settings=replace(settings, life_context=life_context),
            paper_inputs=inputs == "paper",
            interval_acd=paper,
            names=names,
            regular=[name for name in names if measured[name] >= REGULAR_SHARE],
            conditions=list(centre.index),
            centre=centre.to_numpy(),
            scale=scale.where(scale > 1e-9 * centre.abs(), 1).to_numpy(),
            age_scale=[float(age.mean()), float(age.std(ddof=0)) or 1.0],
            importance={},
        )
        if settings.select is None or settings.select >= len(names):
            return features
        importance = _forest_importance(features, train, stages, seed, cache)
        kept = np.sort(np.argsort(-importance, kind="stable")[: settings.select])
        by_name = dict(zip(names, importance.tolist(), strict=True))
        return replace(features.keeping(kept.tolist()), importance=by_name)

    def transform(self, lives: Lives, cache: Cache, only: np.ndarray | None = None) -> Inputs:
        """A missing value repeats the last one of its life, or is the training mean before any.

        With `only`, the trends are right for those row numbers alone, and take less time.
        """
        missing = [name for name in self.names if name not in lives.indicators]
        if missing:
            raise UserError(
                f"The model needs the indicators {listing(missing)}. "
                f"Found: {listing(lives.indicators.columns)}."
            )
        life = lives.rows["life"]
        scaled = self.scaled(lives)
        start, age = self._life_context(scaled, lives.rows)
        return Inputs(
            rows=lives.rows,
            values=_filled(scaled, life),
            trend=self.trend(scaled, lives.rows, only, cache),
            start=start,
            age=age,
            life_context=self.settings.life_context,
        )

    def keeping(self, numbers: Sequence[int]) -> "Features":
        """The same steps, for these of its indicators alone."""
        names = [self.names[i] for i in numbers]
        return replace(
            self,
            names=names,
            regular=[name for name in names if name in self.regular],
            centre=self.centre[:, numbers],
            scale=self.scale[:, numbers],
        )

    def scaled(self, lives: Lives) -> np.ndarray:
        """Deviations from the training mean of the reading's condition; NaN in an unseen one."""
        trained = {fold(name): number for number, name in enumerate(self.conditions)}
        given = lives.rows["condition"]
        numbers = {name: trained.get(fold(name), -1) for name in given.unique()}
        condition = given.map(numbers).to_numpy(int)
        values = lives.indicators[self.names].to_numpy(float)
        scaled = (values - self.centre[condition]) / self.scale[condition]
        scaled[condition < 0] = np.nan
        return scaled.clip(-OUTLIER_SDS, OUTLIER_SDS)

    def trend(
        self, scaled: np.ndarray, rows: pd.DataFrame, only: np.ndarray | None, cache: Cache
    ) -> np.ndarray:
        """`Inputs.trend`, from the `scaled` values."""
        life = rows["life"]
        if not self.settings.acd:
            return _filled(scaled, life)
        wanted = np.full(len(rows), only is None)
        if only is not None:
            wanted[only] = True
        stretches = life_slices(failure_intervals(rows) if self.interval_acd else life)
        window = None if self.interval_acd else self.settings.acd_window
        trends = cached_trends(scaled, stretches, window, self.settings.acd_every, wanted, cache)
        return _filled(trends, life)

    def _life_context(
        self, scaled: np.ndarray, rows: pd.DataFrame
    ) -> tuple[np.ndarray, np.ndarray]:
        """`Inputs.start` and `Inputs.age`."""
        if self.paper_inputs:
            return np.zeros(scaled.shape), np.zeros((len(rows), 1))
        start = _starting_level(scaled, rows["life"], self.settings.start_readings)
        mean_age, age_deviation = self.age_scale
        age = (rows[["age"]].to_numpy() - mean_age) / age_deviation
        return _filled(start, rows["life"]), age


def _starting_level(values: np.ndarray, life: pd.Series, readings: int) -> np.ndarray:
    """At each row, the mean of those of its life's first `readings` that have come so far."""
    is_early = life.groupby(life).cumcount() < readings
    early = pd.DataFrame(values).where(is_early, axis=0)
    total = early.fillna(0).groupby(life).cumsum()
    count = early.notna().groupby(life).cumsum()
    return (total / count).to_numpy()


def _filled(values: np.ndarray, life: pd.Series) -> np.ndarray:
    return pd.DataFrame(values).groupby(life).ffill().fillna(0).to_numpy()


def _forest_importance(
    features: Features, train: Lives, stages: Stages, seed: int, cache: Cache
) -> np.ndarray:
    """Each indicator's mean decrease in Gini impurity, over the rows whose stage is known."""
    from sklearn.ensemble import RandomForestClassifier

    stage = known_stage(stages.possible_for(train.rows))
    rows = np.random.default_rng(seed).permutation(np.flatnonzero(stage != UNKNOWN))[:FOREST_ROWS]
    # Deep trees would learn to recognise single lives, and any indicator does for that.
    forest = RandomForestClassifier(50, max_depth=4, max_samples=0.5, random_state=seed)
    trends = []
    numbers = range(len(features.names))
    for first in numbers[::INDICATORS_AT_ONCE]:
        some = features.keeping(numbers[first : first + INDICATORS_AT_ONCE])
        trends.append(some.trend(some.scaled(train), train.rows, rows, cache)[rows])
    return np.asarray(forest.fit(np.hstack(trends), stage[rows]).feature_importances_)
