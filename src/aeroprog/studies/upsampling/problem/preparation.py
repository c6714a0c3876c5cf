"""Refuse a split that cannot train or test. Each model fits its own features."""

from aeroprog.errors import UserError
from aeroprog.studies.upsampling.problem.splits import Split


def prepare(split: Split) -> Split:
    layout = split.layout if split.layout.packets else split.layout.of_held
    for part, flights in split.parts.items():
        if not any(map(layout.can_score, flights.values())):
            raise UserError(
                f"The {part} flights have nothing to score: a channel needs more than "
                f"dataset.factor={layout.factor} samples in a row. Add longer flights."
            )
    return split
