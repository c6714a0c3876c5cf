"""Whether the records really cover their period."""

import pandas as pd


def uncovered(
    removals: pd.Series, start: pd.Timestamp, end: pd.Timestamp, days: float
) -> list[str]:
    """A warning for each end of a period that the times of `removals` leave implausibly empty.

    A wait of up to `days` is always plausible.
    """
    if (intervals := len(times := removals.drop_duplicates()) - 1) < 2:
        return []
    first, last = times.min(), times.max()
    # At a steady rate, as estimated from these intervals, a longer wait has a chance of 1 in 1,000.
    longest = max((last - first).days * (1000 ** (1 / intervals) - 1), days)
    return [
        f"Gap: no removal between {begin:%Y-%m-%d} and {until:%Y-%m-%d}, so that time counts as "
        f"healthy. If the export does not cover it, set dataset.records_{edge}={day:%Y-%m-%d}."
        for edge, day, begin, until in [("start", first, start, first), ("end", last, last, end)]
        if (until - begin).days > longest
    ]
