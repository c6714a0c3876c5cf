"""Pictures of flights and their regimes."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from aeroprog.reporting.plots import panels
from aeroprog.studies.health_stage.datasets.altitude import Profile, runs
from aeroprog.studies.health_stage.datasets.flights import Columns, Recording
from aeroprog.studies.health_stage.datasets.segmentation import NO_REGIME, REGIMES
from aeroprog.tables.findings import Findings

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

# "ground" and "descent" have the colours of the first regimes that they stand for.
COLOUR_OF = {"ground": "warm_up", "descent": "descent_start"}


def flight_table(recording: Recording, columns: Columns) -> pd.DataFrame:
    """What is drawn of a usable recording, by the second.

    The columns are its altitude in feet, its regime, and the first sensor or pair of them.
    """
    signals = recording.read(Findings())
    feet = columns.feet(signals)
    regimes = np.full(len(feet), NO_REGIME, np.int8)
    for leg in columns.legs(signals):
        regimes[leg.seconds] = leg.regimes
    if not columns.format_1_rules:
        profile = Profile.of(feet)
        feet = np.where(profile.in_gap, np.nan, profile.feet)
    sensors = {f"sensor {name}": signals.values[name] for name in columns.groups[0]}
    return pd.DataFrame({"altitude": feet, "regime": regimes, **sensors})


def flight_signals(flight: pd.DataFrame) -> "Figure":
    """A `flight_table`'s sensors under its altitude: the regime moves them more than wear does."""
    figure, (above, below) = panels("flight_signals", 2, columns=1, height=1.9, sharex=True)
    _draw(above, flight)
    above.set(title="How a flight's phases move its sensors", ylabel="altitude (ft)")
    minutes = np.arange(len(flight)) / 60
    for name, values in flight.filter(regex="^sensor ").items():
        known = values.notna()  # a slow channel has no value in most seconds
        below.plot(minutes[known], values[known], linewidth=0.7, label=name.removeprefix("sensor "))
    below.set(xlabel="minutes", ylabel="as recorded")
    below.legend(loc="lower right", bbox_to_anchor=(1, 0.97), ncols=2)
    return figure


def flight_regimes(flight: pd.DataFrame) -> "Figure":
    return several_flights({"One flight, by regime": flight})


def several_flights(flights: Mapping[str, pd.DataFrame]) -> "Figure":
    """A panel for each `flight_table`, by title. Seconds in no regime stay white."""
    from matplotlib.patches import Patch

    height = 2.8 if len(flights) == 1 else 1.9
    figure, axes = panels("flight_regimes", len(flights), columns=1, height=height)
    for ax, (title, flight) in zip(axes, flights.items(), strict=True):
        _draw(ax, flight)
        ax.set(title=title, ylabel="altitude (ft)")
    axes[-1].set(xlabel="minutes")
    seen = pd.concat(flights.values())["regime"].unique()
    key = [
        Patch(color=_colour(regime), label=REGIMES[regime].replace("_", " "))
        for regime in seen
        if regime != NO_REGIME
    ]
    key.append(Patch(facecolor="white", edgecolor="grey", label="in no regime"))
    legend = figure.legend(handles=key, loc="upper right")
    legend.set_in_layout(False)
    figure.set_layout_engine("tight", rect=(0, 0, 0.87, 1))
    return figure


def _draw(ax: "Axes", flight: pd.DataFrame) -> None:
    ax.plot(np.arange(len(flight)) / 60, flight["altitude"], color="black", linewidth=0.8)
    regimes = flight["regime"].to_numpy()
    for regime in np.unique(regimes[regimes != NO_REGIME]):
        spans = [(start / 60, (stop - start) / 60) for start, stop in runs(regimes == regime)]
        full_height = ax.get_xaxis_transform()
        ax.broken_barh(spans, (0, 1), color=_colour(regime), linewidth=0, transform=full_height)


def _colour(regime: int) -> tuple[float, float, float, float]:
    from matplotlib import colormaps

    name = REGIMES[regime]
    return colormaps["tab10"](REGIMES.index(COLOUR_OF.get(name, name)), alpha=0.5)
