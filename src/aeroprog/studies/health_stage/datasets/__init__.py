"""The user's own files, public data and the simulator."""

from aeroprog.studies.health_stage.datasets.own_flights import OwnFlights
from aeroprog.studies.health_stage.datasets.own_series import OwnSeries

__all__ = ["OwnFlights", "OwnSeries"]
