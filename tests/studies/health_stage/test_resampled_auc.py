import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from aeroprog.evaluation.intervals import resample
from aeroprog.studies.health_stage.results.resampled_auc import resampled_auc


def test_each_draw_is_scikit_learns_weighted_auc_with_ties():
    rng = np.random.default_rng(0)
    unit, counts = resample(rng.integers(8, size=300))
    label = (rng.random(300) < 0.5) & (unit < 2)
    score = (label + rng.normal(size=300)).round(1)
    draws = resampled_auc(label, score, unit, counts)
    has_positives = counts[:, :2].any(1)
    np.testing.assert_array_equal(np.isfinite(draws), has_positives)
    for draw in np.flatnonzero(has_positives)[:10]:
        expected = roc_auc_score(label, score, sample_weight=counts[draw, unit])
        assert draws[draw] == pytest.approx(expected)
