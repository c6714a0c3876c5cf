"""The sections of the page of `predict`, other than the plan's."""

from collections.abc import Mapping

import pandas as pd

from aeroprog.errors import listing
from aeroprog.reporting.page import Section, cell_text, percent
from aeroprog.studies.part_removal.problem.splits import RemovalTask
from aeroprog.studies.part_removal.results import figures
from aeroprog.studies.part_removal.results.plan_page import in_words, rounded_count

SHOWN_ROWS = 30


def summary(parts: pd.DataFrame, plan: pd.DataFrame, horizon: str, tested: str) -> Section:
    """`tested` says what the plan's back-test achieved."""
    date = parts["as_of"].iloc[0]
    text = [
        f"{len(parts):,} parts are in service on {date:%Y-%m-%d}. The model gives their risks. The "
        f"spares plan is learnt afresh from the records up to that day. {tested}"
    ]
    if plan["as_of"].iloc[0] < date:
        text.append(
            f"The records end on {plan['as_of'].iloc[0]:%Y-%m-%d}, so the plan starts there."
        )
    unknown = parts[parts["risk"].isna()]
    if len(unknown):
        text.append(
            f"The risk of {len(unknown):,} parts is unknown, for the reason in their status, on "
            f"{listing(sorted(set(unknown['asset'])))}. The plan assumes that they fly as before."
        )
    new = sorted(set(parts.loc[parts["status"] == "new part number", "part_number"]))
    if new:
        text.append(
            f"{len(new):,} part numbers are new to this model, so their parts get the fleet's "
            f"risk. Their plan follows their own records: {listing(new)}."
        )
    if "shortfall" in plan:
        text.append(_shortfall_sentence(plan[plan["horizon"] == horizon]))
    sums = plan.groupby("horizon", sort=False)[["last_year", "expected", "stock"]].sum(min_count=1)
    totals = {
        "horizon": sums.index.map(in_words),
        "removals last year": sums["last_year"],
        "expected removals": sums["expected"].map(rounded_count),
        "spares to own": sums["stock"],
    }
    return Section("Summary", *text, pd.DataFrame(totals), figures.demand(plan, horizon))


def _shortfall_sentence(rows: pd.DataFrame) -> str:
    if rows["shortfall"].isna().all():
        return "The parts table has no on_hand, so the shortfall is unknown."
    short = rows[rows["shortfall"].fillna(0) > 0]
    text = f"The shortfall is {short['shortfall'].sum():,}, in {len(short):,} of the part numbers"
    if short["cost"].notna().any():
        text += f", at a cost of {short['cost'].sum():,.0f}"
    left_out = {"price": short["cost"].isna().sum(), "on_hand": rows["shortfall"].isna().sum()}
    gaps = [
        f" Part numbers with no {name}: {count:,}." for name, count in left_out.items() if count
    ]
    return f"{text}.{''.join(gaps)}"


def reliability_sections(tables: Mapping[str, pd.DataFrame], unit: str) -> list[Section]:
    return [_reliability(tables["reliability"], unit), _early_removals(tables["early_removals"])]


def _reliability(rows: pd.DataFrame, unit: str) -> Section:
    alerted = rows.loc[rows["alert"].fillna(False), "part_number"]
    if rows["alert"].isna().all():
        alerts = "The records are too short for alert levels."
    elif len(alerted):
        alerts = f"Above their alert level in the last 3 months: {listing(alerted, SHOWN_ROWS)}."
    else:
        alerts = "No part number is above its alert level."
    rows = rows.sort_values(["alert", "removals_12_months"], ascending=False).head(SHOWN_ROWS)
    low = rows["mtbur_low"].map(_rounded)
    shape = rows["weibull_shape"].map(" ({:.1f})".format).where(rows["weibull_shape"].notna(), "")
    table = {
        "part number": rows["part_number"],
        "off in 3 months": rows["removals_3_months"],
        "off in 12 months": rows["removals_12_months"],
        "MTBUR": rows["mtbur"].map(_significant),
        "90% range": (low + "–" + rows["mtbur_high"].map(_rounded)).where(
            rows["mtbur"].notna(), ("over " + low).where(rows["mtbur_low"].notna())
        ),
        "rate": rows["rate_per_1000"],
        "alert level": rows["alert_level"],
        "alert": rows["alert"],
        "pattern (shape)": rows["pattern"] + shape,
    }
    return Section(
        "Reliability",
        alerts,
        f"MTBUR is the mean of the unit {unit} between unscheduled removals, over 12 months. The "
        f"rate is of unscheduled removals per 1,000 unit {unit}, over 3 months. The shape is the "
        "Weibull's. reliability.csv has every part number.",
        pd.DataFrame(table),
    )


def _early_removals(serials: pd.DataFrame) -> Section:
    title = "Serials that keep coming off early"
    if serials.empty:
        return Section(
            title, "No serial has had three or more lives that are too short for chance."
        )
    return Section(
        title,
        "The chance is that of an ordinary unit doing as badly. Among thousands of serials, a few "
        "will by bad luck. early_removals.csv has them all.",
        serials.assign(chance=serials["chance"].map(percent)).head(SHOWN_ROWS),
    )


def riskiest_parts(parts: pd.DataFrame, task: RemovalTask) -> Section:
    rows = parts.dropna(subset="risk").head(SHOWN_ROWS)
    age = f"{task.unit}_installed"
    risks = {
        f"within {in_words(name)}": rows[f"risk_{name}"].map(percent) for name in task.horizons
    }
    table = rows[["part_number", "serial", "asset"]].assign(
        **risks, installed=rows["installed"], **{age: rows[age].round().astype(int)}
    )
    return Section("Parts most likely to come off", "part_risks.csv has every part.", table)


def _significant(value: float) -> float:
    """To three significant digits."""
    return float(f"{value:.3g}")


def _rounded(value: float) -> str:
    return cell_text(_significant(value))
