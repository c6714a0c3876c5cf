import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import r2_score

from aeroprog.studies.upsampling import selection
from aeroprog.studies.upsampling.datasets.simulator import SimulatedSorties
from aeroprog.studies.upsampling.results import metrics
from aeroprog.studies.upsampling.results.report import channel_statistics, worse_than_linear


def test_sape_by_hand():
    truth, estimate = np.array([0, 0, 1, 3, -2.0]), np.array([0, 5, -1, 1, -2.0])
    assert metrics.sape(truth, estimate).tolist() == [0, 200, 200, 100, 0]


def test_scores_on_errors_of_known_size():
    truth = np.random.default_rng(0).normal(size=1000)
    truth[::100] = 50  # the peaks
    rows = pd.DataFrame({"flight": np.arange(1000) // 100, "truth": truth, "linear": truth + 2})
    rows = rows.assign(
        time=rows.index + 1, last_kept_time=rows.index, last_kept=0.0, kind="continuous"
    )
    a = rows.assign(channel="a", estimate=truth + 1)
    b = rows.assign(channel="b", estimate=truth + 10 * (truth == 50))
    exact = rows.assign(channel="exact", estimate=truth, linear=truth * (1 + 1e-15))
    stairs = rows.assign(channel="stairs", estimate=truth, last_kept=truth)
    gear = rows.assign(channel="gear", estimate=-truth, kind="discrete")
    predictions = pd.concat([a, b, exact, stairs, gear], ignore_index=True)
    scores = metrics.metrics(predictions)
    assert scores["r2/a"] == pytest.approx(r2_score(a.truth, a.estimate))
    assert scores["mse_vs_linear"] == pytest.approx(0.25)
    assert scores["unexplained/a"] == pytest.approx(1 / truth.var())
    ratio = metrics.sape(truth, truth + 1).mean() / metrics.sape(truth, truth + 2).mean()
    assert scores["sape_vs_linear/a"] == pytest.approx(ratio)
    assert np.isnan(scores["sape_vs_linear/exact"])
    assert scores["peak_rmse/b"] == pytest.approx(10)
    assert scores["peak_mse_vs_linear"] == pytest.approx(np.sqrt(0.25 * 25))
    assert np.isnan(scores["mse_vs_linear/exact"])
    assert scores["r2"] > 0.9
    assert metrics.mse_vs_linear(predictions) == pytest.approx(0.25)
    assert metrics.score_draws(predictions) == pytest.approx(0.25)


def test_differences_do_not_cross_flights():
    flights = [pd.DataFrame({"x": [0, 1, np.nan, 2]}), pd.DataFrame({"x": [100.0, 101]})]
    assert channel_statistics(flights, ["x"])["standard deviation of steps"].item() == 0


def test_the_simulator_has_the_papers_statistics():
    sorties = SimulatedSorties().source().values()
    (vertical,) = channel_statistics(sorties, ["acceleration_z"]).to_dict("records")
    assert len(sorties) == 138
    assert vertical["kurtosis"] == pytest.approx(134, rel=0.1)
    assert vertical["standard deviation of steps"] == pytest.approx(0.3143, rel=0.05)


@pytest.mark.parametrize(
    ("errors", "winner"),
    [([9, 9, 9, 9], "elaborate"), ([0, 0, 14, 14], "simple"), ([9.99] * 4, "simple")],
)
def test_the_simpler_method_stays_unless_the_gain_is_clear(errors, winner):
    by_flight = pd.DataFrame({"simple": 10.0, "elaborate": errors}) ** 2
    assert selection.simplest_of_the_best(by_flight) == winner


@pytest.mark.parametrize(
    ("errors", "helps"),
    [([1, 1], False), ([1, 1, 1], True), ([1, 1, 1, 11, 11], False), ([1, 1, 1, 1, 11], True)],
)
def test_a_learned_fill_must_help_in_several_flights_and_in_most(errors, helps):
    learned = pd.DataFrame({"network": errors})
    assert bool(selection.helpful(learned, pd.Series(10, learned.index), least=3)) == helps


def test_a_channel_that_loses_to_linear_is_named():
    rows = pd.DataFrame({"flight": "a", "kind": "continuous", "truth": [1.0, 2], "last_kept": 0.0})
    rows["linear"] = rows.truth + 1
    better = rows.assign(channel="v[0]", estimate=rows.truth + 0.5)
    worse = rows.assign(channel="v[1]", estimate=rows.truth + 2)
    (warning,) = worse_than_linear(pd.concat([better, worse], ignore_index=True))
    assert "v[1] (4.00)" in warning
    assert "v[0]" not in warning
    assert worse_than_linear(better) == []


def test_rougher_channels_rank_as_harder():
    time = np.arange(1.0, 400)
    channels = [
        pd.DataFrame({"channel": str(rate), "time": time, "truth": np.sin(rate * time)})
        .assign(
            flight="a",
            kind="continuous",
            last_kept_time=time - 1,
            last_kept=np.sin(rate * (time - 1)),
        )
        .assign(estimate=lambda rows: rows.last_kept, linear=0.0)
        for rate in (0.5, 0.1, 0.9)
    ]
    scores = metrics.metrics(pd.concat(channels, ignore_index=True))
    assert scores["roughness_vs_error"] == pytest.approx(1)
    assert scores["roughness_slope"] == pytest.approx(2, abs=0.01)  # the step is the whole error
