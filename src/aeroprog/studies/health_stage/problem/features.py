"""From indicators to model inputs: scaling per operating condition, ACD, forest selection."""

from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from pydantic import PositiveInt

from aeroprog.core import journal
from aeroprog.core.cache import Cache, cache_key, code_key, workers
from aeroprog.errors import UserError, listing
from aeroprog.studies.health_stage.problem.lives import Lives, failure_intervals, life_slices
from aeroprog.studies.health_stage.problem.stages import UNKNOWN, Stages, known_stage
from aeroprog.tables.reader import fold

OUTLIER_SDS = 10
FOREST_ROWS = 5000


@dataclass(frozen=True, kw_only=True)
class FeatureSettings:
    """The `dataset.features` settings: one switch per step."""

    difference: bool = True  # own side minus the other side
    acd: bool = True
    acd_window: PositiveInt = 50  # how many past readings each trend is fitted to
    select: PositiveInt | None = 8  # how many indicators the forest keeps; None keeps all
    life_context: bool = True  # give the GRU each unit's age and starting level too
    start_readings: PositiveInt = 40  # how many readings set the starting level


@dataclass(frozen=True)
class Inputs:
    """What models read, a row per reading. The arrays are (rows, indicators), in deviations."""

    rows: pd.DataFrame  # as in `Lives`
    values: np.ndarray
    trend: np.ndarray  # `values` after ACD, or `values` without it
    start: np.ndarray  # the mean of the life's first readings, so far
    age: np.ndarray  # (rows, 1)
    life_context: bool

    def select(self, keep: np.ndarray) -> "Inputs":
        arrays = (array[keep] for array in (self.values, self.trend, self.start, self.age))
        values, trend, start, age = arrays
        rows = self.rows[keep].reset_index(drop=True)
        return Inputs(rows, values, trend, start, age, self.life_context)

    def possible(self, stages: Stages) -> np.ndarray:
        return stages.possible_for(self.rows)

    def sequences(self) -> np.ndarray:
        """For a model with a memory of its own."""
        context = [self.start, self.age] if self.life_context else []
        return np.hstack([self.trend, *context], dtype=np.float32)

    def drifts(self, spans: list[int]) -> np.ndarray:
        """For a model with none: the smoothed level, its drift from the start, slopes and age.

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

    @classmethod
    def fit(
        cls,
        train: Lives,
        settings: FeatureSettings,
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
        if constant := list(varies.index[~varies & train.indicators.notna().any()]):
            journal.current().note(
                f"These indicators never vary and are unused: {listing(constant)}."
            )
        names = sorted(varies.index[varies])
        centre, scale, age = (
            by_condition.mean()[names],
            by_condition.std()[names],
            train.rows["age"],
        )
        features = cls(
            settings=replace(settings, life_context=False) if paper else settings,
            interval_acd=paper,
            names=names,
            regular=[name for name in names if train.indicators[name].notna().mean() >= 0.9],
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
        return replace(
            features,
            names=[names[i] for i in kept],
            regular=[names[i] for i in kept if names[i] in features.regular],
            centre=features.centre[:, kept],
            scale=features.scale[:, kept],
            importance=dict(zip(names, importance.tolist(), strict=True)),
        )

    def transform(self, lives: Lives, cache: Cache, only: np.ndarray | None = None) -> Inputs:
        """A missing value repeats the last one of its life, or is the training mean before any.

        With `only`, the trends are right for those row numbers alone, and take less time.
        """
        if missing := [name for name in self.names if name not in lives.indicators]:
            raise UserError(
                f"The model needs the indicators {listing(missing)}. "
                f"Found: {listing(lives.indicators.columns)}."
            )
        life, settings = lives.rows["life"], self.settings
        scaled = self.scaled(lives)
        wanted = np.ones(len(life), bool) if only is None else np.isin(np.arange(len(life)), only)
        trend = self._trend(scaled, lives.rows, wanted, cache) if settings.acd else scaled
        early = life.groupby(life).cumcount() < settings.start_readings
        first = pd.DataFrame(scaled).where(early, axis=0)
        start = first.fillna(0).groupby(life).cumsum() / first.notna().groupby(life).cumsum()
        values, trend, start = (
            pd.DataFrame(array).groupby(life).ffill().fillna(0).to_numpy()
            for array in (scaled, trend, start)
        )
        age = (lives.rows[["age"]].to_numpy() - self.age_scale[0]) / self.age_scale[1]
        return Inputs(lives.rows, values, trend, start, age, settings.life_context)

    def scaled(self, lives: Lives) -> np.ndarray:
        """Deviations from the training mean of the reading's condition; NaN in an unseen one."""
        trained, given = (
            {fold(c): i for i, c in enumerate(self.conditions)},
            lives.rows["condition"],
        )
        condition = given.map({c: trained.get(fold(c), -1) for c in given.unique()}).to_numpy(int)
        values = lives.indicators[self.names].to_numpy(float)
        scaled = (values - self.centre[condition]) / self.scale[condition]
        scaled[condition < 0] = np.nan
        return scaled.clip(-OUTLIER_SDS, OUTLIER_SDS)

    def _trend(
        self, scaled: np.ndarray, rows: pd.DataFrame, wanted: np.ndarray, cache: Cache
    ) -> np.ndarray:
        window = None if self.interval_acd else self.settings.acd_window
        method = cache_key(code_key(__file__, "acd.py"), f"{window} {scaled.shape[1]}")
        parts = life_slices(failure_intervals(rows) if self.interval_acd else rows["life"])
        keys = [cache_key(method, scaled[part].tobytes(), wanted[part].tobytes()) for part in parts]
        known = cache.get(keys)
        if missing := {k: part for k, part in zip(keys, parts, strict=True) if k not in known}:
            from aeroprog.studies.health_stage.problem.acd import trends  # numba is slow to import

            journal.current().progress("monotone trends", None)
            tasks = (
                delayed(trends)(scaled[part], window, wanted[part]) for part in missing.values()
            )
            fitted = Parallel(workers(), prefer="threads")(tasks)
            fresh = {key: trend.tobytes() for key, trend in zip(missing, fitted, strict=True)}
            cache.put(fresh)
            known |= fresh
        return np.frombuffer(b"".join(known[key] for key in keys)).reshape(scaled.shape)


def _forest_importance(
    features: Features, train: Lives, stages: Stages, seed: int, cache: Cache
) -> np.ndarray:
    """Each indicator's mean decrease in Gini impurity, over the rows whose stage is known."""
    from sklearn.ensemble import RandomForestClassifier

    stage = known_stage(stages.possible_for(train.rows))
    rows = np.random.default_rng(seed).permutation(np.flatnonzero(stage != UNKNOWN))[:FOREST_ROWS]
    # Deep trees would learn to recognise single lives, and any indicator does for that.
    forest = RandomForestClassifier(50, max_depth=4, max_samples=0.5, random_state=seed)
    trend = features.transform(train, cache, only=rows).trend
    return np.asarray(forest.fit(trend[rows], stage[rows]).feature_importances_)
