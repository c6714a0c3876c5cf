"""The answer of `aeroprog predict`: each installed part's risk, the spares plan and reliability."""

from collections.abc import Iterator
from functools import cached_property
from typing import ClassVar

import numpy as np
import pandas as pd

from aeroprog.core.study import Forecast
from aeroprog.errors import UserError
from aeroprog.reporting.page import Section
from aeroprog.studies.part_removal.fitted import Fitted
from aeroprog.studies.part_removal.problem import comparison, snapshots
from aeroprog.studies.part_removal.problem.fleet import DAY, YEAR_DAYS, Fleet, flying_plan
from aeroprog.studies.part_removal.results import answer_page, plan_page
from aeroprog.studies.part_removal.spares.planner import Planner
from aeroprog.studies.part_removal.spares.reliability import Reliability
from aeroprog.studies.part_removal.spares.shortfall import with_shortfall

PART_COLUMNS = ["part_number", "serial", "asset", "installed", "as_of", "age", "status", "alert"]
PLAN_COLUMNS = ["as_of", "part_number", "horizon", "installed", "unknown"]
PLAN_COLUMNS += ["expected", "low", "high", "stock", "last_year", "median"]
TESTED_DAYS = 2 * YEAR_DAYS  # the span of the dates whose plans the page back-tests


class SparesForecast(Forecast):
    """The risks come from the trained model. All else is learnt afresh from the records."""

    title: ClassVar[str] = "Removal risks and spares plan"

    def __init__(self, fitted: Fitted, fleet: Fleet, as_of: pd.Timestamp | None) -> None:
        self.task = fitted.task
        self.fleet = fleet
        self.is_replay = as_of is not None
        self.date = fleet.end if as_of is None else as_of.normalize()
        # The time after the records end is unseen, and must not count as free of removals.
        self.known_until = min(self.date, fleet.end)
        self.parts = _part_risks(fitted, fleet, self.date, planned=not self.is_replay)

    @cached_property
    def planner(self) -> Planner:
        flying = None if self.is_replay else flying_plan(self.fleet, self.known_until)
        return Planner(self.fleet, self.known_until, self.task.horizons, flying)

    @cached_property
    def plan(self) -> pd.DataFrame:
        plan = self.planner.plan()
        unknown = self.parts.loc[self.parts["risk"].isna(), "part_number"].value_counts()
        plan["unknown"] = plan["part_number"].map(unknown).fillna(0).astype(int)
        plan = plan[PLAN_COLUMNS]
        if self.fleet.parts is not None:
            by_horizon = plan.groupby("horizon", sort=False)
            plan = pd.concat([with_shortfall(rows, self.fleet) for _, rows in by_horizon])
        return plan.sort_values("part_number", kind="stable", ignore_index=True)

    @cached_property
    def reliability(self) -> dict[str, pd.DataFrame]:
        return Reliability(self.fleet, self.known_until).tables()

    def tables(self) -> Iterator[tuple[str, pd.DataFrame]]:
        yield "part_risks", self.parts
        yield "spares_plan", self.plan
        yield from self.reliability.items()

    def sections(self) -> list[Section]:
        horizon = self.task.headline
        since = self.known_until - (self.task.horizons[horizon] + TESTED_DAYS) * DAY
        # A plan from the first months had little to learn from, and says little about today's.
        halfway = self.fleet.start + (self.known_until - self.fleet.start) / 2
        backtest = self.planner.backtest(max(since, halfway))
        tested = plan_page.service_sentence(backtest, self.fleet.policy)
        return [
            answer_page.summary(self.parts, self.plan, horizon, tested),
            plan_page.plan_section(self.plan, horizon, self.fleet.policy),
            plan_page.backtest_section(backtest, self.fleet.policy),
            *answer_page.reliability_sections(self.reliability, self.planner.history.unit),
            answer_page.riskiest_parts(self.parts, self.task),
        ]


def _part_risks(fitted: Fitted, fleet: Fleet, date: pd.Timestamp, planned: bool) -> pd.DataFrame:
    """A row per part in service: those that cannot be judged, and then the riskiest."""
    task = fitted.task
    parts = snapshots.in_service(fleet, date, task.unit, task.horizons, planned=planned)
    if parts.empty:
        raise UserError(
            f"No part is in service on {date:%Y-%m-%d}. Check --as-of. If a removal date "
            "stands for 'still installed', give it as dataset.still_installed=DATE."
        )
    parts = fitted.score(parts)
    reasons = comparison.unknown_reasons(parts, fleet.known_at(date))
    is_unknown = reasons != ""
    is_new = ~parts["part_number"].isin(fitted.removals)

    risks = ["risk", *(f"risk_{name}" for name in task.horizons)]
    parts[risks] = parts[risks].mask(is_unknown, axis=0)
    parts["alert"] = parts["alert"].astype("boolean").mask(is_unknown)
    statuses = ["unknown: " + reasons, "new part number"]
    parts["status"] = np.select([is_unknown, is_new], statuses, "ok")
    parts = parts.sort_values("risk", ascending=False, kind="stable", na_position="first")
    parts = parts[[*PART_COLUMNS, *risks]].reset_index(drop=True)
    return parts.rename(columns={"age": f"{task.unit}_installed"})
