"""The sections that show a spares plan and its back-test."""

import pandas as pd

from aeroprog.errors import listing
from aeroprog.reporting.page import Section, percent
from aeroprog.studies.part_removal.problem.fleet import Policy
from aeroprog.studies.part_removal.results import figures
from aeroprog.studies.part_removal.spares.scores import (
    BUSY_PERIOD,
    distribution_scores,
    plan_scores,
)

SHOWN_ROWS = 100
SHOWN_SHORT = 15
UNTESTED = "The records are too short to test the plan on an earlier date."


def in_words(horizon: str) -> str:
    return horizon.replace("_", " ")


def rounded_count(expected: float) -> float:
    """An expected count, with no more digits than it deserves."""
    return round(expected, 0 if expected >= 10 else 1)


def plan_section(plan: pd.DataFrame, horizon: str, policy: Policy) -> Section:
    rows = plan[plan["horizon"] == horizon]
    order = ["expected"]
    table = pd.DataFrame(
        {
            "part number": rows["part_number"],
            "spares to own": rows["stock"],
            "expected": rows["expected"].map(rounded_count),
            "90% range": rows["low"].map("{:,}".format) + "–" + rows["high"].map("{:,}".format),
            "last year": rows["last_year"],
            "installed": rows["installed"],
        }
    )
    repairs = f"a repair takes {policy.turnaround_days:g} days"
    if "shortfall" in rows:
        order = ["shortfall", "expected"]
        table = table.assign(owned=rows["on_hand"], short=rows["shortfall"], cost=rows["cost"])
        repairs += ", unless the parts table says otherwise"
    shown = rows.sort_values(order, ascending=False, kind="stable").index[:SHOWN_ROWS]
    return Section(
        f"Spares plan for {in_words(horizon)}",
        "Expected removals include those of the replacements. The spares to own count the units in "
        f"repair, and aim to have one on the shelf for {percent(policy.service_level)} of removals "
        f"when {repairs}. Last year is the same span a year earlier. spares_plan.csv has every "
        "part number and horizon.",
        table.loc[shown],
    )


def backtest_section(backtest: pd.DataFrame, policy: Policy, with_figure: bool = False) -> Section:
    title = "Back-test of the spares plan"
    if backtest.empty:
        return Section(title, UNTESTED)
    by_horizon = {str(name): rows for name, rows in backtest.groupby("horizon", sort=False)}
    horizon = backtest.loc[backtest["days"].idxmax(), "horizon"]
    table = pd.DataFrame({in_words(name): _scores(rows) for name, rows in by_horizon.items()})
    return Section(
        title,
        service_sentence(backtest, policy),
        _short_sentence(by_horizon[horizon], policy),
        table.rename_axis("").reset_index(),
        "Each plan was made from the records up to its own date. The error is the mean gap, in "
        "removals, between a part number's forecast and its count; the distribution's error is the "
        "ranked probability score. Last year's rule stocks for last year's count as a steady rate. "
        f"The range is tested where {BUSY_PERIOD} removals or more were expected.",
        *([figures.backtest(by_horizon)] if with_figure else []),
    )


def service_sentence(backtest: pd.DataFrame, policy: Policy) -> str:
    """What the plans for the longest tested horizon achieved."""
    if backtest.empty:
        return UNTESTED
    rows = backtest[backtest["days"] == backtest["days"].max()]
    dates = rows["as_of"].nunique()
    span = f"{dates} quarterly dates since" if dates > 1 else "one date,"
    plans = f"The plans for {in_words(rows['horizon'].iloc[0])} from {span}"
    plans += f" {rows['as_of'].min():%Y-%m-%d}"
    if not rows["actual"].any():
        return f"{plans} were followed by no removal, so their service is untested."
    scores = plan_scores(rows)
    return (
        f"{plans} had a spare on the shelf for {percent(scores['service_level'])} of removals, "
        f"against a target of {percent(policy.service_level)}. Last year's rule, given as many "
        f"units, had one for {percent(scores['same_units_service_level'])}."
    )


def _short_sentence(rows: pd.DataFrame, policy: Policy) -> str:
    sums = rows.groupby("part_number")[["actual", "served"]].sum()
    short = sums[sums["served"] < policy.service_level * sums["actual"]]
    if short.empty:
        return "No part number fell short of the target."
    most_missed = (short["served"] - short["actual"]).sort_values(kind="stable").index
    service = short["served"] / short["actual"]
    names = [f"{name} ({percent(service[name])})" for name in most_missed]
    return (
        f"{len(short):,} of {len(sums):,} part numbers fell short, most missed removals first: "
        f"{listing(names, SHOWN_SHORT)}."
    )


def _scores(rows: pd.DataFrame) -> dict[str, str]:
    scores = plan_scores(rows) | distribution_scores(rows)

    def ratio(name: str) -> str:
        return "–" if pd.isna(scores[name]) else f"{scores[name]:.2f}"

    return {
        "dates": str(rows["as_of"].nunique()),
        "expected / actual": ratio("demand_ratio"),
        "error": ratio("demand_error"),
        "error of last year's count": ratio("last_year_demand_error"),
        "distribution's error": ratio("rps"),
        "that of last year's count": ratio("last_year_rps"),
        "90% range covered": percent(scores["coverage"]),
        "service level": percent(scores["service_level"]),
        "units held": f"{scores['units']:,.0f}",
        "last year's rule: service level": percent(scores["last_year_service_level"]),
        "last year's rule: units held": f"{scores['last_year_units']:,.0f}",
    }
