"""Fitted scikit-learn estimators as plain arrays, so that no library release can break them.

scikit-learn does the fitting. These classes keep what it learned, and give the same predictions.
"""
