"""From a split to model inputs, with the features fitted on the training part."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from aeroprog.errors import UserError
from aeroprog.studies.health_stage.problem.audit import shortfall, usable
from aeroprog.studies.health_stage.problem.comparison import refuse_codes
from aeroprog.studies.health_stage.problem.features import Features, Inputs
from aeroprog.studies.health_stage.problem.splits import Split, scoreable
from aeroprog.studies.health_stage.problem.stages import UNKNOWN, Stages


@dataclass(frozen=True)
class Data:
    """What a model is given. It learns from `train`, and chooses on `validation`."""

    split: Split
    features: Features
    train: Inputs
    validation: Inputs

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


def prepare(split: Split, paper: bool, seed: int) -> Data:
    problem = shortfall(usable(split), split.stages)
    if problem:
        raise UserError(problem)
    if not split.records.paired and not split.records.sentinels_are_given:
        refuse_codes(split.train)
    cache = split.records.cache
    features = Features.fit(split.train, split.records.features, split.stages, paper, seed, cache)
    train = features.transform(split.train, cache)
    validation = features.transform(split.validation, cache)
    return Data(split, features, train, validation)
