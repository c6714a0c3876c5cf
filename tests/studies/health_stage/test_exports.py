"""Faults of real series: hindsight, counters that restart, and data unlike that of training."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from aeroprog.errors import UserError
from aeroprog.settings import Horizon
from aeroprog.studies.health_stage.datasets.own_series import OwnSeries
from aeroprog.studies.health_stage.datasets.public import Cmapss, HustCells
from aeroprog.studies.health_stage.models.class_frequencies import ClassFrequencies
from aeroprog.studies.health_stage.problem.features import FeatureSettings
from aeroprog.studies.health_stage.study import HealthStage

START = pd.Timestamp("2015-01-01")
DAYS = Horizon(length=20, unit="days", stages=7)
CYCLES = Horizon(length=20, unit="cycles", stages=7)


def study(horizon=DAYS):
    return HealthStage(seed=0, protocol="forecast", horizon=horizon)


def read(tables, **settings):
    return OwnSeries(features=FeatureSettings(acd=False), **settings).read(tables)


def engines(count=24):
    """One life each, in cycles. `life` is its length, for a test to use and drop."""
    rng = np.random.default_rng(0)
    lengths = rng.integers(100, 300, count)
    lengths[8] = lengths[0]  # these two make like rows in the removals of one aircraft
    names = [f"E{number:02}" for number in range(count)]
    series = pd.DataFrame({"asset": np.repeat(names, lengths), "life": np.repeat(lengths, lengths)})
    series["time"] = series.groupby("asset").cumcount() + 1
    series["wear"] = 40 * np.exp((series["time"] - series["life"]) / 50)
    series["wear"] += rng.normal(size=len(series))
    removals = pd.DataFrame({"asset": names, "time": lengths, "component": "engine"})
    return series, removals


def fleet():
    """Twelve tails for 1,500 days. The temperature rises before each removal."""
    rng = np.random.default_rng(0)
    day = np.arange(0, 1500, 5)
    series = []
    removals = []
    for tail in (f"T{number:02}" for number in range(12)):
        ends = rng.uniform(100, 300, 20).cumsum()
        wear = 20 * np.exp((day - ends[np.searchsorted(ends, day)]) / 40)
        heat = (200 + wear + rng.normal(0, 4, len(day))).round(1)
        times = START + pd.to_timedelta(day + 0.5, "D")
        series.append(pd.DataFrame({"asset": tail, "time": times, "oil_heat": heat}))
        times = (START + pd.to_timedelta(ends[ends < day[-1]], "D")).round("s")
        removals.append(pd.DataFrame({"asset": tail, "time": times, "component": "valve"}))
    return {
        "series": pd.concat(series, ignore_index=True),
        "removals": pd.concat(removals, ignore_index=True),
    }


@pytest.fixture(scope="module", params=["with norms", "with scalers alone"])
def fitted(request):
    fitted = study().fit(ClassFrequencies(), study().prepare(study().split(read(fleet()))))
    return fitted if request.param == "with norms" else replace(fitted, norms=None)


def statuses(fitted, tables, **settings):
    answer = study().forecast(fitted, read(tables, **settings), None).frame()
    return answer.set_index("asset")["status"].sort_index()


def with_heat(heat):
    tables = fleet()
    return tables | {"series": tables["series"].assign(oil_heat=heat(tables["series"]))}


def test_columns_worked_out_from_the_removal_are_left_out_and_measurements_stay():
    series, removals = engines()
    left = series["life"] - series["time"]
    rate = series["asset"].str[1:].astype(int) / 10 + 1
    leaks = {
        "rul": left,
        "capped": left.clip(upper=125),
        "label": (left <= 30).astype(int),
        "hours_left": left * rate,
        "share_used": series["time"] / series["life"],
    }
    honest = {"hours_flown": series["time"] * rate, "age": series["time"], "thrust_rating": rate}
    tables = {"series": series.assign(**leaks, **honest), "removals": removals}
    split = study(CYCLES).split(read(tables))
    assert set(split.hindsight) == {"life", *leaks}
    assert set(study(CYCLES).prepare(split).features.names) == {"wear", *honest}
    assert "rul, capped" in " ".join(study(CYCLES).audit(split).warnings)
    assert "rul" not in study(CYCLES).split(read(tables, trusted_indicators=["RUL"])).hindsight


def test_a_counter_that_restarts_is_asked_for_and_then_gives_each_life():
    series, removals = engines()
    apart = study(CYCLES).split(read({"series": series, "removals": removals}))

    def on_eight_aircraft(table):
        return table.assign(asset="A" + (table["asset"].str[1:].astype(int) % 8).astype(str))

    tables = {"series": on_eight_aircraft(series), "removals": on_eight_aircraft(removals)}
    shuffled = tables["series"].sample(frac=1, random_state=0)
    for rows in (tables["series"], shuffled, shuffled.head(400).sort_index()):
        with pytest.raises(UserError, match="repeated_times=restart"):
            read(tables | {"series": rows})
    with pytest.raises(UserError, match="do not fit"):
        read(tables | {"series": shuffled}, repeated_times="restart")
    records = read(tables, repeated_times="restart")
    lengths, removed = apart.units.lives(records, apart.stages).lengths()
    assert removed.all()
    assert sorted(lengths) == pytest.approx(sorted(removals["time"]), abs=1)


def test_two_positions_are_not_averaged_unasked_but_two_readings_are():
    series, removals = engines()
    twice = pd.concat([series, series.assign(wear=series["wear"] + 2)], ignore_index=True)
    averaged = read({"series": twice, "removals": removals}).tables["indicators"]
    np.testing.assert_allclose(averaged["wear"], series["wear"] + 1)
    sided = {"series": twice.assign(side=np.repeat(["L", "R"], len(series))), "removals": removals}
    with pytest.raises(UserError, match="differ in the column 'side'"):
        read(sided)
    assert len(read(sided, repeated_times="average").tables["readings"]) == len(series)


@pytest.mark.parametrize(("zero", "unit"), [("1899-12-30", "1D"), ("1970-01-01", "1s")])
def test_excel_serials_and_unix_times_are_dates_if_the_stages_are_days(zero, unit):
    dated = fleet()
    numbered = {
        name: table.assign(time=(table["time"] - pd.Timestamp(zero)) / pd.Timedelta(unit))
        for name, table in dated.items()
    }
    expected = read(dated).tables["readings"]
    for records in (read(numbered, horizon=DAYS), read(dated | {"series": numbered["series"]})):
        pd.testing.assert_frame_equal(records.tables["readings"], expected)
    assert read(numbered, horizon=CYCLES).end is None


def test_odd_dates_reasons_and_spellings_leave_the_lives_as_they_are():
    clean = fleet()
    planned = clean["removals"].index % 3 == 0
    clean["removals"]["reason"] = np.where(planned, "scheduled", "unscheduled")
    strays = clean["series"][:2].assign(time=pd.to_datetime(["1900-01-01", "2025-06-01"]))
    odd = {
        "series": pd.concat([strays, clean["series"]], ignore_index=True),
        "removals": clean["removals"].assign(
            reason=np.where(planned, "Sched.", "UNSCHED"),
            asset=clean["removals"]["asset"].str.replace("T", "T-"),
        ),
    }
    assert read(odd).findings.rejected["line"].tolist() == [2, 3]
    lives = [study().split(read(tables)).train.rows for tables in (odd, clean)]
    pd.testing.assert_frame_equal(*lives)


def test_other_units_stop_predict(fitted):
    with pytest.raises(UserError, match=r"oil_heat runs from 3\d\d.* in training"):
        statuses(fitted, with_heat(lambda series: series["oil_heat"] * 1.8 + 32))


def test_one_unit_in_other_units_is_unknown_and_a_worn_one_is_not(fitted):
    def heat(series):
        fahrenheit = (series["oil_heat"] * 0.8 + 32) * (series["asset"] == "T00")
        worn = series["asset"].isin(["T01", "T02"]) * 300 * np.exp((series.index % 300 - 299) / 1.5)
        return series["oil_heat"] + fahrenheit + worn

    tables = with_heat(heat)
    tables["removals"] = tables["removals"].query("time < '2019-01-01'")
    status = statuses(fitted, tables)
    assert "far outside the training range" in status.pop("T00")
    assert (status == "ok").all()


def test_a_sentinel_stops_predict_and_training_until_it_is_named(fitted):
    tables = with_heat(lambda series: series["oil_heat"].mask(series.index % 10 == 3, -999))
    with pytest.raises(UserError, match=r"dataset\.missing_values=\[-999\]"):
        statuses(fitted, tables)
    with pytest.raises(UserError, match=r"dataset\.missing_values=\[-999\]"):
        study().prepare(study().split(read(tables)))
    assert statuses(fitted, tables, missing_values=[-999]).equals(statuses(fitted, fleet()))
    once = with_heat(lambda series: series["oil_heat"].mask(series.index == 299, -999))
    assert statuses(fitted, once)["T00"] == "unknown: oil_heat holds -999, which is no measurement"


def test_missing_removals_stop_predict_unless_the_user_vouches_for_them(fitted):
    tables = fleet()
    early = tables | {"removals": tables["removals"].query("time < '2018-01-01'")}
    with pytest.raises(UserError, match="removals end on 2017-12"):
        statuses(fitted, early)
    assert (statuses(fitted, early, records_end="2019-02-04") == "ok").all()
    if fitted.norms:
        with pytest.raises(UserError, match="no removal for 1,495 days"):
            statuses(fitted, tables | {"removals": tables["removals"][:0]})


def test_a_reading_on_the_day_of_a_date_only_removal_may_be_the_old_parts(fitted):
    tables = fleet()
    today = pd.DataFrame({"asset": ["T03"], "time": START + pd.Timedelta(days=1495)})
    tables["removals"] = pd.concat([tables["removals"], today.assign(component="valve")])
    assert "no time of day" in statuses(fitted, tables)["T03"]


def test_columns_and_tails_may_be_spelled_otherwise_at_predict(fitted):
    tables = {
        name: table.assign(asset=table["asset"].str.replace("T", "T-")).rename(
            columns={"oil_heat": "Oil Heat"}
        )
        for name, table in fleet().items()
    }
    answer = study().forecast(fitted, read(tables), None).frame()
    assert (answer["status"] == "ok").all()
    assert not answer["new_asset"].any()


def test_nasas_own_spacing_is_accepted_and_other_numbers_are_not(public, tmp_path):
    folder = tmp_path / "cmapss"
    folder.mkdir()
    for path in public("cmapss").glob("*_FD001.txt"):
        (folder / path.name).write_text(path.read_text().replace("\n", "  \n"))
    dataset = Cmapss(data_dir=str(tmp_path), subset="FD001")
    assert len(dataset.source()["removals"]) == 200
    (folder / "RUL_FD001.txt").write_text("1\n" * 100)
    with pytest.raises(UserError, match="not the published file"):
        dataset.files()


def test_hust_is_tested_on_twenty_cells_and_its_capacity_is_a_measurement(public):
    dataset = HustCells(data_dir=str(public("hust_cells").parent))
    split = study(replace(CYCLES, length=200)).split(dataset.load())
    assert split.history.rows["asset"].nunique() == 20
    assert split.train.rows["asset"].nunique() + split.validation.rows["asset"].nunique() == 57
    assert len(split.train.indicators.columns) == 17


def test_training_ends_with_the_removals_unless_the_user_vouches_for_later_time(tmp_path):
    tables = fleet()
    tables["removals"] = tables["removals"].query("time < '2018-01-01'")
    for name, table in tables.items():
        table.to_csv(tmp_path / f"{name}.csv", index=False)
    records = OwnSeries(path=str(tmp_path)).load()
    assert records.end.date() == tables["removals"]["time"].max().date()
    assert records.tables["readings"]["time"].max() <= records.end
    assert "dataset.records_end=2019-02-04" in records.findings.warnings[-1]
    assert OwnSeries(path=str(tmp_path), records_end="2019-02-04").load().end.year == 2019
