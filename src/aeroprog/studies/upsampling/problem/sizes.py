"""How large each channel was in training, so that a flight in other units is noticed.

Two sizes are kept. A channel's level shows the units of a speed or an altitude. Its ripple, the
size of its smaller steps, shows those of an acceleration, whose level depends on the manoeuvres.
"""

from collections.abc import Collection

import numpy as np
import pandas as pd

from aeroprog.studies.upsampling.problem.layout import PacketLayout
from aeroprog.studies.upsampling.problem.sampling import SparseFlight

# Knots and km/h, the closest common pair of units, differ by 1.85. Turbulence widens a ripple.
LEAST_MARGINS = {"level": 1.4, "ripple": 2.0}
ENOUGH_FLIGHTS = 30  # fewer say less of how flights differ, so the margins widen
MIN_STEPS = 20  # to tell a ripple

Sizes = dict[str, dict[str, list[float]]]  # by size and channel, the least and the most usual


def usual_sizes(flights: Collection[pd.DataFrame], layout: PacketLayout) -> Sizes:
    """The range over the thinned flights, widened at each end by its distance from the median."""
    measured = [_measure(layout.thin(flight)[0], layout) for flight in flights]
    doubt = np.clip(ENOUGH_FLIGHTS / len(flights), 1, 3)
    usual = {}
    for size, margin in LEAST_MARGINS.items():
        sizes = pd.DataFrame([flight[size] for flight in measured])
        least_margin = margin if len(flights) >= 5 else 2 * margin
        below = (sizes.median() / sizes.min()).pow(doubt).clip(lower=least_margin)
        above = (sizes.max() / sizes.median()).pow(doubt).clip(lower=least_margin)
        lowest = sizes.min() / below
        highest = sizes.max() * above
        usual[size] = {name: [float(lowest[name]), float(highest[name])] for name in sizes}
    return usual


def unusual_channels(flight: SparseFlight, layout: PacketLayout, usual: Sizes) -> list[str]:
    measured = _measure(flight, layout)
    for name in layout.off_clock(flight):
        measured["ripple"].pop(name, None)  # at another rate, steps have another size
    unusual = set()
    for size, ranges in usual.items():
        for name, (lowest, highest) in ranges.items():
            value = measured[size].get(name, np.nan)
            if value < lowest or value > highest:
                unusual.add(name)
    return [name for name in layout.channels + layout.full_rate if name in unusual]


def _measure(flight: SparseFlight, layout: PacketLayout) -> dict[str, dict[str, float]]:
    """Each continuous channel's root mean square, and the mean of the smaller half of its steps."""
    level = {}
    ripple = {}
    for packet in flight.packets + flight.full_rate:
        for column, name in enumerate(packet.channels):
            _, values = packet.known(column)
            if layout.channel(name).kind != "continuous" or len(values) == 0:
                continue
            level[name] = float(np.sqrt(np.mean(values**2)))
            steps = np.abs(np.diff(values))
            steps = np.sort(steps[steps > 0])
            if len(steps) >= MIN_STEPS:
                ripple[name] = float(steps[: len(steps) // 2].mean())
    return {"level": level, "ripple": ripple}
