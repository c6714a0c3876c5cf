"""A small export whose truth is known: eight years on aircraft that fly ten hours a day."""

from functools import cache

import numpy as np
import pandas as pd

from aeroprog.studies.part_removal.datasets.own import OwnParts
from aeroprog.studies.part_removal.problem import snapshots

START = pd.Timestamp("2014-01-01")
END = pd.Timestamp("2021-12-31")
DAY = pd.Timedelta(days=1)
YEAR = {"year": 365}


def installations(tails=10):
    return _installations(tails).copy()


@cache
def _installations(tails):
    rng = np.random.default_rng(0)
    rows = []
    for position in range(100):
        fitted = START - int(rng.integers(1000, 2000)) * DAY
        while fitted <= END:
            removed = fitted + (1 + int(600 * rng.weibull(2))) * DAY
            if removed >= START:
                rows.append(("P-1", f"S{len(rows)}", f"T-{position % tails:02d}", fitted, removed))
            fitted = removed
    rows.append(("P-1", "last", "T-00", END - 100 * DAY, END))
    table = pd.DataFrame(rows, columns=["part_number", "serial", "asset", "installed", "removed"])
    table["hours"] = 10 * (table["removed"].clip(upper=END) - table["installed"]) / DAY
    table["removed"] = table["removed"].where(table["removed"] <= END)
    table["weight"] = rng.uniform(20, 30, len(table))
    return table


def utilisation(last="2021-12"):
    tails = [f"T-{number:02d}" for number in range(10)]
    months = pd.MultiIndex.from_product([tails, pd.date_range("2008-01", last, freq="MS")])
    table = months.to_frame(index=False, name=["asset", "month"])
    return table.assign(hours=10.0 * table["month"].dt.days_in_month)


def read(rows=None, months=None, **settings):
    tables = {"installations": installations() if rows is None else rows}
    if months is not None:
        tables["utilisation"] = months
    return OwnParts(**settings).read_whole(tables)


def hours_ahead(records):
    """By aircraft, the hours that a forecast expects in the next 365 days."""
    fleet = records.fleet()
    parts = snapshots.in_service(fleet, fleet.end, "hours", YEAR, planned=True)
    return parts.groupby("asset")["ahead_year"].mean()


def said(records):
    return " ".join([*records.findings.notes, *records.findings.warnings])
