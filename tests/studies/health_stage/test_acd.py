import numpy as np
import pandas as pd
import pytest

from aeroprog.studies.health_stage.problem.acd import (
    _stable_order,
    monotone_trend,
    past_trend,
    trends,
)


@pytest.mark.parametrize("slope", [2.0, -0.01])
def test_a_straight_line_is_recovered(slope):
    line = 5 + slope * np.arange(100.0)
    np.testing.assert_allclose(monotone_trend(line), line, atol=0.005 * np.ptp(line))


def test_a_noisy_curve_is_recovered_with_a_third_of_the_noise():
    rng = np.random.default_rng(0)
    curve = np.exp(np.arange(100) / 30)
    errors = [np.std(monotone_trend(curve + rng.normal(0, 2, 100)) - curve) for _ in range(20)]
    assert np.mean(errors) < 2 / 3


def test_the_trend_is_finite_and_monotone_whatever_the_series():
    rng = np.random.default_rng(1)
    for length in rng.integers(2, 200, 200):
        noise = rng.normal(size=length)
        for series in (noise, noise.cumsum(), noise.round(), (noise > 2) * 1.0):
            steps = np.diff(monotone_trend(series))
            assert steps.min() >= -1e-12 or steps.max() <= 1e-12


@pytest.mark.parametrize("series", [[1.0, 2.0, 9.0, 4.0], [4.0] * 30, [4.0]])
def test_a_short_or_constant_series_gives_its_mean(series):
    np.testing.assert_allclose(monotone_trend(np.array(series)), 4)


def test_most_white_noise_is_given_a_trend():
    rng = np.random.default_rng(2)
    has_trend = [np.ptp(monotone_trend(rng.normal(size=100))) > 0 for _ in range(300)]
    assert 0.55 < np.mean(has_trend) < 0.9


def test_the_past_trend_reads_only_its_window():
    series = np.random.default_rng(3).normal(size=80).cumsum()
    ends = past_trend(series, 30, np.arange(80))
    np.testing.assert_array_equal(ends[:50], past_trend(series[:50], 30, np.arange(50)))
    assert ends[59] == monotone_trend(series[30:60])[-1]


def test_trends_for_some_rows_are_those_of_the_whole_life():
    rng = np.random.default_rng(0)
    life = rng.normal(size=(80, 3)).cumsum(0)
    life[rng.random(life.shape) < 0.4] = np.nan
    some = rng.random(80) < 0.2
    part = pd.DataFrame(trends(life, 20, some)).ffill()
    whole = pd.DataFrame(trends(life, 20, np.ones(80, bool))).ffill()
    assert part[some].equals(whole[some])


def test_a_trend_that_is_fitted_at_every_fifth_reading_never_looks_ahead():
    life = np.random.default_rng(0).normal(size=(23, 1)).cumsum(0)
    wanted = np.ones(23, bool)
    held = pd.DataFrame(trends(life, 20, wanted, every=5)).ffill()
    np.testing.assert_array_equal(held, trends(life, 20, wanted)[np.arange(23) // 5 * 5])


def test_counting_ranks_sorts_as_numpy_does_with_ties():
    series = np.random.default_rng(0).normal(size=50).round(1)
    np.testing.assert_array_equal(_stable_order(series), np.argsort(series, kind="stable"))
