"""The user's own files, public data and the simulator."""

from aeroprog.studies.upsampling.datasets.own import OwnSignals

__all__ = ["OwnSignals"]
