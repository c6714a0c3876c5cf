"""The rival forecasts of demand. Each gives removals (part numbers, months ahead).

    last year's count   the removals of the last twelve months, again
    rate                removals per unit of exposure, times the exposure ahead
    life                each installed part's hazard at its age, and then its replacements

The last two come with several memories: their level follows the months that those reach.
"""

import numpy as np

from aeroprog.studies.part_removal.spares.hard_time import Limits, find_limits
from aeroprog.studies.part_removal.spares.history import MONTH_DAYS, History
from aeroprog.studies.part_removal.spares.life_table import fit_life_table
from aeroprog.studies.part_removal.spares.pooling import (
    fading,
    fleet_ratio,
    pooled_rates,
    pooled_ratios,
)
from aeroprog.studies.part_removal.spares.renewal import outlook_from
from aeroprog.studies.part_removal.spares.seasons import seasonal_factors

MEMORIES = (3, 9, 27, 1000)  # half-lives in months
FLEET_MEMORY = 9  # the whole fleet has removals enough for a short memory
STEADY_FLEET = 20.0  # part numbers' worth of trust that the fleet is as it was
LIFE_MEMORY = 120  # the half-life of the records behind the life table

KINDS = ["last year's count", *["rate"] * len(MEMORIES), *["life"] * len(MEMORIES)]
# Their weights before any evidence. A short memory follows noise, so it must earn its place.
_BY_MEMORY = np.array([0.06, 0.16, 0.3, 0.48])
PRIOR = np.array([0.05, *(0.25 * _BY_MEMORY), *(0.7 * _BY_MEMORY)])


def forecasts(history: History, month: int) -> np.ndarray:
    """(KINDS, part numbers, months ahead), from what was known when `month` began."""
    removals = history.monthly_removals[:, :month]
    exposure = history.monthly_exposure[:, :month]
    ahead = history.planned.shape[1] - 1
    seasons = seasonal_factors(removals, exposure)
    past_seasons = seasons[:, np.arange(-month, 0) % 12]

    last_year = np.outer(last_year_rate(history, month) * MONTH_DAYS, np.ones(ahead))
    by_rate = _by_rate(history, month, past_seasons)
    limits = find_limits(history, month)
    by_life = _by_life(history, month, past_seasons, limits)
    # Only ages can say when parts fall due, so the life model stands in where there is a limit.
    has_limit = np.isfinite(limits.typical)[:, None]
    ageless = np.where(has_limit, [by_life[0], *by_life], [last_year, *by_rate])
    return np.concatenate([ageless, by_life]) * seasons[:, np.arange(ahead) % 12]


def last_year_rate(history: History, month: int) -> np.ndarray:
    """(part numbers,): removals a day in the last 365 days, or in as many as were recorded."""
    day = history.days[month]
    recorded = np.clip(day - history.start, 1, 365)
    return history.removals_between(day - 365, day) / recorded


def _by_rate(history: History, month: int, seasons: np.ndarray) -> list[np.ndarray]:
    removals = history.monthly_removals[:, :month]
    exposure = history.monthly_exposure[:, :month] * seasons
    rates = pooled_rates(removals.sum(axis=1), exposure.sum(axis=1))
    installed = history.in_service(month)
    usage = history.usage_ahead(month)[history.lives.asset[installed], :-1]
    exposure_ahead = history.total(usage, installed)
    levels = _levels(removals, rates[:, None] * exposure)
    return [(rates * level)[:, None] * exposure_ahead for level in levels]


def _by_life(history: History, month: int, seasons: np.ndarray, limits: Limits) -> list[np.ndarray]:
    # Removals at a limit are not failures, so the bands from there on are left out.
    below_limit = history.age_edges[1:] <= limits.earliest[:, None]
    below_limit = below_limit.astype(np.float32)
    removals = history.removals[:, :, :month]
    exposure = history.exposure[:, :, :month]
    weights = fading(month, LIFE_MEMORY).astype(np.float32)
    table = fit_life_table(
        (weights @ removals * below_limit).astype(float),
        (weights @ exposure * below_limit).astype(float),
        history.age_edges,
    )
    seen = np.einsum("fpmb,pb->pm", removals, below_limit)
    hazard = (table.hazard * below_limit).astype(np.float32)
    expected = np.einsum("fpmb,fpb->pm", exposure, hazard) * seasons
    outlook = outlook_from(history, month, table, limits)
    return [outlook.removals(level) for level in _levels(seen, expected)]


def _levels(seen: np.ndarray, expected: np.ndarray) -> list[np.ndarray]:
    """For each memory, (part numbers,): the removals seen over those expected.

    Both inputs are (part numbers, months). A long memory still follows a drift that many part
    numbers share.
    """
    lately = fading(seen.shape[1], FLEET_MEMORY)
    levels = []
    for memory in MEMORIES:
        weights = fading(seen.shape[1], memory)
        level = pooled_ratios(seen @ weights, expected @ weights)
        if memory > FLEET_MEMORY:
            now = fleet_ratio(seen @ lately, level * (expected @ lately), STEADY_FLEET)
            usual = fleet_ratio(seen @ weights, level * (expected @ weights), STEADY_FLEET)
            level *= now / usual
        levels.append(level)
    return levels
