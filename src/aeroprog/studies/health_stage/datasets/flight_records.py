"""Records made from recordings, and what `aeroprog check` shows of their regimes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from aeroprog.errors import listing
from aeroprog.reporting import plots
from aeroprog.studies.health_stage.datasets.altitude import UnusableFlight
from aeroprog.studies.health_stage.datasets.contradictions import Contradiction
from aeroprog.studies.health_stage.datasets.flights import Columns, Recording
from aeroprog.studies.health_stage.datasets.pictures import flight_table, several_flights
from aeroprog.studies.health_stage.datasets.records import StageRecords
from aeroprog.tables.findings import Findings
from aeroprog.tables.writing import write_csv

PICTURED_FLIGHTS = 6
# Of the files, so many may be skipped. A few contradictions are a broken switch; more, a setting.
MAX_UNUSABLE_SHARE = 0.5
MAX_CONTRADICTED_SHARE = 0.1


@dataclass(kw_only=True)
class FlightRecords(StageRecords):
    """A reading is a leg.

    The table `legs` is regimes.csv. `files` has every file that the table of flights names, in
    the period or not, and `flight` is an example to draw.
    """

    columns: Columns
    recordings: Mapping[str, Recording]  # by file name

    def write_checks(self, folder: Path) -> list[Path]:
        legs = self.tables["legs"]
        table = write_csv(legs, folder, "regimes")
        picture = folder / "regimes.png"
        picture.unlink(missing_ok=True)  # an earlier check's
        if legs.empty:
            return [table]
        flights = {
            title: flight_table(self.recordings[file], self.columns)
            for file, title in _worth_showing(legs).items()
        }
        with plots.style():
            several_flights(flights).savefig(picture, dpi=110)
        return [table, picture]


def _worth_showing(legs: pd.DataFrame) -> dict[str, str]:
    """Titles by file: one file of each kind, the commonest kind first, then some more."""
    kinds = legs["odd"].mask((legs["odd"] == "") & (legs["leg"] > 1), "several legs")
    kind_of_file = kinds.groupby(legs["file"], sort=False).max()
    files = kind_of_file.to_frame("kind")
    files["rank"] = files.groupby("kind").cumcount()
    files["rarity"] = -files.groupby("kind")["kind"].transform("size")
    shown = files.sort_values(["rank", "rarity"], kind="stable").head(PICTURED_FLIGHTS)
    return {file: f"{file}: {kind}" if kind else file for file, kind in shown["kind"].items()}


def odd_flights(legs: pd.DataFrame) -> list[str]:
    """A sentence for each oddity, which names its files."""
    oddities = legs.loc[legs["odd"] != "", "odd"].str.split("; ").explode()
    sentences = []
    for oddity, files in legs.loc[oddities.index, "file"].groupby(oddities.to_numpy()):
        sentences.append(
            f"Legs with {oddity} ({len(files):,} of {len(legs):,}): {listing(files.unique(), 5)}. "
            "They are used as far as they fit a regime: see regimes.csv, which `check` writes."
        )
    return sentences


def name_skipped(
    skipped: Mapping[int, UnusableFlight], files: Sequence[str], findings: Findings
) -> None:
    """`skipped` is by position in `files`."""
    for position, reason in skipped.items():
        findings.reject(files[position], [None], f"the flight is skipped: {reason}")
    if skipped:
        names = [files[position] for position in skipped]
        findings.warnings.append(
            f"Flights that are skipped ({len(names):,} of {len(files):,}): {listing(names, 5)}. "
            f"The first one's reason: {next(iter(skipped.values()))}."
        )


def reason_to_stop(skipped: Mapping[int, UnusableFlight], files: Sequence[str]) -> str | None:
    """Why the files that are left cannot stand for the fleet, if so."""
    contradicted = [i for i, reason in skipped.items() if isinstance(reason, Contradiction)]
    if len(contradicted) > MAX_CONTRADICTED_SHARE * len(files):
        example = contradicted[0]
        summary = f"A discrete is wrong in {len(contradicted):,} of {len(files):,} flights."
    elif len(skipped) > MAX_UNUSABLE_SHARE * len(files):
        example = min(skipped)
        summary = f"Only {len(files) - len(skipped):,} of {len(files):,} flights are usable."
    else:
        return None
    return f"{summary} {files[example]}: {skipped[example]}."
