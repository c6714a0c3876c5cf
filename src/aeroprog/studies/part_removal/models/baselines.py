"""The baselines: a Weibull for each part number, and a forest on the raw features."""

from dataclasses import dataclass

from aeroprog.studies.part_removal.fitted import Model
from aeroprog.studies.part_removal.models.classifiers import Forest
from aeroprog.studies.part_removal.models.weibull import WeibullTable, fit_weibull
from aeroprog.studies.part_removal.problem.splits import Split


@dataclass(kw_only=True)
class Weibull(Model):
    """What a reliability engineer fits today: it knows the part number and the age, and no more."""

    def fit(self, data: Split) -> WeibullTable:
        return fit_weibull(data.train.lives)


@dataclass(kw_only=True)
class RawForest(Forest):
    """The control that the paper lacks: its forest without its autoencoder."""
