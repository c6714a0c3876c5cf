import numpy as np
import pandas as pd
import pytest

from aeroprog.errors import UserError
from aeroprog.studies.part_removal.datasets.hindsight import without_hindsight
from aeroprog.studies.part_removal.datasets.own import OwnParts, SimulatedMro
from aeroprog.studies.part_removal.datasets.public import titan_installations
from aeroprog.studies.part_removal.problem import audit, snapshots, splits
from aeroprog.studies.part_removal.problem.features import Features
from aeroprog.studies.part_removal.problem.fleet import COLUMNS
from aeroprog.tables.layout import Names
from tests.shell import call

DATE = pd.Timestamp("2021-01-01")
HORIZONS = {"month": 31}
HISTORY = """part_number,serial,asset,installed,removed,hours,finding
P,1,A,2020-01-01,2020-04-10,1000,worn
P,1,A,2020-12-22,2021-01-20,999,cracked
P,2,B,2020-12-02,,5,
P,3,B,2021-06-01,,5,
"""


def load(folder, files, **settings):
    for name, text in files.items():
        (folder / f"{name}.csv").write_text(text, encoding="cp1252")
    return OwnParts(path=str(folder), **settings).load()


def test_a_european_export(tmp_path):
    text = """Bauteile;;;;;;
Part_Number ;SERIAL;Asset;Installed;Removed;Reason;Hours
0042-1;007;D-ÄBC;15.02.2020;21.03.2022;Scheduled ;6.100,5
3E2;NA;D-ÄBC;21.03.2022;;;980,25
"""
    rows = load(tmp_path, {"installations": text}).tables["installations"]
    assert rows[["part_number", "serial", "hours", "cause"]].to_numpy().tolist() == [
        ["0042-1", "007", 6100.5, "scheduled"],
        ["3E2", "NA", 980.25, ""],
    ]


def test_an_export_date_can_mean_still_installed(tmp_path):
    text = """P/N,serial,asset,installed,removed,hours
P,1,A,1/15/2019,3/20/2020,10:30
P,2,A,3/20/2020,6/30/2023,20:15
P,3,B,5/20/2021,5/13/2021,0:00
Q,4,B,1/15/2020,6/30/2023,30:00
Q,4,B,1/15/2020,6/30/2023,30:00
"""
    tables = {"installations": Names(columns={"part_number": "P/N"})}
    (warning,) = audit.record_warnings(load(tmp_path, {"installations": text}, tables=tables))
    assert "dataset.still_installed=2023-06-30" in warning
    records = load(tmp_path, {}, tables=tables, still_installed="2023-06-30")
    rows = records.tables["installations"]
    assert rows.loc[rows["removed"].isna(), "serial"].tolist() == ["2", "4"]
    assert records.findings.rejected["line"].tolist() == [4, 6]
    assert records.end == pd.Timestamp("2023-06-30")


def test_a_snapshot_holds_only_what_was_known(tmp_path):
    fleet = load(tmp_path, {"installations": HISTORY}).fleet()
    parts = snapshots.with_outcomes(
        snapshots.in_service(fleet, DATE, "hours", HORIZONS), fleet, HORIZONS
    )
    # Aircraft A has flown 10 hours a day, and B takes the fleet's rate.
    columns = ["hours", "total_hours", "earlier_removals", "ahead_month", "label_month"]
    assert parts[columns].to_numpy() == pytest.approx(
        np.array([[100, 1100, 1, 310, 1], [300, 300, 0, 310, 0]])
    )


def test_parts_fitted_before_the_records_enter_late(tmp_path):
    fleet = load(tmp_path, {"installations": HISTORY}, records_start="2020-01-31").fleet()
    lives = snapshots.lives(fleet, DATE, "days")
    assert lives[["entry", "exit"]].to_numpy().tolist() == [[30, 100], [0, 10], [0, 30]]
    assert lives["cause"].tolist() == ["unscheduled", "", ""]


def test_later_utilisation_counts_only_as_a_plan(tmp_path):
    months = "asset,month,hours\nA,2020-12-01,310\nA,2021-01-01,62\n"
    fleet = load(tmp_path, {"installations": HISTORY, "utilisation": months}).fleet()
    past = snapshots.in_service(fleet, DATE, "hours", HORIZONS)
    planned = snapshots.in_service(fleet, DATE, "hours", HORIZONS, planned=True)
    assert past["ahead_month"].tolist() == pytest.approx([310, 310])
    assert planned["ahead_month"].tolist() == pytest.approx([62, 62])


def test_the_month_to_date_is_no_plan(tmp_path):
    months = "asset,month,hours\nA,2020-12-01,310\nA,2021-01-01,40\n"
    fleet = load(tmp_path, {"installations": HISTORY, "utilisation": months}).fleet()
    parts = snapshots.in_service(fleet, pd.Timestamp("2021-01-05"), "hours", HORIZONS, planned=True)
    assert parts["ahead_month"].tolist() == pytest.approx([310, 310])


def test_a_model_that_counts_days_reads_no_hours(tmp_path):
    fleet = load(tmp_path, {"installations": HISTORY}).fleet()
    assert snapshots.in_service(fleet, DATE, "days", HORIZONS)["total_hours"].tolist() == [110, 30]


def test_a_date_in_the_future_does_not_move_the_end_of_the_records(tmp_path):
    later = "P,4,B,2020-01-01,9999-12-31,5,\nP,5,B,2204-01-01,,5,\n"
    records = load(tmp_path, {"installations": HISTORY + later})
    rows = records.tables["installations"]
    assert records.end == pd.Timestamp("2021-06-01")
    assert rows.loc[rows["removed"].isna(), "serial"].tolist() == ["2", "3", "4"]
    assert records.findings.rejected["line"].tolist() == [7]
    assert "in service. The first is installations.csv, line 6" in records.findings.notes[0]


def test_a_month_cannot_hold_a_running_total_of_hours(tmp_path):
    months = "asset,month,hours\nA,2020-11-01,300\nA,2020-12-01,5300\n"
    records = load(tmp_path, {"installations": HISTORY, "utilisation": months})
    assert records.tables["utilisation"]["hours"].tolist() == [300]
    with pytest.raises(UserError, match="running total"):
        load(tmp_path, {"utilisation": months + "A,2021-01-01,5600\n"})


def test_utilisation_matches_the_papers_tables_in_any_case(tmp_path):
    table = "PN,SN,AC,DATE,SN_FH\nP,1,D-ABC,2021-01-01,100\n"
    months = "asset,month,hours\nd-abc,2020-12-01,300\n"
    records = load(tmp_path, {"installed": table, "maintenance": table, "utilisation": months})
    assert records.tables["utilisation"]["asset"].tolist() == ["D-ABC"]


def test_ignored_names_match_loosely_and_a_mistyped_one_is_reported(tmp_path):
    text = """part_number,serial,asset,installed,removed,reason,Shop Code
P,1,A,2020-01-01,2020-04-10,AIRCRAFT-SOLD,x
"""
    ignored = {"ignored_columns": ["shop_code"], "ignored_reasons": ["aircraft sold", "robery"]}
    records = load(tmp_path, {"installations": text}, **ignored)
    assert (records.fleet().covariates, records.fleet().installations["cause"].item()) == ([], "")
    assert records.findings.notes == [
        "dataset.ignored_reasons names robery, which is not among: AIRCRAFT-SOLD."
    ]


def test_too_many_installations_are_refused(tmp_path, monkeypatch):
    monkeypatch.setattr("aeroprog.studies.part_removal.datasets.own.MAX_INSTALLATIONS", 3)
    with pytest.raises(UserError, match="4 installations are over the limit of 3"):
        load(tmp_path, {"installations": HISTORY})


def test_a_column_filled_in_at_removal_is_no_feature(tmp_path):
    records = load(tmp_path, {"installations": HISTORY}, covariates=["finding"])
    fleet = records.fleet()
    assert "not used: finding" in " ".join(audit.record_warnings(records))
    assert (fleet.covariates, without_hindsight(fleet).covariates) == (["finding"], [])


def test_a_status_or_a_time_on_wing_is_no_feature():
    rows = SimulatedMro(seed=0, aircraft=10, part_numbers=6).source()["installations"]
    on_wing = rows["removed"].isna()
    life = (rows["removed"].fillna(rows["removed"].max()) - rows["installed"]).dt.days
    export = rows.assign(
        state=np.where(on_wing, "ON WING", "OFF"),
        location=rows["asset"].where(on_wing, "SHOP"),
        repair_cost=np.where(on_wing, 0, rows.index),
        days_on_wing=life,
        age_at_removal=rows["asset_age"] + life / 365.25,
        type_life=life.groupby(rows["part_number"]).transform("mean"),
    )
    named = export.columns.drop([*COLUMNS, "reason"]).tolist()
    fleet = OwnParts(covariates=named).read({"installations": export}).fleet()
    dropped = set(fleet.covariates) - set(without_hindsight(fleet).covariates)
    assert dropped == {"state", "location", "repair_cost", "days_on_wing", "age_at_removal"}


def test_the_papers_tables_need_a_rate_of_flying_for_a_forecast(tmp_path):
    header = "PN,SN,AC,DATE,SN_FH,AC_AGE\n"
    tables = {
        "installed": header + "".join(f"P,{n},A,2021-01-01,100,5\n" for n in range(10)),
        "maintenance": header + "".join(f"P,{n},A,2020-01-01,700,4\n" for n in range(15)),
    }
    fleet = load(tmp_path, tables).fleet()
    with pytest.raises(UserError, match="hours_per_day"):
        splits.forecast_split(fleet, HORIZONS, seed=0)
    split = splits.paper_split(fleet, HORIZONS, seed=0)
    rows = pd.concat([split.train.parts, split.validation.parts, split.test])
    assert len(split.test) == 5
    assert rows.groupby("label_export")["total_hours"].mean().tolist() == [800, 700]


def test_the_features_are_imputed_scaled_and_flagged_like_the_paper():
    rows = pd.DataFrame({"age": [2, 6, np.nan], "condition": ["new", None, "New"]})
    features = Features.fit(rows, ["age", "condition"])
    assert features.names == ["age", "condition=(missing)", "condition=new"]
    assert features.transform(rows).tolist() == [[0, 0, 1], [1, 1, 0], [0.5, 0, 1]]
    assert features.transform(pd.DataFrame({"age": [10], "condition": "other"})).tolist() == [
        [2, 0, 0]
    ]


def test_an_undated_titan_failure_ends_its_installation():
    day = pd.date_range("2015-01-01", periods=9)
    rows = pd.DataFrame(
        {
            "SN": ["a", "b", "c", "a", "a"],
            "location": "c1-0c2s3n1",
            "insert": [day[0], day[0], day[0], pd.NaT, pd.NaT],
            "remove": day[[8, 8, 4, 5, 3]],
            "event": [None, None, None, "DBE", "OTB"],
        }
    )
    installations, _ = titan_installations(rows, pd.Series("old", list("abc")))
    assert installations["removed"].tolist() == [day[3], pd.NaT, day[4]]
    assert installations["reason"].fillna("").tolist() == ["OTB", "", "swap"]


def test_the_simulator_matches_the_papers_data():
    rows = SimulatedMro(seed=0).source()["installations"]
    assert len(rows) == pytest.approx(35_005, rel=0.04)
    assert (rows["asset"].nunique(), rows["part_number"].nunique()) == (500, 80)
    missing = rows[["removed", "serial_age", "condition"]].isna().mean()
    assert missing.tolist() == pytest.approx([0.4908, 0.5784, 0.0463], abs=0.02)


def test_check_says_why_training_would_stop_and_what_may_cause_it(tmp_path):
    rows = "".join(f"P,{n},A,2010-01-01,{2011 + min(n, 9)}-06-01\n" for n in range(30))
    (tmp_path / "installations.csv").write_text(
        f"part_number,serial,asset,installed,removed\n{rows}"
    )
    own = ["+experiment=deephit_mro", "dataset=own_parts", f"dataset.path={tmp_path}"]
    out, _ = call("check", *own, cwd=tmp_path, status=1)
    assert "Training would stop. No part is in service" in out
    assert "dataset.still_installed=2020-06-01" in out
