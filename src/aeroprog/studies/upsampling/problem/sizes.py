"""How large each channel was in training, so that a flight in other units is noticed."""

from collections.abc import Collection, Mapping, Sequence

import numpy as np
import pandas as pd

LEAST_MARGIN = 1.4  # below the 1.85 between knots and km/h, the closest common pair of units
SEVERAL_FLIGHTS = 5  # fewer say little of how flights differ, so the margin doubles

Sizes = dict[str, list[float]]  # by channel, the least and the greatest size of a flight


def usual_sizes(flights: Collection[pd.DataFrame], channels: Sequence[str]) -> Sizes:
    """The range of the flights' root mean squares, widened as far as the flights differ."""
    sizes = pd.DataFrame([_sizes(flight, channels) for flight in flights])
    usual = {}
    for name in channels:
        least = float(sizes[name].min())
        greatest = float(sizes[name].max())
        margin = max(LEAST_MARGIN, np.sqrt(greatest / least)) if least > 0 else 10
        if len(flights) < SEVERAL_FLIGHTS:
            margin *= 2
        usual[name] = [float(least / margin), float(greatest * margin)]
    return usual


def unusual_channels(flight: pd.DataFrame, usual: Mapping[str, list[float]]) -> list[str]:
    sizes = _sizes(flight, list(usual))
    return [name for name, (low, high) in usual.items() if sizes[name] < low or sizes[name] > high]


def _sizes(flight: pd.DataFrame, channels: Sequence[str]) -> dict[str, float]:
    """Each channel's root mean square; NaN if it has no sample."""
    return {name: np.sqrt(flight[name].pow(2).mean()) for name in channels}
