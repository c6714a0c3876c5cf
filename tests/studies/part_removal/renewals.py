"""Fleets of positions whose parts are replaced at once, so that their true demand is known."""

import numpy as np
import pandas as pd

from aeroprog.studies.part_removal.problem.fleet import DAY, Fleet, Policy

START = pd.Timestamp("2016-01-01")
POLICY = Policy(service_level=0.95, turnaround_days=60)
HORIZONS = {"3_months": 91, "12_months": 365}


def exponential(mean):
    return lambda rng, fitted: rng.exponential(mean, len(fitted))


def wearing(shape, scale):
    return lambda rng, fitted: scale * rng.weibull(shape, len(fitted))


def by_date(daily_hazard):
    """Lives whose hazard depends on the day alone. They must be fitted on day 0 or later."""
    days = np.arange(6000)
    total = np.cumsum(daily_hazard(days))

    def life(rng, fitted):
        reached = np.interp(fitted, days, total) + rng.exponential(size=len(fitted))
        return np.interp(reached, total, days) - fitted

    return life


def installations(name, positions, life, days=1826, first=0, together=1, seed=0):
    """`life(rng, days fitted)` gives days. Day 0 is START, and earlier removals are not listed."""
    rng = np.random.default_rng([seed, *name.encode()])
    fitted = np.full(positions, float(first))
    tail = np.arange(positions) % 25
    rounds = []
    while len(fitted):
        removed = fitted + life(rng, fitted)
        rounds.append(pd.DataFrame({"asset": tail, "installed": fitted, "removed": removed}))
        tail = tail[removed < days]
        fitted = removed[removed < days]
    rows = pd.concat(rounds * together, ignore_index=True).query("removed >= 0")
    return pd.DataFrame(
        {
            "part_number": name,
            "serial": name + "-" + rows.index.astype("str"),
            "asset": "T" + rows["asset"].astype("str"),
            "installed": START + pd.to_timedelta(np.floor(rows["installed"]), "D"),
            "removed": START + pd.to_timedelta(np.floor(rows["removed"].clip(upper=days)), "D"),
        }
    ).assign(removed=lambda table: table["removed"].where(table["removed"] < START + days * DAY))


def fleet_of(*tables, days=1826, **fields):
    rows = pd.concat(tables, ignore_index=True).assign(hours=np.nan, cycles=np.nan)
    if "cause" not in rows:
        rows["cause"] = np.where(rows["removed"].notna(), "unscheduled", "")
    end = START + (days - 1) * DAY
    return Fleet(installations=rows, start=START, end=end, **({"policy": POLICY} | fields))
