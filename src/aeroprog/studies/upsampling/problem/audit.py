"""What the flights allow: samples to score per split, gaps, and reasons not to trust a result."""

import numpy as np
import pandas as pd

from aeroprog.core.study import Audit
from aeroprog.errors import listing
from aeroprog.evaluation.intervals import MIN_UNITS
from aeroprog.studies.upsampling.problem.sampling import same_rate
from aeroprog.studies.upsampling.problem.splits import Flights, Split

FEW_VALUES = 8  # a channel with no more distinct values than this is probably a discrete


def audit(split: Split) -> Audit:
    """Per channel: its rate, its long gaps, and the samples that can be scored in each split."""
    layout = split.layout
    table = pd.DataFrame(0, index=layout.channels, columns=[*split.parts, "long gaps"])
    off_rate, incomplete = [], []
    for part, flights in split.parts.items():
        counts = np.zeros((len(table), 2), int)
        for name, flight in flights.items():
            sparse, truths = layout.thin(flight)
            packets = list(zip(sparse.packets, truths, layout.steps, strict=True))
            scored = [count for p, truth, _ in packets for count in p.removed(truth).sum(axis=0)]
            gaps = [p.long_gaps(c) for p in sparse.packets for c in range(len(p.channels))]
            counts += np.column_stack([scored, gaps]).astype(int)
            if any(len(p.knots) > 1 and not same_rate(p.step, step) for p, _, step in packets):
                off_rate.append(name)
            if 0 in scored:
                incomplete.append(name)
        table[[part, "long gaps"]] += counts
    rates = [
        layout.factor / step
        for members, step in zip(layout.packets, layout.steps, strict=True)
        for _ in members
    ]
    table.insert(0, "rate (Hz)", rates)
    discrete = [
        channel
        for channel in layout.channels
        if len(values := _first_values(split.train, channel)) > 1 and len(values) <= FEW_VALUES
    ]
    concerns = {
        "Too few training samples to learn from, so left out": split.unusable,
        "Flights with nothing to score in some channel": incomplete,
        "Flights at another rate than most, which cross_channel fills linearly": off_rate,
        "Channels with a handful of values, which interpolation will blur": discrete,
    }
    warnings = [f"{what}: {listing(names)}." for what, names in concerns.items() if names]
    if len(split.records.flights) < 3:
        warnings.append(
            "With fewer than three flights, consecutive pieces stand in for flights: "
            "that is too few to conclude anything about other flights."
        )
    elif len(split.test) < MIN_UNITS:
        warnings.append(f"Test flights: {len(split.test)}, too few to conclude anything.")
    return Audit(table.rename_axis("channel").reset_index(), warnings)


def _first_values(flights: Flights, channel: str) -> set[float]:
    """A channel's distinct values, or just enough of them to show that they are many."""
    values: set[float] = set()
    for flight in flights.values():
        values.update(flight[channel].dropna().unique()[: FEW_VALUES + 1])
        if len(values) > FEW_VALUES:
            break
    return values
