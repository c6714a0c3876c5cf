"""What the flights allow: samples to score per split, gaps, and reasons not to trust a result."""

from collections import Counter

import pandas as pd

from aeroprog.core.study import Audit
from aeroprog.errors import listing
from aeroprog.evaluation.intervals import MIN_UNITS
from aeroprog.studies.upsampling.problem.splits import Split


def audit(split: Split) -> Audit:
    """Per channel that a model fills: its kind, rate, samples to score, and long gaps."""
    layout = split.layout
    counts: dict[str, Counter[str]] = {name: Counter() for name in layout.channels}
    off_rate = []
    incomplete = {}
    for part, flights in split.parts.items():
        for name, flight in flights.items():
            sparse, truths = layout.thin(flight)
            if layout.off_clock(sparse):
                off_rate.append(name)
            for packet, truth in zip(sparse.packets, truths, strict=True):
                scored = packet.removed(truth).sum(axis=0)
                for column, channel in enumerate(packet.channels):
                    counts[channel][part] += int(scored[column])
                    counts[channel]["long gaps"] += packet.long_gaps(column)
                if not scored.all():
                    incomplete[name] = True
    counted = [*split.parts, "long gaps"]
    rows = [
        [name, layout.channel(name).kind, layout.factor / step, *(counts[name][c] for c in counted)]
        for members, step in zip(layout.packets, layout.steps, strict=True)
        for name in members
    ]
    concerns = {
        "Too few training samples to learn from, so left out": split.unusable,
        "Flights with nothing to score in some channel": list(incomplete),
        "Flights at another rate than most, where no learned fill is used": off_rate,
    }
    warnings = [f"{what}: {listing(names)}." for what, names in concerns.items() if names]
    table = pd.DataFrame(rows, columns=["channel", "kind", "rate (Hz)", *counted])
    return Audit(table, warnings + _too_few_flights(split))


def _too_few_flights(split: Split) -> list[str]:
    if split.in_pieces:
        return [
            "With fewer than three flights, consecutive pieces stand in for flights: "
            "that is too few to conclude anything about other flights."
        ]
    if len(split.test) < MIN_UNITS:
        return [f"Test flights: {len(split.test)}, too few to conclude anything."]
    return []
