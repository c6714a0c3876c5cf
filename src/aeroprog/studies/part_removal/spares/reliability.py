"""The monthly reliability report. It needs no model, and works on records of any length."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import stats
from scipy.special import softmax

from aeroprog.studies.part_removal.problem.fleet import DAY, Fleet
from aeroprog.studies.part_removal.spares.demand import INTERVAL, counts
from aeroprog.studies.part_removal.spares.history import History, history_of
from aeroprog.studies.part_removal.spares.life_table import fit_life_table, shape_likelihood
from aeroprog.studies.part_removal.spares.pooling import TINY

TAIL = (1 - INTERVAL) / 2
BASELINE_QUARTERS = 8
MIN_BASELINE_QUARTERS = 2
ALERT_DEVIATIONS = 2
FINE_SHAPES = np.geomspace(0.1, 20, 531)
MIN_SHAPE_REMOVALS = 8
RANDOM_SHAPES = (0.9, 1.1)  # too near 1 to matter, however many removals there are
WIDEST_RANDOM = 2  # the ratio of an interval's ends; a wider one settles nothing
MIN_SERIAL_REMOVALS = 3
MAX_SERIAL_CHANCE = 0.005
SCRAPPED_AFTER = 730 * DAY  # a serial that has not been fitted for so long is no longer a concern
LEAST_CHANCE = 0.01  # for one life, so that a single failure on fitting cannot list a serial


class Reliability:
    """As of `date`. All but the counts of removals concern the unscheduled ones."""

    def __init__(self, fleet: Fleet, date: pd.Timestamp) -> None:
        known = fleet.known_at(date)
        self.rows = known.installations
        failures = self.rows.assign(cause=self.rows["cause"].replace("scheduled", ""))
        self.history = history_of(replace(known, installations=failures), date, months_ahead=1)

    def tables(self) -> dict[str, pd.DataFrame]:
        return {"reliability": self.by_part_number(), "early_removals": self.early_serials()}

    def by_part_number(self) -> pd.DataFrame:
        history = self.history
        unscheduled = history.monthly_removals[:, -12:].sum(axis=1).astype(int)
        usage = history.monthly_exposure[:, -12:].sum(axis=1)
        table = {
            "as_of": history.date,
            "part_number": history.part_numbers,
            "installed": history.installed(history.months),
            "removals_3_months": self._removals_within(91),
            "removals_12_months": self._removals_within(365),
            "unscheduled_3_months": history.monthly_removals[:, -3:].sum(axis=1).astype(int),
            "unscheduled_12_months": unscheduled,
            f"unit_{history.unit}": usage.round(),
            **_mtbur(unscheduled, usage),
            **_alerts(history),
            **_shapes(history),
        }
        return pd.DataFrame(table)

    def early_serials(self) -> pd.DataFrame:
        """The serials whose lives are too short for chance, the least likely first."""
        history = self.history
        lives = history.lives
        removals = history.removals.sum(axis=2, dtype=float)
        exposure = history.exposure.sum(axis=2, dtype=float)
        table = fit_life_table(removals, exposure, history.age_edges)
        hazard = table.cumulative(lives.fitting, lives.number, lives.final_age[:, None])[:, 0]
        rows = self.rows.assign(life=lives.final_age, gone_by_then=-np.expm1(-hazard))

        serial = ["part_number", "serial"]
        failed = rows[lives.demanded]
        failed = failed.assign(log_chance=np.log(failed["gone_by_then"].clip(LEAST_CHANCE)))
        serials = failed.groupby(serial).agg(
            removals=("life", "size"),
            mean_life=("life", "mean"),
            last_removed=("removed", "max"),
            log_chance=("log_chance", "sum"),
        )
        # Fisher's method: minus the log of a product of uniform chances has a gamma distribution.
        serials["chance"] = stats.gamma.sf(-serials.pop("log_chance"), serials["removals"])
        now = rows[rows["removed"].isna()].drop_duplicates(serial).set_index(serial)
        now = now.reindex(serials.index)
        serials["installed_on"] = now["asset"]
        is_recent = serials["last_removed"] > history.date - SCRAPPED_AFTER
        has_recovered = now["gone_by_then"] > 0.5
        is_listed = (
            (serials["removals"] >= MIN_SERIAL_REMOVALS)
            & (serials["chance"] <= MAX_SERIAL_CHANCE)
            & (serials["installed_on"].notna() | is_recent)
            & ~has_recovered
        )
        serials = serials[is_listed].sort_values("chance", kind="stable").round({"mean_life": 0})
        return serials.rename(columns={"mean_life": f"mean_life_{history.unit}"}).reset_index()

    def _removals_within(self, days: int) -> np.ndarray:
        history = self.history
        since = history.date + max(-days, history.start) * DAY
        recent = (self.rows["cause"] != "") & (self.rows["removed"] > since)
        return np.bincount(history.lives.number[recent], minlength=len(history.part_numbers))


def _mtbur(removals: np.ndarray, usage: np.ndarray) -> dict[str, np.ndarray]:
    """The mean time between unscheduled removals, with the exact Poisson interval (Garwood, 1936).

    Without a removal there is only a lower bound.
    """
    usage = np.where(usage > 0, usage, np.nan)
    some = np.where(removals > 0, removals, np.nan)
    return {
        "mtbur": usage / some,
        "mtbur_low": usage / stats.gamma.isf(TAIL, removals + 1),
        "mtbur_high": usage / stats.gamma.ppf(TAIL, some),
    }


def _alerts(history: History) -> dict[str, np.ndarray | pd.Series]:
    """The last quarter's removals per 1,000 units of usage, against the quarters before it.

    The level is their mean plus two standard deviations. With few removals that would alert on
    chance alone, so it is never below the count that chance exceeds as seldom.
    """
    quarters = int(np.clip(history.months // 3, 1, BASELINE_QUARTERS + 1))

    def by_quarter(monthly: np.ndarray) -> pd.DataFrame:
        latest = np.pad(monthly, ((0, 0), (2, 0)))[:, -3 * quarters :]
        return pd.DataFrame(latest.reshape(len(monthly), quarters, 3).sum(axis=2))

    removals = by_quarter(history.monthly_removals)
    usage = by_quarter(history.monthly_exposure)
    rates = removals / usage.where(usage > 0)
    rate = rates.pop(quarters - 1)
    usage_now = usage.pop(quarters - 1)
    usual = rates.mean(axis=1) + ALERT_DEVIATIONS * rates.std(axis=1)

    # Half a removal (Jeffreys' prior) keeps a clean record from meaning "impossible".
    seen = removals.iloc[:, :-1].sum(axis=1) + 0.5
    expected = seen * usage_now / usage.sum(axis=1).clip(TINY)
    by_chance = counts(expected.clip(upper=1e6), expected + expected**2 / seen)
    most = by_chance.ppf(stats.norm.cdf(ALERT_DEVIATIONS)).clip(1)
    level = np.maximum(usual, most / usage_now.where(usage_now > 0))
    level = level.where(rates.count(axis=1) >= MIN_BASELINE_QUARTERS)
    return {
        "rate_per_1000": 1000 * rate,
        "alert_level": 1000 * level,
        "alert": (rate > level).astype("boolean").mask(level.isna()),
    }


def _shapes(history: History) -> dict[str, np.ndarray]:
    """Each part number's own Weibull shape over all the records, and what its interval shows."""
    removals = history.removals.sum(axis=(0, 2), dtype=float)
    exposure = history.exposure.sum(axis=(0, 2), dtype=float)
    likelihood = shape_likelihood(removals, exposure, history.age_edges, FINE_SHAPES)
    below = softmax(likelihood, axis=1).cumsum(axis=1)
    is_known = removals.sum(axis=1) >= MIN_SHAPE_REMOVALS

    def quantile(share: float) -> np.ndarray:
        return np.where(is_known, FINE_SHAPES[(below >= share).argmax(axis=1)].round(2), np.nan)

    low = quantile(TAIL)
    high = quantile(1 - TAIL)
    patterns = {
        "too few removals": ~is_known,
        "wear-out": low > RANDOM_SHAPES[1],
        "infant mortality": high < RANDOM_SHAPES[0],
        "random": high / low < WIDEST_RANDOM,
    }
    return {
        "weibull_shape": quantile(0.5),
        "shape_low": low,
        "shape_high": high,
        "pattern": np.select(list(patterns.values()), list(patterns), "unclear"),
    }
