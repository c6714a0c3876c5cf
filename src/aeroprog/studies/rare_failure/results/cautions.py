"""What a model's alerts did in the test period, where a user could be misled by its scores."""

import pandas as pd

from aeroprog.errors import listing
from aeroprog.reporting.page import percent
from aeroprog.studies.rare_failure.fitted import Fitted
from aeroprog.studies.rare_failure.results.metrics import by_component, shows_no_signal

OFTEN = 0.2  # the share of steps in alert above which an alert says little
FEW_CAUGHT = 0.25  # of first failures


def cautions(fitted: Fitted, predictions: pd.DataFrame) -> list[str]:
    lines = []
    if shows_no_signal(predictions):
        lines.append("No signal was found, so this model is no ground for an alert.")
    silent = fitted.silent_components()
    for why, names in silent.items():
        lines.append(f"In the test, {listing(names)} could never alert: {why}.")
    never = {name for names in silent.values() for name in names}
    tables = {name: rows for name, rows in by_component(predictions).items() if name not in never}
    quiet = [name for name, rows in tables.items() if not rows.alert.any()]
    if quiet:
        lines.append(f"In the test, {listing(quiet)} never reached the threshold for an alert.")
    for name, rows in tables.items():
        if rows.alert.mean() > OFTEN:
            lines.append(
                f"In the test, {name} was in alert on {percent(rows.alert.mean())} of all "
                f"{fitted.unit}, and {percent(rows.label[rows.alert].mean())} of those alerts "
                "were right."
            )
    return lines + _only_repeats(predictions)


def _only_repeats(predictions: pd.DataFrame) -> list[str]:
    """A high count of caught failures can hide that the first of each run is missed."""
    before_failures = predictions[predictions.label == 1]
    keys = ["component", "asset", "removal", "first_failure"]
    failures = before_failures.groupby(keys, as_index=False).alert.any()
    first = failures.alert[failures.first_failure]
    repeats = failures.alert[~failures.first_failure]
    if not len(first) or first.mean() >= FEW_CAUGHT or repeats.sum() <= first.sum():
        return []
    return [
        f"The alerts mostly follow a failure. In the test they caught {repeats.sum():,} of "
        f"{len(repeats):,} repeats, but only {first.sum():,} of {len(first):,} first failures."
    ]
