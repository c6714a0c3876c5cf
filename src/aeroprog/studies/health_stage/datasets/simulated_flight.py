"""One simulated flight at 1 Hz: its altitude, its discretes, and four pairs of sensors.

Parameters marked "published" are the paper's. The others are assumed.
"""

from dataclasses import dataclass

import numpy as np

from aeroprog.core.cache import cache_key
from aeroprog.studies.health_stage.datasets.flights import SIDES, Signals
from aeroprog.tables.findings import Findings

# Published: there are four pairs. What they measure is not disclosed.
PAIRS = ("temperature", "pressure", "flow", "vibration")
SENSORS = [f"{pair}_{side}" for pair in PAIRS for side in SIDES]
WEATHER = 4.0  # what both sides share, in units of one sensor's drift within a flight
KNOTS = 8  # of each slow drift
GO_AROUND_SHARE = 0.01
CUT_OFF_SHARE = 0.02
ALTITUDE_SPIKES = 3


@dataclass(frozen=True, slots=True)
class SimulatedFlight:
    """A recording that is generated when read, so that a fleet never has to fit in memory."""

    name: str
    seed: int
    cruise_s: float
    offset: np.ndarray  # (pairs, sides): how the installed parts read when new
    wear: np.ndarray  # (pairs, sides)

    def fingerprint(self) -> bytes:
        return cache_key(f"{self.seed} {self.cruise_s}", self.offset.tobytes(), self.wear.tobytes())

    def read(self, findings: Findings) -> Signals:
        rng = np.random.default_rng(self.seed)
        values, thrust = _fly(rng, self.cruise_s)
        seconds = np.arange(len(thrust), dtype=float)
        knots = np.linspace(0, len(thrust), KNOTS)
        by_thrust = 100 + 40 * thrust
        for p, pair in enumerate(PAIRS):
            shared = by_thrust + np.interp(seconds, knots, rng.normal(0, WEATHER, KNOTS))
            # A pressure fault shows at idle, when the high stage supplies the air.
            exposure = 1.2 - thrust if pair == "pressure" else thrust
            for s, side in enumerate(SIDES):
                drift = np.interp(seconds, knots, rng.normal(0, 1, KNOTS)) + rng.normal(0, 0.5)
                noise = 2 * rng.random(len(thrust), np.float32) - 1
                worn = self.wear[p, s] * exposure
                values[f"{pair}_{side}"] = shared + self.offset[p, s] + worn + drift + noise
        return Signals(values)


def _plan(
    rng: np.random.Generator, cruise_s: float, origin: float, destination: float
) -> dict[str, tuple[float, float, float]]:
    """The parts of a flight in order, each as its seconds, its last altitude and its thrust."""
    top = float(np.interp(cruise_s, [0, 2400], [6000, 35000]))
    step = 2000 * (cruise_s > 4000)
    climb_s = top / 2000 * 60
    descent_s = top / 1800 * 60
    parts = {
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
    if rng.random() < GO_AROUND_SHARE:
        parts["go_around"] = (90, destination + 3000, 1.0)
        parts["circuit"] = (400, destination + 300, 0.45)
    parts["flare"] = (25, destination, 0.3)
    parts["taxi_in"] = (240, destination, 0.25)
    return parts


def _fly(rng: np.random.Generator, cruise_s: float) -> tuple[dict[str, np.ndarray], np.ndarray]:
    """The altitude and the discretes by column, and the thrust from 0 to 1."""
    origin, destination = rng.uniform(0, 2000, 2)
    parts = _plan(rng, cruise_s, origin, destination)
    durations, altitudes, thrusts = np.array(list(parts.values())).T
    ends = durations.cumsum()
    end = dict(zip(parts, ends, strict=True))
    recorded_share = rng.uniform(0.3, 1) if rng.random() < CUT_OFF_SHARE else 1
    t = np.arange(int(ends[-1] * recorded_share), dtype=float)
    altitude = np.interp(t, [0, *ends], [origin, *altitudes]) + 10 * rng.random(len(t))
    altitude[rng.integers(len(t), size=ALTITUDE_SPIKES)] = 0
    thrust = thrusts[np.searchsorted(ends, t)]
    values = {
        "altitude": altitude,
        "engines_running": t > end["start"],
        "flaps_extended": ((t > end["warm_up"]) & (t < end["roll"] + 60)) | (t > end["level_off"]),
        "takeoff_thrust": thrust == 1,
        "airborne": (t > end["roll"]) & (t < end["flare"]),
        "gear_down": (t < end["roll"] + 10) | (t > end["level_off"] + 30),
    }
    return values, thrust
