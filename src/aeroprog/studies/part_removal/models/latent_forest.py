"""A random forest on an autoencoder's code (Aerospace 13(1), 110, Section 3.2.2).

    features --> encoder --> code --> trees on bootstrap samples --> their vote (Eq. 9)

The report shows the importances of Eq. 10. Ours: the risk is the mean of the trees' shares, where
Eq. 9 keeps only the winner; and in a forecast, larger leaves and fewer rows for each tree.
"""

from dataclasses import dataclass

import numpy as np
from pydantic import PositiveInt

from aeroprog.estimators.trees import Forest
from aeroprog.settings import Protocol
from aeroprog.studies.part_removal.models.autoencoder import LatentClassifier
from aeroprog.studies.part_removal.models.classifiers import random_forest


@dataclass(kw_only=True)
class LatentForest(LatentClassifier):
    protocol: Protocol
    trees: PositiveInt
    min_leaf: PositiveInt | None
    rows_per_tree: PositiveInt | None

    def estimator(self, code: np.ndarray, classes: np.ndarray) -> Forest:
        return random_forest(
            code,
            classes,
            trees=self.trees,
            min_leaf=self.min_leaf,
            rows_per_tree=self.rows_per_tree,
            protocol=self.protocol,
            seed=self.seed,
        )
