import numpy as np
import pandas as pd
import pytest

from aeroprog.studies.part_removal.datasets.own import OwnParts
from aeroprog.studies.part_removal.problem.fleet import DAY
from aeroprog.studies.part_removal.spares.reliability import Reliability
from tests.studies.part_removal.renewals import (
    START,
    by_date,
    exponential,
    fleet_of,
    installations,
    wearing,
)


def serial_with_lives(serial, lives, still_installed_for):
    ends = 1825 - still_installed_for - np.cumsum([0, *lives])[::-1]
    dates = pd.Series(START + pd.to_timedelta(ends, "D"))
    rows = {"serial": serial, "asset": "T7", "installed": dates, "removed": dates.shift(-1)}
    return pd.DataFrame({"part_number": "RANDOM", **rows})


@pytest.fixture(scope="module")
def tables():
    fleet = fleet_of(
        installations("RANDOM", 300, exponential(500)),
        installations("WEAR", 100, wearing(3, 600), first=-3000),
        installations("INFANT", 100, wearing(0.6, 300)),
        installations("SURGE", 200, by_date(lambda day: np.where(day > 1740, 3, 1) / 500)),
        installations("NEVER", 10, exponential(1e9)),
        serial_with_lives("ROGUE", [12, 30, 8, 20], still_installed_for=5),
        serial_with_lives("CURED", [12, 30, 8, 20], still_installed_for=900),
        serial_with_lives("USUAL", [300, 30, 500, 400], still_installed_for=5),
    )
    return Reliability(fleet, fleet.end).tables()


@pytest.fixture(scope="module")
def report(tables):
    return tables["reliability"].set_index("part_number")


def test_mtbur_is_unit_time_over_removals(report):
    row = report.loc["SURGE"]
    assert row["unit_days"] == pytest.approx(200 * 365, rel=0.001)
    assert row["mtbur"] == pytest.approx(row["unit_days"] / row["removals_12_months"], rel=0.001)
    assert report.loc["RANDOM", "mtbur_low"] < 500 < report.loc["RANDOM", "mtbur_high"]


def test_without_a_removal_mtbur_has_only_a_lower_bound(report):
    assert np.isnan(report.loc["NEVER", "mtbur"])
    assert report.loc["NEVER", "mtbur_low"] == pytest.approx(3650 / -np.log(0.05))


def test_only_the_surge_is_alerted(report):
    assert report.index[report["alert"]].tolist() == ["SURGE"]


def test_the_shape_tells_wear_from_infant_mortality(report):
    rows = report.loc[["WEAR", "RANDOM", "INFANT"]]
    assert rows["weibull_shape"].tolist() == pytest.approx([3, 1, 0.6], rel=0.12)
    assert rows["pattern"].tolist() == ["wear-out", "random", "infant mortality"]
    assert report.loc["NEVER", "pattern"] == "too few removals"


def test_a_serial_is_listed_while_it_keeps_coming_off_early(tables):
    (row,) = tables["early_removals"].itertuples()
    assert (row.serial, row.removals, row.installed_on) == ("ROGUE", 4, "T7")


def test_scheduled_removals_are_counted_but_do_not_shorten_mtbur():
    rows = installations("P", 100, exponential(200))
    causes = np.where(np.arange(len(rows)) % 2, "scheduled", "unscheduled")
    fleet = fleet_of(rows.assign(cause=np.where(rows["removed"].notna(), causes, "")))
    (row,) = Reliability(fleet, fleet.end).by_part_number().itertuples()
    assert row.removals_12_months == (rows["removed"] > fleet.end - 365 * DAY).sum()
    assert row.mtbur_low < 400 < row.mtbur_high


@pytest.mark.parametrize("days", [20, 150])
def test_check_reports_on_records_too_short_to_train_on(days, tmp_path):
    rows = installations("P", 2000, exponential(500), days=days, first=-2000)
    OwnParts().read_whole({"installations": rows}).write_checks(tmp_path)
    (row,) = pd.read_csv(tmp_path / "reliability.csv").itertuples()
    assert row.mtbur == pytest.approx(500, rel=0.2)
    assert np.isnan(row.alert_level)
