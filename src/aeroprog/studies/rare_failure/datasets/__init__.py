"""The user's own files, public data and the simulator."""

from aeroprog.studies.rare_failure.datasets.own import OwnLogs

__all__ = ["OwnLogs"]
