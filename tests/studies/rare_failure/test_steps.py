"""Labels, features and event counts, on logs small enough to work out by hand."""

import numpy as np
import pandas as pd
import pytest

from aeroprog.config.composer import Composer
from aeroprog.runs.build import build_dataset
from aeroprog.settings import Horizon
from aeroprog.studies.rare_failure.models.sampling import Sampler
from aeroprog.studies.rare_failure.problem.features import Features
from aeroprog.studies.rare_failure.problem.splits import coming_failure, split_steps
from aeroprog.studies.rare_failure.problem.timeline import lay_out
from aeroprog.studies.rare_failure.results import episodes, metrics

START = pd.Timestamp("2020-01-01")
TWO_LEGS = Horizon(length=2, unit="legs")


def table(days, **columns):
    return pd.DataFrame({"asset": "A", "time": START + pd.to_timedelta(days, "D"), **columns})


@pytest.fixture(scope="module")
def logs():
    """A leg a day for 21 days; a failure late on day 5, and a scheduled removal on day 9."""
    return build_dataset(Composer().job(["dataset=own_logs"])).read(
        {
            "legs": table(np.arange(21)),
            "messages": table([0.1, 5.1, 5.2, 5.79, 5.9], code=["a", "a", "a", "test", "test"]),
            "removals": table([5.8, 9.5], component="V", reason=["leak", "Scheduled"]),
        }
    )


@pytest.mark.parametrize(
    ("by_leg", "horizon", "positive"),
    [
        (True, TWO_LEGS, [4, 5]),
        (True, Horizon(length=3, unit="days"), [3, 4, 5]),
        (False, Horizon(length=1, unit="days"), [4]),
    ],
)
def test_only_unscheduled_removals_make_positive_steps(logs, by_leg, horizon, positive):
    timeline = lay_out(logs, logs.end, by_leg, guarded=True)
    assert np.flatnonzero(coming_failure(timeline, "V", horizon) >= 0).tolist() == positive


def test_messages_of_the_removal_itself_come_after_it(logs):
    assert list(lay_out(logs, logs.end, True, guarded=True).messages.step) == [0, 5, 5, 6, 6]
    assert list(lay_out(logs, logs.end, True, guarded=False).messages.step) == [0, 5, 5, 5, 5]


def test_no_label_window_crosses_a_split(logs):
    splits = split_steps(
        lay_out(logs, logs.end, True, True), logs, Horizon(length=1, unit="legs"), True
    )
    assert [steps.tolist() for steps in splits.values()] == [[*range(11)], [12], [*range(14, 20)]]


def test_counts_and_ages_know_only_the_past(logs):
    timeline = lay_out(logs, logs.end, True, guarded=True)
    features = Features.fit(timeline, logs, np.arange(6), ["V"])
    steps = features.transform(timeline, logs)
    assert features.codes == ["a"]
    assert steps.counts[[5, 6]].toarray().tolist() == [[2, 0], [0, 2]]
    np.testing.assert_allclose(steps.age[[5, 6, 9, 10], 0], [np.nan, 0.2, 3.2, 0.5], rtol=1e-4)
    assert steps.window(np.array([1]), 3).tolist() == [[-1, 0, 1]]


def test_consecutive_alerts_are_one_episode():
    #        false       caught, with an early start    missed   false
    alert = [1, 1, 0, 1, 1, 1, 0, 0, 0, 1]
    label = [0, 0, 0, 0, 1, 1, 0, 1, 0, 0]
    removal = START + pd.to_timedelta([None] * 4 + [5, 5, None, 7, None, None], "D")
    rows = table(np.arange(10), component="V", label=label, score=np.array(alert) * 0.8 + 0.1)
    rows = rows.assign(
        alert=np.array(alert, bool), removal=removal, steps_to_removal=[0] * 4 + [2, 1, 0, 1, 0, 0]
    )
    rows = rows.assign(first_failure=np.isin(np.arange(10), [4, 5]), horizon_steps=3)
    scores = metrics.metrics(rows)
    expected = {"caught": 1, "removals": 2, "false_alerts_per_1000": 200, "lead_steps": 2}
    expected |= {"first_caught": 1, "first_removals": 1, "alert_share": 0.6}
    expected |= {"precision": 2 / 6, "recall": 2 / 3, "fpr": 4 / 7, "fnr": 1 / 3}
    expected |= {
        "g_mean_precision_recall": (2 / 9) ** 0.5,
        "g_mean_sensitivity_specificity": (2 / 7) ** 0.5,
    }
    assert {name: scores[name] for name in expected} == pytest.approx(expected)
    curve = episodes.event_curve(rows)
    assert curve.missed.tolist() == [2, 1, 0]
    assert curve.false_alerts.tolist() == pytest.approx([0, 2, 4 / 3])


@pytest.mark.parametrize(("failing", "false_alerts"), [([], 10), ([50], 8.9)])
def test_an_alert_that_is_always_on_costs_one_for_each_horizon(failing, false_alerts):
    label = np.isin(np.arange(100), failing)
    rows = table(np.arange(100), component="V", label=label, score=0.5, alert=True)
    rows = rows.assign(removal=rows.time.where(label), steps_to_removal=1)
    scores = metrics.metrics(rows.assign(first_failure=label, horizon_steps=10))
    assert scores["false_alerts_per_1000"] == pytest.approx(10 * false_alerts)
    assert scores["alert_share"] == 1


def test_past_failures_are_known_from_the_next_leg_and_exclude_scheduled_removals(logs):
    timeline = lay_out(logs, logs.end, True, guarded=True)
    steps = Features.fit(timeline, logs, np.arange(6), ["V"]).transform(timeline, logs)
    assert steps.failures[[5, 6, 20], 0].tolist() == [0, 1, 1]
    assert steps.recent_failures(np.arange(5, 10), 3)[:, 0].tolist() == [0, 1, 1, 1, 0]


def test_the_weighted_sample_estimates_the_mean_of_all_steps():
    rng = np.random.default_rng(0)
    values = rng.exponential(size=50_000)
    sampler = Sampler(np.arange(len(values)), rng.random(len(values)) < 0.01, values, 3)
    rows, weights = sampler.draw(rng)
    assert len(rows) == len(sampler) < len(values) / 10
    assert values[rows].mean() > 1.5 * values.mean()
    assert np.mean(values[rows] * weights) == pytest.approx(values.mean(), rel=0.01)


@pytest.mark.parametrize(("fleet", "legs"), [("sim_a330", 360_575), ("sim_a320", 389_829)])
def test_the_simulated_fleets_have_the_published_size(fleet, legs):
    dataset = build_dataset(Composer().job([f"dataset={fleet}"]))
    tables = dataset.source()
    assert 0.7 * len(tables["legs"]) == pytest.approx(legs, rel=0.03)
    failures = tables["removals"].query("reason == 'unscheduled'").component.value_counts()
    assert (10 * failures / len(tables["legs"])).to_dict() == pytest.approx(
        dataset.shares, rel=0.15
    )


def test_the_harder_toy_series_labels_the_upper_half_of_each_sequence():
    job = Composer().job(["dataset=toy_sequence", "dataset.task=above_median"])
    points = build_dataset(job).load().tables["sequences"]
    assert points.label.equals(points.groupby("asset").value.rank() > 5)


def test_steps_before_removals_were_recorded_are_not_taken_as_healthy():
    tables = {
        "messages": table(np.arange(301), code="a"),
        "removals": table(np.arange(200, 300, 2), component="V"),
    }
    logs = build_dataset(Composer().job(["dataset=own_logs"])).read(tables)
    splits = split_steps(lay_out(logs, logs.end, False, True), logs, TWO_LEGS, True)
    assert [steps[0] for steps in splits.values()] == [200, 260, 270]


def test_a_mistyped_future_year_does_not_stretch_the_period():
    tables = {
        "messages": table([*range(30), 60_000], code="a"),
        "removals": table([3], component="V"),
    }
    logs = build_dataset(Composer().job(["dataset=own_logs"])).read(tables)
    assert logs.end == START + pd.Timedelta(days=29)
