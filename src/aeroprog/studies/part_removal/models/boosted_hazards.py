"""Our model: boosted trees that correct each part number's Weibull hazard, by age and cause."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from pydantic import PositiveInt

from aeroprog.estimators.trees import BoostedTrees
from aeroprog.studies.part_removal.fitted import Model
from aeroprog.studies.part_removal.models.survival import SurvivalModel
from aeroprog.studies.part_removal.models.weibull import WeibullTable, fit_weibull, weibull_lives
from aeroprog.studies.part_removal.problem.features import Features
from aeroprog.studies.part_removal.problem.splits import Split

# With fewer removals of a cause, its Weibull is left as it is.
MIN_REMOVALS = 30


@dataclass(frozen=True)
class FittedHazards(SurvivalModel):
    """hazard = Weibull hazard * exp(trees(features, age band, the part number's Weibull))."""

    causes: list[str]
    weibull: WeibullTable
    features: Features
    band_starts: np.ndarray
    trees: dict[str, BoostedTrees]

    def reads_part_number(self) -> bool:
        return self.weibull.reads_part_number()

    def hazards(self, parts: pd.DataFrame, times: np.ndarray) -> np.ndarray:
        total = np.zeros((len(parts), len(self.causes), times.shape[1]))
        for rows, inputs, hazards, _ in self._bands(parts, times):
            for index, cause in enumerate(self.causes):
                if cause in self.trees:
                    hazards[:, index] *= np.exp(self.trees[cause].raw(inputs))[:, None]
            total[rows] += hazards
        return total

    def counts(self, lives: pd.DataFrame, cause: str) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Poisson regression data, a row per life and band: inputs, seen / expected, expected."""
        index = self.causes.index(cause)
        removed = (lives["cause"] == cause).to_numpy()
        watched = lives[["entry", "exit"]].to_numpy()
        bands = [
            (inputs, removed[rows] & ends_here, hazards[:, index, -1].clip(1e-4))
            for rows, inputs, hazards, ends_here in self._bands(lives, watched)
        ]
        inputs, seen, expected = map(np.concatenate, zip(*bands, strict=True))
        return inputs, seen / expected, expected

    def _bands(self, parts: pd.DataFrame, times: np.ndarray) -> list[tuple[np.ndarray, ...]]:
        """Per band: which rows reach it, their features, their hazards, and which end in it."""
        numbers = parts[["part_number"]]
        row = self.weibull.rows(numbers)
        inputs = np.column_stack(
            [self.features.transform(parts), self.weibull.scale[row], self.weibull.shape[row]]
        )
        bands: list[tuple[np.ndarray, ...]] = []
        for start, end in zip(self.band_starts, [*self.band_starts[1:], np.inf], strict=True):
            rows = (times[:, 0] < end) & (times[:, -1] >= start)
            if rows.any():
                hazards = self.weibull.hazards(numbers[rows], times[rows].clip(start, end))
                with_age = np.column_stack([inputs[rows], np.full(rows.sum(), start)])
                bands.append((rows, with_age, hazards - hazards[..., :1], times[rows, -1] < end))
        return bands


@dataclass(kw_only=True)
class BoostedHazards(Model):
    """Each cause's trees stop when the likelihood of the validation lives stops improving."""

    seed: int
    bands: PositiveInt
    depth: PositiveInt

    def fit(self, data: Split) -> FittedHazards:
        from sklearn.ensemble import HistGradientBoostingRegressor

        train = weibull_lives(data.train, data)
        validation = weibull_lives(data.validation, data)
        removal_ages = train.loc[train["cause"] != "", "exit"]
        starts = np.unique([0.0, *removal_ages.quantile(np.arange(1, self.bands) / self.bands)])
        weibull = fit_weibull(train)
        # The trees know a part number by its Weibull, which says more than a flag for each.
        columns = [name for name in data.task.fitted_features if name != "part_number"]
        features = Features.fit(train, columns)
        fitted = FittedHazards(weibull.causes, weibull, features, starts, {})
        for cause in fitted.causes:
            is_learnable = (train["cause"] == cause).sum() >= MIN_REMOVALS
            if not (is_learnable and (validation["cause"] == cause).any()):
                continue
            inputs, ratio, weight = fitted.counts(validation, cause)
            booster = HistGradientBoostingRegressor(
                loss="poisson",
                max_depth=self.depth,
                max_iter=200,
                min_samples_leaf=100,
                l2_regularization=50,
                max_bins=63,
                early_stopping=True,
                random_state=self.seed,
            ).fit(*fitted.counts(train, cause), X_val=inputs, y_val=ratio, sample_weight_val=weight)
            fitted.trees[cause] = BoostedTrees.of(booster)
        return fitted
