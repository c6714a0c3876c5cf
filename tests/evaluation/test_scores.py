from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.metrics import average_precision_score, roc_auc_score

from aeroprog.evaluation.calibration import Calibration
from aeroprog.evaluation.intervals import over_seeds, resample
from aeroprog.evaluation.ranking import chance_ap_draws, ranking, ranking_draws
from aeroprog.evaluation.thresholds import NEVER, choose_threshold, threshold_curve
from aeroprog.settings import Threshold


def test_resampled_ap_and_auc_match_scikit_learn_with_ties():
    rng = np.random.default_rng(0)
    label = rng.random(500) < 0.2
    score = (rng.random(500) + label / 3).round(1)
    unit, counts = resample(rng.integers(0, 9, 500))
    ap, auc = ranking_draws(label, score, unit, counts)
    for draw in range(4):
        weights = counts[draw][unit]
        assert ap[draw] == pytest.approx(
            average_precision_score(label, score, sample_weight=weights)
        )
        assert auc[draw] == pytest.approx(roc_auc_score(label, score, sample_weight=weights))


def test_the_interval_over_seeds_is_students():
    values = [0.4, 0.5, 0.9]
    interval = over_seeds(values)
    assert (interval.low, interval.high) == pytest.approx(
        stats.ttest_1samp(values, 0).confidence_interval()
    )


@pytest.mark.parametrize(
    ("rule", "expected"),
    [
        (Threshold(name="best_f1"), 0.6),  # F1 is 1/2, 2/3 and 3/5 at the three positives
        (Threshold(name="alert_budget", false_alerts_per_1000=0), 0.9),
        (Threshold(name="alert_budget", false_alerts_per_1000=125), 0.6),
        (Threshold(name="min_cost", miss_cost=10), 0.2),
        (Threshold(name="min_cost", miss_cost=0.5), 0.9),
        (Threshold(name="fixed", value=0.33), 0.33),
    ],
)
def test_threshold_rules(rule, expected):
    label, score = np.array([1, 0, 1, 0, 0, 0, 1, 0]), np.array([9, 7, 6, 5, 4, 3, 2, 1]) / 10
    assert choose_threshold(threshold_curve(label, score), rule, rows=8) == expected


def test_doing_nothing_can_be_cheapest():
    curve = threshold_curve(np.array([0, 0, 1]), np.array([0.9, 0.8, 0.1]))
    assert choose_threshold(curve, Threshold(name="min_cost", miss_cost=1), 3) == NEVER


def test_calibration_recovers_known_probabilities_and_keeps_the_order():
    rng = np.random.default_rng(0)
    score = np.sort(rng.normal(size=100_000))
    truth = 0.002 + 0.6 / (1 + np.exp(-4 * (score - 2)))
    risk = Calibration.fit(rng.random(len(score)) < truth, score)(score)
    assert np.abs(risk - truth).mean() < 0.004
    assert (np.diff(risk) > 0).all()


def test_calibration_keeps_the_mean_where_a_sharp_model_sets_the_few_positives_far_apart():
    rng = np.random.default_rng(0)
    label = np.arange(20_000) < 100
    score = rng.normal(np.where(label, 2, -9), 1)
    assert Calibration.fit(label, score)(score).mean() == pytest.approx(0.005, rel=0.1)


def test_chance_is_the_mean_average_precision_of_all_orders():
    label = np.array([1, 1, 0, 0, 0])
    mean = np.mean([ranking(label, np.array(order))[0] for order in permutations(range(5))])
    assert chance_ap_draws(label, np.zeros(5, int), np.ones((1, 1))) == pytest.approx([mean])


def test_alerting_on_every_step_is_not_cheap_for_being_one_long_episode():
    curve = pd.DataFrame(
        {"threshold": [2, 0.5, 0.1, 0], "missed": [4, 1, 0, 0], "false_alerts": [0, 2, 50, 1]}
    )
    assert choose_threshold(curve, Threshold(name="min_cost"), 1000) == 0.5
