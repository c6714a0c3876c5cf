"""What real recorders and exports do to a flight, and the right fill for each."""

import numpy as np
import pandas as pd
import pytest

import aeroprog
from aeroprog.errors import UserError
from aeroprog.studies.upsampling.datasets.copies import find_copies
from aeroprog.studies.upsampling.datasets.own import OwnSignals
from aeroprog.studies.upsampling.fitted import learns

CHANNELS = ["roll", "load", "track", "flap", "gear"]
QUICK = ["model=auto", "model.candidates=[linear,cubic,cross_channel]", "trainer=smoke"]


def flight(seed, rate=10):
    rng = np.random.default_rng(seed)
    time = np.arange(60 * rate + 1) / rate
    phase = rng.uniform(0, 6, 3)
    return pd.DataFrame(
        {
            "time": time,
            "roll": 20 * np.sin(time + phase[0]) + rng.normal(0, 0.01, len(time)),
            "load": 1 + 0.1 * np.sin(4 * time + phase[1]) + rng.normal(0, 1e-4, len(time)),
            "track": (7 * time + 10 * np.sin(time / 3 + phase[2]) + 180) % 360 - 180,
            "flap": np.interp(time, [20, 23], [0, 15]),
            "gear": 1.0 * (time > rng.uniform(20, 40)),
        }
    )


TRUTH = flight(99)
SLOW = TRUTH.iloc[::4]


def train(run, folder, count):
    for seed in range(count):
        flight(seed).to_csv(folder / f"{seed:02}.csv", index=False)
    (folder / "about.txt").write_text("Exported for the trial.\nAsk Sam, or Kim.\n")
    return run("bilstm_sorties", "dataset=own_signals", f"dataset.path={folder}", *QUICK)


@pytest.fixture(scope="module")
def outcome(run, tmp_path_factory):
    return train(run, tmp_path_factory.mktemp("fast"), 20)


@pytest.fixture(scope="module")
def model(outcome):
    return aeroprog.load(outcome.folder)


def answer(model, source):
    """The filled flights, their lines on the page, and the findings."""
    records = model.dataset.read(source)
    forecast = model.study.forecast(model.fitted, records, None)
    return dict(forecast.tables()), forecast.summaries, records.findings


def staggered():
    table = TRUTH.copy()
    for tick, channel in enumerate(CHANNELS):
        table.loc[table.index % 4 != tick % 4, channel] = np.nan
    return table


FORMS = {
    "aligned": SLOW,
    "staggered": staggered(),
    "dropouts": SLOW.assign(load=SLOW.load.mask(SLOW.index.isin([100, 360]), -3.375)),
    "rollover": SLOW.assign(time=SLOW.time % 25.5),
    "repeated": SLOW.reindex(TRUTH.index).ffill().assign(time=TRUTH.time),
}


@pytest.mark.parametrize("form", FORMS)
def test_each_form_of_a_slow_flight_gives_the_true_one(model, form):
    filled = model.predict({"a": FORMS[form]})
    np.testing.assert_allclose(filled.time, TRUTH.time, atol=1e-6)
    assert filled[CHANNELS].notna().mean().min() > 0.99
    error = (filled[CHANNELS] - TRUTH[CHANNELS]).abs()
    assert np.minimum(error.track, 360 - error.track).max() < 0.5
    assert filled.track.abs().max() <= 180
    assert error["roll"].max() < 0.5
    assert filled.load.dropna().between(0.85, 1.15).all()
    assert set(filled.gear.dropna()) == {0, 1}
    assert (error.gear > 0).sum() <= 3


def test_only_continuous_channels_and_angles_are_in_the_headline(outcome):
    ratios = [outcome.metrics[f"test/mse_vs_linear/{name}"] for name in CHANNELS[:4]]
    expected = np.exp(np.log(np.maximum(ratios, 1e-4)).mean())
    assert outcome.metrics["test/mse_vs_linear"] == pytest.approx(expected)
    assert outcome.metrics["test/rmse/track"] < 0.1
    assert set(outcome.predictions().query("channel == 'gear'").estimate) == {0, 1}


@pytest.mark.parametrize(
    ("slow", "warning"),
    [
        (SLOW, None),
        (flight(99, rate=13).iloc[::4], "Not validated"),
        (staggered(), "Not validated"),
        (SLOW.assign(load=SLOW.load * 9.81), "load (in a). Check the units"),
        (SLOW.assign(track=np.radians(SLOW.track)), "track (in a). Check the units"),
    ],
)
def test_a_learned_fill_is_used_only_on_flights_like_those_that_validated_it(model, slow, warning):
    _, (summary,), findings = answer(model, {"a": slow})
    assert summary.learned == (warning is None)
    assert [warning in text for text in findings.warnings] == ([True] if warning else [])


def test_the_saved_model_has_learnt_from_the_test_flights_too(outcome, model):
    tested = outcome.predictions().query("flight == '19' and channel == 'load'")
    filled = model.predict({"19": flight(19).iloc[::4]}).query("load_filled")
    assert not np.allclose(filled.load, tested.estimate, rtol=1e-9)
    assert np.abs(filled.load.to_numpy() - tested.truth).max() < 0.01


def test_one_validation_flight_cannot_show_that_learning_helps(run, tmp_path):
    assert not learns(aeroprog.load(train(run, tmp_path, 7).folder).fitted.model)


def test_the_answer_keeps_the_users_columns_and_their_names(model):
    slow = SLOW.rename(columns={"time": "Elapsed seconds"}).assign(tail="G-ABCD", fuel=-SLOW.time)
    filled = model.predict({"a": slow})
    assert list(filled) == ["flight", *slow, *(f"{name}_filled" for name in CHANNELS)]
    recorded = filled[~filled.roll_filled]
    np.testing.assert_array_equal(recorded[list(slow)], slow)
    assert filled.fuel[filled.roll_filled].isna().all()


def test_a_bad_flight_is_named_and_the_others_are_filled(model, tmp_path):
    folder = tmp_path / "slow"
    folder.mkdir()
    long_name = "Полёт" * 11
    SLOW.to_csv(folder / f"{long_name}.csv", index=False)
    (folder / "empty.csv").touch()
    (folder / "damaged.parquet").write_bytes(b"PAR1")
    (folder / "readme.txt").write_text("Time, and what it does\n")
    paths, findings = model.write(folder, tmp_path / "out")
    assert paths[0].name == f"{long_name}.csv"
    assert len(pd.read_csv(paths[0])) == len(TRUTH)
    assert list(findings.rejected.file) == ["damaged.parquet", "empty.csv"]
    assert "readme.txt" in findings.notes[0]
    (folder / f"{long_name}.csv").unlink()
    with pytest.raises(UserError, match=r"damaged\.parquet cannot be read"):
        model.predict(folder)


def test_copies_of_a_flight_count_once():
    flights = {f"f{seed}": flight(seed) for seed in range(4)}
    flights["later"] = flights["f1"].assign(time=TRUTH.time + 1000).iloc[50:, ::-1]
    flights["twin"] = flights["f2"]
    records = OwnSignals().read(flights)
    records.read_all()
    assert list(records.flights) == ["f0", "f1", "f2", "f3"]
    assert "copy of f1" in records.findings.rejected.reason[0]
    switches = {name: table[["gear"]] for name, table in records.flights.items()}
    assert find_copies(switches) == {}


def test_a_real_airliners_flight(run, public):
    own = ["dataset=own_signals", f"dataset.path={public('dashlink')}", "model=cubic"]
    rows = run("bilstm_sorties", *own, "dataset.channels=[VRTG,TH,WOW]").predictions()
    load, heading, wheels = (rows[rows.channel == name] for name in ("VRTG", "TH", "WOW"))
    assert load.estimate.between(0.7, 1.3).all()
    assert np.sqrt(((heading.estimate - heading.truth) ** 2).mean()) < 5
    assert set(wheels.estimate) == {0, 1}


def test_nanobench_is_tested_on_several_manoeuvres(run, public):
    public("nanobench")
    outcome = run("bilstm_sorties", "dataset=nanobench", "model=quadratic")
    assert outcome.predictions().flight.str.split("_").str[1].nunique() >= 3
    assert outcome.metrics["test/mse_vs_linear/vz"] < 1
