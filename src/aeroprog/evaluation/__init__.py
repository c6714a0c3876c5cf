"""Folds, proper scores, selection, calibration, thresholds and intervals."""
