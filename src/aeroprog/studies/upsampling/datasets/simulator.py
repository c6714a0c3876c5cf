"""Sorties of a manoeuvring aircraft: commands, a lagged response, gusts, then an imperfect sensor.

Published: the six channels, and vertical acceleration's kurtosis (about 134) and standard deviation
of differences (0.3143), to which the pulls and the vibration are set. All else is assumed.
"""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import numpy as np
import pandas as pd
from pydantic import Field, PositiveInt

from aeroprog.errors import UserError
from aeroprog.settings import Share
from aeroprog.studies.upsampling.datasets.own import OwnSignals
from aeroprog.tables.layout import Source
from aeroprog.tables.writing import write_csv

RATE_HZ = 25
MAX_SIMULATED_ROWS = 20_000_000
SLOW_SORTIES = 3
CHANNELS = [f"{kind}_{axis}" for kind in ("velocity", "acceleration") for axis in "xyz"]
PULLS_PER_SECOND = 1 / 75
PULL_MPS2 = 17.5
VIBRATION_MPS2 = np.array([0.06, 0.08, 0.163])
VELOCITY_NOISE_MPS = 0.02
VELOCITY_RESOLUTION = 1 / 128
ACCELERATION_NOISE_MPS2 = 0.02
ACCELERATION_RESOLUTION = 1 / 128


@dataclass(kw_only=True)
class SimulatedSorties(OwnSignals):
    origin = "simulated"

    sorties: PositiveInt = 138
    seconds: Annotated[float, Field(ge=1)] = 120
    signal: Share = 1.0
    seed: int = 0

    def source(self) -> Source:
        if self.sorties * self.seconds * RATE_HZ > MAX_SIMULATED_ROWS:
            raise UserError(
                f"The simulator makes up to {MAX_SIMULATED_ROWS:,} rows, at {RATE_HZ} a second. "
                "Lower dataset.sorties or dataset.seconds."
            )
        rng = np.random.default_rng(self.seed)
        digits = len(str(self.sorties))
        return {
            f"sortie_{number:0{digits}}": simulate_sortie(rng, self.seconds, self.signal)
            for number in range(1, self.sorties + 1)
        }

    def write(self, folder: Path) -> None:
        """The sorties, and in `slow/` a few more that were recorded `factor` times slower."""
        super().write(folder)
        rng = np.random.default_rng([self.seed, 1])
        for number in range(1, SLOW_SORTIES + 1):
            sortie = simulate_sortie(rng, self.seconds, self.signal)
            thinned = sortie.columns.drop(["time", *self.full_rate])
            sortie.loc[sortie.index % self.factor > 0, thinned] = np.nan
            slow = sortie.dropna(how="all", subset=sortie.columns.drop("time"))
            write_csv(slow, folder / "slow", f"slow_sortie_{number}")


def simulate_sortie(rng: np.random.Generator, seconds: float, signal: float) -> pd.DataFrame:
    """Time (s), north-east-down velocity (m/s) and acceleration (m/s²), power lever (degrees).

    `signal` blends from white noise at 0 to the sortie at 1.
    """
    samples = round(seconds * RATE_HZ)
    lever = _lag(_commands(rng, samples, hold_s=15, idle=0.3), 0.3)
    thrust = 1.2 * _lag(lever, 1.5)
    turn = 5 * _lag(_lag(_commands(rng, samples, hold_s=10, idle=0.6), 0.5), 0.5)
    climb = 0.3 * _lag(_commands(rng, samples, hold_s=8, idle=0.5), 0.8)
    pull = _lag(_lag(_pulls(rng, samples), 0.08), 0.08)

    speed = rng.uniform(150, 250) + _lag(thrust, 40) * 40  # drag lets the speed settle
    heading = rng.uniform(0, 2 * np.pi) + np.cumsum(turn / speed) / RATE_HZ
    along = np.gradient(speed) * RATE_HZ
    north = along * np.cos(heading) - turn * np.sin(heading)
    east = along * np.sin(heading) + turn * np.cos(heading)
    lift = climb + pull
    down = _lag(lift, 8) - lift  # the pilot levels off after each climb
    roughness = rng.lognormal(0, 0.3) * (1 + np.abs(pull) / 5)[:, None]  # pulls bring buffet
    gusts = _lag(rng.normal(size=(samples, 3)), 0.4) * [0.4, 0.5, 0.9]
    vibration = rng.normal(size=(samples, 3)) * VIBRATION_MPS2
    acceleration = np.column_stack([north, east, down]) + roughness * (gusts + vibration)
    start = speed[0] * np.array([np.cos(heading[0]), np.sin(heading[0]), 0])
    velocity = start + np.cumsum(acceleration, axis=0) / RATE_HZ

    recorded = np.column_stack(
        [
            _sense(rng, velocity, VELOCITY_NOISE_MPS, VELOCITY_RESOLUTION),
            _sense(rng, acceleration, ACCELERATION_NOISE_MPS2, ACCELERATION_RESOLUTION),
            _sense(rng, 60 + 15 * lever, 0.05, 1 / 16),
        ]
    )
    recorded = signal * recorded + (1 - signal) * rng.normal(size=recorded.shape)
    return pd.DataFrame(
        np.column_stack([np.arange(samples) / RATE_HZ, recorded]),
        columns=["time", *CHANNELS, "power_lever"],
    )


def _commands(rng: np.random.Generator, samples: int, hold_s: float, idle: float) -> np.ndarray:
    """A control held for `hold_s` seconds on average, and neutral for a share `idle` of holds."""
    hold = np.cumsum(rng.random(samples) < 1 / (hold_s * RATE_HZ))
    return (rng.normal(size=hold[-1] + 1) * (rng.random(hold[-1] + 1) > idle))[hold]


def _pulls(rng: np.random.Generator, samples: int) -> np.ndarray:
    """Rare sharp pulls of about half a second, with no warning; one in four is a push."""
    command = np.zeros(samples)
    for start in np.flatnonzero(rng.random(samples) < PULLS_PER_SECOND / RATE_HZ):
        size = PULL_MPS2 * rng.uniform(0.4, 1.1) * rng.choice([1, -0.5], p=[0.75, 0.25])
        command[start : start + round(rng.uniform(0.3, 0.9) * RATE_HZ)] = size
    return command


def _lag(command: np.ndarray, seconds: float) -> np.ndarray:
    """A first-order response along the first axis."""
    from scipy.signal import lfilter

    keep = np.exp(-1 / (seconds * RATE_HZ))
    return lfilter([1 - keep], [1, -keep], command, axis=0)


def _sense(rng: np.random.Generator, truth: np.ndarray, noise: float, step: float) -> np.ndarray:
    return np.round((truth + rng.normal(0, noise, truth.shape)) / step) * step
