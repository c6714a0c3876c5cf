"""Where a period of records is cut into training, validation and test data."""

from dataclasses import dataclass

import pandas as pd

from aeroprog.errors import UserError

TEST_SHARE = 0.3
VALIDATION_SHARE = 0.1


@dataclass(frozen=True)
class Cuts:
    """The moments at which the three splits start."""

    train_start: pd.Timestamp
    validation_start: pd.Timestamp
    test_start: pd.Timestamp

    def check(self, end: pd.Timestamp) -> None:
        """Refuse dates from the settings that are out of order, or outside of the records."""
        first = self.train_start.floor("D")
        if not first <= self.validation_start <= self.test_start <= end.ceil("D"):
            raise UserError(
                f"The records cover {first:%Y-%m-%d} to {end:%Y-%m-%d}, but validation would "
                f"start on {self.validation_start:%Y-%m-%d} and the test on "
                f"{self.test_start:%Y-%m-%d}. Set dataset.test_start, and any "
                "dataset.validation_start before it, to dates within the records."
            )


def cut_calendar(
    start: pd.Timestamp,
    end: pd.Timestamp,
    test_start: pd.Timestamp | None = None,
    validation_start: pd.Timestamp | None = None,
    nearest: bool = False,
) -> Cuts:
    """Cut 60/10/30, except where a date is given. `nearest` is as in `day_at`."""
    if test_start is None:
        test_start = day_at(start, end, 1 - TEST_SHARE, nearest)
    if validation_start is None:
        training_share = 1 - VALIDATION_SHARE / (1 - TEST_SHARE)
        validation_start = day_at(start, test_start, training_share, nearest)
    return Cuts(start, validation_start, test_start)


def day_at(
    start: pd.Timestamp, end: pd.Timestamp, share: float, nearest: bool = False
) -> pd.Timestamp:
    """The midnight before the moment `share` of the way through a period, or the `nearest` one."""
    # Without rounding to the second, a float's error could move an exact midnight back a day.
    moment = (start + share * (end - start)).round("s")
    return moment.round("D") if nearest else moment.floor("D")
