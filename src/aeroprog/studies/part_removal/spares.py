"""From each part's risk to demand by part number, the stock that covers it, and a back-test."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np
import pandas as pd
from scipy import stats

from aeroprog.studies.part_removal.models.hazards import conditional_risk
from aeroprog.studies.part_removal.problem.fleet import DAY, YEAR_DAYS, Fleet, Policy

INTERVAL = 0.9
RENEWAL_STEPS = 24
FLEET_PRIOR = 50  # removals' worth of trust in the model's overall level


class Lives(Protocol):
    """What the plan asks of a survival model."""

    def risks(self, parts: pd.DataFrame, horizons: list[str]) -> np.ndarray: ...

    def hazards(self, parts: pd.DataFrame, times: np.ndarray) -> np.ndarray: ...


@dataclass(frozen=True)
class Planner:
    """Turns any model's risks into a spares plan.

    `corrections` holds, by part number, a `factor` on the model's demand and the squared relative
    `uncertainty` of the result. `lives` gives the timing of removals, and those of replacements.
    """

    lives: Lives
    corrections: pd.DataFrame

    def plan(self, parts: pd.DataFrame, horizons: dict[str, float], policy: Policy) -> pd.DataFrame:
        """A row per date, part number and horizon, from the parts' risks and usage ahead."""
        # Only the longest horizon is validated, so the Weibull says how its risk falls in time.
        timing = self.lives.risks(parts, list(horizons))
        plans = [
            self._demand(parts.assign(by_then=by_then, by_end=timing[:, -1]), name).assign(
                horizon=name, days=days
            )
            for (name, days), by_then in zip(horizons.items(), timing.T, strict=True)
        ]
        plan = pd.concat(plans, ignore_index=True)
        demand = _counts(plan["expected"], plan["uncertainty"])
        tail = (1 - INTERVAL) / 2
        low, high = demand.ppf(tail), demand.isf(tail)
        # Counts are whole, so quantiles cover too much. An end stays if half its mass is inside.
        low += demand.cdf(low) - demand.pmf(low) / 2 < tail
        high -= demand.sf(high) + demand.pmf(high) / 2 < tail
        return plan.assign(
            low=low.astype(int),
            high=high.astype(int),
            stock=stock(plan["expected"] / plan["days"], plan["uncertainty"], policy),
        )

    def _demand(self, parts: pd.DataFrame, horizon: str) -> pd.DataFrame:
        groups = parts.groupby(["as_of", "part_number"])
        sums = groups[["risk", "by_then", "by_end"]].sum().reset_index()
        known = self.corrections.set_index("part_number").reindex(sums["part_number"])
        first = sums["risk"] * (sums["by_then"] / sums["by_end"]).fillna(1)
        repeats = replacements(self.lives, sums, groups[f"ahead_{horizon}"].mean().to_numpy())
        return sums[["as_of", "part_number"]].assign(
            installed=groups.size().to_numpy(),
            expected=first * known["factor"].fillna(1).to_numpy() * (1 + repeats),
            # An unseen part number's rate could be anything.
            uncertainty=known["uncertainty"].fillna(1).to_numpy(),
        )


def stock(daily_demand: pd.Series, uncertainty: pd.Series | float, policy: Policy) -> np.ndarray:
    """The fewest spares that leave one on the shelf for the policy's share of removals.

    A removal finds a spare when fewer units are in repair than are owned, and the number in
    repair is the demand over one turnaround (Palm's theorem).
    """
    in_repair = _counts(daily_demand * policy.turnaround_days, uncertainty)
    return np.where(daily_demand > 0, in_repair.ppf(policy.service_level) + 1, 0).astype(int)


def backtest(plan: pd.DataFrame, fleet: Fleet) -> pd.DataFrame:
    """Add the `actual` removals and those `served`, by this plan and by last year's demand."""
    rows = fleet.installations[fleet.installations["cause"] != ""]
    days = ((rows["removed"] - fleet.start) / DAY).groupby(rows["part_number"])
    removals = {name: np.sort(group.to_numpy()) for name, group in days}
    queues, rates = [], []
    for name, day, length in zip(
        plan["part_number"], (plan["as_of"] - fleet.start) / DAY, plan["days"], strict=True
    ):
        times = removals.get(name, np.empty(0))
        year_ago, now, end = np.searchsorted(times, [day - YEAR_DAYS, day, day + length], "right")
        returned = np.searchsorted(times, times[now:end] - fleet.policy.turnaround_days, "right")
        queues.append(np.arange(now, end) - returned)  # units already in repair at each removal
        rates.append((now - year_ago) / min(YEAR_DAYS, day))
    last_year = pd.Series(rates, plan.index)
    last_year_stock = stock(last_year, 0.0, fleet.policy)
    return plan.assign(
        actual=[len(queue) for queue in queues],
        served=_served(queues, plan["stock"].to_numpy()),
        last_year_expected=last_year * plan["days"],
        last_year_stock=last_year_stock,
        last_year_served=_served(queues, last_year_stock),
    )


def replacements(lives: Lives, parts: pd.DataFrame, usage: np.ndarray) -> np.ndarray:
    """Further removals expected after one that falls at a random moment within `usage`."""
    times = np.outer(usage, np.linspace(0, 1, RENEWAL_STEPS + 1))
    first = np.diff(conditional_risk(lives.hazards(parts, times)), prepend=0)
    renewals = first.copy()
    for step in range(1, RENEWAL_STEPS):
        renewals[:, step] += (renewals[:, :step] * first[:, step - 1 :: -1]).sum(1)
    return (renewals.cumsum(1) - renewals / 2).mean(1)


def fit_corrections(validation: pd.DataFrame, trained_on: pd.Series) -> pd.DataFrame:
    """Gamma-Poisson factors by part number, from validation `risk` and `label`.

    `trained_on` counts each one's removals in the training data.

    The prior centres on the fleet's ratio, and its spread is the error that chance does not
    explain. So a calibrated model is left nearly alone, and one that never sees the part number
    is corrected strongly.
    """
    sums = validation.groupby("part_number")[["label", "risk"]].sum()
    sums = sums.reindex(trained_on.index, fill_value=0.0)
    level = (sums["label"].sum() + FLEET_PRIOR) / (sums["risk"].sum() + FLEET_PRIOR)
    seen, expected = sums["label"], sums["risk"] * level
    excess = ((seen - expected) ** 2 - expected).sum() / max((expected**2).sum(), 1.0)
    prior = 1 / np.maximum(excess, 1 / (1 + trained_on))
    factor = level * (prior + seen) / (prior + expected)
    uncertainty = 1 / (prior + seen) + 1 / (FLEET_PRIOR + seen.sum())
    return pd.DataFrame({"factor": factor, "uncertainty": uncertainty}).reset_index()


def _counts(mean: pd.Series, uncertainty: pd.Series | float) -> stats.rv_discrete:
    """Poisson counts whose rate is itself uncertain: a negative binomial."""
    size = 1 / np.maximum(uncertainty, 1e-6)
    return stats.nbinom(size, size / (size + np.maximum(mean, 1e-6)))


def _served(queues: list[np.ndarray], held: np.ndarray) -> list[int]:
    return [int((queue < units).sum()) for queue, units in zip(queues, held, strict=True)]
