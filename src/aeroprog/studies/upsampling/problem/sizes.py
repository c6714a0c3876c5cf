"""How large each channel was in training, so that a flight in other units is noticed."""

from collections.abc import Collection, Mapping, Sequence

import numpy as np
import pandas as pd

LEAST_MARGIN = 1.4  # below the 1.85 between knots and km/h, the closest common pair of units
ENOUGH_FLIGHTS = 30  # fewer say less of how flights differ, so the margins widen

Sizes = dict[str, list[float]]  # by channel, the least and the greatest usual size of a flight


def usual_sizes(flights: Collection[pd.DataFrame], channels: Sequence[str]) -> Sizes:
    """The range of the flights' root mean squares, with a margin at each end.

    A margin is at least the factor between that end and the median flight.
    """
    sizes = pd.DataFrame([_sizes(flight, channels) for flight in flights])
    doubt = np.clip(ENOUGH_FLIGHTS / len(flights), 1, 3)
    least_margin = LEAST_MARGIN if len(flights) >= 5 else 2 * LEAST_MARGIN
    below = (sizes.median() / sizes.min()).pow(doubt).clip(lower=least_margin)
    above = (sizes.max() / sizes.median()).pow(doubt).clip(lower=least_margin)
    lowest = sizes.min() / below
    highest = sizes.max() * above
    return {name: [float(lowest[name]), float(highest[name])] for name in channels}


def unusual_channels(flight: pd.DataFrame, usual: Mapping[str, list[float]]) -> list[str]:
    sizes = _sizes(flight, list(usual))
    return [name for name, (low, high) in usual.items() if sizes[name] < low or sizes[name] > high]


def _sizes(flight: pd.DataFrame, channels: Sequence[str]) -> dict[str, float]:
    """Each channel's root mean square; NaN if it has no sample."""
    return {name: np.sqrt(flight[name].pow(2).mean()) for name in channels}
