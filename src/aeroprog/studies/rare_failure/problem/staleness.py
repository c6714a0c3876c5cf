"""When an aircraft's data is too old for its risk to be trusted."""

import numpy as np
import pandas as pd

from aeroprog.studies.rare_failure.problem.timeline import (
    DAY_S,
    Timeline,
    asset_of,
    keys_of,
    latest,
    times_of,
)

USUAL = 0.995  # the quantile of past silences that still counts as ordinary
_AT_LEAST = {"fleet": 1.0, "message": 3.0, "leg": 3.0}  # days
_WORDS = {"fleet": "message from any aircraft", "message": "message", "leg": "leg"}


def _records(timeline: Timeline) -> dict[str, np.ndarray]:
    """The sorted keys of each kind of record. The whole fleet counts as asset 0."""
    logged = timeline.messages.key.to_numpy()
    records = {"fleet": np.sort(keys_of(np.array(0), times_of(logged))), "message": logged}
    if timeline.by_leg:
        records["leg"] = timeline.keys
    return records


def usual_silences(timeline: Timeline, until: pd.Timestamp) -> dict[str, float]:
    """The longest ordinary wait, in days, for each kind of record."""
    silences = {}
    for kind, keys in _records(timeline).items():
        past = keys[times_of(keys) < until]
        gaps = np.diff(past)[np.diff(asset_of(past)) == 0] / DAY_S
        gaps = gaps[gaps > 0]
        usual = float(np.quantile(gaps, USUAL)) if len(gaps) else 0.0
        silences[kind] = max(_AT_LEAST[kind], usual)
    return silences


def staleness(timeline: Timeline, as_of: pd.Timestamp, limits: dict[str, float]) -> pd.DataFrame:
    """By asset: `data_age_days` since its last message, and why it is `unknown`, if it is."""
    table = pd.DataFrame({"data_age_days": np.nan, "unknown": ""}, timeline.assets)
    for kind, keys in _records(timeline).items():
        asset = np.zeros(len(table), int) if kind == "fleet" else np.arange(len(table))
        now = keys_of(asset, as_of)
        last = latest(keys, now)
        age = np.where(last >= 0, (now - np.append(keys, 0)[last]) / DAY_S, np.inf)
        stale = age > limits.get(kind, np.inf)
        waits = ["on record" if np.isinf(days) else f"for {days:.0f} days" for days in age[stale]]
        table.loc[stale, "unknown"] = [f"no {_WORDS[kind]} {wait}" for wait in waits]
        if kind == "message":
            table["data_age_days"] = np.where(last >= 0, age.round(1), np.nan)
    return table
