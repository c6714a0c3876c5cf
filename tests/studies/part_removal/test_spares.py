"""The plan on fleets whose true demand is known, and its arithmetic on small examples."""

import numpy as np
import pandas as pd
import pytest

from aeroprog.studies.part_removal.problem.fleet import DAY, Policy, flying_plan
from aeroprog.studies.part_removal.spares.backtest import poisson_stock_of_size, replay
from aeroprog.studies.part_removal.spares.demand import Demand, Spread, interval
from aeroprog.studies.part_removal.spares.planner import Planner
from aeroprog.studies.part_removal.spares.scores import plan_scores, ranked_probability
from aeroprog.studies.part_removal.spares.shortfall import with_shortfall
from aeroprog.studies.part_removal.spares.stock import Store, stock_for
from tests.studies.part_removal.renewals import (
    HORIZONS,
    START,
    by_date,
    exponential,
    fleet_of,
    installations,
    wearing,
)


def plan_of(fleet, horizon="12_months", flying=None):
    plan = Planner(fleet, fleet.end, HORIZONS, flying).plan()
    return plan[plan["horizon"] == horizon].set_index("part_number")


def dies_on_fitting(rng, fitted):
    return np.where(rng.random(len(fitted)) < 0.2, 0, wearing(4, 400)(rng, fitted))


@pytest.fixture(scope="module")
def mixed():
    """One fleet, so that no part number's rate may leak into another's."""
    step_up = by_date(lambda day: np.where(day > 1300, 3, 1) / 1000)
    step_down = by_date(lambda day: np.where(day > 1300, 1, 3) / 1000)
    gone = installations("GONE", 50, exponential(300))
    gone["removed"] = gone["removed"].fillna(START + 1820 * DAY)
    fleet = fleet_of(
        installations("STEADY", 2000, exponential(1000)),
        installations("WEEKLY", 10, wearing(2, 7 / 0.8862), first=-100),
        installations("SHORT", 60, wearing(2, 45 / 0.8862), first=-500),
        installations("DEAD", 500, dies_on_fitting, first=-4000),
        installations("WORSE", 600, step_up),
        installations("BETTER", 1000, step_down),
        installations("NEW", 400, exponential(200), first=1600),
        installations("GROWN", 500, exponential(500)),
        installations("GROWN", 500, exponential(500), first=1800, seed=1),
        installations("NEVER", 300, exponential(1e9)),
        gone,
    )
    rows = fleet.installations
    swapped_out = (rows["part_number"] == "GONE") & (rows["removed"] == START + 1820 * DAY)
    rows.loc[swapped_out, "cause"] = ""
    return plan_of(fleet)


@pytest.mark.parametrize(
    ("name", "removals", "tolerance"),
    [
        ("STEADY", 2000 * 365 / 1000, 0.05),
        ("WEEKLY", 10 * 365 / 7, 0.05),
        ("SHORT", 60 * 365 / 45, 0.05),
        ("DEAD", 500 * 365 / (0.8 * 400 * 0.9064), 0.05),
        ("WORSE", 600 * 365 * 3 / 1000, 0.2),
        ("BETTER", 1000 * 365 / 1000, 0.2),
        ("NEW", 400 * 365 / 200, 0.2),
        ("GROWN", 1000 * 365 / 500, 0.2),
    ],
)
def test_the_plan_expects_the_true_demand(mixed, name, removals, tolerance):
    assert mixed.loc[name, "expected"] == pytest.approx(removals, rel=tolerance)


def test_a_part_that_never_fails_is_not_given_the_fleets_rate(mixed):
    assert mixed.loc["NEVER", "expected"] < 0.5
    assert mixed.loc["NEVER", "stock"] <= 1


def test_a_part_number_with_none_in_service_keeps_its_row(mixed):
    assert mixed.loc["GONE", "installed"] == 0
    assert mixed.loc["GONE", "expected"] < 0.2 * mixed.loc["GONE", "last_year"]


@pytest.mark.parametrize(
    ("age", "first_quarter", "year"), [(950, 200, 200), (800, 0, 200), (500, 0, 0)]
)
def test_a_cohort_comes_off_at_its_hard_time_limit(age, first_quarter, year):
    def limited(rng, fitted):
        return np.full(len(fitted), 1000.0)

    earlier = [installations("P", 2, limited, first=first) for first in (-600, -400, -300)]
    cohort = installations("P", 200, limited, first=1825 - age, seed=1)
    fleet = fleet_of(*earlier, cohort)
    plan = Planner(fleet, fleet.end, HORIZONS).plan()
    assert plan["expected"].tolist() == pytest.approx([first_quarter, year], abs=15)


def test_seasons_set_the_next_quarter():
    def hazard(day):
        return (1 + 0.8 * np.cos(2 * np.pi * (day - 45) / 365.25)) / 1000

    fleet = fleet_of(installations("HEATER", 4000, by_date(hazard)))
    truth = 4000 * hazard(np.arange(1826, 1917)).sum()
    assert plan_of(fleet, "3_months").loc["HEATER", "expected"] == pytest.approx(truth, rel=0.05)


@pytest.mark.parametrize("together", [1, 4])
def test_the_interval_and_the_stock_keep_their_word(together):
    tables = [installations(f"P{n}", 40, exponential(800), together=together) for n in range(40)]
    fleet = fleet_of(*tables)
    scores = plan_scores(Planner(fleet, fleet.end, {"year": 365}).backtest(START + 900 * DAY))
    assert scores["coverage"] == pytest.approx(0.9, abs=0.05)
    assert scores["service_level"] == pytest.approx(0.95, abs=0.03)
    assert scores["error_ratio"] < 0.9


def test_each_back_test_date_sees_only_its_past():
    fleet = fleet_of(
        installations("A", 80, wearing(2, 400)), installations("B", 9, exponential(90))
    )
    tested = Planner(fleet, fleet.end, HORIZONS).backtest(START + 1400 * DAY)
    assert tested["as_of"].dt.quarter.nunique() == 4
    date = fleet.end - 365 * DAY
    then = Planner(fleet.known_at(date), date, HORIZONS).plan()
    now = tested[tested["as_of"] == date]
    assert now["expected"].tolist() == pytest.approx(then["expected"].tolist(), rel=0.01)


def test_the_plan_follows_the_planned_flying():
    months = pd.MultiIndex.from_product(
        [[f"T{tail}" for tail in range(25)], pd.date_range("2016", "2022-06", freq="MS")]
    ).to_frame(index=False, name=["asset", "month"])
    months["hours"] = np.where(months["month"] < "2021", 300.0, 150.0)
    fleet = fleet_of(installations("P", 2000, exponential(1000)), utilisation=months)
    expected = plan_of(fleet, flying=flying_plan(fleet, fleet.end)).loc["P", "expected"]
    assert expected == pytest.approx(365, rel=0.08)


def steady(daily, set_size=1.0):
    """A known rate for each part number."""
    ones = np.ones(len(daily))
    spread = Spread(set_size * ones, ones, 0 * ones)
    monthly = np.outer(daily, np.full(12, 365.25 / 12))
    return Demand(month=0, monthly=monthly, total_spreads={12: spread}, brief_spread=spread)


def store(turnarounds, pool):
    return Store(service_level=0.95, turnaround_days=np.array(turnarounds), pool=np.array(pool))


def test_the_interval_of_a_known_rate_is_poissons():
    assert np.ravel(interval(np.array([100.0]), np.array([100.0]))).tolist() == [84, 116]


def test_stock_is_one_more_than_the_poisson_quantile_in_repair():
    # Poisson(2) is at most 4 with probability 0.947, and at most 5 with 0.983.
    held = stock_for(steady([0.2, 0.02, 0]), 365, store([10, 100, 10], [0, 1, 2]))
    assert held.tolist() == [6, 6, 0]


def test_a_set_needs_its_spares_at_once():
    assert stock_for(steady([0.01], set_size=4), 365, store([1], [0])).tolist() == [4]


def test_interchangeable_part_numbers_share_their_stock():
    assert stock_for(steady([0.15, 0.05]), 365, store([10, 10], [0, 0])).sum() == 6
    assert stock_for(steady([0.15, 0.05]), 365, store([10, 10], [0, 1])).sum() == 8


def test_the_shortfall_counts_every_member_of_a_group():
    parts = pd.DataFrame(
        {
            "part_number": ["A", "B", "SHELF", "C", "D"],
            "group": ["G", "G", "G", None, None],
            "on_hand": [1, np.nan, 2, 9, 0],
            "price": [10, 20, 30, 5, np.nan],
            "turnaround_days": [np.nan, 30, np.nan, np.nan, np.nan],
        }
    )
    plan = pd.DataFrame({"part_number": list("ABCDE"), "expected": [1, 5, 1, 1, 1], "stock": 4})
    fleet = fleet_of(installations("A", 1, exponential(10)), parts=parts)
    plan = with_shortfall(plan, fleet)
    assert plan["shortfall"].tolist() == [0, 5, 0, 4, pd.NA]
    np.testing.assert_equal(plan["cost"].to_numpy(), [0, 100, 0, np.nan, np.nan])
    assert plan["turnaround_days"].tolist() == [60, 30, 60, 60, 60]


def test_the_replay_counts_the_removals_that_found_a_spare():
    days = pd.Series([100, 395, 401, 403, 412, 450, 501])
    rows = pd.DataFrame({"part_number": "A", "removed": START + days * DAY})
    fleet = fleet_of(rows, policy=Policy(service_level=0.95, turnaround_days=10))
    plan = pd.DataFrame({"part_number": ["A"], "as_of": START + 400 * DAY, "days": 100, "stock": 2})
    (row,) = replay(plan.assign(last_year_expected=0.5), fleet).itertuples()
    assert (row.actual, row.served) == (4, 3)  # on day 403, both spares were in use
    assert (row.last_year_stock, row.last_year_served, row.same_units_served) == (1, 1, 3)


def test_the_usual_rule_spends_a_given_number_of_units_as_at_one_service_level():
    daily = np.array([0.15, 0.05, 0])
    assert poisson_stock_of_size(daily, store([10] * 3, [0, 1, 2]), 8).tolist() == [5, 3, 0]


def test_the_ranked_probability_score_is_proper():
    actual = np.random.default_rng(0).poisson(20, 1000)

    def score(mean, variance):
        return ranked_probability(np.full(1000, mean), np.full(1000, variance), actual).mean()

    assert score(20, 20) < min(score(18, 18), score(22, 22), score(20, 60))
    assert score(0, 0) == pytest.approx(actual.mean())
