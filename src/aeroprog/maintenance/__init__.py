"""Maintenance records, as the three dated studies share them."""
