"""Whether removals were recorded throughout a period. Time without them would pass as healthy."""

import pandas as pd

from aeroprog.errors import UserError

CHANCE = 0.001  # a wait for a removal that is less likely than this is implausible
HOLE_DAYS = 183
QUIET_DAYS = 31  # any fleet may go this long without a removal


def uncovered(
    removals: pd.Series, start: pd.Timestamp, end: pd.Timestamp, days: float
) -> list[str]:
    """A warning for each part of a period that the times of `removals` leave implausibly empty.

    A wait of up to `days` is always plausible.
    """
    times = removals.dropna().drop_duplicates().sort_values(ignore_index=True)
    if len(times) < 3:
        return []
    first = times.iloc[0]
    last = times.iloc[-1]
    longest = _longest_plausible_wait(times, days)
    warnings = []
    if (first - start).days > longest:
        warnings.append(_gap(start, first, f"records_start={first:%Y-%m-%d}"))
    waits = times.diff().dt.days
    if waits.max() > max(HOLE_DAYS, days, 20 * waits.mean()):
        resumed = times[waits.idxmax()]
        paused = times[waits.idxmax() - 1]
        if resumed > start and paused < end:
            warnings.append(_gap(paused, resumed, f"records_start={resumed:%Y-%m-%d}"))
    if (end - last).days > longest:
        warnings.append(_gap(last, end, f"records_end={last:%Y-%m-%d}"))
    return warnings


def ends_early(removals: pd.Series, now: pd.Timestamp, days: float) -> bool:
    """Whether the wait from the last removal until `now` is implausibly long.

    Removals after `now` show that the table goes on. A wait of up to `days` is always plausible.
    """
    # Parts often come off in sets, so a day is one event.
    times = removals.dropna().dt.floor("D").drop_duplicates()
    return len(times) >= 3 and (now - times.max()).days > _longest_plausible_wait(times, days)


def require_recent_removals(removals: pd.Series, now: pd.Timestamp, days: float) -> None:
    """Stop a forecast whose removals end early: it would take new parts for old ones."""
    if ends_early(removals, now, days):
        last = removals.max()
        raise UserError(
            f"The removals end on {last:%Y-%m-%d}, but the other records run to {now:%Y-%m-%d}, so "
            f"parts fitted since would pass for old ones. Export the later removals, or use "
            f"--as-of {last:%Y-%m-%d}. If there were none, set dataset.records_end={now:%Y-%m-%d}."
        )


def removals_begin(removals: pd.Series, start: pd.Timestamp, end: pd.Timestamp) -> pd.Timestamp:
    """`start`, or the day of the first removal if removals were plainly not recorded before it.

    That is when the wait for the first is over three times that for the next ten.
    """
    days = removals[removals <= end].dt.floor("D").drop_duplicates().nsmallest(11).tolist()
    late = len(days) == 11 and days[0] - start > 3 * (days[-1] - days[0])
    return days[0] if late else start


def _longest_plausible_wait(times: pd.Series, days: float) -> float:
    """In days, for events at a steady rate that is estimated from these distinct times.

    After n intervals that total T, the next exceeds w with probability (1 + w / T) ** -n.
    """
    intervals = len(times) - 1
    total = (times.max() - times.min()).days
    return max(total * (CHANCE ** (-1 / intervals) - 1), days)


def _gap(begin: pd.Timestamp, until: pd.Timestamp, setting: str) -> str:
    return (
        f"Gap: no removal between {begin:%Y-%m-%d} and {until:%Y-%m-%d}, so that time counts as "
        f"healthy. If the export does not cover it, set dataset.{setting}."
    )
