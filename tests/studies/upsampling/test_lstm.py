import numpy as np
import pandas as pd
import pytest
import pytorch_lightning as pl
import torch

from aeroprog.core.journal import Journal
from aeroprog.errors import UserError
from aeroprog.runs.build import build_model
from aeroprog.studies.upsampling.models import lightning
from aeroprog.studies.upsampling.models.batches import shortened
from aeroprog.studies.upsampling.models.lstm import StackedLSTM
from aeroprog.studies.upsampling.models.lstm_dropout import dropout, lstm_states
from aeroprog.studies.upsampling.models.lstm_windows import Centred, thin, windows_of
from aeroprog.studies.upsampling.models.side_by_side import processes_for, train_each
from aeroprog.studies.upsampling.results.metrics import channel_scores
from tests.studies.upsampling.test_methods import COMPOSER, STUDY, model, prepared

QUICK = ["model.layers=1", "model.dropout=0", "trainer.learning_rate=0.03"]


@pytest.fixture(scope="module")
def wave():
    """A wave on a level that is a hundred thousand times the linear fill's error."""
    time = np.arange(201.0)
    flights = [pd.DataFrame({"time": time, "wave": 1e4 + np.sin(time / 4 + n)}) for n in range(7)]
    return prepared(flights)


@pytest.mark.parametrize("bfloat16", [False, True])
def test_the_bilstm_beats_linear_on_a_high_level_in_either_precision(bfloat16, wave, monkeypatch):
    if bfloat16 and not lightning.has_bfloat16():
        pytest.skip("this CPU has no bfloat16")
    monkeypatch.setattr(lightning, "has_bfloat16", lambda: bfloat16)
    fitted = STUDY.fit(model("bilstm", *QUICK, "trainer.max_batches=30"), wave)
    assert channel_scores(STUDY.predict_test(fitted, wave)).mse_vs_linear["wave"] < 0.3


@pytest.mark.filterwarnings("ignore:::pytorch_lightning")
def test_a_network_that_corrects_nothing_scores_as_linear_does(wave):
    module, batches = model("bilstm").lightning(wave, 0)
    for parameter in module.network.dense.parameters():
        torch.nn.init.zeros_(parameter)
    trainer = pl.Trainer(logger=False, enable_progress_bar=False, accelerator="cpu")
    (scores,) = trainer.test(module, batches, verbose=False)
    assert scores["test_pooled_mse_vs_linear"] == pytest.approx(1)


def test_a_channel_that_gains_nothing_stops_early(wave):
    frozen = ["trainer.learning_rate=1e-9", "trainer.epochs=16", "trainer.max_batches=1"]
    log = Journal()
    with log.stage("fit"):
        model("bilstm", *frozen).fit(wave)
    assert len(log.curves[0].validation) == 7


def test_too_many_networks_are_refused_with_their_cost_and_the_remedy():
    flight = pd.DataFrame(np.random.default_rng(0).normal(size=(40, 30))).add_prefix("c")
    data = prepared([flight] * 3, rate_hz=1)
    with pytest.raises(UserError, match=r"30 channels .* 20 minutes.*model\.max_networks=30"):
        model("bilstm", "trainer=default").fit(data)


def test_workers_give_the_same_weights_and_losses_as_the_job_itself(wave):
    def trained(processes):
        brief = ["trainer.epochs=2", "trainer.max_batches=3"]
        models = [model("bilstm", *brief, f"seed={seed}") for seed in (0, 1)]
        untrained = ((*each.lightning(wave, 0), f"seed {each.seed}") for each in models)
        logged = []
        log = Journal(log_epoch=lambda epoch, metrics: logged.append((epoch, metrics)))
        with log.stage("fit"):
            weights = list(train_each(untrained, 2, processes))
        return weights, log.curves, logged

    np.testing.assert_equal(trained(2), trained(1))


@pytest.mark.parametrize("setting", ["trainer.checkpoint=true", "trainer=paper", "trainer=smoke"])
def test_training_stays_in_the_job_where_workers_would_not_do(setting):
    job = COMPOSER.job(["+experiment=bilstm_sorties", setting])
    assert processes_for(6, build_model(job.settings).trainer) == 1


def test_centred_targets_give_back_the_truth_and_their_loss_is_the_plain_squared_error(wave):
    seen = windows_of(thin(wave.train, wave.layout), "wave", 8)
    scaling = Centred.fit(seen)
    _, targets, weights = scaling.examples(seen)
    estimate = scaling.estimate(seen.linear, targets.double().numpy())
    assert estimate[seen.hidden] == pytest.approx(seen.truth[seen.hidden], abs=1e-6)
    plain = (seen.truth - seen.linear)[seen.hidden] ** 2
    loss = (targets.square() * weights).numpy() * scaling.error**2
    assert loss[seen.hidden] == pytest.approx(plain, rel=1e-4)
    assert not weights.numpy()[~seen.hidden].any()


def test_a_shortened_validation_keeps_the_mean_loss_of_heavy_tails():
    torch.manual_seed(0)
    targets = torch.randn(3000, 4) * (2 * torch.randn(3000, 1)).exp()
    _, kept, weights = shortened(targets, targets, torch.ones_like(targets), count=200)
    assert len(kept) == 200
    loss = (kept.square() * weights).mean().item()
    assert loss == pytest.approx(targets.square().mean().item(), rel=0.01)


@pytest.mark.parametrize("bidirectional", [False, True])
def test_layer_by_layer_training_gives_torchs_states(bidirectional):
    lstm = StackedLSTM(units=8, layers=3, dropout=1e-9, bidirectional=bidirectional).lstm
    inputs = torch.randn(2, 5, 1)
    torch.testing.assert_close(lstm_states(lstm, inputs), lstm(inputs)[0])


def test_dropout_drops_its_share_and_keeps_the_mean():
    torch.manual_seed(0)
    dropped = dropout(torch.ones(301, 333), 0.3)
    assert (dropped == 0).float().mean().item() == pytest.approx(0.3, abs=0.01)
    assert dropped.mean().item() == pytest.approx(1, abs=0.01)


def test_the_gain_scales_only_the_weights_between_layers():
    lstm = StackedLSTM(units=8, layers=2, dropout=0, bidirectional=True, gain=3).lstm
    for name, weight in lstm.named_parameters():
        if name.startswith("weight"):
            gain = 3 if name.startswith("weight_ih_l1") else 1
            torch.testing.assert_close(weight.T @ weight / gain**2, torch.eye(weight.shape[1]))
