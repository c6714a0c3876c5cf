"""Hard-time limits, found from the records: an age at which nearly every survivor comes off."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from aeroprog.studies.part_removal.spares.history import SHORTEST_LIFE, History

WINDOW = 1.06  # removals for a limit fall within this ratio of age
MIN_REMOVALS = 5
MIN_DAYS = 3  # parts that were fitted together and all swapped in one campaign show no limit
MIN_SHARE = 0.75  # of the parts that reached the window
MIN_SHARE_OF_REMOVALS = 0.03  # among thousands, the few longest lives may be alike by chance
KEY_STRIDE = 100.0  # more than the range of any log age


@dataclass(frozen=True)
class Limits:
    """Ages by part number, all infinite where there is no limit."""

    earliest: np.ndarray  # where removals for the limit begin
    typical: np.ndarray  # their median

    def for_parts(self, number: np.ndarray, ages: np.ndarray) -> np.ndarray:
        """(parts,). A part that has outlived the window is evidently not held to the limit."""
        return np.where(ages > WINDOW * self.earliest[number], np.inf, self.typical[number])


def find_limits(history: History, month: int) -> Limits:
    """From the lives as they stood when `month` began."""
    lives = history.lives
    ages = history.ages(month).clip(SHORTEST_LIFE)
    removed = lives.demanded & (lives.ended <= history.days[month])

    # One sorted key orders the lives by part number and then by age.
    keys = lives.number * KEY_STRIDE + np.log(ages / SHORTEST_LIFE)
    all_keys = np.sort(keys[lives.ended > history.start])
    removals = pd.DataFrame({"key": keys, "number": lives.number, "day": lives.ended})
    removals = removals[removed & (ages > 1)].sort_values("key")
    removal_keys = removals["key"].to_numpy()
    days_so_far = np.append(0, np.cumsum(~removals.duplicated(["number", "day"], keep="last")))
    number = removals["number"].to_numpy()
    removal_ages = ages[removals.index]

    # Try a window from each removal's age.
    window_end = removal_keys + np.log(WINDOW)
    position = np.arange(len(removal_keys))
    inside = np.searchsorted(removal_keys, window_end, "right") - position
    next_number = np.searchsorted(all_keys, (number + 1) * KEY_STRIDE)
    reached = next_number - np.searchsorted(all_keys, removal_keys)
    days = days_so_far[position + inside] - days_so_far[position]
    all_removals = np.bincount(number)[number]
    is_limit = (
        (inside >= MIN_REMOVALS)
        & (inside >= MIN_SHARE * reached)
        & (inside >= MIN_SHARE_OF_REMOVALS * all_removals)
        & (days >= MIN_DAYS)
    )
    found = position[is_limit]

    limited, first = np.unique(number[found], return_index=True)
    chosen = found[first]
    earliest = np.full(len(history.part_numbers), np.inf)
    typical = earliest.copy()
    earliest[limited] = removal_ages[chosen]
    typical[limited] = removal_ages[chosen + inside[chosen] // 2]
    return Limits(earliest, typical)
