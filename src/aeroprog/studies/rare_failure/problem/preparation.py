"""From a split to labelled steps, with the features fitted on the training part."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from aeroprog.errors import UserError
from aeroprog.studies.rare_failure.problem.features import Features, Steps, Task
from aeroprog.studies.rare_failure.problem.splits import MIN_FAILURES, Split, coming_failure
from aeroprog.studies.rare_failure.problem.staleness import usual_silences
from aeroprog.studies.rare_failure.problem.timeline import times_of

MAX_COMPONENTS = 100


@dataclass
class Data(Task):
    """A task, with the test steps and what is needed to describe a prediction."""

    test: np.ndarray
    features: Features
    assets: pd.Index
    time: np.ndarray  # (steps,)
    failure: np.ndarray  # (steps, components) the row of `removals` that a step precedes, or -1
    removals: pd.DataFrame
    silences: dict[str, float]  # days without records that are still ordinary


def prepare(split: Split) -> Data:
    logs = split.records
    horizon = split.horizon
    timeline = split.timeline
    splits = split.steps
    if timeline is None:
        return _prepare_sequences(split)
    for name, rows in splits.items():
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
    features = Features.fit(timeline, logs, splits["train"], components)
    failure = np.stack([coming_failure(timeline, name, horizon) for name in components], 1)
    return Data(
        steps=features.transform(timeline, logs),
        components=components,
        labels=failure >= 0,
        **splits,
        features=features,
        assets=timeline.assets,
        time=times_of(timeline.keys),
        failure=failure,
        removals=timeline.removals,
        silences=usual_silences(timeline, logs.validation_start),
    )


def _prepare_sequences(split: Split) -> Data:
    """The toy series, where the one value of a step stands for its counts."""
    table = split.records.tables["sequences"]
    component = "running sum"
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
        whole=True,
    )
    # Each sequence's last step stands for the removal that its positive steps precede.
    removals = table.assign(step=np.arange(size), component=component).groupby("asset").tail(1)
    return Data(
        steps=steps,
        components=[component],
        labels=table[["label"]].to_numpy(),
        **split.steps,
        features=Features(
            by_leg=True, codes=["value"], components=[component], attributes=[], assets=[]
        ),
        assets=assets,
        time=table.time.to_numpy(),
        failure=np.where(table.label, asset, -1)[:, None],
        removals=removals,
        silences={},
    )
