"""A baseline, and the control that the paper lacks: its forest without its autoencoder."""

from dataclasses import dataclass
from functools import partial
from typing import ClassVar

from pydantic import PositiveInt

from aeroprog.settings import Protocol
from aeroprog.studies.part_removal.fitted import Model
from aeroprog.studies.part_removal.models.classifiers import (
    FittedClassifier,
    fit_classifier,
    random_forest,
    training_rows,
)
from aeroprog.studies.part_removal.problem.features import Features
from aeroprog.studies.part_removal.problem.splits import Split


@dataclass(kw_only=True)
class RawForest(Model):
    stops_early: ClassVar[bool] = False

    seed: int
    protocol: Protocol
    trees: PositiveInt
    min_leaf: PositiveInt | None
    rows_per_tree: PositiveInt | None
    per_part_number: bool
    max_rows: PositiveInt | None  # training rows, drawn at random

    def fit(self, data: Split) -> FittedClassifier:
        parts, classes = training_rows(data, self.max_rows, self.seed)
        features = Features.fit(parts, data.task.current_features)
        forest = partial(
            random_forest,
            trees=self.trees,
            min_leaf=self.min_leaf,
            rows_per_tree=self.rows_per_tree,
            protocol=self.protocol,
            seed=self.seed,
        )
        return fit_classifier(parts, classes, features, None, forest, self.per_part_number)
