from functools import partial

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from aeroprog.evaluation.folds import forecast_periods, unit_folds
from aeroprog.evaluation.losses import log_loss, ranked_probability_loss
from aeroprog.evaluation.selection import choose, simplest_of_best

RANDOM = np.random.default_rng(0)
LOGIT = RANDOM.normal(-1, 2, 20_000)
LABEL = RANDOM.random(len(LOGIT)) < expit(LOGIT)
NOISE = RANDOM.normal(size=(2, len(LOGIT)))


def chosen(**logits):
    forecasts = {name: expit(logit) for name, logit in logits.items()}
    units = np.arange(len(LABEL)) % 40
    return choose(forecasts, partial(log_loss, LABEL), units, "log loss").names


def test_right_probabilities_beat_wrong_ones_in_the_same_order():
    assert chosen(flat=LOGIT / 4, true=LOGIT) == ["true"]


def test_the_simpler_candidate_wins_a_real_tie():
    assert chosen(simple=LOGIT + 0.05 * NOISE[0], elaborate=LOGIT) == ["simple"]


def test_candidates_with_different_errors_are_averaged_without_a_poor_one():
    assert chosen(poor=NOISE[0], a=LOGIT + NOISE[0], b=LOGIT + NOISE[1]) == ["a", "b"]


def test_a_candidate_without_forecasts_loses():
    assert chosen(broken=LOGIT * np.nan, sound=LOGIT) == ["sound"]


@pytest.mark.parametrize(
    ("scores", "higher_is_better", "winner"),
    [
        ([0.004, 0.008], True, "b"),
        ([0.900, 0.903], True, "a"),
        ([20.0, 19.0], False, "b"),
        ([np.nan, 0.1], True, "b"),
        ([np.nan, np.nan], True, "a"),
    ],
)
def test_ties_are_relative_to_the_best_score(scores, higher_is_better, winner):
    assert simplest_of_best(dict(zip("ab", scores, strict=True)), higher_is_better) == winner


def test_a_stage_that_is_further_off_costs_more():
    assert ranked_probability_loss(np.zeros(3, int), np.eye(3)).tolist() == [0, 1, 2]


def test_folds_keep_units_whole_and_share_the_events():
    units = np.repeat(list("abcdefgh"), 2)
    events = np.isin(units, list("aceg"))
    fold = unit_folds(units, events)
    assert (fold[::2] == fold[1::2]).all()
    assert np.bincount(fold, events).tolist() == [2, 2, 2, 2]
    assert (unit_folds(units[::-1], events[::-1]) == fold[::-1]).all()


def test_forecast_periods_tile_the_later_part():
    start = pd.Timestamp("2020-01-01")
    periods = forecast_periods(start, start + pd.Timedelta(days=100), count=3)
    days = [((date - start).days, (end - start).days) for date, end in periods]
    assert days == [(40, 60), (60, 80), (80, 100)]
