"""Faults of real exports: each gives the right records, or stops with its remedy."""

import numpy as np
import pandas as pd
import pytest

from aeroprog.errors import UserError
from aeroprog.settings import Horizon
from aeroprog.studies.part_removal.datasets.own import OwnParts
from aeroprog.studies.part_removal.problem import audit, snapshots, splits
from aeroprog.studies.part_removal.problem.fleet import NO_TAIL
from tests.studies.part_removal.made_up import (
    DAY,
    END,
    START,
    YEAR,
    hours_ahead,
    installations,
    read,
    said,
    utilisation,
)


def split_of(records):
    return splits.split(records, Horizon(length=12, unit="months"), paper=False, seed=0)


def test_a_revised_month_is_asked_about_and_never_added_unasked():
    months = utilisation()
    revised = months[months["month"] >= "2020-12"]
    both = pd.concat([months, revised.assign(hours=revised["hours"] / 2)], ignore_index=True)
    with pytest.raises(UserError, match=r"130 rows repeat.*dataset.repeated_months=last"):
        read(months=both)
    assert hours_ahead(read(months=both, repeated_months="last")).mean() == pytest.approx(1825)
    assert hours_ahead(read(months=both, repeated_months="sum")).mean() == pytest.approx(5475)


def test_a_log_by_day_adds_up():
    days = pd.DataFrame({"asset": "T-00", "month": pd.date_range("2020", END), "hours": 6.0})
    assert hours_ahead(read(months=days))["T-00"] == pytest.approx(6 * 365)


def test_an_absent_month_is_parked_and_a_blank_one_is_flown():
    months = utilisation()
    summer = months["month"].between("2021-06", "2021-08")
    months.loc[summer & (months["asset"] == "T-01"), "hours"] = np.nan
    months = months[~(summer & (months["asset"] == "T-00"))]
    records = read(months=months)
    assert hours_ahead(records).tolist() == pytest.approx([3650 - 920, *[3650] * 9])
    assert "3 absent months of 1 aircraft count as parked: T-00" in said(records)
    assert hours_ahead(read(months=months, missing_months="flown"))["T-00"] == pytest.approx(3650)


def test_a_month_that_every_aircraft_lacks_is_asked_about_if_it_matters():
    months = utilisation()
    old_hole = read(months=months[months["month"] != "2015-06-01"])
    assert "no row at all for 2015-06. They count as flown" in said(old_hole)
    months = months[months["month"].dt.month != 6]
    with pytest.raises(UserError, match="missing_months=parked if the fleet stood still"):
        read(months=months)
    assert hours_ahead(read(months=months, missing_months="flown")).mean() == pytest.approx(3650)
    assert hours_ahead(read(months=months, missing_months="parked")).mean() == pytest.approx(3350)


def test_an_aircraft_whose_months_stop_is_named_and_can_be_parked():
    months = utilisation()
    months = months[(months["asset"] != "T-00") | (months["month"] < "2020-06")]
    (warning,) = audit.record_warnings(read(months=months))
    assert "ends early, so they are taken to fly as before: T-00" in warning
    parked = read(months=months, missing_months="parked")
    assert hours_ahead(parked)["T-00"] == 0
    assert audit.record_warnings(parked) == []


@pytest.mark.parametrize(
    ("month", "hours"), [("2022-01-01", 20), ("2202-01-01", 150), ("2025-03-01", 150)]
)
def test_a_stray_month_is_no_flying_plan(month, hours):
    months = utilisation()
    months.loc[months["month"] >= "2020", "hours"] /= 2
    stray = pd.DataFrame({"asset": ["T-00"], "month": [pd.Timestamp(month)], "hours": [hours]})
    records = read(months=pd.concat([months, stray], ignore_index=True))
    assert hours_ahead(records).tolist() == pytest.approx([1825] * 10)


def test_one_aircrafts_plan_leaves_the_others_at_their_last_year():
    months = utilisation("2022-12")
    months.loc[months["month"].dt.year == 2021, "hours"] /= 2
    months = months[(months["month"] < END) | (months["asset"] == "T-00")]
    assert hours_ahead(read(months=months)).tolist() == pytest.approx([3645, *[1825] * 9])


def test_a_month_can_be_written_as_its_last_second():
    months = utilisation()
    ends = months["month"] + pd.offsets.MonthBegin() - pd.Timedelta(seconds=1)
    records = read(months=months.assign(month=ends.astype("str")))
    pd.testing.assert_frame_equal(
        records.tables["utilisation"], read(months=months).tables["utilisation"]
    )


def test_tails_match_across_spellings():
    months = utilisation()
    months.loc[months["asset"] == "T-03", "hours"] /= 2
    ahead = hours_ahead(read(months=months.assign(asset=months["asset"].str.replace("-", ""))))
    assert ahead[["T-02", "T-03"]].tolist() == pytest.approx([3650, 1825])


@pytest.mark.parametrize("lacking", [["installed"], ["installed", "asset"]])
@pytest.mark.parametrize("rate", [{"months": utilisation()}, {"hours_per_day": 10}])
def test_hours_give_back_the_installation_dates(lacking, rate):
    rows = installations()
    records = read(rows.drop(columns=lacking), **rate)
    assert records.tables["installations"]["installed"].tolist() == rows["installed"].tolist()
    assert (split_of(records).train.lives["cause"] != "").sum() > 200


def test_dating_skips_a_parked_month_and_fills_single_gaps():
    rows = installations()
    rows.loc[rows["serial"] == "last", "installed"] = pd.NaT
    months = utilisation()
    months.loc[months["month"] == "2021-11-01", "hours"] = 0
    assert read(rows, months).fleet().installations["installed"].iloc[-1] == END - 130 * DAY
    assert read(rows).fleet().installations["installed"].iloc[-1] == END - 100 * DAY


def test_the_papers_tables_forecast_without_installation_dates_or_tails_on_removals():
    rows = installations()
    rows["AC_AGE"] = (rows["removed"].fillna(rows["installed"]) - START) / DAY / 365.25
    rows = rows.rename(columns={"part_number": "PN", "serial": "SN", "hours": "SN_FH"})
    removed = rows["removed"].notna()
    tables = {
        "installed": rows[~removed].rename(columns={"installed": "DATE", "asset": "AC"}),
        "maintenance": rows[removed].rename(columns={"removed": "DATE"}),
    }
    records = OwnParts(hours_per_day=10).read(tables)
    found = records.tables["installations"].set_index("serial").loc[rows["SN"]]
    assert found["installed"].tolist() == rows["installed"].tolist()
    fitted_at = (rows["installed"] - START) / DAY / 365.25
    assert found["asset_age"].tolist() == pytest.approx(fitted_at.tolist())
    # Only the parts that stayed on have a tail, which a model must not learn.
    assert set(split_of(records).test["asset"]) == {NO_TAIL}


def test_hours_that_are_not_those_since_installation_stop_the_dating():
    rows = installations().drop(columns="installed")
    with pytest.raises(UserError, match="over 3 times as many parts"):
        read(rows.assign(hours=10 * rows["hours"]), utilisation())
    # Each serial is fitted twice, one life after the other, and its hours count from new.
    rows["serial"] = rows.index // 2
    rows["hours"] = rows.groupby("serial")["hours"].cumsum()
    with pytest.raises(UserError, match="most serials would have been fitted again before"):
        read(rows, utilisation())


def test_rows_without_dates_or_hours_stop_the_reading_if_they_are_most_removals():
    rows = installations()
    rows.loc[rows["removed"].notna(), ["installed", "hours"]] = np.nan
    with pytest.raises(UserError, match="most removed parts have no installation date"):
        read(rows)


@pytest.mark.parametrize("tails", [1, 2])
def test_a_tiny_fleet_holds_out_serials_for_validation(tails):
    split = split_of(read(installations(tails), records_start="2016-01-01"))
    train = split.train.lives
    validation = split.validation.lives
    assert len(validation) / (len(train) + len(validation)) == pytest.approx(1 / 7, abs=0.01)
    assert not set(train["serial"]) & set(validation["serial"])


def test_the_test_period_can_be_set():
    split = split_of(read(test_start="2020-06-01"))
    assert split.test["as_of"].unique().tolist() == [pd.Timestamp("2020-06-01")]
    assert split.train.lives["removed"].max() <= pd.Timestamp("2020-06-01")
    with pytest.raises(UserError, match="test_start must leave a horizon of 365 days"):
        split_of(read(test_start="2021-06-01"))


@pytest.mark.parametrize("column", ["installed", "removed"])
@pytest.mark.parametrize("typed", ["2022-04-10", "2024-03-01"])
def test_a_mistyped_year_is_rejected_with_its_line(column, typed):
    rows = installations()
    row = rows.index[rows["removed"].isna()][0]
    rows.loc[row, column] = pd.Timestamp(typed)
    records = read(rows)
    assert records.end == END
    (rejected,) = records.findings.rejected.itertuples()
    assert rejected.line == row + 2
    assert "far from all the others" in rejected.reason


def test_placeholder_dates_mean_in_service_or_unknown():
    rows = installations()
    faulty = rows.fillna({"removed": pd.Timestamp("1900-01-01")})
    faulty.loc[:4, "installed"] = pd.Timestamp("1970-01-01")
    found = read(faulty).tables["installations"]
    assert found["removed"].isna().sum() == 100
    assert found["installed"].tolist() == rows["installed"].tolist()


def test_the_records_end_with_the_removals_if_the_export_is_much_later():
    def end_with(exported, **settings):
        rows = installations().fillna({"removed": pd.Timestamp(exported)})
        return read(rows, still_installed=exported, **settings).fleet().end

    assert end_with("2023-03-01") == END
    assert end_with("2022-01-10") == pd.Timestamp("2022-01-10")
    assert end_with("2023-03-01", records_end="2023-03-01") == pd.Timestamp("2023-03-01")


def test_training_ends_with_the_removals_if_only_installations_go_on():
    rows = installations()
    rows["removed"] = rows["removed"].where(rows["removed"] < "2020")
    split = split_of(read(rows))
    assert split.fleet.end == rows["removed"].max()
    assert "training ends there too" in audit.audit(split).warnings[0]


@pytest.mark.parametrize("serial", [None, "N/A", "BATCH-7"])
def test_unserialised_parts_each_count_and_share_no_history(serial):
    rows = installations().assign(serial=serial)
    records = read(pd.concat([rows, rows], ignore_index=True))
    parts = snapshots.in_service(records.fleet(), END, "hours", YEAR)
    assert len(records.tables["installations"]) == 2 * len(rows)
    assert parts["serial"].nunique() == 200
    assert parts["earlier_removals"].max() == 0


def test_like_rows_are_separate_only_in_another_position():
    rows = installations().head(3)
    twice = pd.concat([rows, rows], ignore_index=True)
    assert len(read(twice.assign(POS_CD=list("LLLRRL"))).tables["installations"]) == 5
    assert len(read(twice.assign(work_order=range(6))).tables["installations"]) == 3


def test_impossible_hours_lose_their_cell_and_stop_if_they_are_most():
    rows = installations()
    minutes = rows.assign(hours=60 * rows["hours"])
    with pytest.raises(UserError, match="not minutes or the time since new"):
        read(minutes)
    assert split_of(read(minutes, ignored_columns=["hours"])).task.unit == "days"
    rows.loc[rows.index[rows["removed"].notna()][:2], "hours"] = [999_999, -999]
    records = read(rows)
    assert len(records.tables["installations"]) == len(rows)
    assert hours_ahead(records).tolist() == pytest.approx([3650] * 10)


def test_a_further_column_is_a_feature_only_if_named_and_is_still_checked():
    rows = installations()
    delivered = START - 700 * DAY * (3 + rows["asset"].str[-1].astype(int))
    rows["Hours At Fitting"] = 10 * (rows["installed"] - delivered) / DAY
    rows["aircraft_hours"] = 10 * (rows["removed"].fillna(END) - delivered) / DAY
    history = ["earlier_hours", "earlier_removals"]
    assert split_of(read(rows)).task.fitted_features == history
    assert "does not use these columns: weight, hours at fitting" in said(read(rows))
    named = read(rows, covariates=["hours_at_fitting", "aircraft_hours"])
    assert split_of(named).task.fitted_features == [*history, "hours_at_fitting"]


def test_a_covariate_must_exist_and_be_a_further_column(tmp_path):
    installations().to_csv(tmp_path / "installations.csv", index=False)
    with pytest.raises(UserError, match="names wieght, but the further columns are: weight"):
        OwnParts(path=str(tmp_path), covariates=["wieght"]).load()
    with pytest.raises(UserError, match="names hours, which is read in its own right"):
        read(covariates=["hours"])


def test_the_parts_table_is_matched_and_checked():
    def parts_of(**columns):
        tables = {"installations": installations(), "parts": pd.DataFrame(columns)}
        return OwnParts().read(tables).fleet().parts

    parts = parts_of(part_number=["p1", "Q"], on_hand=[3, None])
    assert parts["part_number"].tolist() == ["P-1", "Q"]
    assert parts[["on_hand", "price"]].fillna(-1).to_numpy().tolist() == [[3, -1], [-1, -1]]
    with pytest.raises(UserError, match="line 3: the part number already has a row"):
        parts_of(part_number=["P-1", "P-1"], price=[1, 2])
    with pytest.raises(UserError, match="line 2: turnaround_days is not above 0"):
        parts_of(part_number=["P-1"], turnaround_days=[0])


def written(pattern, in_service):
    rows = installations()
    return rows.assign(
        installed=rows["installed"].dt.strftime(pattern),
        removed=rows["removed"].dt.strftime(pattern).fillna(in_service),
    )


def in_service(records):
    return records.tables["installations"]["removed"].isna().sum()


@pytest.mark.parametrize(
    ("pattern", "placeholder"),
    [
        ("%d.%m.%Y", "31.12.9999"),
        ("%d.%m.%Y", "00.00.0000"),
        ("%m/%d/%Y", "1/0/1900"),
        ("%Y-%m-%d", "9999-12-31 23:59:59"),
    ],
)
def test_a_databases_placeholder_keeps_a_part_in_service(pattern, placeholder):
    assert in_service(read(written(pattern, placeholder), timezone="America/New_York")) == 100


def test_a_shared_removal_date_that_cannot_be_true_is_asked_about():
    rows = written("%d-%b-%y", "31-Dec-99")
    with pytest.raises(UserError, match="still_installed=1999-12-31"):
        read(rows)
    assert in_service(read(rows, still_installed="1999-12-31")) == 100
    with pytest.raises(UserError, match="blank='31-DEC-4712'"):
        read(written("%d-%b-%Y", "31-DEC-4712"))


def test_an_older_export_leaves_no_removed_part_in_service():
    rows = installations()
    older = rows[rows["installed"] < "2019"]
    older = older.assign(removed=older["removed"].where(older["removed"] < "2019"))
    records = read(pd.concat([older, rows], ignore_index=True))
    assert len(records.tables["installations"]) == len(rows)
    assert in_service(records) == 100


def test_equally_long_legs_all_count_and_totals_do_not():
    days = pd.date_range("2020", END)
    legs = pd.DataFrame({"asset": "T-00", "month": days.repeat(4), "hours": 1.5})
    legs["flight"] = legs.index % 4
    total = pd.DataFrame({"part_number": ["Total"], "hours": [9000.0]})
    records = read(pd.concat([installations(), total], ignore_index=True), legs)
    assert hours_ahead(records)["T-00"] == pytest.approx(6 * 365)
    assert records.findings.rejected["reason"].tolist() == ["is a row of totals"]


def test_the_serial_na_keeps_its_history_while_it_can_be_one_part():
    rows = installations()
    rows.loc[:1, "serial"] = "NA"
    assert (read(rows).tables["installations"]["serial"] == "NA").sum() == 2
    assert read(rows.assign(serial="NA")).tables["installations"]["serial"].is_unique


def test_a_code_in_a_covariate_is_blank_in_training(tmp_path):
    rows = installations()
    rows.loc[::10, "weight"] = -999
    rows["rating"] = 990 + rows.index % 20  # 999 is a true value here
    rows.to_csv(tmp_path / "installations.csv", index=False)
    records = OwnParts(path=str(tmp_path), covariates=["weight", "rating"]).load()
    blank = records.tables["installations"].isna()
    assert blank["weight"].tolist() == (rows["weight"] == -999).tolist()
    assert not blank["rating"].any()
