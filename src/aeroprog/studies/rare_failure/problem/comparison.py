"""A new log beside the training data: other spellings and units, and removals that are missing."""

from dataclasses import replace

import pandas as pd

from aeroprog.errors import UserError, listing
from aeroprog.maintenance.coverage import require_recent_removals
from aeroprog.maintenance.spelling import columns_like, respellings
from aeroprog.studies.rare_failure.datasets.own import LogRecords
from aeroprog.studies.rare_failure.problem.audit import GAP_DAYS
from aeroprog.studies.rare_failure.problem.features import Features
from aeroprog.studies.rare_failure.problem.preparation import QUIET_DAYS


def aligned(features: Features, logs: LogRecords) -> tuple[Features, LogRecords]:
    """The model's tails spelled as in the log, and the log's attributes named as in the model."""
    tails = {tail for table in logs.tables.values() for tail in table.asset.unique()}
    changes = respellings(features.assets, tails)
    features = replace(features, assets=[changes.get(tail, tail) for tail in features.assets])
    if "assets" not in logs.tables:
        return features, logs
    assets = columns_like(logs.tables["assets"], [name for name, _ in features.attributes])
    return features, replace(logs, tables=logs.tables | {"assets": assets})


def require_removals(logs: LogRecords, as_of: pd.Timestamp) -> None:
    """Stop if the removals end long before the messages, unless the user vouches for them."""
    logged = logs.tables["messages"].time
    last_message = logged[logged <= as_of].max()
    if logs.settings.records_end is None and pd.notna(last_message):
        require_recent_removals(_ends_of_runs(logs.tables["removals"]), last_message, GAP_DAYS)


def _ends_of_runs(removals: pd.DataFrame) -> pd.Series:
    """The times of removals that are not soon repeated. Repeats make long waits look unlikely."""
    ordered = removals.sort_values("time")
    until_next = -ordered.groupby(["asset", "component"], observed=True).time.diff(-1)
    return ordered.time[~(until_next <= pd.Timedelta(days=QUIET_DAYS))]


def attribute_doubts(features: Features, logs: LogRecords) -> dict[str, str]:
    """By tail, why an attribute cannot be believed. Stops if the fault is the whole fleet's."""
    table = logs.tables.get("assets", pd.DataFrame({"asset": []})).set_index("asset")
    absent = sorted({name for name, _ in features.attributes} - set(table.columns))
    if absent:
        logs.findings.warnings.append(
            f"The training data had the attributes {listing(absent)}, and this export does not, "
            "so the risks are less sure. Add them to the table 'assets'."
        )
    profile = features.profile
    if profile is None:
        return {}
    values = table.select_dtypes("number")
    tails = values.index.to_series()
    doubts = {}
    for name, numbers in profile.sentinels(values, tails, repeated=False).items():
        holds = values[name].isin(numbers)
        for tail, number in values.loc[holds, name].items():
            doubts[str(tail)] = f"its {name} is {number:g}, which is no true value"
        values = values.assign(**{name: values[name].mask(holds)})

    # New tails may well differ from all the old ones, so only the old ones can show other units.
    known = tails.isin(features.assets)
    changed = profile.other_units(values[known], tails[known])
    if changed:
        raise UserError(
            f"In the table 'assets', {profile.contrast(values.loc[known, changed[0]])}. Export "
            f"{listing(changed, 5)} in the units of the training data, or train again."
        )
    return doubts
