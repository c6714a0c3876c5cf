"""How good the plans of a back-test were, as forecasts of counts and as stocks."""

import numpy as np
import pandas as pd

from aeroprog.studies.part_removal.spares.demand import counts

BUSY_PERIOD = 10  # expected removals; an interval on fewer is too coarse to test
NEGLIGIBLE_TAIL = 1e-3  # its square is all that it adds to a ranked probability score


def plan_scores(periods: pd.DataFrame, plans: int | None = None) -> dict[str, float]:
    """The scores of `backtest.replay` at one horizon, for the plan and for last year's count.

    Errors are means over dates and part numbers. Units are a mean over `plans`: by default, one
    for each date.
    """
    actual = periods["actual"]
    total = actual.sum() or np.nan
    covered = actual.between(periods["low"], periods["high"])
    busy = periods["expected"] >= BUSY_PERIOD
    values = {
        "coverage": covered[busy].mean(),
        "coverage_of_all": covered.mean(),
        "busy_periods": busy.sum(),
        "same_units_service_level": periods["same_units_served"].sum() / total,
    }
    for plan in ("", "last_year_"):
        expected = periods[f"{plan}expected"]
        values[f"{plan}demand_ratio"] = expected.sum() / total
        values[f"{plan}demand_error"] = (expected - actual).abs().mean()
        values[f"{plan}service_level"] = periods[f"{plan}served"].sum() / total
        units = periods[f"{plan}stock"].sum()
        values[f"{plan}units"] = units / (plans or periods["as_of"].nunique())
    last_year_error = values["last_year_demand_error"] or np.nan
    values["error_ratio"] = values["demand_error"] / last_year_error
    values["median_error_ratio"] = (periods["median"] - actual).abs().mean() / last_year_error
    return values


def distribution_scores(periods: pd.DataFrame) -> dict[str, float]:
    """The mean ranked probability score of the plan, and of last year's count as a Poisson mean."""
    actual = periods["actual"].to_numpy()
    last_year = periods["last_year_expected"].to_numpy()
    own = ranked_probability(periods["expected"].to_numpy(), periods["variance"].to_numpy(), actual)
    return {
        "rps": own.mean(),
        "last_year_rps": ranked_probability(last_year, last_year, actual).mean(),
    }


def ranked_probability(mean: np.ndarray, variance: np.ndarray, actual: np.ndarray) -> np.ndarray:
    """The sum over counts k of (P(count <= k) - [actual <= k])^2 (Epstein, 1969).

    It is a proper score, in removals. For a forecast with no spread it is the absolute error.
    """
    terms = np.maximum(counts(mean, variance).isf(NEGLIGIBLE_TAIL), actual).astype(int) + 1
    row = np.repeat(np.arange(len(actual)), terms)
    count = np.arange(len(row)) - np.repeat(terms.cumsum() - terms, terms)
    gap = counts(mean[row], variance[row]).cdf(count) - (actual[row] <= count)
    return np.bincount(row, gap**2)
