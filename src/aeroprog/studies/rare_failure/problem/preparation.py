"""From a split to labelled steps, with the features fitted on the training part."""

from dataclasses import dataclass, replace
from typing import cast

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from aeroprog.errors import UserError
from aeroprog.settings import Horizon
from aeroprog.studies.rare_failure.datasets.own import ToySequences
from aeroprog.studies.rare_failure.problem.features import Features, Steps, Task
from aeroprog.studies.rare_failure.problem.folds import has_ample_validation, hold_out
from aeroprog.studies.rare_failure.problem.splits import (
    MIN_FAILURES,
    Split,
    coming_failure,
    settled_keys,
)
from aeroprog.studies.rare_failure.problem.staleness import usual_silences
from aeroprog.studies.rare_failure.problem.timeline import DAY_S, Timeline, times_of

MAX_COMPONENTS = 100
QUIET_DAYS = 7  # a first failure follows at least this long, and a whole horizon, without one


@dataclass
class Data(Task):
    """A task, with the test steps and what is needed to describe a prediction."""

    test: np.ndarray
    features: Features
    assets: pd.Index
    time: np.ndarray  # (steps,)
    failure: np.ndarray  # (steps, components) the row of `removals` that a step precedes, or -1
    removals: pd.DataFrame  # with `is_first`
    silences: dict[str, float]  # days without records that are still ordinary
    settled: np.ndarray  # (steps,) the time from which each step's label is known
    horizon_steps: int  # how many steps a horizon usually spans
    split: Split
    validates_later: bool = True  # or else `validation` is spread over the training period


def prepare(split: Split) -> Data:
    """The validation period joins the training period if it has too few failures to stand alone."""
    if split.timeline is None:
        data = _prepare_sequences(split)
    else:
        _refuse_too_little(split)
        data = _prepare_log(split, split.steps["train"], split.records.validation_start)
    if has_ample_validation(data):
        return data
    return _with_spread_validation(data, np.union1d(data.train, data.validation))


def prepare_all(split: Split) -> Data:
    """For the final fit: features and training steps from all the records, and no test steps."""
    rows = np.sort(np.concatenate(list(split.steps.values())))
    data = _prepare_log(split, rows, split.records.end)
    return replace(_with_spread_validation(data, rows), test=rows[:0])


def _with_spread_validation(data: Data, rows: np.ndarray) -> Data:
    train, validation = hold_out(data, data.time, rows)
    return replace(data, train=train, validation=validation, validates_later=False)


def _refuse_too_little(split: Split) -> None:
    logs = split.records
    horizon = split.horizon
    for name, rows in split.steps.items():
        if not len(rows):
            raise UserError(
                f"The {name} split has no step with {horizon} of records after it. Use a longer "
                "log or a shorter horizon.length, or move dataset.test_start."
            )
    components = split.components
    if not components:
        raise UserError(
            f"No component has {MIN_FAILURES} failures in the training period, which ends on "
            f"{logs.validation_start:%Y-%m-%d}. `aeroprog check` shows the counts. "
            "Use a longer log."
        )
    if len(components) > MAX_COMPONENTS:
        raise UserError(
            f"{len(components)} components are over the limit of {MAX_COMPONENTS} for one run. "
            "Choose some with dataset.components=[A,B]."
        )


def _prepare_log(split: Split, learnt_from: np.ndarray, until: pd.Timestamp) -> Data:
    """Features come from the steps `learnt_from`, and the usual silences from before `until`."""
    logs = split.records
    horizon = split.horizon
    timeline = split.timeline
    components = split.components
    assert timeline is not None
    features = Features.fit(timeline, logs, learnt_from, components)
    failure = np.stack([coming_failure(timeline, name, horizon) for name in components], 1)
    return Data(
        steps=features.transform(timeline, logs),
        components=components,
        labels=failure >= 0,
        train=split.steps["train"],
        validation=split.steps["validation"],
        test=split.steps["test"],
        features=features,
        assets=timeline.assets,
        time=times_of(timeline.keys),
        failure=failure,
        removals=timeline.removals.assign(is_first=_first_failures(timeline, horizon)),
        silences=usual_silences(timeline, until),
        settled=times_of(settled_keys(timeline, horizon)),
        horizon_steps=_horizon_steps(timeline, horizon, learnt_from),
        split=split,
    )


def _first_failures(timeline: Timeline, horizon: Horizon) -> np.ndarray:
    """For each removal, whether it is a failure that repeats no recent one."""
    removals = timeline.removals.reset_index(drop=True)
    earlier = removals[removals.failure].groupby(["asset", "component"])
    days = earlier.key.diff() / DAY_S
    gap = earlier.step.diff() if horizon.unit == "legs" or not timeline.by_leg else days
    repeats = (days <= QUIET_DAYS) | (gap <= horizon.length)
    return (~repeats).reindex(removals.index, fill_value=False).to_numpy()


def _horizon_steps(timeline: Timeline, horizon: Horizon, rows: np.ndarray) -> int:
    if horizon.unit == "legs" or not timeline.by_leg:
        return horizon.length
    ends = np.searchsorted(timeline.keys, timeline.keys[rows] + horizon.length * DAY_S)
    return int(np.median(ends - rows))


def _prepare_sequences(split: Split) -> Data:
    """The toy series, where the one value of a step stands for its counts."""
    table = split.records.tables["sequences"]
    component = cast(ToySequences, split.records.settings).task.replace("_", " ")
    size = len(table)
    asset, assets = pd.factorize(table.asset)
    first = np.searchsorted(asset, asset)
    steps = Steps(
        asset=asset,
        first=first,
        counts=csr_array(table[["value"]].to_numpy(np.float32)),
        age=np.zeros((size, 1)),
        fitted_at=first[:, None],
        attributes=np.zeros((size, 0)),
        failures=np.zeros((size, 1)),
        days_observed=np.zeros(size),
        whole=True,
    )
    # Each sequence's last step stands for the removal that its positive steps precede.
    removals = table.assign(step=np.arange(size), component=component).groupby("asset").tail(1)
    return Data(
        steps=steps,
        components=[component],
        labels=table[["label"]].to_numpy(),
        train=split.steps["train"],
        validation=split.steps["validation"],
        test=split.steps["test"],
        features=Features(
            by_leg=True, codes=["value"], components=[component], attributes=[], assets=[]
        ),
        assets=assets,
        time=table.time.to_numpy(),
        failure=np.where(table.label, asset, -1)[:, None],
        removals=removals.assign(is_first=True),
        silences={},
        settled=table.groupby("asset").time.transform("max").to_numpy(),
        horizon_steps=size // len(assets),
        split=split,
    )
