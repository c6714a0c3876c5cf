"""Each study's Lightning module under a researcher's own Trainer."""

import inspect

import pytest
import pytorch_lightning as pl
import torch

import aeroprog
from aeroprog.config.lightning_words import OUR_WORD, PASSED_ON
from tests.case import STUDIES, case_of


@pytest.mark.filterwarnings("ignore:::pytorch_lightning")
@pytest.mark.parametrize("study", STUDIES)
def test_a_plain_trainer_fits_stops_tests_predicts_and_reloads(study, tmp_path, output_dir):
    case = case_of(study)
    overrides = [*case.fleet, *case.model, f"output_dir={output_dir}"]
    module, data = aeroprog.lightning(case.experiment, overrides)
    untrained = [parameter.clone() for parameter in module.parameters()]
    checkpoint = pl.callbacks.ModelCheckpoint(monitor="val_loss")
    never_enough = pl.callbacks.EarlyStopping("val_loss", min_delta=1e9, patience=1)
    trainer = pl.Trainer(
        max_epochs=9,
        limit_train_batches=4,
        callbacks=[checkpoint, never_enough],
        default_root_dir=tmp_path,
        accelerator="cpu",
        enable_progress_bar=False,
    )
    trainer.fit(module, data)
    assert trainer.current_epoch == 2
    assert not any(map(torch.equal, untrained, module.parameters()))

    (scores,) = trainer.test(datamodule=data, ckpt_path="best", verbose=False)
    assert len(scores) > 1
    assert all(torch.tensor(list(scores.values())).isfinite())
    reloaded = type(module).load_from_checkpoint(checkpoint.best_model_path, weights_only=True)
    assert trainer.test(reloaded, data, verbose=False) == [pytest.approx(scores)]
    torch.testing.assert_close(trainer.predict(reloaded, data), trainer.predict(module, data))


def test_a_model_without_a_network_says_so():
    with pytest.raises(aeroprog.UserError, match="has no Lightning module"):
        aeroprog.lightning("bilstm_sorties", [*case_of("upsampling").fleet, "model=linear"])


def test_every_argument_of_the_trainer_can_be_reached():
    arguments = set(inspect.signature(pl.Trainer).parameters)
    assert arguments - PASSED_ON - OUR_WORD.keys() == {"accelerator", "barebones"}
