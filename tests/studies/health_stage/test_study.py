from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from aeroprog.errors import UserError
from aeroprog.reporting import plots
from aeroprog.reporting.page import write_page
from aeroprog.saving.reader import load
from aeroprog.saving.writer import save
from aeroprog.settings import Horizon, Schedule
from aeroprog.studies.health_stage.datasets.own_flights import SimulatedB737
from aeroprog.studies.health_stage.datasets.own_series import OwnSeries
from aeroprog.studies.health_stage.datasets.public import Cmapss
from aeroprog.studies.health_stage.models.class_frequencies import ClassFrequencies
from aeroprog.studies.health_stage.models.life_mixture import LifeMixtureModel
from aeroprog.studies.health_stage.models.multiclass_gru import MulticlassGru
from aeroprog.studies.health_stage.models.stage_boosting import GradientBoosting
from aeroprog.studies.health_stage.problem.features import FeatureSettings
from aeroprog.studies.health_stage.problem.splits import Units, split
from aeroprog.studies.health_stage.problem.stages import Stages
from aeroprog.studies.health_stage.study import HealthStage

START = pd.Timestamp("2020-01-01")
DAY = pd.Timedelta(days=1)
SCHEDULE = Schedule(epochs=4, batch_size=16, learning_rate=0.02, one_cycle=True)
GRU = MulticlassGru(seed=0, trainer=SCHEDULE, window=10, hidden_size=16, layers=2, dropout=0.1)
MODELS = {
    "gru": GRU,
    "binary": replace(GRU, binary=True),
    "boosting": GradientBoosting(seed=0, spans=[3], trees=30, leaves=8, learning_rate=0.2),
    "mixture": LifeMixtureModel(
        seed=0,
        trainer=replace(SCHEDULE, batch_size=128),
        spans=[3],
        indices=3,
        hidden_size=16,
        components=2,
        members=2,
    ),
}
DATASET = OwnSeries(records_end="2021-08-22", features=FeatureSettings(select=2, acd_window=20))


def study(protocol="forecast", unit="days"):
    return HealthStage(seed=0, protocol=protocol, horizon=Horizon(length=10, unit=unit, stages=7))


def fleet(signal, assets=10):
    """Memoryless lives of 100 days. `wear` rises over the last 70; the others are noise."""
    rng = np.random.default_rng(0)
    day = np.arange(0, 600, 2)
    series = []
    removals = []
    for asset in (f"T{k:02}" for k in range(assets)):
        ends = np.ceil(rng.exponential(100, 40)).cumsum()
        wear = (70 - (ends[np.searchsorted(ends, day, "right")] - day)).clip(0) / 10
        values = pd.DataFrame(rng.normal(size=(len(day), 3)), columns=["wear", "hum", "hiss"])
        values["wear"] += signal * wear
        series.append(values.assign(asset=asset, time=START + day * DAY))
        removals.append(pd.DataFrame({"asset": asset, "time": START + ends[ends < 600] * DAY}))
    return {
        "series": pd.concat(series, ignore_index=True),
        "removals": pd.concat(removals, ignore_index=True).assign(component="valve"),
    }


def run(tables, model, task=None):
    task = task or study()
    data = task.prepare(task.split(DATASET.read(tables)))
    fitted = task.fit(model, data)
    return fitted, task.predict_test(fitted, data), data


def answer(fitted, tables, as_of=None):
    return study().forecast(fitted, DATASET.read(tables), as_of).frame().set_index("asset")


@pytest.fixture(scope="module")
def trained():
    return run(fleet(2), GRU)


@pytest.mark.parametrize("model", MODELS)
def test_every_model_finds_an_easy_signal_and_can_be_saved(model, tmp_path):
    fitted, predictions, data = run(fleet(2), MODELS[model])
    assert study().metrics(predictions)["last_stage_auc"] > 0.85
    np.testing.assert_allclose(predictions.filter(like="p_").sum(axis=1), 1)
    save(fitted, tmp_path)
    pd.testing.assert_frame_equal(study().predict_test(load(tmp_path), data), predictions)


def test_the_forest_ranks_the_wear_first(trained):
    importance = trained[0].features.importance
    assert max(importance, key=importance.get) == "wear"


def test_on_noise_only_the_papers_protocol_has_skill():
    tables = fleet(0, assets=60)
    forecast, paper = (
        study().metrics(run(tables, GRU, study(p))[1]) for p in ("forecast", "paper")
    )
    assert forecast["macro_auc"] == pytest.approx(0.5, abs=0.04)
    assert paper["last_stage_auc"] > 0.6


def test_rows_near_the_end_of_the_records_are_not_scored(trained):
    _, predictions, data = trained
    late = predictions["time"] > data.split.records.end - 60 * DAY
    assert predictions["stage"].isna().tolist() == late.tolist()


def test_stale_or_missing_data_is_unknown_and_a_new_asset_is_marked(trained):
    tables = fleet(2)
    series = tables["series"]
    late = series["time"] > START + 550 * DAY
    series.loc[late & (series["asset"] == "T01"), "wear"] = np.nan
    series.loc[series["asset"] == "T04", "asset"] = "NEW"
    tables["series"] = series[~(late & (series["asset"] == "T00"))]
    early = tables["removals"].query("time < '2021-05-01'")
    fitted_today = pd.DataFrame({"asset": ["T02"], "time": START + 599 * DAY, "component": "valve"})
    tables["removals"] = pd.concat([early, fitted_today])
    table = answer(trained[0], tables)
    unknown = table[table["status"] != "ok"]
    assert unknown["status"].to_dict() == {
        "T00": "unknown: no recent reading",
        "T01": "unknown: no recent value of wear",
        "T02": "unknown: no reading since maintenance",
        "T04": "unknown: no readings",
    }
    assert unknown[["stage", "expected_life", "p_0"]].isna().all(axis=None)
    assert table.index[table["new_asset"]].tolist() == ["NEW"]


def test_a_longer_maintenance_log_does_not_move_the_test_period_off_the_readings():
    tables = fleet(2)
    months = pd.date_range("2012-01-01", "2026-01-01", freq="MS")
    far = pd.DataFrame({"asset": "T00", "time": months, "component": "valve"})
    records = OwnSeries().read(tables | {"removals": pd.concat([tables["removals"], far])})
    # 70% of the way from a stage before day 0 to a stage after day 598.
    assert (
        split(records, Stages(length=10, count=7, unit="days", cap=60)).test_start
        == START + 422 * DAY
    )


def test_a_log_that_starts_long_after_the_readings_is_reported():
    tables = fleet(2)
    late = tables["removals"].query("time > '2020-10-01'")
    whole, cut = (
        " ".join(study().audit(study().split(DATASET.read(t))).warnings)
        for t in (tables, tables | {"removals": late})
    )
    assert "count as healthy" not in whole
    assert f"dataset.records_start={late['time'].min():%Y-%m-%d}" in cut


def test_a_condition_is_known_in_any_case_and_a_new_one_is_named():
    tables = fleet(2)

    def flown(condition):
        return tables | {"series": tables["series"].assign(condition=condition)}

    fitted = run(flown("Cruise"), MODELS["boosting"])[0]
    pd.testing.assert_frame_equal(answer(fitted, flown("CRUISE")), answer(fitted, flown("Cruise")))
    assert answer(fitted, flown("climb")).loc["T00", "status"].endswith("seen in training")


def test_a_side_matters_only_to_recordings_and_only_for_the_chosen_components():
    log = pd.DataFrame({"asset": "T00", "time": START, "side": ["L/H", "#2", "APU"]})
    tables = fleet(2) | {"removals": log.assign(component=["valve", "valve", "starter"])}
    records = DATASET.read(tables)
    assert len(records.tables["removals"]) == 3
    assert "ends a life: starter, valve" in " ".join(records.findings.notes)
    flights = SimulatedB737(
        seed=0, signal=1, aircraft=1, years=2, flights=20, cruise_minutes=3, components=["valve"]
    )
    reader = flights._flights_reader(tables)
    assert flights._removals(reader)["side"].tolist() == ["left", "right"]
    assert reader.findings.rejected.empty


def test_too_many_readings_are_refused(monkeypatch):
    monkeypatch.setattr("aeroprog.studies.health_stage.datasets.records.MAX_READINGS", 2999)
    with pytest.raises(UserError, match="3,000 rows, over the limit of 2,999"):
        DATASET.read(fleet(2))


def test_the_report_and_the_answer_have_their_figures(trained, tmp_path):
    fitted, predictions, data = trained
    with plots.style():
        write_page(
            tmp_path / "a.html", "", [], study().report(fitted, data, predictions, {}), tmp_path
        )
        page = study().forecast(fitted, data.split.records, None).sections()
    drawn = {"confusion_matrix", "roc_and_precision_recall", "risk_plots", "indicators", "weibull"}
    assert {path.stem for path in tmp_path.glob("*.png")} == drawn
    plotted = [ax.get_title("left") for ax in page[-1].parts[-1].axes]
    assert plotted == page[-2].parts[-1]["unit"].head(8).tolist()


def test_each_side_is_a_unit_whose_indicator_is_its_own_minus_the_other():
    records = SimulatedB737(
        seed=0, signal=1, aircraft=1, years=2, flights=20, cruise_minutes=3
    ).load()
    stages = Stages(length=50, count=7, unit="days", cap=300)
    means = records.tables["indicators"]
    left = means["left flow climb"]
    right = means["right flow climb"]
    for difference, expected in [(True, [left - right, right - left]), (False, [left, right])]:
        lives = Units(by_side=True, difference=difference).lives(records, stages)
        np.testing.assert_allclose(lives.indicators["flow climb"], pd.concat(expected))
    assert len(Units(by_side=False, difference=True).lives(records, stages).rows) == len(means)


def test_cmapss_is_scaled_by_condition_and_tested_on_nasas_split(tmp_path):
    folder = tmp_path / "cmapss"
    folder.mkdir()
    cycle = np.tile(np.arange(1, 81), 5)
    engine = np.repeat(np.arange(1, 6), 80)
    altitude = np.where(cycle % 2, 0.002, 41.998)
    table = np.column_stack([engine, cycle, *[altitude] * 3, *[cycle + 100 * altitude] * 21])
    for name, values in {"train": table, "test": table[:160], "RUL": [5, 130]}.items():
        np.savetxt(folder / f"{name}_FD004.txt", values)
    task = study(unit="cycles")
    settings = FeatureSettings(acd=False, select=None)
    data = task.prepare(
        task.split(Cmapss(data_dir=str(tmp_path), subset="FD004", features=settings).load())
    )
    assert np.corrcoef(data.train.values[:, 0], data.train.rows["time"])[0, 1] > 0.99
    last = task.predict_test(task.fit(ClassFrequencies(), data), data).groupby("asset").last()
    assert last[["stage", "remaining_life"]].to_numpy().tolist() == [[6, 5], [0, 125]]
    with pytest.raises(UserError, match=r"data\.nasa\.gov"):
        Cmapss(data_dir=str(tmp_path), subset="FD003").load()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda t: t | {"removals": t["removals"].assign(reason="Scheduled")}, "No unscheduled"),
        (lambda t: t | {"series": t["series"].query("asset == 'T00'")}, "Two or more assets"),
        (lambda t: t | {"removals": t["removals"].assign(time=5)}, "as dates, or as cycles"),
        (lambda t: t | {"series": t["series"][["asset", "time"]]}, "needs a numeric column"),
    ],
)
def test_unusable_records_are_refused_with_the_reason(change, message):
    with pytest.raises(UserError, match=message):
        study().prepare(study().split(DATASET.read(change(fleet(2)))))
