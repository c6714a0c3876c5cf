"""The user's own files, public data and the simulator."""

from aeroprog.studies.part_removal.datasets.own import OwnParts

__all__ = ["OwnParts"]
