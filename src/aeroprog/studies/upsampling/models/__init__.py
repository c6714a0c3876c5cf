"""A file for each model, and the study's Lightning module."""
