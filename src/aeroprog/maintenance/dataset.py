"""A data set that covers a period, and gives reasons for removals."""

from abc import ABC
from dataclasses import dataclass, field

import pandas as pd

from aeroprog.core.dataset import Dataset
from aeroprog.errors import UserError
from aeroprog.tables.cells import key
from aeroprog.tables.dates import read_moment


@dataclass(kw_only=True)
class DatedDataset(Dataset, ABC):
    """Maintenance records, which cover a period and give reasons for removals."""

    adjustable = Dataset.adjustable | {"records_start", "records_end", "scheduled_reasons"}
    training_only = frozenset({"records_end"})

    records_start: str | None = None
    records_end: str | None = None
    scheduled_reasons: list[str] = field(default_factory=lambda: ["scheduled"])

    def period(self, *times: pd.Series) -> tuple[pd.Timestamp, pd.Timestamp]:
        """What was observed: the two settings, else the range of `times`.

        A few dates in the future are mistyped years, and must not stretch the range.
        """
        tomorrow = pd.Timestamp.now() + pd.Timedelta(days=1)
        times = tuple(t[t <= tomorrow] if 0 < (t > tomorrow).mean() < 0.1 else t for t in times)
        seen = pd.concat([column.agg(["min", "max"]) for column in times])
        start = read_moment(self.records_start, "dataset.records_start", self) or seen.min()
        end = read_moment(self.records_end, "dataset.records_end", self, day_end=True) or seen.max()
        if not start <= end:
            raise UserError(
                f"There are no records between {start} and {end}. "
                "Check the tables, dataset.records_start, and dataset.records_end or --as-of."
            )
        return start, end

    def is_scheduled(self, reasons: pd.Series) -> pd.Series:
        """Which removals were planned. Any other reason, or none, is a failure."""
        planned = set(map(key, self.scheduled_reasons))
        return reasons.isin(
            [reason for reason in reasons.dropna().unique() if key(reason) in planned]
        )
