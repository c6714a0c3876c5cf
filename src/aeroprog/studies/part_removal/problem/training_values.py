"""What the training records looked like, kept so that `predict` can compare new ones with them."""

from dataclasses import dataclass

import pandas as pd
from pandas.api.types import is_numeric_dtype

from aeroprog.maintenance.profile import Profile
from aeroprog.studies.part_removal.problem.fleet import DAY, Fleet
from aeroprog.tables.cells import key

MAX_LEVELS = 100  # a column with more is a name or a number, in which new values are usual
MIN_ROWS = 10


@dataclass(frozen=True)
class TrainingValues:
    numbers: Profile  # of the numeric covariates
    levels: dict[str, list[str]]  # of the others, without case or punctuation
    daily_usage: dict[str, dict[str, float]]  # as the function of that name gives it

    @classmethod
    def of(cls, fleet: Fleet) -> "TrainingValues":
        covariates = fleet.installations[fleet.covariates]
        levels = {
            name: sorted({key(level) for level in covariates[name].dropna().unique()})
            for name in covariates
            if not is_numeric_dtype(covariates[name]) and covariates[name].nunique() <= MAX_LEVELS
        }
        usage = {measure: daily_usage(fleet, measure) for measure in ("hours", "cycles")}
        return cls(Profile.of(covariates), levels, usage)


def daily_usage(fleet: Fleet, measure: str) -> dict[str, float]:
    """By table, the median "hours" or "cycles" a day while flying. It shows their unit."""
    rows = fleet.installations
    days = (rows["removed"] - rows["installed"]) / DAY
    rates: dict[str, pd.Series] = {"installations": rows[measure] / days.where(days > 0)}
    months = fleet.utilisation
    if months is not None:
        rates["utilisation"] = months[measure] / months["month"].dt.days_in_month
    flying = {table: rate[rate > 0] for table, rate in rates.items()}
    return {table: float(rate.median()) for table, rate in flying.items() if len(rate) >= MIN_ROWS}
