"""A decision tree on an autoencoder's code (Aerospace 13(1), 110, Section 3.2.2).

    features --> encoder --> code --> splits that most reduce impurity (Eq. 12) --> leaf

Ours: the impurity is Gini's, and the risk is the share of removals in the leaf.
"""

from dataclasses import dataclass

import numpy as np
from pydantic import PositiveInt

from aeroprog.estimators.trees import Forest
from aeroprog.studies.part_removal.models.autoencoder import LatentClassifier


@dataclass(kw_only=True)
class LatentTree(LatentClassifier):
    depth: PositiveInt

    def estimator(self, code: np.ndarray, classes: np.ndarray) -> Forest:
        from sklearn.tree import DecisionTreeClassifier

        tree = DecisionTreeClassifier(max_depth=self.depth, random_state=self.seed)
        return Forest.of(tree.fit(code, classes))
