"""Make a flight fit for a model, in training and at prediction alike."""

from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from aeroprog.errors import listing
from aeroprog.recordings.channels import Channel, agree, announce, clean
from aeroprog.recordings.clock import fresh_samples
from aeroprog.studies.upsampling.datasets.own import OwnSignals

MOVING = ("continuous", "angle")  # the kinds that are interpolated, and that count in scores


@dataclass(frozen=True, kw_only=True)
class CleanFlight:
    signals: pd.DataFrame  # true samples only: no invalid value, and no export's repeat
    channels: dict[str, Channel]
    invalid: Counter[str]  # samples blanked, by channel
    repeated: list[str]  # channels whose values the export repeated

    def unwrapped(self) -> pd.DataFrame:
        """The signals with no jump where an angle goes round."""
        signals = self.signals.copy(deep=False)
        for name, channel in self.channels.items():
            if channel.kind == "angle":
                signals[name] = channel.unwrap(signals[name].to_numpy())
        return signals


def clean_flight(
    recorded: pd.DataFrame, dataset: OwnSignals, known: Mapping[str, Channel]
) -> CleanFlight:
    signals, channels = clean(recorded, dataset, known)
    invalid = Counter((recorded.count() - signals.count()).to_dict())
    moving = [name for name in signals if channels[name].kind in MOVING]
    repeats = _repeats(signals, [name for name in moving if name not in dataset.full_rate])
    for name, rows in repeats.items():
        signals[name] = signals[name].mask(rows)
    return CleanFlight(signals=signals, channels=channels, invalid=invalid, repeated=list(repeats))


class CleaningNotes:
    """Adds up what cleaning did to a fleet, one flight at a time."""

    def __init__(self) -> None:
        self.channels: dict[str, Channel] = {}
        self.invalid: Counter[str] = Counter()
        self.repeated: dict[str, None] = {}

    def add(self, flight: CleanFlight) -> None:
        self.channels = agree([self.channels, flight.channels])
        self.invalid += flight.invalid
        self.repeated |= dict.fromkeys(flight.repeated)

    def notes(self) -> list[str]:
        notes = announce(self.channels, self.invalid)
        if self.repeated:
            notes.append(
                "These channels repeat each sample until the next, so only the first counts as "
                f"recorded: {listing(self.repeated)}."
            )
        return notes


def _repeats(signals: pd.DataFrame, channels: Collection[str]) -> dict[str, np.ndarray]:
    """For each channel that an export holds between samples, the rows that only repeat one."""
    repeats = {}
    for name in channels:
        values = signals[name].to_numpy()
        known = np.flatnonzero(~np.isnan(values))
        stale = known[~fresh_samples(values[known])]
        if len(stale):
            repeats[name] = np.isin(np.arange(len(values)), stale)
    if not repeats or len(repeats) < len(channels) / 2:
        return repeats
    # A channel that seldom moves shows no beat of its own, and takes that of the others.
    beat = next(iter(repeats.values()))
    for name in channels:
        if name not in repeats and not np.diff(signals[name])[beat[1:]].any():
            repeats[name] = beat
    return repeats
