import numpy as np
import pandas as pd
import pytest
import pytorch_lightning as pl
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from aeroprog.config.composer import Composer
from aeroprog.runs.build import build_model
from aeroprog.studies.upsampling.datasets.own import OwnSignals
from aeroprog.studies.upsampling.datasets.simulator import SimulatedSorties
from aeroprog.studies.upsampling.models.batches import HardExamples
from aeroprog.studies.upsampling.models.lstm import StackedLSTM
from aeroprog.studies.upsampling.problem.features import windows
from aeroprog.studies.upsampling.results.metrics import channel_scores
from aeroprog.studies.upsampling.results.predictions import table
from aeroprog.studies.upsampling.study import Upsampling

STUDY = Upsampling(protocol="forecast")
SMALL_LSTM = ["model.units=8", "model.layers=2", "model.window=32", "trainer=smoke"]
SHORT = ["trainer.epochs=2"]
METHODS = {
    **{name: [] for name in ("forward_fill", "linear", "quadratic", "cubic", "knn")},
    **{"lstm": SMALL_LSTM, "bilstm": SMALL_LSTM, "cross_channel": SHORT},
}
COMPOSER = Composer()


def model(name, *overrides):
    job = COMPOSER.job(["+experiment=bilstm_sorties", f"model={name}", *METHODS[name], *overrides])
    return build_model(job.settings)


def prepared(flights, **dataset):
    records = OwnSignals(**dataset).read({f"f{n:02}": flight for n, flight in enumerate(flights)})
    records.flights = {name: recording.signals for name, recording in records.stream(None)}
    return STUDY.split(records)


def restored(name, data):
    return STUDY.predict_test(STUDY.fit(model(name), data), data)


def rough_flight(rng, rows=400):
    """Jitter, blanks, a long gap, a half-rate channel and a constant one."""
    time = (np.arange(rows) + rng.uniform(-0.2, 0.2, rows)) / 10 + 30 * (np.arange(rows) >= 200)
    flight = pd.DataFrame({"time": time, "a": np.sin(time), "b": np.cos(3 * time), "still": 7.0})
    flight["slow"] = np.sin(time / 2)
    flight.loc[1::2, "slow"] = np.nan
    flight.loc[rng.integers(rows, size=8), "b"] = np.nan
    return flight


@pytest.fixture(scope="module")
def noise():
    return STUDY.split(SimulatedSorties(sorties=14, seconds=40, signal=0).load())


@pytest.fixture(scope="module")
def rough():
    rng = np.random.default_rng(0)
    return prepared([rough_flight(rng) for _ in range(7)])


@pytest.mark.parametrize("name", METHODS)
def test_no_method_has_skill_on_white_noise(name, noise):
    assert channel_scores(restored(name, noise)).r2.max() < 0.01


@pytest.mark.parametrize("name", METHODS)
def test_known_samples_stay_exact_and_long_gaps_stay_empty(name, rough):
    method = model(name).fit(rough)
    sparse, _ = rough.layout.thin(next(iter(rough.test.values())))
    for packet, filled in zip(sparse.packets, method.fill(sparse), strict=True):
        known = ~np.isnan(packet.values)
        assert (filled[known] == packet.values[known]).all()
        assert (np.isnan(filled) == np.isnan(packet.linear)).all()
        assert np.isnan(filled[(packet.time > 19.65) & (packet.time < 21)]).all()
        assert (~known & ~np.isnan(filled)).mean() > 0.6


@pytest.mark.parametrize(("name", "degree"), [("linear", 1), ("quadratic", 2), ("cubic", 3)])
@pytest.mark.parametrize("factor", [2, 4, 7])
def test_a_spline_is_exact_up_to_its_degree_on_jittered_times(name, degree, factor):
    time = np.arange(100) + np.random.default_rng(0).uniform(-0.3, 0.3, 100)
    flight = pd.DataFrame({"time": time, "own": (time / 50 - 1) ** degree})
    flight["higher"] = (time / 50 - 1) ** (degree + 1)
    errors = channel_scores(restored(name, prepared([flight] * 3, factor=factor))).rmse
    assert errors["own"] < 1e-12
    assert errors["higher"] > 1e-8


def test_forward_fill_and_neighbours_give_hand_computed_values():
    time, values, wanted = np.array([0.0, 4, 8]), np.array([10.0, 20, 50]), np.array([1.0, 7])
    assert model("forward_fill").interpolate(time, values, wanted).tolist() == [10, 20]
    for clock in (0, 1.7e9):
        two = model("knn", "model.k=2").interpolate(time + clock, values, wanted + clock)
        assert two == pytest.approx([(10 + 20 / 3) / (4 / 3), (50 + 20 / 3) / (4 / 3)])


def test_cross_channel_uses_a_full_rate_channel_and_only_when_told():
    rng = np.random.default_rng(0)
    levers = rng.normal(size=(8, 400))
    flights = [pd.DataFrame({"thrust": 3 * np.roll(x, 1), "lever": x}) for x in levers]
    helped = restored("cross_channel", prepared(flights, rate_hz=10, full_rate=["lever"]))
    alone = restored("cross_channel", prepared(flights, rate_hz=10))
    assert set(helped.channel) == {"thrust"}
    assert channel_scores(helped).mse_vs_linear["thrust"] < 0.01
    # A thinned lever gives one place in three; the other two keep an error of 1, against 19/12.
    assert channel_scores(alone).mse_vs_linear["thrust"] > 2 / 3 / (19 / 12)


def test_cross_channel_falls_back_to_linear_where_it_has_no_experience(rough):
    method, flight = model("cross_channel").fit(rough), next(iter(rough.test.values()))

    def corrections(flight):
        sparse, _ = rough.layout.thin(flight)
        return np.nan_to_num(method.fill(sparse)[0] - sparse.packets[0].linear).any(axis=0)

    assert corrections(flight).tolist() == [True, True]  # a and b; a constant is held
    assert not corrections(flight.set_axis(flight.index / 4)).any()
    assert not corrections(flight.assign(a=np.nan)).any()
    assert not corrections(flight.assign(a=flight.a + 1000)).any()


@pytest.mark.parametrize("seed", [3, 5, 8])
def test_cross_channel_survives_manoeuvres_that_its_few_flights_lacked(seed):
    few = STUDY.split(SimulatedSorties(sorties=7, seconds=20, seed=seed).load())
    others = STUDY.split(SimulatedSorties(sorties=12, seed=99).load()).train
    scores = channel_scores(table(STUDY.fit(model("cross_channel"), few), others))
    assert scores.mse_vs_linear.max() < 1.05


def test_auto_chooses_per_channel_and_prefers_the_simplest_on_a_tie():
    rng, time = np.random.default_rng(0), np.arange(401.0)
    signals = {
        "time": time,
        "ramp": 2 * time,
        "wave": np.sin(time / 9),
    }
    flights = [pd.DataFrame(signals | {"noise": rng.normal(size=401)}) for _ in range(7)]
    data = prepared(flights)
    names = ["linear", "cubic", "knn"]
    fitted, used, _ = STUDY.choose({n: STUDY.fit(model(n), data) for n in names}, {}, data)
    assert used == names
    choice = {"ramp": "linear", "wave": "cubic", "noise": "knn"}
    assert fitted.model.choice == choice
    errors = channel_scores(STUDY.predict_test(fitted, data)).rmse
    assert errors["wave"] < 1e-3


@settings(deadline=None)
@given(st.integers(0, 50), st.integers(1, 400), st.integers(2, 130))
def test_windows_estimate_each_row_once_and_stay_in_their_span(start, count, length):
    rows, counted = windows([slice(start, start + count)], length)
    assert rows[counted].tolist() == list(range(start, start + count))
    assert set(rows.flat) == set(rows[counted])


@pytest.mark.parametrize("bidirectional", [False, True])
def test_only_the_bilstm_looks_ahead_and_both_start_orthogonal(bidirectional):
    network = StackedLSTM(units=8, layers=2, dropout=0, bidirectional=bidirectional)
    recurrent = network.lstm.weight_hh_l1
    torch.testing.assert_close(recurrent.T @ recurrent, torch.eye(8))
    inputs = torch.randn(2, 6, requires_grad=True)
    network(inputs)[0, 2].backward()
    assert inputs.grad[0, 3:].any() == bidirectional
    assert not inputs.grad[1].any()
    assert all(parameter.grad.any() for parameter in network.parameters())


def test_the_papers_schedule_decays_the_rate_and_fits_a_network_per_channel(noise):
    paper = ["+experiment=bilstm_sorties", "trainer=paper"]
    full = build_model(COMPOSER.job(paper).settings)
    module, _ = full.lightning(noise, 0)
    module.trainer = pl.Trainer(logger=False, accelerator="cpu")
    (optimizer,), (decay,) = module.configure_optimizers()
    optimizer.step()
    for _ in range(200):
        decay.step()
    assert decay.get_last_lr() == pytest.approx([0.001 * 0.85**2])
    brief = [*paper, *SMALL_LSTM[:3], "trainer.epochs=1"]
    networks = build_model(COMPOSER.job(brief).settings).fit(noise).networks
    assert [channels for channels, _ in networks] == [[c] for c in noise.layout.channels]


def test_favouring_hard_examples_leaves_the_expected_loss_unchanged():
    torch.manual_seed(0)
    targets = torch.randn(500, 3, 1) * torch.randn(500, 1, 1).exp()
    batches = HardExamples(
        targets, targets, torch.ones_like(targets), model("cross_channel").trainer
    )
    weighted, plain = np.mean([[(y**2 * w).mean(), (y**2).mean()] for _, y, w in batches], axis=0)
    assert weighted == pytest.approx(targets.square().mean().item(), rel=0.05)
    assert plain > 2 * weighted


@pytest.mark.filterwarnings("ignore:::pytorch_lightning")
@pytest.mark.parametrize(("name", "rival"), [("bilstm", "linear"), ("cross_channel", "ridge")])
def test_an_untrained_module_is_scored_against_the_fill_before_it(name, rival, noise):
    as_published = ["model.centred=false", "model.gain=1"] if name == "bilstm" else []
    module, batches = model(name, *as_published).lightning(noise, 0)
    trainer = pl.Trainer(logger=False, enable_progress_bar=False, accelerator="cpu")
    (scores,) = trainer.test(module, batches, verbose=False)
    # Both give about zero, whose error on white noise is 1, against 19/12 for the linear fill.
    expected = 12 / 19 if rival == "linear" else 1
    assert scores[f"test_pooled_mse_vs_{rival}"] == pytest.approx(expected, rel=0.15)


def test_a_layers_argument_changes_the_network():
    network = StackedLSTM(units=8, layers=2, dropout=0, bidirectional=False)
    window = torch.randn(1, 6)
    assert torch.equal(network(window), network(window))
    network.lstm.dropout = 0.5
    assert not torch.equal(network(window), network(window))
