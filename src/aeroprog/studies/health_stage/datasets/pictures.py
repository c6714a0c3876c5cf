"""Pictures of flights and their regimes."""

from typing import TYPE_CHECKING

import pandas as pd

from aeroprog.reporting.plots import panels
from aeroprog.studies.health_stage.datasets.segmentation import NO_REGIME, REGIMES, hampel

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def flight_regimes(flight: pd.DataFrame) -> "Figure":
    from matplotlib import colormaps

    figure, (ax,) = panels("flight_regimes")
    minutes, altitude = flight.index.to_numpy() / 60, hampel(flight["altitude"].to_numpy())
    ax.plot(minutes, altitude, color="black", linewidth=0.8)
    for regime in flight.loc[flight["regime"] != NO_REGIME, "regime"].unique():
        seconds = minutes[flight["regime"] == regime]
        label, colour = REGIMES[regime].replace("_", " "), colormaps["tab10"](regime % 10)
        ax.axvspan(seconds[0], seconds[-1], color=colour, alpha=0.5, linewidth=0, label=label)
    ax.set(xlabel="minutes", ylabel="altitude", title="One flight, by regime")
    ax.legend(loc="center left", bbox_to_anchor=(1, 0.5))
    return figure
