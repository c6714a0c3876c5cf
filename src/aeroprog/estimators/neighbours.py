"""Nearest neighbours, kept as their training rows."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class NearestNeighbours:
    """A vote among the `count` nearest training rows, by Euclidean distance."""

    rows: np.ndarray  # (rows, columns)
    labels: np.ndarray  # (rows,)
    count: int

    @property
    def classes(self) -> np.ndarray:
        return np.unique(self.labels)

    def probabilities(self, rows: np.ndarray) -> np.ndarray:
        """(rows, classes): each class's share of the vote."""
        from sklearn.neighbors import KNeighborsClassifier

        # A brute-force search builds no index, so this fit costs nothing.
        voters = KNeighborsClassifier(self.count, algorithm="brute").fit(self.rows, self.labels)
        return voters.predict_proba(rows)
