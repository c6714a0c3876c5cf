"""From a life table to removals by month: of the parts now installed, and of their replacements.

Replacements follow the renewal equation on a lattice of months. A removal between two points is
shared between them by nearness, which keeps the mean life exact, even if it is far under a month.
"""

from dataclasses import dataclass

import numpy as np

from aeroprog.studies.part_removal.spares.hard_time import Limits
from aeroprog.studies.part_removal.spares.history import REPLACEMENT, History
from aeroprog.studies.part_removal.spares.life_table import LifeTable
from aeroprog.studies.part_removal.spares.pooling import TINY

NEW_PART_STEPS = 8  # per month, since a new part's hazard can change within days
MAX_INSTANT_SHARE = 0.99  # of lives that end at their own lattice point; at 1 renewal never ends


@dataclass(frozen=True)
class Outlook:
    """What lies ahead of the installed parts and of a new one, before any change of level."""

    history: History
    installed: np.ndarray  # (lives,) whether each is in service
    hazards: np.ndarray  # (installed, months ahead): what each month adds
    open_share: np.ndarray  # (installed, months ahead): how much of it comes before the limit
    new_hazards: np.ndarray  # (part numbers, steps): the same for a new part, in shorter steps
    new_open_share: np.ndarray

    def removals(self, level: np.ndarray) -> np.ndarray:
        """(part numbers, months ahead - 1), if every hazard is multiplied by its `level`."""
        number = self.history.lives.number[self.installed]
        survival, time_alive = _survive(self.hazards * level[number, None], self.open_share)
        first = -np.diff(self.history.total(survival, self.installed))
        count = self.history.total(survival[:, :1], self.installed)
        first_at_points = _on_lattice(count, self.history.total(time_alive, self.installed))

        _, new_alive = _survive(self.new_hazards * level[:, None], self.new_open_share)
        new_alive = new_alive.reshape(len(level), -1, NEW_PART_STEPS).mean(axis=2)
        life = _on_lattice(np.ones_like(count), new_alive)

        repeats = _renewals(first_at_points, life) - first_at_points
        # Each point gives half to the month on either side. The first has only one side.
        repeats[:, 0] *= 2
        return first[:, :-1] + (repeats[:, :-1] + repeats[:, 1:]) / 2


def outlook_from(history: History, month: int, table: LifeTable, limits: Limits) -> Outlook:
    installed = history.in_service(month)
    number = history.lives.number[installed]
    ages = history.ages(month)[installed]
    usage = history.usage_ahead(month)[history.lives.asset[installed]]
    edges = np.column_stack([ages, usage]).cumsum(axis=1)
    hazards = np.diff(table.cumulative(history.lives.fitting[installed], number, edges))
    open_share = _share_before(limits.for_parts(number, ages), edges)

    # A replacement is used at the mean rate of its part number's installed parts.
    numbers = np.arange(len(history.part_numbers))
    count = history.installed(month).clip(1)
    monthly = np.bincount(number, usage.mean(axis=1), len(numbers)) / count
    steps = np.arange(NEW_PART_STEPS * usage.shape[1] + 1)
    new_edges = np.outer(monthly / NEW_PART_STEPS, steps)
    new_hazards = np.diff(table.cumulative(np.full_like(numbers, REPLACEMENT), numbers, new_edges))
    new_open_share = _share_before(limits.typical, new_edges)
    return Outlook(history, installed, hazards, open_share, new_hazards, new_open_share)


def _share_before(limit: np.ndarray, edges: np.ndarray) -> np.ndarray:
    """(parts, steps): the share of each step between ages `edges` that lies before the limit."""
    return ((limit[:, None] - edges[:, :-1]) / np.diff(edges).clip(TINY)).clip(0, 1)


def _survive(hazards: np.ndarray, open_share: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Survival at each edge (parts, steps + 1), and the share of each step spent installed."""
    hazards = hazards.clip(TINY)
    lost = -np.expm1(-hazards * open_share)
    survival = np.ones((len(hazards), hazards.shape[1] + 1))
    survival[:, 1:] = np.cumprod((1 - lost) * (open_share == 1), axis=1)
    return survival, survival[:, :-1] * lost / hazards


def _on_lattice(count: np.ndarray, time_alive: np.ndarray) -> np.ndarray:
    """(part numbers, points): the removals at each point, from the time alive in each month."""
    return -np.diff(time_alive, prepend=count)


def _renewals(first: np.ndarray, life: np.ndarray) -> np.ndarray:
    """Solve total = first + total * life, where * is convolution over the lattice."""
    total = np.zeros_like(first)
    lasting = 1 - life[:, 0].clip(max=MAX_INSTANT_SHARE)
    for point in range(first.shape[1]):
        from_earlier = (total[:, :point] * life[:, point:0:-1]).sum(axis=1)
        total[:, point] = (first[:, point] + from_earlier) / lasting
    return total
