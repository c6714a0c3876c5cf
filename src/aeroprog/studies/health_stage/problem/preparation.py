"""From a split to model inputs, with the features fitted on the training part."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from aeroprog.core import journal
from aeroprog.errors import UserError
from aeroprog.studies.health_stage.problem.audit import shortfall, usable
from aeroprog.studies.health_stage.problem.comparison import refuse_codes
from aeroprog.studies.health_stage.problem.features import Features, Inputs
from aeroprog.studies.health_stage.problem.folds import held_out_masks, is_enough
from aeroprog.studies.health_stage.problem.lives import Lives
from aeroprog.studies.health_stage.problem.splits import VALIDATE_EVERY, Split, scoreable
from aeroprog.studies.health_stage.problem.stages import UNKNOWN, Stages


@dataclass(frozen=True)
class Data:
    """What a model is given. It learns from `train`, and chooses on `validation`."""

    split: Split
    features: Features
    train: Inputs
    validation: Inputs
    seed: int

    @property
    def stages(self) -> Stages:
        return self.split.stages

    def history(self) -> Inputs:
        """The test readings, which `split.is_test` marks, and the earlier ones of their lives."""
        return self.features.transform(self.split.history, self.split.records.cache)

    def validation_truth(self) -> pd.DataFrame:
        return scoreable(self.validation.rows, self.stages, self.split.test_start)

    def history_truth(self) -> pd.DataFrame:
        return scoreable(self.split.history.rows, self.stages, self.split.records.end)

    def validation_stages(self) -> np.ndarray:
        """Each validation reading's stage, or `UNKNOWN` where it is not scored."""
        return self.validation_truth()["stage"].to_numpy(int, na_value=UNKNOWN)

    def history_stages(self) -> np.ndarray:
        """The same for each reading of `history`."""
        return self.history_truth()["stage"].to_numpy(int, na_value=UNKNOWN)

    @cached_property
    def further_folds(self) -> list["Data"]:
        """Where validation is too small to choose on, the same data with other fifths held out.

        Each fits its own features, so that nothing in it has seen the aircraft it is judged on.
        """
        split = self.split
        folds = [self]
        for held_out in held_out_masks(split.train.rows, self.stages, VALIDATE_EVERY - 1):
            if _are_enough(folds):
                break
            train = _joined(split.train.select(~held_out), split.validation)
            fold = replace(split, train=train, validation=split.train.select(held_out))
            with journal.current().aside("features of another fold"):
                folds.append(_with_features(fold, self.features.interval_acd, self.seed))
        return folds[1:]

    def whole(self) -> "Data":
        """All the records as training data, with the indicators that the test could choose from."""
        split = self.split
        lives = split.units.lives(split.records, self.stages)
        tested = list(self.features.importance) or self.features.names
        lives = Lives(lives.rows, lives.indicators[tested])
        split = replace(split, train=lives, test_start=split.records.end)
        features = _features(split, self.features.interval_acd, self.seed)
        train = features.transform(lives, split.records.cache)
        validation = train.select(np.zeros(len(lives.rows), bool))
        return Data(split, features, train, validation, self.seed)

    def covering_folds(self) -> list["Data"]:
        """Two or more ways to hold out a fifth of the training data, with the same features."""
        lives = self.split.train
        folds: list[Data] = []
        for held_out in held_out_masks(lives.rows, self.stages, VALIDATE_EVERY):
            if len(folds) >= 2 and _are_enough(folds):
                break
            split = replace(
                self.split, train=lives.select(~held_out), validation=lives.select(held_out)
            )
            train = self.train.select(~held_out)
            validation = self.train.select(held_out)
            folds.append(Data(split, self.features, train, validation, self.seed))
        return folds


def prepare(split: Split, paper: bool, seed: int) -> Data:
    problem = shortfall(usable(split), split.stages)
    if problem:
        raise UserError(problem)
    if not split.records.paired and not split.records.sentinels_are_given:
        # Any reading may set the scale later, in a fold or in the fit on all the records.
        refuse_codes(split.units.lives(split.records, split.stages).without(split.hindsight))
    return _with_features(split, paper, seed)


def _are_enough(folds: list[Data]) -> bool:
    return is_enough([fold.validation.rows for fold in folds], folds[0].stages)


def _features(split: Split, paper: bool, seed: int) -> Features:
    records = split.records
    return Features.fit(
        split.train, records.features, records.inputs, split.stages, paper, seed, records.cache
    )


def _with_features(split: Split, paper: bool, seed: int) -> Data:
    cache = split.records.cache
    features = _features(split, paper, seed)
    train = features.transform(split.train, cache)
    validation = features.transform(split.validation, cache)
    return Data(split, features, train, validation, seed)


def _joined(first: Lives, second: Lives) -> Lives:
    """Two selections of the same lives, back in their order."""
    rows = pd.concat([first.rows, second.rows], ignore_index=True)
    indicators = pd.concat([first.indicators, second.indicators], ignore_index=True)
    order = np.argsort(rows["life"].to_numpy(), kind="stable")
    return Lives(
        rows.iloc[order].reset_index(drop=True), indicators.iloc[order].reset_index(drop=True)
    )
