"""Maintenance records, as the three dated studies share them.

`dataset` holds the settings, and applies `reasons` and `dates` to an export. `calendar` cuts its
period, `coverage` checks that removals were recorded throughout, and `spelling` matches its assets
across tables. `profile` remembers the training values, to compare new data with.
"""
