import numpy as np
import pandas as pd
import pytest
import pytorch_lightning as pl
import torch

from aeroprog.core.journal import Journal
from aeroprog.studies.upsampling.models import lightning
from aeroprog.studies.upsampling.models.batches import shortened
from aeroprog.studies.upsampling.models.lstm import StackedLSTM
from aeroprog.studies.upsampling.models.lstm_windows import Centred, thin, windows_of
from aeroprog.studies.upsampling.results.metrics import channel_scores
from tests.studies.upsampling.test_methods import STUDY, model, prepared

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
    assert len(log.curves[0].validation) == 5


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


def test_the_gain_scales_only_the_weights_between_layers():
    lstm = StackedLSTM(units=8, layers=2, dropout=0, bidirectional=True, gain=3).lstm
    for name, weight in lstm.named_parameters():
        if name.startswith("weight"):
            gain = 3 if name.startswith("weight_ih_l1") else 1
            torch.testing.assert_close(weight.T @ weight / gain**2, torch.eye(weight.shape[1]))
