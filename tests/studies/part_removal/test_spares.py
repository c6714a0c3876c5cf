import numpy as np
import pandas as pd
import pytest

from aeroprog.studies.part_removal.models.weibull import WeibullTable
from aeroprog.studies.part_removal.problem.fleet import DAY, Fleet, Policy
from aeroprog.studies.part_removal.spares import (
    Planner,
    backtest,
    fit_corrections,
    replacements,
    stock,
)

START, POLICY = pd.Timestamp("2020-01-01"), Policy(service_level=0.95, turnaround_days=10)
# A constant hazard of one removal in 1,000 hours.
LIVES = WeibullTable(["A"], ["wear"], np.ones((2, 1)), np.full((2, 1), 1000.0))


def test_replacements_fail_at_the_constant_rate():
    repeats = replacements(LIVES, pd.DataFrame({"part_number": ["A"]}), np.array([500.0]))
    assert repeats == pytest.approx([0.25], rel=0.03)


def test_demand_is_the_sum_of_risks_with_replacements():
    risk = -np.expm1(-0.1)
    parts = pd.DataFrame(
        {
            "serial": range(1000),
            "part_number": "A",
            "as_of": START,
            "risk": risk,
            "age": 0.0,
            "ahead_h": 100.0,
        }
    )
    exact = pd.DataFrame({"part_number": ["A"], "factor": 1.0, "uncertainty": 0.0})
    (row,) = Planner(LIVES, exact).plan(parts, {"h": 100}, POLICY).itertuples()
    assert row.expected == pytest.approx(100, rel=0.005)
    assert (row.low, row.high) == (84, 116)


def test_stock_is_one_more_than_the_poisson_quantile_in_repair():
    # Poisson(2) is at most 4 with probability 0.947, and at most 5 with 0.983.
    assert stock(pd.Series([0.2, 0.0]), 0.0, POLICY).tolist() == [6, 0]


def test_backtest_counts_the_removals_that_found_a_spare():
    days = pd.Series([100, 395, 401, 403, 412, 450, 501])
    rows = pd.DataFrame({"part_number": "A", "removed": START + days * DAY, "cause": "wear"})
    fleet = Fleet(installations=rows, start=START, end=START + 600 * DAY, policy=POLICY)
    plan = pd.DataFrame({"part_number": ["A"], "as_of": START + 400 * DAY, "days": 100, "stock": 2})
    (row,) = backtest(plan, fleet).itertuples()
    assert (row.actual, row.served) == (4, 3)  # on day 403, both spares were in use
    assert row.last_year_expected == pytest.approx(2 * 100 / 365.25)


def test_only_a_miscalibrated_model_is_corrected():
    def factors(removed):
        label = np.concatenate([np.arange(1000) < count for count in removed])
        rows = pd.DataFrame(
            {"part_number": np.repeat(["A", "B"], 1000), "risk": 0.1, "label": label}
        )
        return fit_corrections(rows, pd.Series(2000, pd.Index(["A", "B"], name="part_number")))[
            "factor"
        ]

    assert factors([92, 108]).tolist() == pytest.approx([1, 1], abs=0.01)
    assert factors([40, 160]).tolist() == pytest.approx([0.4, 1.6], abs=0.03)
