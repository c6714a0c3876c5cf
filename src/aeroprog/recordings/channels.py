"""The kinds of channel, each with its invalid values: detected, set by the user, and announced.

continuous   any value between two samples is possible: a speed, a temperature
angle        the same, on a circle: 359 and 1 degrees are 2 apart
discrete     a state that holds until the next sample: gear down, a mode
constant     has not moved so far, so it may turn out to be any of these
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np
import pandas as pd

from aeroprog.errors import UserError, listing
from aeroprog.recordings import detection

Kind = Literal["continuous", "angle", "discrete", "constant"]
# Of the kinds that a channel shows in different flights, the last in this order is true.
_EVIDENCE: list[Kind] = ["constant", "discrete", "continuous", "angle"]


@dataclass(kw_only=True)
class ChannelSettings:
    """What the user says of their channels, by name. Whatever is not said is detected."""

    kinds: dict[str, Literal["continuous", "angle", "discrete"]] = field(default_factory=dict)
    invalid: dict[str, list[float]] = field(default_factory=dict)  # [] keeps every value
    valid_range: dict[str, tuple[float, float]] = field(default_factory=dict)

    def check_names(self, channels: Collection[str]) -> None:
        for setting in ("kinds", "invalid", "valid_range"):
            unknown = [name for name in getattr(self, setting) if name not in channels]
            if unknown:
                raise UserError(
                    f"dataset.{setting} names {listing(unknown)}, which is no channel. "
                    f"Choose from: {listing(channels, 40)}."
                )


@dataclass(frozen=True, kw_only=True)
class Channel:
    """What is known of one channel."""

    kind: Kind = "constant"
    invalid: list[float] = field(default_factory=list)
    turn: float = 360.0  # of an angle: 360 or 2π
    signed: bool = False  # an angle from minus to plus half a turn, and not from 0 to a turn

    def unwrap(self, values: np.ndarray) -> np.ndarray:
        """An angle's samples without their jumps of a turn; any other kind's as they are."""
        if self.kind != "angle":
            return values
        known = ~np.isnan(values)
        unwrapped = values.copy()
        unwrapped[known] = np.unwrap(values[known], period=self.turn)
        return unwrapped

    def wrap(self, values: np.ndarray) -> np.ndarray:
        """Undo `unwrap`."""
        if self.kind != "angle":
            return values
        lowest = -self.turn / 2 if self.signed else 0
        return (values - lowest) % self.turn + lowest


def clean(
    signals: pd.DataFrame, settings: ChannelSettings, known: Mapping[str, Channel] | None = None
) -> tuple[pd.DataFrame, dict[str, Channel]]:
    """One flight's signals with invalid values blanked, and what each channel is in it.

    `known` is what other flights showed. This flight may add to it: a heading that crosses
    north for the first time, or a new dropout value.
    """
    cleaned = signals.copy(deep=False)
    channels = {}
    for name, column in signals.items():
        values = column.to_numpy(float)
        rows = np.flatnonzero(~np.isnan(values))
        prior = (known or {}).get(name, Channel())
        channels[name], bad = _inspect(name, values[rows], settings, prior)
        if bad.any():
            values = values.copy()
            values[rows[bad]] = np.nan
            cleaned[name] = values
    return cleaned, channels


def agree(flights: Iterable[Mapping[str, Channel]]) -> dict[str, Channel]:
    """What several flights together show of each channel."""
    seen = defaultdict(list)
    for flight in flights:
        for name, channel in flight.items():
            seen[name].append(channel)
    agreed = {}
    for name, versions in seen.items():
        clearest = max(versions, key=lambda channel: _EVIDENCE.index(channel.kind))
        agreed[name] = replace(
            clearest,
            invalid=sorted({value for channel in versions for value in channel.invalid}),
            turn=max(channel.turn for channel in versions if channel.kind == clearest.kind),
            signed=any(channel.signed for channel in versions),
        )
    return agreed


def announce(channels: Mapping[str, Channel], blanked: Mapping[str, int]) -> list[str]:
    """Notes for the user on all but plain continuous channels, and on the samples blanked."""
    notes = []
    for kind, treatment in [
        ("angle", "Angles, followed around the circle"),
        ("discrete", "Discretes, held between samples"),
    ]:
        names = [name for name, channel in channels.items() if channel.kind == kind]
        if names:
            notes.append(f"{treatment}: {listing(names, 12)}. dataset.kinds sets another kind.")
    dropouts = []
    for name, count in blanked.items():
        if count:
            values = " or ".join(f"{value:g}" for value in channels[name].invalid[:3])
            dropouts.append(f"{name} ({count:,} at {values})" if values else f"{name} ({count:,})")
    if dropouts:
        notes.append(
            f"Invalid samples, left blank: {listing(dropouts, 12)}. "
            "dataset.invalid.CHANNEL lists other values, and [] keeps them all."
        )
    return notes


def per_second(signals: pd.DataFrame, channels: Mapping[str, Channel]) -> dict[str, np.ndarray]:
    """Each channel at 1 Hz from the first row on.

    A discrete has its state at the end of each second. Any other channel has the mean of that
    second's samples, or NaN if it has none.
    """
    seconds = signals.index.to_numpy(float)
    whole_seconds = (seconds - seconds[0]).astype(int)
    length = whole_seconds[-1] + 1
    result = {}
    for name, column in signals.items():
        channel = channels[name]
        known = column.notna().to_numpy()
        second = whole_seconds[known]
        values = column.to_numpy(float)[known]
        if channel.kind == "discrete" and len(values):
            latest = second.searchsorted(np.arange(length), "right") - 1
            result[name] = values[latest.clip(min=0)]
            continue
        sums = np.bincount(second, channel.unwrap(values), length)
        counts = np.bincount(second, minlength=length)
        result[name] = channel.wrap(sums / np.where(counts > 0, counts, np.nan))
    return result


def _inspect(
    name: str, values: np.ndarray, settings: ChannelSettings, prior: Channel
) -> tuple[Channel, np.ndarray]:
    """A channel as its samples in one flight show it, and which of them are invalid."""
    kind = settings.kinds.get(name, prior.kind)
    invalid = settings.invalid.get(name, prior.invalid)
    lowest, highest = settings.valid_range.get(name, (-np.inf, np.inf))
    bad = (values < lowest) | (values > highest)
    for value in invalid:
        bad |= np.isclose(values, value, rtol=1e-5, atol=0)  # as typed from a rounded note
    if name not in settings.invalid and name not in settings.valid_range and not bad.all():
        found = np.zeros(len(values), bool)
        found[~bad] = _dropouts(values[~bad], kind)
        bad |= found
        # Zero is often a true value too, so each flight's own jumps must show it to be false.
        suspects = set(values[found].tolist()) - {0}
        always_false = [value for value in suspects if bad[values == value].all()]
        invalid = sorted({*invalid, *always_false})
    channel = replace(prior, kind=kind, invalid=list(invalid))
    if not bad.all():
        channel = _with_kind(channel, values[~bad], fixed=name in settings.kinds, prior=prior)
    return channel, bad


def _dropouts(values: np.ndarray, kind: Kind) -> np.ndarray:
    found = detection.marked(values)
    rest = values[~found]
    is_discrete = kind == "discrete" or (kind == "constant" and detection.is_discrete(rest))
    if len(rest) and not is_discrete:
        found[~found] = detection.dropouts(rest)
    return found


def _with_kind(channel: Channel, values: np.ndarray, fixed: bool, prior: Channel) -> Channel:
    """Settle the kind, unless the user `fixed` it, and an angle's circle."""
    kind = channel.kind
    if kind == "constant" and np.ptp(values) > 0:
        kind = "discrete" if detection.is_discrete(values) else "continuous"
    turn = prior.turn if prior.kind == "angle" else None
    if kind == "angle" or (kind == "continuous" and not fixed):
        turn = detection.full_turn(values) or turn
    if kind == "angle" and turn is None:
        turn = 2 * np.pi if np.abs(values).max() <= 2 * np.pi else 360.0
    if turn is None or (fixed and kind != "angle"):
        return replace(channel, kind=kind)
    # A flight that stays within the first half turn does not show which range it uses.
    signed = values.min() < 0 or (prior.signed and values.max() <= turn / 2)
    return replace(channel, kind="angle", turn=turn, signed=bool(signed))
