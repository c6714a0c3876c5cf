"""Classifiers of the parts in service. One fit answers for every horizon.

A part's class is the number of horizons within which it came off, so the risk within a horizon
is a sum of class probabilities, and never falls as the horizon grows.
"""

from abc import abstractmethod
from dataclasses import dataclass
from typing import Protocol

import numpy as np
import pandas as pd
from pydantic import PositiveInt

from aeroprog import settings
from aeroprog.errors import UserError
from aeroprog.estimators import trees
from aeroprog.estimators.neighbours import NearestNeighbours
from aeroprog.studies.part_removal.fitted import Model, Trained
from aeroprog.studies.part_removal.problem.features import Features
from aeroprog.studies.part_removal.problem.splits import Split

# A part number with fewer training rows is left to the pooled classifier.
MIN_OWN_ROWS = 10
FORECAST_LEAF, FORECAST_ROWS = 20, 5000

Estimator = trees.Forest | NearestNeighbours


class Code(Protocol):
    def __call__(self, inputs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The code, and each row's reconstruction error."""


@dataclass(frozen=True)
class FittedClassifier(Trained):
    features: Features
    code: Code | None
    pooled: Estimator
    by_part_number: dict[str, Estimator]

    def inputs(self, parts: pd.DataFrame) -> np.ndarray:
        scaled = self.features.transform(parts)
        return self.code(scaled)[0] if self.code else scaled

    def risks(self, parts: pd.DataFrame, horizons: list[str]) -> np.ndarray:
        """[parts, horizons], for the horizons that it was fitted on."""
        inputs, risks = self.inputs(parts), np.zeros((len(parts), len(horizons)))
        own = parts["part_number"].where(parts["part_number"].isin(self.by_part_number), "")
        for name, rows in own.groupby(own).indices.items():
            estimator = self.by_part_number.get(str(name), self.pooled)
            within = estimator.classes[:, None] >= np.arange(len(horizons), 0, -1)
            risks[rows] = estimator.probabilities(inputs[rows]) @ within
        # Rounding keeps 3 votes in 10 equal to 0.3, in whatever order they were added.
        return risks.round(12)


@dataclass(kw_only=True)
class Classifier(Model):
    seed: int
    per_part_number: bool
    max_rows: PositiveInt | None  # training rows, drawn at random

    @abstractmethod
    def estimator(self, inputs: np.ndarray, classes: np.ndarray) -> Estimator:
        """A classifier fitted on these rows."""

    def code(self, features: Features, data: Split) -> Code | None:
        return None

    def subsample(self, parts: pd.DataFrame) -> pd.DataFrame:
        if self.max_rows is None or len(parts) <= self.max_rows:
            return parts
        return parts.sample(self.max_rows, random_state=self.seed)

    def fit(self, data: Split) -> FittedClassifier:
        labels = [f"label_{name}" for name in data.task.horizons]
        parts = self.subsample(data.train.parts.dropna(subset=labels))
        classes = parts[labels].sum(axis=1).to_numpy(int)
        if len(np.unique(classes)) < 2:
            raise UserError(
                f"{(classes > 0).sum():,} of the {len(parts):,} training rows are removals, and a "
                "classifier needs both kinds. Use more records, a longer horizon, or model=weibull."
            )
        features = Features.fit(parts, data.task.current_features)
        code = self.code(features, data)
        scaled = features.transform(parts)
        inputs = code(scaled)[0] if code else scaled
        fitted = FittedClassifier(features, code, self.estimator(inputs, classes), {})
        if self.per_part_number:
            for name, rows in parts.groupby("part_number").indices.items():
                if len(rows) >= MIN_OWN_ROWS:
                    fitted.by_part_number[str(name)] = self.estimator(inputs[rows], classes[rows])
        return fitted


@dataclass(kw_only=True)
class Neighbours(Classifier):
    neighbours: PositiveInt

    def estimator(self, inputs: np.ndarray, classes: np.ndarray) -> Estimator:
        return NearestNeighbours(inputs, classes, min(self.neighbours, len(inputs)))


@dataclass(kw_only=True)
class Tree(Classifier):
    depth: PositiveInt

    def estimator(self, inputs: np.ndarray, classes: np.ndarray) -> Estimator:
        from sklearn.tree import DecisionTreeClassifier

        tree = DecisionTreeClassifier(max_depth=self.depth, random_state=self.seed)
        return trees.Forest.of(tree.fit(inputs, classes))


@dataclass(kw_only=True)
class Forest(Classifier):
    """Trees are fully grown under the paper's protocol. A forecast's noisy labels need less."""

    protocol: settings.Protocol
    trees: PositiveInt
    min_leaf: PositiveInt | None
    rows_per_tree: PositiveInt | None

    def estimator(self, inputs: np.ndarray, classes: np.ndarray) -> Estimator:
        from sklearn.ensemble import RandomForestClassifier

        rows = len(inputs)
        leaf, drawn = (1, rows) if self.protocol == "paper" else (FORECAST_LEAF, FORECAST_ROWS)
        forest = RandomForestClassifier(
            self.trees,
            min_samples_leaf=self.min_leaf or leaf,
            max_samples=min(self.rows_per_tree or drawn, rows),
            random_state=self.seed,
        )
        return trees.Forest.of(forest.fit(inputs, classes))
