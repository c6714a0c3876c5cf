"""The user's own files, public data and the simulator."""

from aeroprog.studies.health_stage.datasets.own import OwnFlights, OwnSeries

__all__ = ["OwnFlights", "OwnSeries"]
