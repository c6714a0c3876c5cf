"""The data that models are given: a split that can train and test."""

from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from aeroprog.errors import UserError
from aeroprog.studies.part_removal.problem.fleet import DAY
from aeroprog.studies.part_removal.problem.splits import Split
from aeroprog.studies.part_removal.spares.planner import Planner

QUARTER_DAYS = 92


@dataclass(frozen=True, kw_only=True)
class Prepared(Split):
    """Each model fits its own features, so all that is added is the back-test of the plan."""

    @property
    def test_start(self) -> pd.Timestamp | None:
        return self.test["as_of"].min() if self.fleet else None

    @cached_property
    def spares_backtest(self) -> pd.DataFrame:
        """From quarterly dates in the test period. It is the same whatever the model."""
        if not (self.fleet and self.records and self.records.backtest):
            return pd.DataFrame()
        horizons = self.task.horizons
        # A short test period may hold no quarterly date whose horizon has closed.
        latest = self.fleet.end - (max(horizons.values()) + QUARTER_DAYS - 2) * DAY
        since = min(self.test["as_of"].min(), latest)
        return Planner(self.fleet, self.fleet.end, horizons).backtest(since)


def prepare(split: Split) -> Prepared:
    if not (split.train.lives["cause"] != "").any():
        raise UserError(
            "The training data holds no removal after its first day, so there is nothing to "
            "learn from. Check the removal dates and reasons, or add more records."
        )
    for name, parts in {"validation": split.validation.parts, "test": split.test}.items():
        if parts[f"label_{split.task.headline}"].isna().all():
            raise UserError(
                f"No part with a known outcome is left for {name}. Use more records; "
                "`aeroprog check` counts them."
            )
    return Prepared(**vars(split))
