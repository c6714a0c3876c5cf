"""A saved model as MLflow's pyfunc sees it: in a program, and behind `mlflow models serve`."""

import io
import json
import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from aeroprog.errors import UserError

_LAYOUT = (
    'Send {"inputs": {"TABLE": [{"COLUMN": VALUE, ...}, ...], ...}, "params": {"as_of": DAY}}, '
    "or one frame whose column `table` says which table each row belongs to."
)


@dataclass
class Pyfunc:
    answer: Callable[..., pd.DataFrame]  # a Predictor's `predict`
    reads_named_files: bool  # as a model of flight recordings does

    def predict(self, data: Any, params: Mapping[str, Any] | None = None) -> pd.DataFrame:
        """Takes a folder, or a mapping of tables (or "folder") and any options, such as "as_of"."""
        options = {name: value for name, value in (params or {}).items() if value}
        # MLflow sets this under `mlflow models serve` and `mlflow models predict`.
        if os.environ.get("_MLFLOW_IS_IN_SERVING_ENVIRONMENT", "").lower() == "true":
            return self._serve(data, options)
        if isinstance(data, str | Path):
            return self.answer(data, **options)
        tables, given = _tables_and_options(data)
        return self.answer(given.pop("folder", tables), **(given | options))

    def _serve(self, data: Any, options: dict[str, Any]) -> pd.DataFrame:
        """A request is a stranger's: it brings its tables, and can name no folder or file."""
        from mlflow.exceptions import MlflowException

        try:
            if self.reads_named_files:
                raise UserError(
                    "This model reads the files that its tables name, so it cannot be served. "
                    "Use `aeroprog predict`."
                )
            tables, given = _tables_and_options(data)
            refused = sorted(given.keys() - {"as_of", "table"})
            if refused or not tables:
                what = f"'{refused[0]}'" if refused else "a request without tables"
                raise UserError(f"A served model reads no folder, and refuses {what}. {_LAYOUT}")
            return _as_json_values(self.answer(tables, **(given | options)))
        except UserError as error:
            raise MlflowException.invalid_parameter_value(str(error)) from None


def _tables_and_options(data: Any) -> tuple[dict[str, pd.DataFrame], dict[str, Any]]:
    if isinstance(data, pd.DataFrame) and "table" in data:
        groups = data.groupby("table", sort=False)
        return {str(name): _own_columns(rows) for name, rows in groups}, {}
    if isinstance(data, list) and len(data) == 1:
        data = data[0]
    if not isinstance(data, Mapping):
        raise UserError(f"The input names no table. {_LAYOUT}")
    tables = {}
    options = {}
    for name, value in data.items():
        if isinstance(value, np.ndarray):  # MLflow wraps whatever a request holds
            value = value.tolist()
        if _is_table(value):
            tables[name] = _frame(name, value)
        else:
            options[name] = value
    return tables, options


def _own_columns(rows: pd.DataFrame) -> pd.DataFrame:
    return rows.drop(columns="table").dropna(axis=1, how="all").reset_index(drop=True)


def _is_table(value: Any) -> bool:
    """A frame, a list of rows, a mapping of columns, or CSV text. Anything else is an option."""
    if isinstance(value, list):
        return all(isinstance(row, Mapping) for row in value)
    if isinstance(value, Mapping):
        return bool(value) and all(isinstance(column, list) for column in value.values())
    return isinstance(value, pd.DataFrame) or (isinstance(value, str) and "\n" in value)


def _frame(name: str, value: Any) -> pd.DataFrame:
    try:
        if isinstance(value, str):
            return pd.read_csv(io.StringIO(value), dtype=str, keep_default_na=False)
        return pd.DataFrame(**value) if _is_split(value) else pd.DataFrame(value)
    except ValueError as error:
        raise UserError(f"The table {name} cannot be read ({error}). {_LAYOUT}") from None


def _is_split(value: Any) -> bool:
    """Whether this is what pandas writes with orient="split"."""
    return isinstance(value, Mapping) and set(value) - {"index"} == {"columns", "data"}


def _as_json_values(answer: pd.DataFrame) -> pd.DataFrame:
    """MLflow cannot write pandas' missing values, and writes NaN, which is not JSON."""
    rows = json.loads(answer.to_json(orient="values", date_format="iso", double_precision=15))
    return pd.DataFrame(rows, columns=answer.columns, dtype=object)
