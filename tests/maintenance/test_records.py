"""Reasons, dates, cuts, coverage and spellings, as all the dated studies read them."""

import numpy as np
import pandas as pd
import pytest

from aeroprog.errors import UserError
from aeroprog.maintenance.calendar import cut_calendar
from aeroprog.maintenance.coverage import require_recent_removals, uncovered
from aeroprog.maintenance.dates import date_faults
from aeroprog.maintenance.reasons import is_scheduled
from aeroprog.maintenance.spelling import match_assets, respellings
from aeroprog.tables.findings import Findings

START = pd.Timestamp("2015-01-01")


def days(numbers):
    return pd.Series(START + pd.to_timedelta(numbers, "D")).astype("datetime64[us]")


def scheduled(reasons, listed=("scheduled",), failures=(), findings=None):
    column = pd.Series(reasons, dtype="str")
    return is_scheduled(column, listed, failures, findings or Findings()).tolist()


def test_plain_spellings_of_scheduled_work_are_no_failures():
    planned = ["Sched.", "SCHED", "PLANNED", "Scheduled removal", "hard-time", "Time Expired"]
    planned += ["TBO", "Soft time"]
    failed = ["unscheduled", "UN-SCHED", "Non routine", "not planned", "U", "Planetary gear", None]
    failed += ["failed scheduled test"]
    assert all(scheduled(planned))
    assert not any(scheduled(failed))


@pytest.mark.parametrize(
    "reason",
    ["S", "PM", "found at scheduled check", "Scheduled, no fault found", "Robbery", "C-check"],
)
def test_a_doubtful_reason_is_asked_for_and_either_list_settles_it(reason):
    with pytest.raises(UserError, match=rf"{reason} \(1\).*scheduled_reasons.*failure_reasons"):
        scheduled([reason, "leak"])
    assert scheduled([reason, "leak"], listed=[reason]) == [True, False]
    assert scheduled([reason, "leak"], failures=[reason]) == [False, False]


def test_the_users_own_list_is_never_extended_unasked():
    assert scheduled(["scheduled"], listed=[]) == [False]
    with pytest.raises(UserError, match="Planned"):
        scheduled(["Planned", "HT"], listed=["HT"])


def test_the_reasons_that_count_are_told_and_opaque_codes_are_warned_of():
    findings = Findings()
    scheduled(["leak", "leak", None, "Sched."], findings=findings)
    assert "failures: leak (2), no reason (1). " in findings.notes[0]
    assert findings.notes[0].endswith("Sched. (1).")
    assert not findings.warnings
    scheduled(["01", "02"], findings=findings)
    assert "01, 02" in findings.warnings[0]


@pytest.mark.parametrize(
    ("odd", "fault"),
    [
        (["1900-01-01", "1969-12-31 19:00", "9999-12-31"], "placeholder"),
        (["2091-03-01"], "future"),
        (["2005-06-01", "2012-01-01", "2019-06-01"], "far from all the others"),
        (["2000-01-01"] * 40, "far from all the others"),
    ],
)
def test_only_the_dates_that_cannot_be_true_have_a_fault(odd, fault):
    sound = days(np.arange(0, 1000, 2))
    faults = date_faults(pd.concat([sound, pd.Series(odd, dtype=sound.dtype)], ignore_index=True))
    assert (faults[: len(sound)] == "").all()
    assert faults[len(sound) :].str.contains(fault).all()


def test_sparse_records_and_a_whole_fleets_first_fitting_are_sound():
    rng = np.random.default_rng(0)
    for _ in range(20):
        assert (date_faults(days(rng.uniform(0, 3000, 15))) == "").all()
    assert (date_faults(days([-700] * 30 + list(range(1000)))) == "").all()


def test_the_calendar_is_cut_60_10_30_unless_a_date_is_given():
    start, validation, test, end = days([0, 600, 700, 1000])
    cuts = cut_calendar(start, end)
    assert (cuts.validation_start, cuts.test_start) == (validation, test)
    assert cut_calendar(start, end, days([350])[0]).validation_start == days([300])[0]
    with pytest.raises(UserError, match=r"dataset\.test_start"):
        cut_calendar(start, end, days([1200])[0]).check(end)


def test_each_stretch_without_removals_is_named():
    start, end = days([0, 3000])
    assert not uncovered(days(np.arange(5, 3000, 10)), start, end, 30)
    warnings = uncovered(days(np.r_[500:1000:5, 1500:2000:5]), start, end, 30)
    settings = [warning.rpartition("dataset.")[2] for warning in warnings]
    assert settings == [
        "records_start=2016-05-15.",
        "records_start=2019-02-09.",
        "records_end=2020-06-18.",
    ]


def test_a_forecast_stops_only_where_the_removals_plainly_end_early():
    removals = days(np.arange(0, 1000, 10))
    require_recent_removals(removals, days([1040])[0], 30)
    with pytest.raises(UserError, match="removals end on 2017-09-17"):
        require_recent_removals(removals, days([1200])[0], 30)


def test_a_spelling_is_matched_only_where_one_asset_fits():
    usual = ["T00", "G-ABCD", "0036", "1-11", "07", "007"]
    given = ["t-00", "GABCD", "36", "11-1", "7", "T01"]
    assert respellings(given, usual) == {"t-00": "T00", "GABCD": "G-ABCD", "36": "0036"}


def test_tables_take_the_first_ones_spelling_or_stop():
    def tables(**assets):
        return {name: pd.DataFrame({"asset": ids}) for name, ids in assets.items()}

    matched = match_assets(tables(series=["T00", "T00", "T-00"], removals=["T_00"]), Findings())
    assert set(pd.concat(matched.values())["asset"]) == {"T00"}
    match_assets(tables(series=["E11", "E12"], removals=["E1", "E2"]), Findings())
    with pytest.raises(UserError, match="'G-ABCD' where the other has 'ABCD'"):
        match_assets(tables(series=["G-ABCD", "G-ABCE"], removals=["ABCD"]), Findings())
