"""A simulated fleet of bleed-air systems: hidden wear, then 1 Hz recordings, then maintenance.

Parameters marked "published" are the paper's. The others are assumed.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from aeroprog.studies.health_stage.datasets.flights import SIDES, Columns
from aeroprog.studies.health_stage.datasets.segmentation import DISCRETES
from aeroprog.studies.health_stage.datasets.simulated_flight import PAIRS, SimulatedFlight

START = pd.Timestamp("2015-01-01")
COLUMNS = Columns(
    altitude="altitude",
    pairs={pair: [f"{pair}_{side}" for side in SIDES] for pair in PAIRS},
    discretes={name: {"column": name, "above": 0.5} for name in DISCRETES},
)

MEAN_LIFE_DAYS = 568.49  # published: Weibull with shape 1
ACTIONS_PER_AIRCRAFT_YEAR = 3.3  # published: removals and scheduled work together
MEAN_SERVICE_DAYS = 1 / (ACTIONS_PER_AIRCRAFT_YEAR / 2 / 365.25 - 1 / MEAN_LIFE_DAYS)
SUDDEN_SHARE = 0.3
MEDIAN_WEAR_DAYS = 150
SCARES_PER_YEAR = 0.5  # warnings that clear
GAP_DAYS = 45
GAP_SHARE = 0.1  # of the periods of GAP_DAYS, in which an aircraft's recordings are lost
# How each fault mode moves the four pairs. Published: two modes, overtemperature the commoner.
OVERTEMPERATURE = np.array([1.0, 0.0, -0.4, 0.0])
OVERPRESSURE = np.array([0.0, 1.0, 0.5, 0.0])
OVERTEMPERATURE_SHARE = 0.7
# Sizes, in units of one sensor's drift within a flight.
WEAR_AT_REMOVAL = 4.0
INSTALLATION_OFFSET = 0.7


@dataclass(frozen=True)
class SimulatedFleet:
    tables: dict[str, pd.DataFrame]  # flights and removals, in the layout of own_flights
    recordings: dict[str, SimulatedFlight]  # by the flight's file name


@dataclass(frozen=True)
class _Side:
    """One side of one aircraft, over the years."""

    offset: np.ndarray  # (flights, pairs)
    wear: np.ndarray  # (flights, pairs)
    actions: list[tuple[float, str]]  # the day and the reason


def simulate(
    *,
    aircraft: int,
    years: float,
    flights: int,
    signal: float,
    seed: int,
    cruise_minutes: float = 70,
    distinct_flights: int | None = None,
) -> SimulatedFleet:
    """A fleet with about `flights` recordings. Its maintenance does not depend on their number.

    With `distinct_flights`, each flight's profile, weather and noise are one of so many, which
    all fleets share.
    """
    days = years * 365.25
    tables = []
    recordings = {}
    removals = []
    for number in range(aircraft):
        asset = f"B737-{number + 1:02}"
        rng = np.random.default_rng([seed, number])
        day = _flying_days(rng, days, flights / aircraft)
        tables.append(pd.DataFrame({"asset": asset, "time": _time(day)}))
        sides = [_side(np.random.default_rng([seed, number, s]), day, days) for s in (1, 2)]
        offset = np.stack([side.offset for side in sides], 2)
        wear = signal * np.stack([side.wear for side in sides], 2)
        flight_seeds, cruises = _flights(rng, len(day), distinct_flights)
        cruise_s = (60 * cruise_minutes * cruises).tolist()
        for i, flight_seed in enumerate(flight_seeds.tolist()):
            file = f"recordings/{asset}_{i:05}.parquet"
            recordings[file] = SimulatedFlight(file, flight_seed, cruise_s[i], offset[i], wear[i])
        for name, side in zip(SIDES, sides, strict=True):
            for when, reason in side.actions:
                removals.append((asset, when, "bleed_valve", reason, name))
    log = pd.DataFrame(removals, columns=["asset", "time", "component", "reason", "side"])
    return SimulatedFleet(
        tables={
            "flights": pd.concat(tables, ignore_index=True).assign(file=list(recordings)),
            "removals": log.assign(time=_time(log["time"].to_numpy(float))),
        },
        recordings=recordings,
    )


def _flying_days(rng: np.random.Generator, days: float, flights: float) -> np.ndarray:
    """When one aircraft made the flights whose recordings were kept, in days from the start."""
    day = np.sort(rng.uniform(0, days, round(flights / (1 - GAP_SHARE))))
    period_is_kept = rng.random(int(days // GAP_DAYS) + 1) > GAP_SHARE
    return day[period_is_kept[(day // GAP_DAYS).astype(int)]]


def _flights(
    rng: np.random.Generator, count: int, distinct: int | None
) -> tuple[np.ndarray, np.ndarray]:
    """Each flight's seed, and the length of its cruise as a share of the mean."""
    if distinct is None:
        return rng.integers(2**62, size=count), rng.gamma(4, 1 / 4, count)
    seeds = rng.integers(distinct, size=count)
    return seeds, np.random.default_rng(0).gamma(4, 1 / 4, distinct)[seeds]


def _side(rng: np.random.Generator, day: np.ndarray, days: float) -> _Side:
    offset = np.zeros((len(day), len(PAIRS)))
    wear = np.zeros((len(day), len(PAIRS)))
    actions = []
    start = 0.0
    while start < days:
        failure, service = start + rng.exponential([MEAN_LIFE_DAYS, MEAN_SERVICE_DAYS])
        end = min(failure, service)
        flown = (day >= start) & (day < end)
        offset[flown] = rng.normal(0, INSTALLATION_OFFSET, len(PAIRS))
        if rng.random() > SUDDEN_SHARE:
            progress = 1 - (failure - day[flown]) / (MEDIAN_WEAR_DAYS * rng.lognormal(0, 0.5))
            wear[flown] = np.outer(progress.clip(0) ** 2, _fault(rng))
        if end < days:
            actions.append((end, "unscheduled" if failure < service else "scheduled"))
        start = end
    scares = rng.poisson(SCARES_PER_YEAR * days / 365.25)
    for peak in rng.uniform(0, days, scares):
        wear += np.outer(0.5 * np.exp(-(((day - peak) / 20) ** 2)), _fault(rng))
    return _Side(offset, wear, actions)


def _fault(rng: np.random.Generator) -> np.ndarray:
    """How far each pair (pairs,) has moved when a fault is fully grown."""
    mode = OVERTEMPERATURE if rng.random() < OVERTEMPERATURE_SHARE else OVERPRESSURE
    return mode * WEAR_AT_REMOVAL * rng.lognormal(0, 0.3)


def _time(day: np.ndarray) -> pd.DatetimeIndex:
    return START + pd.to_timedelta(np.floor(day * 86400).astype(int), unit="s")
