"""Thresholds, calibration, intervals and paired comparisons."""
