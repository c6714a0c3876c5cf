"""Decision trees, forests and boosted trees as arrays."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numba
import numpy as np

LEAF = -1  # the `left` of a node that has no children


@dataclass(frozen=True)
class Trees:
    """The nodes of several trees, end to end. `left` and `right` count from the tree's root."""

    roots: np.ndarray  # (trees,) each tree's first node
    feature: np.ndarray  # (nodes,) the column that a node tests
    threshold: np.ndarray  # (nodes,) a value up to and including this goes left
    missing_goes_left: np.ndarray  # (nodes,)
    left: np.ndarray  # (nodes,)
    right: np.ndarray  # (nodes,)
    values: np.ndarray  # (nodes, outputs)

    @classmethod
    def join(cls, trees: Sequence[Mapping[str, np.ndarray]]) -> "Trees":
        """From each tree's arrays, named as the fields are."""

        def joined(name: str, dtype: type) -> np.ndarray:
            return np.concatenate([tree[name] for tree in trees]).astype(dtype)

        sizes = [len(tree["left"]) for tree in trees]
        return cls(
            roots=np.cumsum([0, *sizes[:-1]]),
            feature=joined("feature", np.int32),
            threshold=joined("threshold", np.float64),
            missing_goes_left=joined("missing_goes_left", np.bool_),
            left=joined("left", np.int32),
            right=joined("right", np.int32),
            values=joined("values", np.float64),
        )

    def total(self, rows: np.ndarray, start: float = 0.0) -> np.ndarray:
        """(rows, outputs): `start` plus the value of each row's leaf in every tree."""
        self._check_bounds(rows.shape[1])
        totals = np.full((len(rows), self.values.shape[1]), start)
        tests = (self.feature, self.threshold, self.missing_goes_left)
        rows = np.ascontiguousarray(rows, np.float64)
        _add_leaves(rows, self.roots, *tests, self.left, self.right, self.values, totals)
        return totals

    def _check_bounds(self, columns: int) -> None:
        """The compiled walk checks no index, and ends only if children follow their parents."""
        sizes = np.diff([*self.roots, len(self.left)])
        is_split = self.left != LEAF
        position = (np.arange(len(self.left)) - np.repeat(self.roots, sizes))[is_split]
        size = np.repeat(sizes, sizes)[is_split]
        children = np.stack([self.left[is_split], self.right[is_split]])
        feature = self.feature[is_split]
        children_follow = ((position < children) & (children < size)).all()
        columns_exist = ((feature >= 0) & (feature < columns)).all()
        if not (children_follow and columns_exist):
            raise ValueError(f"These trees do not fit rows of {columns} columns.")


@numba.njit(cache=True, nogil=True)
def _add_leaves(
    rows: Any,
    roots: Any,
    feature: Any,
    threshold: Any,
    missing_goes_left: Any,
    left: Any,
    right: Any,
    values: Any,
    totals: Any,
) -> None:
    # A block of rows stays in the CPU's cache while every tree reads it.
    block = 1024
    for first in range(0, len(rows), block):
        for root in roots:
            for row in range(first, min(first + block, len(rows))):
                node = root
                while left[node] != LEAF:
                    value = rows[row, feature[node]]
                    if value <= threshold[node] or (np.isnan(value) and missing_goes_left[node]):
                        node = root + left[node]
                    else:
                        node = root + right[node]
                for output in range(values.shape[1]):
                    totals[row, output] += values[node, output]


@dataclass(frozen=True)
class BoostedTrees:
    """A fitted HistGradientBoosting regressor or two-class classifier, on numeric columns."""

    trees: Trees
    baseline: float

    @classmethod
    def of(cls, booster: Any) -> "BoostedTrees":
        # scikit-learn has no public view of these trees. A test holds us to its predictions.
        nodes = [predictor.nodes for (predictor,) in booster._predictors]
        return cls.from_nodes(nodes, booster._baseline_prediction.item())

    @classmethod
    def from_nodes(cls, trees: Sequence[np.ndarray], baseline: float) -> "BoostedTrees":
        """From each tree's table of nodes, in scikit-learn's layout."""
        arrays = [
            {
                "feature": nodes["feature_idx"],
                "threshold": nodes["num_threshold"],
                "missing_goes_left": nodes["missing_go_to_left"],
                "left": np.where(nodes["is_leaf"], LEAF, nodes["left"].astype(int)),
                "right": nodes["right"],
                "values": nodes["value"][:, None],
            }
            for nodes in trees
        ]
        return cls(Trees.join(arrays), baseline)

    def raw(self, rows: np.ndarray) -> np.ndarray:
        """(rows,) before the link: a classifier's log-odds, or a Poisson regressor's log mean."""
        return self.trees.total(rows, self.baseline)[:, 0]


@dataclass(frozen=True)
class Forest:
    """A fitted random forest classifier. A decision tree is a forest of one."""

    trees: Trees
    classes: np.ndarray
    importances: np.ndarray | None = None  # (columns,) the mean decrease in impurity

    @classmethod
    def of(cls, classifier: Any) -> "Forest":
        members = getattr(classifier, "estimators_", [classifier])
        states = [member.tree_.__getstate__() for member in members]
        return cls.from_states(states, classifier.classes_, classifier.feature_importances_)

    @classmethod
    def from_states(
        cls,
        states: Sequence[Mapping[str, np.ndarray]],
        classes: np.ndarray,
        importances: np.ndarray | None = None,
    ) -> "Forest":
        """From each tree's `nodes` and `values`, in scikit-learn's layout."""
        arrays = [
            {
                "feature": state["nodes"]["feature"],
                "threshold": state["nodes"]["threshold"],
                "missing_goes_left": state["nodes"]["missing_go_to_left"],
                "left": state["nodes"]["left_child"],
                "right": state["nodes"]["right_child"],
                "values": state["values"][:, 0],
            }
            for state in states
        ]
        return cls(Trees.join(arrays), classes, importances)

    def probabilities(self, rows: np.ndarray) -> np.ndarray:
        """(rows, classes). As in scikit-learn, the trees read single precision."""
        return self.trees.total(rows.astype(np.float32)) / len(self.trees.roots)
