"""The answer of `aeroprog predict`: each installed part's risk, and the spares plan."""

from collections.abc import Iterator
from typing import ClassVar

import numpy as np
import pandas as pd

from aeroprog.core.study import Forecast
from aeroprog.errors import UserError, listing
from aeroprog.reporting.page import Section
from aeroprog.studies.part_removal.fitted import Fitted
from aeroprog.studies.part_removal.problem import comparison, snapshots
from aeroprog.studies.part_removal.problem.fleet import Fleet
from aeroprog.studies.part_removal.results import figures

SHOWN_PARTS = 50
PLAN_COLUMNS = [
    "part_number",
    "horizon",
    "installed",
    "unknown",
    "expected",
    "low",
    "high",
    "stock",
]


class SparesForecast(Forecast):
    title: ClassVar[str] = "Removal risks and spares plan"

    def __init__(self, fitted: Fitted, fleet: Fleet, as_of: pd.Timestamp | None) -> None:
        assert fitted.planner
        task, date = fitted.task, fleet.end if as_of is None else as_of.normalize()
        parts = snapshots.in_service(fleet, date, task.unit, task.horizons, planned=as_of is None)
        if parts.empty:
            raise UserError(
                f"No part is in service on {date:%Y-%m-%d}. Check --as-of. If a removal date "
                "stands for 'still installed', give it as dataset.still_installed=DATE."
            )
        parts = fitted.score(parts)
        reasons = comparison.unknown_reasons(parts, fleet.known_at(date))
        stale = reasons != ""
        unseen = ~parts["part_number"].isin(fitted.removals)
        # A stale part still needs its share of the spares, so it stays in the plan.
        plan = fitted.planner.plan(parts, task.horizons, fleet.policy)
        plan["unknown"] = plan["part_number"].map(stale.groupby(parts["part_number"]).sum())

        risks = ["risk", *(f"risk_{name}" for name in task.horizons)]
        parts[risks] = parts[risks].mask(stale, axis=0)
        parts["alert"] = parts["alert"].astype("boolean").mask(stale)
        parts["status"] = np.select(
            [stale, unseen], ["unknown: " + reasons, "new part number"], "ok"
        )
        columns = [
            "part_number",
            "serial",
            "asset",
            "installed",
            "as_of",
            "age",
            "status",
            "alert",
            *risks,
        ]
        parts = parts.sort_values("risk", ascending=False, kind="stable", na_position="first")[
            columns
        ]
        parts = parts.rename(columns={"age": f"{task.unit}_installed"}).reset_index(drop=True)
        plan = plan.sort_values(["part_number", "days"], ignore_index=True)[
            ["as_of", *PLAN_COLUMNS]
        ]
        self.parts, self.plan, self.fitted, self.policy = parts, plan, fitted, fleet.policy

    def tables(self) -> Iterator[tuple[str, pd.DataFrame]]:
        yield "part_risks", self.parts
        yield "spares_plan", self.plan

    def sections(self) -> list[Section]:
        parts, horizon = self.parts, self.fitted.task.headline
        totals = self.plan.groupby("horizon", sort=False)[["expected", "stock"]].sum().reset_index()
        summary = [f"{len(parts):,} parts are in service on {parts['as_of'].iloc[0]:%Y-%m-%d}."]
        if len(unknown := parts[parts["risk"].isna()]):
            summary.append(
                f"The risk of {len(unknown):,} parts is unknown, for the reason in their "
                f"status, on {listing(sorted(set(unknown['asset'])))}. The plan assumes "
                "that they still fly as before."
            )
        if unseen := sorted(set(parts["part_number"]) - self.fitted.removals.keys()):
            summary.append(
                f"{len(unseen):,} part numbers are new to this model, and get the fleet's risk "
                f"with a wide interval: {listing(unseen)}."
            )
        return [
            Section("Summary", *summary, _spoken(totals), figures.demand(self.plan, horizon)),
            Section(
                f"Spares plan for {horizon.replace('_', ' ')}",
                "Expected removals include those of the replacements; low and high bound 90% of "
                "outcomes. The stock puts a spare on the shelf for "
                f"{self.policy.service_level:.0%} of removals when a repair takes "
                f"{self.policy.turnaround_days:g} days, and counts the units in repair. "
                "spares_plan.csv has every horizon.",
                self.plan.loc[self.plan["horizon"] == horizon, PLAN_COLUMNS].drop(
                    columns="horizon"
                ),
            ),
            Section(
                "Parts most likely to come off",
                "part_risks.csv has every part.",
                parts.dropna(subset="risk")
                .head(SHOWN_PARTS)
                .drop(columns=["as_of", "risk", "alert"]),
            ),
        ]


def _spoken(totals: pd.DataFrame) -> pd.DataFrame:
    return totals.assign(horizon=totals["horizon"].str.replace("_", " ")).rename(
        columns={"expected": "expected removals", "stock": "spares to own"}
    )
