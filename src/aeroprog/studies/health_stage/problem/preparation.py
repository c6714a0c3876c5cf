"""From a split to model inputs, with the features fitted on the training part."""

from dataclasses import dataclass

from aeroprog.errors import UserError
from aeroprog.studies.health_stage.problem.audit import shortfall, usable
from aeroprog.studies.health_stage.problem.features import Features, Inputs
from aeroprog.studies.health_stage.problem.splits import Split
from aeroprog.studies.health_stage.problem.stages import Stages


@dataclass(frozen=True)
class Data:
    split: Split
    features: Features
    train: Inputs
    validation: Inputs

    @property
    def stages(self) -> Stages:
        return self.split.stages


def prepare(split: Split, paper: bool, seed: int) -> Data:
    if problem := shortfall(usable(split), split.stages):
        raise UserError(problem)
    settings, cache = split.records.features, split.records.cache
    features = Features.fit(split.train, settings, split.stages, paper, seed, cache)
    train, validation = (features.transform(x, cache) for x in (split.train, split.validation))
    return Data(split, features, train, validation)
