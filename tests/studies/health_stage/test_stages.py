import re

import numpy as np
import pandas as pd
import pytest

from aeroprog.studies.health_stage.problem.lives import cut_into_lives, failure_intervals
from aeroprog.studies.health_stage.problem.stages import (
    UNKNOWN,
    Stages,
    from_hazards,
    known_stage,
    life_table,
)
from aeroprog.studies.health_stage.results.figures import weibull

STAGES = Stages(length=50, count=7, unit="days", cap=300)


def day(*days):
    return pd.Timestamp("2020-01-01") + pd.to_timedelta(days, unit="D")


def test_a_stage_includes_its_upper_edge():
    remaining = np.array([0, 50, 50.1, 100, 300, 300.1])
    assert known_stage(STAGES.possible(remaining, np.full(6, True))).tolist() == [6, 6, 5, 5, 1, 0]


def test_a_censored_row_keeps_every_stage_still_possible():
    possible = STAGES.possible(np.array([10, 50, 120, 300]), np.full(4, False))
    assert possible.sum(1) == pytest.approx([6.8, 6, 4.6, 1])
    assert possible[:, 0].all()
    assert known_stage(possible).tolist() == [UNKNOWN, UNKNOWN, UNKNOWN, 0]


def test_the_life_table_counts_a_censored_row_for_as_long_as_it_was_seen():
    known, removal = life_table(
        STAGES.possible(np.array([70, 120, 400]), np.array([True, False, True]))
    )
    assert known.round(9).tolist() == [[1, 1, 0, 0, 0, 0], [1, 1, 0.4, 0, 0, 0], [1] * 6]
    assert np.argwhere(removal).tolist() == [[0, 1]]


def test_hazards_give_probabilities_and_expected_life():
    probabilities = from_hazards(np.array([[0.5, 0.5, 0, 0, 0, 0]]))
    assert probabilities.tolist() == [[0.25, 0, 0, 0, 0, 0.25, 0.5]]
    assert STAGES.expected_life(probabilities) == pytest.approx(0.25 * 300 + 0.25 * 75 + 0.5 * 25)


@pytest.fixture
def lives():
    readings = pd.DataFrame(
        {"asset": "A", "side": ["left"] * 4 + ["right"], "time": day(30, 0, 10, 20, 5)}
    )
    actions = pd.DataFrame(
        {"asset": "A", "side": "left", "time": day(20, 20, 25), "removed": [False, True, False]}
    )
    values = pd.DataFrame({"x": [30, 0, 10, 20, 5]})
    return cut_into_lives(
        readings.assign(condition=""), values, actions, day(100)[0], silence_days=80
    )


def test_lives_are_cut_at_each_action_on_their_own_side(lives):
    assert lives.indicators["x"].tolist() == [0, 10, 20, 30, 5]
    assert lives.rows["life"].tolist() == [0, 0, 1, 2, 3]
    assert lives.rows["age"].tolist() == [0, 10, 0, 5, 0]
    assert lives.rows["remaining"].tolist() == [20, 10, 5, 70, 80]
    assert lives.rows["removed"].tolist() == [True, True, False, False, False]
    assert failure_intervals(lives.rows).tolist() == [1, 1, 2, 2, 3]


def test_a_removal_in_a_cycle_comes_after_that_cycles_reading():
    readings = pd.DataFrame({"asset": "A", "side": "", "condition": "", "time": [1.0, 2, 3, 4]})
    actions = pd.DataFrame({"asset": "A", "side": "", "time": [2.0], "removed": True})
    rows = cut_into_lives(readings, readings[["time"]], actions, None, silence_days=80).rows
    assert rows["remaining"].tolist() == [1, 0, 1, 0]
    assert rows["removed"].tolist() == [True, True, False, False]


def test_the_weibull_fit_allows_for_censoring():
    rng = np.random.default_rng(0)
    life = 100 * rng.weibull(2, 3000)
    watched = rng.uniform(0, 150, 3000)
    seen, fit = weibull(np.minimum(life, watched), life < watched, "days").axes[0].lines
    assert np.interp(100, *seen.get_data()) == pytest.approx(np.exp(-1), abs=0.03)
    shape_and_scale = [float(number) for number in re.findall(r"[\d.]+", fit.get_label())]
    assert shape_and_scale == pytest.approx([2, 100], rel=0.05)
