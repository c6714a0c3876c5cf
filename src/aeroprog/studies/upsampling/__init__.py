"""Frequency augmentation: restore flight signals that were recorded too slowly."""
