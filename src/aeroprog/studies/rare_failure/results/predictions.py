"""The table of test predictions, which holds all that the metrics need."""

import numpy as np
import pandas as pd

from aeroprog.studies.rare_failure.fitted import Fitted
from aeroprog.studies.rare_failure.problem.preparation import Data


def table(fitted: Fitted, data: Data) -> pd.DataFrame:
    """A row for each component and test step."""
    risk = fitted.risk(data.steps, data.test)
    extra = fitted.model.extra_columns(data.steps, data.test)
    tables = []
    for component, alarm in enumerate(fitted.alarms):
        rows = component_table(data, data.test, component, risk[:, component])
        tables.append(rows.assign(alert=rows.score >= alarm.threshold, **extra))
    return pd.concat(tables, ignore_index=True)


def component_table(data: Data, rows: np.ndarray, component: int, risk: np.ndarray) -> pd.DataFrame:
    """One component's predictions. Positive steps name the removal that they precede."""
    failure = data.failure[rows, component]
    coming = data.removals[["time", "step"]].reset_index(drop=True).reindex(failure)
    return pd.DataFrame(
        {
            "asset": data.assets[data.steps.asset[rows]],
            "time": data.time[rows],
            "component": data.components[component],
            "label": (failure >= 0).astype("int8"),
            "score": risk,
            "removal": coming.time.to_numpy(),
            "steps_to_removal": coming.step.to_numpy() - rows + 1,
            "first_failure": np.append(data.removals.is_first, False)[failure],
            "horizon_steps": data.horizon_steps,
        }
    )
