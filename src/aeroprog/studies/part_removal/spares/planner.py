"""The spares plan on a date, and the back-test of the plans from the quarters before it."""

import math

import numpy as np
import pandas as pd

from aeroprog.studies.part_removal.problem.fleet import DAY, Fleet, Usage
from aeroprog.studies.part_removal.spares import blend, candidates, stock
from aeroprog.studies.part_removal.spares.backtest import replay
from aeroprog.studies.part_removal.spares.demand import Demand, counts, interval
from aeroprog.studies.part_removal.spares.history import MONTH_DAYS, history_of


class Planner:
    """Learns from the records up to `date` alone. `horizons` gives each one's days by its name."""

    def __init__(
        self,
        fleet: Fleet,
        date: pd.Timestamp,
        horizons: dict[str, float],
        flying_plan: Usage | None = None,
    ) -> None:
        # Renewals need one month more than they forecast.
        months_ahead = max(12, math.ceil(max(horizons.values()) / MONTH_DAYS)) + 1
        self.fleet = fleet
        self.horizons = horizons
        self.history = history_of(fleet, date, months_ahead, flying_plan)
        self.store = stock.Store.of(fleet, self.history.part_numbers)
        self.forecasts = blend.walk(self.history)

    def plan(self) -> pd.DataFrame:
        """A row per horizon and part number."""
        demand = self.forecasts[-1]
        return pd.concat([self._plan(demand, name) for name in self.horizons], ignore_index=True)

    def backtest(self, since: pd.Timestamp) -> pd.DataFrame:
        """The plans from the quarterly dates `since`, for the horizons that have closed."""
        first_day = (since - self.history.date) / DAY
        plans = [
            self._plan(demand, name)
            for demand in self.forecasts
            for name, days in self.horizons.items()
            if first_day <= self.history.days[demand.month] <= -days
        ]
        if not plans:
            return pd.DataFrame()
        return replay(pd.concat(plans), self.fleet.known_at(self.history.date))

    def _plan(self, demand: Demand, horizon: str) -> pd.DataFrame:
        history = self.history
        days = self.horizons[horizon]
        expected = demand.expected_within(days)
        variance = demand.spread_within(days).variance(expected)
        low, high = interval(expected, variance)
        plan = pd.DataFrame(
            {
                "as_of": history.date + history.days[demand.month] * DAY,
                "part_number": history.part_numbers,
                "horizon": horizon,
                "days": days,
                "installed": history.installed(demand.month),
                "expected": expected,
                "variance": variance,
                "median": counts(expected, variance).median().astype(int),
                "low": low,
                "high": high,
                "stock": stock.stock_for(demand, days, self.store),
                "last_year": self._year_earlier(history.days[demand.month], days),
                "last_year_expected": candidates.last_year_rate(history, demand.month) * days,
            }
        )
        return plan[history.known(demand.month)]

    def _year_earlier(self, day: float, days: float) -> pd.Series:
        """The removals in the same span a year before. Unknown if the records do not cover it."""
        first_day = day - max(365, days)
        removals = pd.Series(self.history.removals_between(first_day, first_day + days))
        return removals.astype("Int64").mask(np.full(len(removals), first_day < self.history.start))
