"""A simulated fleet of bleed-air systems: hidden wear, then 1 Hz recordings, then maintenance.

Parameters marked "published" are the paper's. The others are assumed.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from aeroprog.core.cache import cache_key, code_key
from aeroprog.studies.health_stage.datasets.flights import SIDES, Channels
from aeroprog.studies.health_stage.datasets.segmentation import DISCRETES
from aeroprog.tables.findings import Findings

START = pd.Timestamp("2015-01-01")
PAIRS = (
    "temperature",
    "pressure",
    "flow",
    "vibration",
)  # published: four pairs, of undisclosed meaning
CHANNELS = Channels(
    altitude="altitude",
    pairs={pair: [f"{pair}_{side}" for side in SIDES] for pair in PAIRS},
    discretes={name: {"column": name, "above": 0.5} for name in DISCRETES},
)

MEAN_LIFE_DAYS = 568.49  # published: Weibull with shape 1
ACTIONS_PER_AIRCRAFT_YEAR = 3.3  # published: removals and scheduled work together
MEAN_SERVICE_DAYS = 1 / (ACTIONS_PER_AIRCRAFT_YEAR / 2 / 365.25 - 1 / MEAN_LIFE_DAYS)
SUDDEN_SHARE = 0.3
MEDIAN_WEAR_DAYS = 150
SCARES_PER_YEAR = 0.5
GAP_SHARE = 0.1  # of 45-day periods in which an aircraft's recordings are lost
# How each fault mode moves the four pairs. Published: two modes, overtemperature the commoner.
OVERTEMPERATURE, OVERPRESSURE = np.array([1.0, 0.0, -0.4, 0.0]), np.array([0.0, 1.0, 0.5, 0.0])
OVERTEMPERATURE_SHARE = 0.7
# Sizes, in units of one sensor's drift within a flight.
WEAR_AT_REMOVAL, INSTALLATION_OFFSET, WEATHER = 4.0, 0.7, 4.0


@dataclass(frozen=True)
class SimulatedFlight:
    """A recording that is generated when read, so that a fleet never has to fit in memory."""

    name: str
    seed: int
    cruise_s: float
    offset: np.ndarray  # (pairs, sides): how the installed parts read when new
    wear: np.ndarray  # (pairs, sides)

    def fingerprint(self) -> bytes:
        return cache_key(
            _CODE, f"{self.seed} {self.cruise_s}", self.offset.tobytes(), self.wear.tobytes()
        )

    def read(self, findings: Findings) -> dict[str, np.ndarray]:
        rng = np.random.default_rng(self.seed)
        signals, thrust = _fly(rng, self.cruise_s)
        seconds = np.arange(len(thrust))
        knots = np.linspace(0, len(thrust), 8)
        for p, pair in enumerate(PAIRS):
            shared = 100 + 40 * thrust + np.interp(seconds, knots, rng.normal(0, WEATHER, 8))
            # A pressure fault shows at idle, when the high stage supplies the air.
            exposure = 1.2 - thrust if pair == "pressure" else thrust
            for s, side in enumerate(SIDES):
                drift = np.interp(seconds, knots, rng.normal(0, 1, 8)) + rng.normal(0, 0.5)
                noise = 2 * rng.random(len(thrust), np.float32) - 1
                signals[f"{pair}_{side}"] = (
                    shared + self.offset[p, s] + self.wear[p, s] * exposure + drift + noise
                )
        return signals


@dataclass(frozen=True)
class SimulatedFleet:
    tables: dict[str, pd.DataFrame]  # flights and removals, in the layout of own_flights
    recordings: dict[str, SimulatedFlight]  # by the flight's file name


def simulate(
    *,
    aircraft: int,
    years: float,
    flights: int,
    signal: float,
    seed: int,
    cruise_minutes: float = 70,
) -> SimulatedFleet:
    """A fleet with about `flights` recordings. Its maintenance does not depend on their number."""
    days = years * 365.25
    tables, recordings, removals = [], [], []
    for number in range(aircraft):
        asset = f"B737-{number + 1:02}"
        rng = np.random.default_rng([seed, number])
        day = np.sort(rng.uniform(0, days, round(flights / aircraft / (1 - GAP_SHARE))))
        day = day[rng.random(int(days // 45) + 1)[(day // 45).astype(int)] > GAP_SHARE]
        sides = [_side(np.random.default_rng([seed, number, s + 1]), day, days) for s in range(2)]
        offset, wear = (np.stack([side[k] for side in sides], 2) for k in range(2))
        tables.append(pd.DataFrame({"asset": asset, "time": _time(day)}))
        for i, flight_seed in enumerate(rng.integers(2**62, size=len(day))):
            cruise_s = 60 * cruise_minutes * rng.gamma(4, 1 / 4)
            file = f"recordings/{asset}_{i:05}.parquet"
            recordings.append(
                SimulatedFlight(file, int(flight_seed), cruise_s, offset[i], signal * wear[i])
            )
        for name, (*_, actions) in zip(SIDES, sides, strict=True):
            removals += [(asset, when, "bleed_valve", reason, name) for when, reason in actions]
    log = pd.DataFrame(removals, columns=["asset", "time", "component", "reason", "side"])
    by_name = {recording.name: recording for recording in recordings}
    return SimulatedFleet(
        tables={
            "flights": pd.concat(tables, ignore_index=True).assign(file=list(by_name)),
            "removals": log.assign(time=_time(log["time"].to_numpy(float))),
        },
        recordings=by_name,
    )


def _side(
    rng: np.random.Generator, day: np.ndarray, days: float
) -> tuple[np.ndarray, np.ndarray, list[tuple[float, str]]]:
    """One side's sensor offsets and wear, both (flights, pairs), and its maintenance actions."""
    offset, wear = np.zeros((2, len(day), len(PAIRS)))
    actions, start = [], 0.0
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
    for peak in rng.uniform(
        0, days, rng.poisson(SCARES_PER_YEAR * days / 365.25)
    ):  # warnings that clear
        wear += np.outer(0.5 * np.exp(-(((day - peak) / 20) ** 2)), _fault(rng))
    return offset, wear, actions


def _fault(rng: np.random.Generator) -> np.ndarray:
    mode = OVERTEMPERATURE if rng.random() < OVERTEMPERATURE_SHARE else OVERPRESSURE
    return mode * WEAR_AT_REMOVAL * rng.lognormal(0, 0.3)


def _fly(rng: np.random.Generator, cruise_s: float) -> tuple[dict[str, np.ndarray], np.ndarray]:
    """Altitude, discretes and thrust (0 to 1), with step climbs, go-arounds, spikes, cut-offs."""
    origin, destination = rng.uniform(0, 2000, 2)
    top = np.interp(cruise_s, [0, 2400], [6000, 35000])
    step = 2000 * (cruise_s > 4000)
    climb_s, descent_s = top / 2000 * 60, top / 1800 * 60
    legs = {  # name: (seconds, altitude at its end, thrust)
        "start": (60, origin, 0.1),
        "warm_up": (rng.uniform(60, 180), origin, 0.25),
        "taxi": (rng.uniform(120, 600), origin, 0.3),
        "roll": (35, origin, 1.0),
        "low_climb": (climb_s * 0.4, top * 0.6, 0.95),
        "high_climb": (climb_s * 0.6, top, 0.9),
        "cruise": (cruise_s / 2, top, 0.7),
        "step": (step / 20 + 1, top + step, 0.85),
        "high_cruise": (cruise_s / 2, top + step, 0.7),
        "descent": (descent_s * 0.8, destination + 3000, 0.2),
        "level_off": (rng.uniform(1, 180), destination + 3000, 0.5),
        "approach": (200, destination + 300, 0.45),
    }
    if rng.random() < 0.01:
        legs |= {
            "go_around": (90, destination + 3000, 1.0),
            "circuit": (400, destination + 300, 0.45),
        }
    legs |= {"flare": (25, destination, 0.3), "taxi_in": (240, destination, 0.25)}
    durations, altitudes, thrusts = np.array(list(legs.values())).T
    ends = durations.cumsum()
    end = dict(zip(legs, ends, strict=True))
    t = np.arange(int(ends[-1] * (rng.uniform(0.3, 1) if rng.random() < 0.02 else 1)))
    altitude = np.interp(t, [0, *ends], [origin, *altitudes]) + 10 * rng.random(len(t))
    altitude[rng.integers(len(t), size=3)] = 0
    thrust = thrusts[np.searchsorted(ends, t)]
    signals = {
        "altitude": altitude,
        "engines_running": t > end["start"],
        "flaps_extended": ((t > end["warm_up"]) & (t < end["roll"] + 60)) | (t > end["level_off"]),
        "takeoff_thrust": thrust == 1,
        "airborne": (t > end["roll"]) & (t < end["flare"]),
        "gear_down": (t < end["roll"] + 10) | (t > end["level_off"] + 30),
    }
    return signals, thrust


def _time(day: np.ndarray) -> pd.DatetimeIndex:
    return START + pd.to_timedelta(np.floor(day * 86400).astype(int), unit="s")


_CODE = code_key(__file__, "simulator.py")
