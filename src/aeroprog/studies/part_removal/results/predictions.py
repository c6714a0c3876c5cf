"""The table of test predictions, which holds all that the metrics need."""

import numpy as np
import pandas as pd

from aeroprog.studies.part_removal.fitted import Fitted, Trained
from aeroprog.studies.part_removal.problem.splits import Split
from aeroprog.studies.part_removal.spares import backtest

RARE_REMOVALS = 100  # the paper's line between rare and common part numbers
# Concordance compares every pair, so it is taken on a sample of a larger test set.
CURVE_ROWS, CURVE_POINTS = 6000, 100
PERIOD = ["as_of", "part_number"]
SPARES = ["expected", "low", "high", "actual", "stock", "served"]
SPARES += ["last_year_expected", "last_year_stock", "last_year_served"]


def table(fitted: Fitted, data: Split) -> pd.DataFrame:
    """A row for each test part and date. `label` is empty where the outcome is unknown."""
    parts = fitted.score(data.test)
    table = parts[
        ["part_number", "serial", "asset", "as_of", "risk", "alert", "duration", "cause"]
    ].assign(
        label=parts[f"label_{data.task.headline}"],
        rare=parts["part_number"].map(fitted.removals).fillna(0) < RARE_REMOVALS,
    )
    for name, advanced in data.advanced.items():
        table[f"label_{name}"] = advanced[f"label_{name}"]
        table[f"risk_{name}"] = fitted.score(advanced)["risk"] if len(advanced) else np.nan
    table = table.join(_curves(fitted.model, parts))
    table = table.assign(**fitted.model.extra_columns(parts))
    if fitted.planner and data.fleet:
        horizons = data.task.horizons
        table = table.join(
            parts[[f"{kind}_{name}" for name in horizons for kind in ("label", "risk")]]
        )
        plan = fitted.planner.plan(parts, horizons, data.fleet.policy)
        tested = backtest(plan, data.fleet).pivot(index=PERIOD, columns="horizon", values=SPARES)
        table = table.join(
            tested.set_axis([f"{a}_{b}" for a, b in tested.columns], axis=1), on=PERIOD
        )
    return table.reset_index(drop=True)


def horizons_of(table: pd.DataFrame) -> list[str]:
    return [name.removeprefix("risk_") for name in table.columns if name.startswith("risk_")]


def at_horizon(table: pd.DataFrame, horizon: str) -> pd.DataFrame:
    """The table with that horizon's `label` and `risk`."""
    return table.assign(label=table[f"label_{horizon}"], risk=table[f"risk_{horizon}"])


def curve_columns(table: pd.DataFrame) -> list[str]:
    """Only a survival model has any."""
    return [name for name in table.columns if name.startswith("incidence_")]


def spares_of(table: pd.DataFrame, horizon: str) -> pd.DataFrame:
    """The back-test of the spares plan: a row for each date and part number."""
    names = {f"{name}_{horizon}": name for name in SPARES}
    return table[[*PERIOD, *names]].drop_duplicates(PERIOD).rename(columns=names)


def curve_grid(rows: pd.DataFrame) -> np.ndarray:
    """The durations at which the `incidence_<cause>` curves of these rows are given."""
    removals = rows.loc[rows["cause"] != "", "duration"]
    return np.unique(np.quantile(removals, np.linspace(0, 1, CURVE_POINTS), method="lower"))


def _curves(model: Trained, parts: pd.DataFrame) -> pd.DataFrame:
    rows = parts.sample(min(len(parts), CURVE_ROWS), random_state=0)
    if (rows["cause"] == "").all():
        return pd.DataFrame()
    curves = model.incidence_by_cause(rows, curve_grid(rows))
    by_cause = {
        f"incidence_{cause}": list(curve.astype(np.float32)) for cause, curve in curves.items()
    }
    return pd.DataFrame(by_cause, index=rows.index)
