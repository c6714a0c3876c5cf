"""The table of test predictions, which holds all that the metrics need."""

import pandas as pd

from aeroprog.studies.health_stage.fitted import Fitted
from aeroprog.studies.health_stage.problem.preparation import Data
from aeroprog.studies.health_stage.problem.splits import scoreable


def table(fitted: Fitted, data: Data) -> pd.DataFrame:
    """A row for each test reading. `stage` is empty where it is unknown."""
    split = data.split
    inputs = fitted.features.transform(split.history, split.records.cache)
    rows = fitted.predict(inputs).join(scoreable(inputs.rows, split.stages, split.records.end))
    return rows[split.is_test].reset_index(drop=True)
