"""What `predict` writes: each new flight at the higher rate, and a page about them."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from aeroprog.core.study import Forecast
from aeroprog.errors import UserError, listing
from aeroprog.recordings.recording import Recording
from aeroprog.reporting.page import Section
from aeroprog.studies.upsampling.datasets.own import SignalRecords
from aeroprog.studies.upsampling.filling import FilledFlight, fill_flight
from aeroprog.studies.upsampling.fitted import Fitted, learns
from aeroprog.studies.upsampling.problem.cleaning import CleaningNotes
from aeroprog.studies.upsampling.results import figures


@dataclass(frozen=True, kw_only=True)
class _Summary:
    """One flight's line on the page."""

    flight: str
    rates: str
    off_clock: list[str]
    learned: bool
    recorded: int
    filled: int
    invalid: int
    long_gaps: int
    missing: list[str]
    unusual: list[str]


@dataclass
class FilledFlights(Forecast):
    """A table per flight: its own columns, then CHANNEL_filled where a value is an estimate."""

    title = "Filled flights"

    fitted: Fitted
    records: SignalRecords
    as_of: pd.Timestamp | None
    summaries: list[_Summary] = field(default_factory=list)
    excerpt: figures.Excerpt | None = None  # the sharpest change in any flight

    def tables(self) -> Iterator[tuple[str, pd.DataFrame]]:
        layout = self.fitted.layout
        columns = layout.channels + layout.held + layout.full_rate
        cleaning = CleaningNotes()
        self.summaries = []
        for name, recording in self.records.stream(columns, keep_others=True):
            signals = self._until_as_of(name, recording)
            if signals.empty:
                self.records.findings.reject(name, [None], "starts after --as-of")
                continue
            flight = fill_flight(self.fitted, signals, self.records.dataset)
            cleaning.add(flight.recorded)
            self.summaries.append(self._summarise(name, flight))
            excerpt = figures.sharpest_change(
                name, flight.values, flight.estimated, layout.channels
            )
            if self.excerpt is None or excerpt.sharpness > self.excerpt.sharpness:
                self.excerpt = excerpt
            yield name, _table(recording, flight)
        if not self.summaries:
            raise UserError(f"No flight has samples up to {self.as_of}. Choose a later --as-of.")
        self.records.findings.notes += cleaning.notes()
        self.records.findings.warnings += self._warnings()

    def frame(self) -> pd.DataFrame:
        """All flights in one table, named in its first column. `tables` holds one at a time."""
        stacked = pd.concat(dict(self.tables()), names=["flight", None])
        if "flight" in stacked:
            stacked = stacked.rename(columns={"flight": "flight (input)"})
        return stacked.reset_index("flight").reset_index(drop=True)

    def sections(self) -> list[Section]:
        assert self.excerpt
        text = (
            f"Each flight is a CSV file, at {self.fitted.layout.factor} times its recorded rate. "
            "Valid samples are unchanged, and CHANNEL_filled marks every estimate. Long gaps stay "
            "empty, and so do your other columns on the added rows."
        )
        rows = [
            {
                "flight": summary.flight,
                "recorded at (Hz)": summary.rates,
                "as in the test": not (summary.off_clock or summary.unusual),
                "filled by": "what was learned" if summary.learned else "interpolation",
                "samples recorded": summary.recorded,
                "samples filled": summary.filled,
                "invalid samples": summary.invalid,
                "long gaps": summary.long_gaps,
            }
            for summary in self.summaries
        ]
        return [
            Section("Flights", text, pd.DataFrame(rows)),
            Section(
                f"The sharpest change, in {self.excerpt.flight}",
                figures.filled_excerpt(self.excerpt),
            ),
        ]

    def _until_as_of(self, name: str, recording: Recording) -> pd.DataFrame:
        signals = recording.signals
        if self.as_of is None:
            return signals
        if recording.start is None:
            raise UserError(f"--as-of needs timestamps, and {name} has none. Leave it out.")
        return signals[signals.index <= (self.as_of - recording.start).total_seconds()]

    def _summarise(self, name: str, flight: FilledFlight) -> _Summary:
        packets = flight.sparse.packets
        steps = sorted(packet.step for packet in packets if not np.isnan(packet.step))
        gaps = [p.long_gaps(column) for p in packets for column in range(len(p.channels))]
        counts = flight.recorded.signals.count()
        return _Summary(
            flight=name,
            rates=listing(dict.fromkeys(f"{1 / step:.3g}" for step in steps)),
            off_clock=self.fitted.layout.off_clock(flight.sparse),
            learned=flight.learned,
            recorded=int(counts[flight.estimated.columns].sum()),
            filled=int(flight.estimated.sum().sum()),
            invalid=flight.recorded.invalid.total(),
            long_gaps=max(gaps, default=0),
            missing=list(counts.index[counts == 0]),
            unusual=flight.unusual,
        )

    def _warnings(self) -> list[str]:
        layout = self.fitted.layout
        instead = ""
        if learns(self.fitted.model):
            instead = " These flights are filled by interpolation, not by what was learned."
        warnings = []
        untested = {s.flight: s.off_clock for s in self.summaries if s.off_clock}
        if untested:
            steps = {
                step
                for members, step in zip(layout.packets, layout.steps, strict=True)
                if any(set(members) & set(names) for names in untested.values())
            }
            rates = (f"{1 / step:.3g} to {layout.factor / step:.3g} Hz" for step in sorted(steps))
            warnings.append(
                f"Not validated: {_channels_in(untested)}. The test went from "
                f"{listing(dict.fromkeys(rates))}. Here the rate is another, or channels that "
                f"were sampled together are sampled in turn.{instead}"
            )
        unusual = {summary.flight: summary.unusual for summary in self.summaries if summary.unusual}
        if unusual:
            warnings.append(
                f"Far larger or smaller than in any training flight: {_channels_in(unusual)}. "
                f"Check the units.{instead}"
            )
        missing = {summary.flight: summary.missing for summary in self.summaries if summary.missing}
        if missing:
            warnings.append(
                f"Missing, and left empty: {_channels_in(missing)}. Where cross_channel needs "
                "a missing channel, it leaves the others at the linear fill."
            )
        return warnings


def _channels_in(flights: dict[str, list[str]]) -> str:
    channels = dict.fromkeys(name for names in flights.values() for name in names)
    return f"{listing(channels, 6)} (in {listing(flights, 3)})"


def _table(recording: Recording, flight: FilledFlight) -> pd.DataFrame:
    """The time, the user's columns in their order, and the marks."""
    marks = flight.estimated.add_suffix("_filled")
    others = recording.others.reindex(flight.values.index)
    table = pd.concat([flight.values, others], axis=1)
    order = [name for name in dict.fromkeys([*recording.headers, *table]) if name in table]
    table = table[order].rename(columns={name: f"{name} (input)" for name in marks})
    time = table.index
    if recording.start is not None:
        time = recording.start + pd.to_timedelta(time, unit="s").round("us")
    clock = pd.Series(time, table.index, name=recording.time_column)
    return pd.concat([clock, table, marks], axis=1).reset_index(drop=True)
