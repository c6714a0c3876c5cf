"""What all classifiers of the parts in service share. One fit answers for every horizon.

A part's class is the number of horizons within which it came off, so the risk within a horizon
is a sum of class probabilities, and never falls as the horizon grows.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

import numpy as np
import pandas as pd

from aeroprog import settings
from aeroprog.errors import UserError
from aeroprog.estimators.neighbours import NearestNeighbours
from aeroprog.estimators.trees import Forest
from aeroprog.studies.part_removal.fitted import Trained
from aeroprog.studies.part_removal.problem.features import Features
from aeroprog.studies.part_removal.problem.splits import Split

MIN_OWN_ROWS = 10  # a part number with fewer training rows is left to the pooled classifier
FORECAST_LEAF = 20
FORECAST_ROWS_PER_TREE = 5000

Estimator = Forest | NearestNeighbours
FitEstimator = Callable[[np.ndarray, np.ndarray], Estimator]  # from inputs and classes


class Code(Protocol):
    def __call__(self, inputs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The code (rows, units), and each row's reconstruction error."""


@dataclass(frozen=True)
class FittedClassifier(Trained):
    features: Features
    code: Code | None
    pooled: Estimator
    by_part_number: dict[str, Estimator]

    def risks(self, parts: pd.DataFrame, horizons: list[str]) -> np.ndarray:
        """(parts, horizons), for the horizons that it was fitted on."""
        inputs = _inputs(parts, self.features, self.code)
        risks = np.zeros((len(parts), len(horizons)))
        owner = parts["part_number"].where(parts["part_number"].isin(self.by_part_number), "")
        for name, rows in owner.groupby(owner).indices.items():
            estimator = self.by_part_number.get(str(name), self.pooled)
            within = estimator.classes[:, None] >= np.arange(len(horizons), 0, -1)
            risks[rows] = estimator.probabilities(inputs[rows]) @ within
        # Rounding keeps 3 votes in 10 equal to 0.3, in whatever order they were added.
        return risks.round(12)

    def reads_part_number(self) -> bool:
        return bool(self.by_part_number) or "part_number" in self.features.levels

    def extra_columns(self, parts: pd.DataFrame) -> dict[str, np.ndarray]:
        if self.code is None:
            return {}
        _, errors = self.code(self.features.transform(parts))
        return {"reconstruction_error": errors}

    def columns_to_shuffle(self) -> list[str]:
        return [*self.features.numbers, *self.features.levels]

    def impurity_shares(self) -> dict[str, float]:
        match self.pooled:
            case Forest(importances=np.ndarray() as shares):
                units = [f"code {unit}" for unit in range(len(shares))]
                return dict(zip(units if self.code else self.features.names, shares, strict=True))
        return {}


def at_most(parts: pd.DataFrame, max_rows: int | None, seed: int) -> pd.DataFrame:
    """The parts, or a random `max_rows` of them."""
    if max_rows is None or len(parts) <= max_rows:
        return parts
    return parts.sample(max_rows, random_state=seed)


def training_rows(data: Split, max_rows: int | None, seed: int) -> tuple[pd.DataFrame, np.ndarray]:
    """The training parts whose outcome is known at every horizon, and their classes."""
    labels = [f"label_{name}" for name in data.task.horizons]
    parts = at_most(data.train.parts.dropna(subset=labels), max_rows, seed)
    classes = parts[labels].sum(axis=1).to_numpy(int)
    if len(np.unique(classes)) < 2:
        raise UserError(
            f"{(classes > 0).sum():,} of the {len(parts):,} training rows are removals, and a "
            "classifier needs both kinds. Use more records, a longer horizon, or model=weibull."
        )
    return parts, classes


def fit_classifier(
    parts: pd.DataFrame,
    classes: np.ndarray,
    features: Features,
    code: Code | None,
    fit_estimator: FitEstimator,
    per_part_number: bool,
) -> FittedClassifier:
    """One estimator for all parts and, if asked, one for each part number with enough rows."""
    inputs = _inputs(parts, features, code)
    by_part_number = {}
    if per_part_number:
        for name, rows in parts.groupby("part_number").indices.items():
            if len(rows) >= MIN_OWN_ROWS:
                by_part_number[str(name)] = fit_estimator(inputs[rows], classes[rows])
    return FittedClassifier(features, code, fit_estimator(inputs, classes), by_part_number)


def random_forest(
    inputs: np.ndarray,
    classes: np.ndarray,
    *,
    trees: int,
    min_leaf: int | None,
    rows_per_tree: int | None,
    protocol: settings.Protocol,
    seed: int,
) -> Forest:
    """Trees are fully grown under the paper's protocol. A forecast's noisy labels need less."""
    from sklearn.ensemble import RandomForestClassifier

    if protocol == "forecast":
        min_leaf = min_leaf or FORECAST_LEAF
        rows_per_tree = rows_per_tree or FORECAST_ROWS_PER_TREE
    forest = RandomForestClassifier(
        trees,
        min_samples_leaf=min_leaf or 1,
        max_samples=min(rows_per_tree or len(inputs), len(inputs)),
        random_state=seed,
    )
    return Forest.of(forest.fit(inputs, classes))


def _inputs(parts: pd.DataFrame, features: Features, code: Code | None) -> np.ndarray:
    scaled = features.transform(parts)
    return code(scaled)[0] if code else scaled
