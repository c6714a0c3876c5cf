"""New flights at the higher rate, one at a time."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from aeroprog.core.study import Forecast
from aeroprog.errors import UserError, listing
from aeroprog.reporting.page import Section
from aeroprog.studies.upsampling.datasets.own import Flight, SignalRecords
from aeroprog.studies.upsampling.fitted import Fitted
from aeroprog.studies.upsampling.problem.sampling import SparseFlight, same_rate
from aeroprog.studies.upsampling.results import figures

UNTESTED_RATE = (
    "Not validated: {flights} at another rate than the model was tested on ({rates}). Restoring "
    "the training flights' rate says nothing about other rates, least of all going above it. "
    "There, cross_channel adds nothing to the linear fill."
)


@dataclass
class FilledFlights(Forecast):
    """A table per flight: the time, each channel, and CHANNEL_filled where a value is made up."""

    title = "Filled flights"

    fitted: Fitted
    records: SignalRecords
    as_of: pd.Timestamp | None
    summary: list[dict[str, object]] = field(default_factory=list)
    example: tuple[str, pd.DataFrame] | None = None

    def tables(self) -> Iterator[tuple[str, pd.DataFrame]]:
        layout, self.summary = self.fitted.layout, []
        columns = layout.channels + layout.full_rate
        for flight in self.records.stream(columns):
            signals = self._until_as_of(flight).reindex(columns=columns)
            if signals.empty:
                continue
            sparse = layout.subdivide(signals)
            table = self._fill(sparse, signals)
            self.summary.append(self._describe(flight.name, sparse, signals, table))
            self.example = self.example or (flight.name, figures.busiest(table, layout.channels))
            time = table.index.to_numpy()
            if flight.start is not None:
                time = (flight.start + pd.to_timedelta(time, unit="s").round("us")).to_numpy()
            table.insert(0, "time", time, allow_duplicates=True)
            yield flight.name, table.reset_index(drop=True)
        if not self.summary:
            until = f" up to {self.as_of}" if self.as_of else ""
            raise UserError(
                f"No flight has samples of {listing(columns)}{until}. Check the folder."
            )
        self.records.findings.notes += self._warnings()

    def frame(self) -> pd.DataFrame:
        """All flights in one table, named in its first column. `tables` holds one at a time."""
        stacked = pd.concat(dict(self.tables()), names=["flight", None])
        return stacked.reset_index("flight", allow_duplicates=True).reset_index(drop=True)

    def sections(self) -> list[Section]:
        assert self.example
        layout, (name, excerpt) = self.fitted.layout, self.example
        text = (
            f"Each flight is a CSV file with the model's channels at {layout.factor} times their "
            "recorded rate; other columns are not copied. Recorded samples are unchanged, and "
            "CHANNEL_filled marks every estimate. Long gaps stay empty."
        )
        return [
            Section("Flights", *self._warnings(), text, pd.DataFrame(self.summary)),
            Section(f"An excerpt of {name}", figures.filled_excerpt(excerpt, layout.channels)),
        ]

    def _until_as_of(self, flight: Flight) -> pd.DataFrame:
        if self.as_of is None:
            return flight.signals
        if flight.start is None:
            raise UserError(f"--as-of needs timestamps, and {flight.name} has none. Leave it out.")
        return flight.signals[flight.signals.index <= (self.as_of - flight.start).total_seconds()]

    def _fill(self, sparse: SparseFlight, signals: pd.DataFrame) -> pd.DataFrame:
        time = np.unique(np.concatenate([signals.index, *(p.time for p in sparse.packets)]))
        table, marks = signals.reindex(time), {}
        for packet, filled in zip(sparse.packets, self.fitted.model.fill(sparse), strict=True):
            estimates = pd.DataFrame(filled, packet.time, packet.channels).reindex(time)
            for channel in packet.channels:
                marks[f"{channel}_filled"] = table[channel].isna() & estimates[channel].notna()
            table[packet.channels] = estimates
        return pd.concat([table, pd.DataFrame(marks)], axis=1)

    def _describe(
        self, name: str, sparse: SparseFlight, signals: pd.DataFrame, table: pd.DataFrame
    ) -> dict[str, object]:
        layout = self.fitted.layout
        timed = [(p.step, step) for p, step in zip(sparse.packets, layout.steps, strict=True)]
        timed = [(step, tested) for step, tested in timed if not np.isnan(step)]
        gaps = (p.long_gaps(column) for p in sparse.packets for column in range(len(p.channels)))
        return {
            "flight": name,
            "recorded at (Hz)": listing(f"{1 / step:.3g}" for step, _ in timed),
            "validated rate": all(same_rate(step, tested) for step, tested in timed),
            "samples recorded": int(signals[layout.channels].count().sum()),
            "samples filled": int(table.iloc[:, len(signals.columns) :].to_numpy().sum()),
            "long gaps": max(gaps),
            "missing channels": listing(signals.columns[signals.count() == 0]),
        }

    def _warnings(self) -> list[str]:
        layout, summary, warnings = self.fitted.layout, pd.DataFrame(self.summary), []
        if untested := int((~summary["validated rate"]).sum()):
            rates = (f"{1 / step:.3g} to {layout.factor / step:.3g} Hz" for step in layout.steps)
            flights = f"{untested} of {len(summary)} flights are"
            warnings.append(UNTESTED_RATE.format(flights=flights, rates=listing(rates)))
        if lacking := list(summary.flight[summary["missing channels"] != ""]):
            warnings.append(
                f"Channels are missing from {listing(lacking)}. They stay empty, and where "
                "cross_channel needs them it adds nothing to the linear fill."
            )
        return warnings
