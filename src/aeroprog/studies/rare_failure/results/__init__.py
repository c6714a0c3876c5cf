"""Test predictions, their scores, and the report."""
