"""The plain forms predict exactly what scikit-learn does."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.ensemble import (
    HistGradientBoostingClassifier,
    HistGradientBoostingRegressor,
    RandomForestClassifier,
)
from sklearn.tree import DecisionTreeClassifier

from aeroprog.estimators.trees import BoostedTrees, Forest

RNG = np.random.default_rng(0)
ROWS = RNG.normal(size=(3000, 4)).round(1)  # rounded, so that values fall on thresholds
COUNTS = RNG.poisson(np.exp(ROWS[:, 0] * ROWS[:, 1] / 3)).clip(max=3)
ROWS[RNG.random(ROWS.shape) < 0.05] = np.nan
TRAIN = slice(1000)


def test_boosted_trees():
    classifier = HistGradientBoostingClassifier(max_iter=9).fit(ROWS[TRAIN], COUNTS[TRAIN] > 0)
    assert (BoostedTrees.of(classifier).raw(ROWS) == classifier.decision_function(ROWS)).all()
    regressor = HistGradientBoostingRegressor("poisson", max_iter=9).fit(ROWS[TRAIN], COUNTS[TRAIN])
    assert (np.exp(BoostedTrees.of(regressor).raw(ROWS)) == regressor.predict(ROWS)).all()


@pytest.mark.parametrize("classifier", [RandomForestClassifier(7), DecisionTreeClassifier()])
def test_forests(classifier):
    classifier.fit(ROWS[TRAIN], COUNTS[TRAIN])
    assert (Forest.of(classifier).probabilities(ROWS) == classifier.predict_proba(ROWS)).all()


def test_trees_that_would_read_out_of_bounds_or_never_end_are_refused():
    trees = Forest.of(DecisionTreeClassifier().fit(ROWS, COUNTS)).trees
    with pytest.raises(ValueError, match="do not fit"):
        trees.total(ROWS[:, :1])
    with pytest.raises(ValueError, match="do not fit"):
        replace(trees, right=0 * trees.right).total(ROWS)
