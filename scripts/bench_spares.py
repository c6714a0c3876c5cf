"""Back-test the spares plan on the real records, from quarterly dates in the last 30% of each.

    python scripts/bench_spares.py [--earlier]

Each plan is made afresh from the records up to its date, as `predict --as-of` makes it. With
--earlier, only the first 70% of each set is used: develop on that. `airline_removals` has no
downloader, and is left out unless it is in $AEROPROG_DATA_DIR.
"""

import os
import sys
from pathlib import Path

import pandas as pd

from aeroprog.config.composer import Composer
from aeroprog.reporting.page import percent
from aeroprog.runs.build import build_dataset
from aeroprog.studies.part_removal.datasets.own import PartRecords
from aeroprog.studies.part_removal.problem.fleet import DAY, Fleet
from aeroprog.studies.part_removal.spares.backtest import replay
from aeroprog.studies.part_removal.spares.planner import Planner
from aeroprog.studies.part_removal.spares.scores import distribution_scores, plan_scores

YEAR = {"12_months": 365.0}
AIRLINE = Path(os.environ.get("AEROPROG_DATA_DIR", "")) / "airline_removals"
AIRLINE_COLUMNS = {
    "serial": "SERIAL_NUMBER",
    "asset": "AIRCRAFT_CD",
    "installed": "INSTALL_DT",
    "removed": "REMOVAL_DT",
}


def real_sets() -> dict[str, list[str]]:
    sets = {name: [f"dataset={name}"] for name in ("kitchener_mains", "madison_buses", "titan_gpu")}
    if not AIRLINE.is_dir():
        return sets
    table = "dataset.tables.installations"
    airline = [
        "dataset=own_parts",
        f"dataset.path={AIRLINE}",
        "dataset.still_installed=2020-09-30",
        f"{table}.file=removals_cox.csv",
        *(f"{table}.columns.{ours}={theirs}" for ours, theirs in AIRLINE_COLUMNS.items()),
    ]
    return {"airline_removals": airline} | sets


def fleet_of(overrides: list[str]) -> Fleet:
    job = Composer(None).job(["+experiment=deephit_mro", "model=weibull", *overrides])
    records = build_dataset(job).load()
    assert isinstance(records, PartRecords)
    return records.fleet()


def backtest(fleet: Fleet, earlier: bool) -> pd.DataFrame:
    span = fleet.end - fleet.start
    first = fleet.start + (0.7 * span).floor("D")
    if earlier:
        fleet = fleet.known_at(first)
        first = fleet.start + (0.3 * span).floor("D")
    dates = pd.date_range(first, fleet.end - 365 * DAY, freq=pd.DateOffset(months=3))
    return replay(pd.concat([Planner(fleet, date, YEAR).plan() for date in dates]), fleet)


def row(name: str, periods: pd.DataFrame) -> str:
    scores = plan_scores(periods) | distribution_scores(periods)
    cells = [
        name,
        str(periods["as_of"].nunique()),
        f"{scores['error_ratio']:.3f}",
        f"{scores['median_error_ratio']:.3f}",
        f"{scores['rps'] / scores['last_year_rps']:.2f}",
        f"{scores['demand_ratio']:.2f}",
        f"{percent(scores['coverage'])} of {scores['busy_periods']:,}",
        percent(scores["coverage_of_all"]),
        percent(scores["service_level"]),
        percent(scores["same_units_service_level"]),
        f"{scores['units']:,.0f}",
        f"{percent(scores['last_year_service_level'])} with {scores['last_year_units']:,.0f}",
    ]
    return f"| {' | '.join(cells)} |"


if __name__ == "__main__":
    print(
        "| records | dates | error of `expected` | of `median` | of the distribution "
        "| expected / actual | 90% range covers, busy | covers, all | service "
        "| last year's rule, same units | units | last year's rule at 95% |"
    )
    print("| --- " * 12 + "|")
    tested = []
    for name, overrides in real_sets().items():
        tested.append(backtest(fleet_of(overrides), "--earlier" in sys.argv))
        print(row(f"`{name}`", tested[-1]), flush=True)
    print(row("pooled", pd.concat(tested)))
