"""One flight's signals, what each of them is for, and the sensors' means in each regime."""

from dataclasses import dataclass, field
from typing import Any, Protocol

import numpy as np

from aeroprog.errors import UserError, listing
from aeroprog.recordings.channels import Channel
from aeroprog.studies.health_stage.datasets.one_leg import segment_as_one_leg
from aeroprog.studies.health_stage.datasets.segmentation import (
    DISCRETES,
    REGIMES,
    SegmentedLeg,
    segment,
)
from aeroprog.tables.findings import Findings

SIDES = ("left", "right")
FEET_PER = {"ft": 1.0, "m": 1 / 0.3048}


@dataclass(frozen=True)
class Signals:
    """A recording at 1 Hz, by column, with its invalid samples blanked."""

    values: dict[str, np.ndarray]  # (seconds,), NaN where there is no sample
    channels: dict[str, Channel] = field(default_factory=dict)  # each one's kind, if it is known
    blanked: dict[str, int] = field(default_factory=dict)  # how many samples were invalid


class Recording(Protocol):
    @property
    def name(self) -> str: ...

    def fingerprint(self) -> bytes:
        """A digest of the content."""

    def read(self, findings: Findings) -> Signals:
        """Raises `UnusableFlight`."""


@dataclass(kw_only=True)
class Columns:
    """Where a recording keeps its signals."""

    altitude: str
    pairs: dict[str, list[str]] = field(default_factory=dict)  # name: [left column, right column]
    sensors: dict[str, str] = field(default_factory=dict)  # name: the column of one with no twin
    discretes: dict[str, Any] = field(default_factory=dict)  # name: {column, `above` or `below`}
    altitude_unit: str = "ft"
    format_1_rules: bool = False  # see one_leg.py

    def __post_init__(self) -> None:
        self.discretes = {name: rule for name, rule in self.discretes.items() if rule}
        self._check_sensors()
        for name, rule in self.discretes.items():
            _check_discrete(name, rule)

    @property
    def groups(self) -> list[list[str]]:
        """The columns that are averaged over the same seconds: each pair, then each other one."""
        return [*self.pairs.values(), *([column] for column in self.sensors.values())]

    @property
    def required(self) -> list[str]:
        return [self.altitude, *(column for group in self.groups for column in group)]

    @property
    def named(self) -> list[str]:
        optional = [rule["column"] for rule in self.discretes.values()]
        return list(dict.fromkeys([*self.required, *optional]))

    @property
    def indicators(self) -> list[str]:
        """The names of `means`. Beside pairs, a sensor with no twin speaks for "both" sides."""
        names = [f"{side} {pair}" for pair in self.pairs for side in SIDES]
        names += [f"both {name}" if self.pairs else name for name in self.sensors]
        return [f"{name} {regime}" for name in names for regime in REGIMES]

    def feet(self, signals: Signals) -> np.ndarray:
        return signals.values[self.altitude] * FEET_PER[self.altitude_unit]

    def legs(self, signals: Signals) -> list[SegmentedLeg]:
        """The legs and their regimes, by whichever of the discretes the recording has."""
        discretes = {}
        for name, rule in self.discretes.items():
            values = signals.values.get(rule["column"])
            if values is None or np.isnan(values).all():
                continue
            held = _held(values)
            discretes[name] = held > rule["above"] if "above" in rule else held < rule["below"]
        split = segment_as_one_leg if self.format_1_rules else segment
        return split(self.feet(signals), discretes)

    def means(self, signals: Signals, leg: SegmentedLeg) -> np.ndarray:
        """A leg's (indicators,): NaN for a regime with no second that all of a group has."""
        average = _RegimeAverage(leg.regimes)
        means = []
        for group in self.groups:
            values = [signals.values[column][leg.seconds] for column in group]
            channels = [signals.channels[name] for name in group if name in signals.channels]
            angles = [channel for channel in channels if channel.kind == "angle"]
            means += average.of_angles(values, angles[0]) if angles else average.of(values)
        return np.concatenate(means)

    def _check_sensors(self) -> None:
        are_pairs = [isinstance(pair, list) and len(pair) == 2 for pair in self.pairs.values()]
        if not (self.pairs or self.sensors) or not all(are_pairs):
            raise UserError(
                "Name the sensors' columns: a left and a right one as in "
                "+dataset.pairs.pressure=[PRESS_L,PRESS_R], or a single one as in "
                "+dataset.sensors.oil=OIL_TEMP."
            )
        repeated = [name for name in self.sensors if name in self.pairs]
        if repeated:
            raise UserError(
                f"dataset.pairs and dataset.sensors both have {listing(repeated)}. Rename one."
            )


def _check_discrete(name: str, rule: Any) -> None:
    if name not in DISCRETES:
        raise UserError(f"dataset.discretes has no {name}. Choose from: {listing(DISCRETES)}.")
    keys = set(rule) if isinstance(rule, dict) else set()
    is_complete = keys in ({"column", "above"}, {"column", "below"})
    if not is_complete or not isinstance(rule.get("above", rule.get("below")), int | float):
        raise UserError(
            f"dataset.discretes.{name} needs a column and one limit, "
            "as in {column: WOW, above: 0.5} or {column: LGDN, below: 0.5}."
        )


def _held(values: np.ndarray) -> np.ndarray:
    """Each second's latest sample. A discrete may be a limit on a slow continuous channel."""
    missing = np.isnan(values)
    if not missing.any():
        return values
    latest = np.cumsum(~missing) - 1
    return values[~missing][latest.clip(0)]


class _RegimeAverage:
    """Means (regimes,) of signals (seconds,), over the seconds that all of them have."""

    def __init__(self, regimes: np.ndarray) -> None:
        # Summing each stretch of one regime is several times quicker than binning each second.
        self.starts = np.flatnonzero(np.concatenate([[True], regimes[1:] != regimes[:-1]]))
        self.bins = regimes[self.starts] + 1  # bin 0 takes the seconds in no regime
        self.seconds = self._sums(np.ones(len(regimes)))

    def of(self, signals: list[np.ndarray]) -> list[np.ndarray]:
        seconds = self.seconds
        known = np.logical_and.reduce([np.isfinite(signal) for signal in signals])
        if not known.all():
            seconds = self._sums(known)
            signals = [np.where(known, signal, 0) for signal in signals]
        divisor = np.where(seconds > 0, seconds, np.nan)
        return [self._sums(signal) / divisor for signal in signals]

    def of_angles(self, signals: list[np.ndarray], angle: Channel) -> list[np.ndarray]:
        """The first has its mean direction. A twin differs from it by the short way round."""
        radians = signals[0] * 2 * np.pi / angle.turn
        half = angle.turn / 2
        offsets = [(signal - signals[0] + half) % angle.turn - half for signal in signals]
        sine, cosine, *mean_offsets = self.of([np.sin(radians), np.cos(radians), *offsets])
        direction = angle.wrap(np.arctan2(sine, cosine) * angle.turn / (2 * np.pi))
        return [direction + offset for offset in mean_offsets]

    def _sums(self, signal: np.ndarray) -> np.ndarray:
        stretches = np.add.reduceat(signal, self.starts, dtype=float)
        return np.bincount(self.bins, stretches, 1 + len(REGIMES))[1:]
