"""Nearest neighbours on an autoencoder's code (Aerospace 13(1), 110, Section 3.2.2).

    features --> encoder --> code --> the k nearest training rows --> their vote (Eq. 11)

Ours: the risk is the share of the vote, where Eq. 11 keeps only its winner.
"""

from dataclasses import dataclass

import numpy as np
from pydantic import PositiveInt

from aeroprog.estimators.neighbours import NearestNeighbours
from aeroprog.studies.part_removal.models.autoencoder import LatentClassifier


@dataclass(kw_only=True)
class LatentKnn(LatentClassifier):
    neighbours: PositiveInt

    def estimator(self, code: np.ndarray, classes: np.ndarray) -> NearestNeighbours:
        return NearestNeighbours(code, classes, min(self.neighbours, len(code)))
