"""The table of test predictions, which holds all that the metrics need."""

import io
import json

import numpy as np
import pandas as pd

from aeroprog.studies.part_removal.fitted import Fitted, Trained
from aeroprog.studies.part_removal.prepared import Prepared

RARE_REMOVALS = 100  # the paper's line between rare and common part numbers
CURVE_ROWS = 6000  # curves are large, so those of a larger test set are a sample
CURVE_POINTS = 100
PART_COLUMNS = ["part_number", "serial", "asset", "as_of", "risk", "alert", "duration", "cause"]
BACKTEST = "spares_backtest"
CURVE_TIMES = "curve_times"


def table(fitted: Fitted, data: Prepared) -> pd.DataFrame:
    """A row for each test part and date. `label` is empty where the outcome is unknown."""
    parts = fitted.score(data.test)
    table = parts[PART_COLUMNS].assign(
        label=parts[f"label_{data.task.headline}"],
        rare=parts["part_number"].map(fitted.removals).fillna(0) < RARE_REMOVALS,
    )
    for name, advanced in data.advanced.items():
        table[f"label_{name}"] = advanced[f"label_{name}"]
        table[f"risk_{name}"] = fitted.score(advanced)["risk"] if len(advanced) else np.nan
    curves, times = _curves(fitted.model, parts)
    table = table.join(curves)
    table = table.assign(**fitted.model.extra_columns(parts))
    if data.fleet:
        names = [f"{kind}_{name}" for name in data.task.horizons for kind in ("label", "risk")]
        table = table.join(parts[names])
    table = table.reset_index(drop=True)
    table.attrs[CURVE_TIMES] = json.dumps(times.tolist())
    if len(data.spares_backtest):
        # Its rows are other dates and part numbers, so it travels in the file's metadata.
        table.attrs[BACKTEST] = data.spares_backtest.to_csv(index=False)
    return table


def spares_backtest(table: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """By horizon, a row for each quarterly date and part number. Only a forecast has any."""
    if BACKTEST not in table.attrs:
        return {}
    text = io.StringIO(table.attrs[BACKTEST])
    rows = pd.read_csv(text, converters={"part_number": str}, parse_dates=["as_of"])
    return {str(name): periods for name, periods in rows.groupby("horizon", sort=False)}


def horizons_of(table: pd.DataFrame) -> list[str]:
    return [name.removeprefix("risk_") for name in table.columns if name.startswith("risk_")]


def known_rows(table: pd.DataFrame, horizon: str | None = None) -> pd.DataFrame:
    """`part_number`, `label` and `risk` where the outcome is known: by default, the headline's."""
    suffix = f"_{horizon}" if horizon else ""
    rows = {name: table[name + suffix] for name in ("label", "risk")}
    return pd.DataFrame({"part_number": table["part_number"], **rows}).dropna(subset="label")


def curve_columns(table: pd.DataFrame) -> list[str]:
    """Only a survival model has any."""
    return [name for name in table.columns if name.startswith("incidence_")]


def curve_times(table: pd.DataFrame) -> np.ndarray:
    """The durations at which the `incidence_<cause>` curves are given."""
    return np.array(json.loads(table.attrs[CURVE_TIMES]))


def _curves(model: Trained, parts: pd.DataFrame) -> tuple[pd.DataFrame, np.ndarray]:
    """Curves for a sample of the parts, at quantiles of the time until its removals."""
    rows = parts.sample(min(len(parts), CURVE_ROWS), random_state=0)
    removals = rows.loc[rows["cause"] != "", "duration"]
    if removals.empty:
        return pd.DataFrame(), np.array([])
    times = np.unique(np.quantile(removals, np.linspace(0, 1, CURVE_POINTS), method="lower"))
    curves = model.incidence_by_cause(rows, times)
    by_cause = {
        f"incidence_{cause}": list(curve.astype(np.float32)) for cause, curve in curves.items()
    }
    return pd.DataFrame(by_cause, index=rows.index), times
