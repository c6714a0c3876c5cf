"""The modules under a user's own Trainer give the study's own numbers."""

import numpy as np
import pytest
import pytorch_lightning as pl
import torch

from tests.studies.health_stage.test_study import DATASET, MODELS, fleet, study

pytestmark = pytest.mark.filterwarnings("ignore:::pytorch_lightning")


@pytest.fixture(scope="module")
def data():
    return study().prepare(study().split(DATASET.read(fleet(2))))


def plain_trainer(folder, **settings):
    return pl.Trainer(
        accelerator="cpu",
        default_root_dir=folder,
        logger=False,
        enable_progress_bar=False,
        enable_model_summary=False,
        **settings,
    )


@pytest.mark.parametrize("name", ["gru", "binary", "mixture"])
def test_a_module_scores_and_predicts_as_the_study_does(name, data, tmp_path):
    fitted = study().fit(MODELS[name], data)
    predictions = study().predict_test(fitted, data)
    expected = study().metrics(predictions)
    module, batches = MODELS[name].lightning(data, 0)
    weights = {key: torch.tensor(value) for key, value in fitted.model.weights.items()}
    module.network.load_state_dict(weights)
    trainer = plain_trainer(tmp_path)

    (tested,) = trainer.test(module, batches, verbose=False)
    assert tested["test_last_stage_auc"] == pytest.approx(expected["last_stage_auc"], abs=1e-4)
    predicted = torch.cat(trainer.predict(module, batches))
    np.testing.assert_allclose(predicted[:, -1], predictions["p_6"], atol=1e-5)
    if name != "binary":
        assert tested["test_macro_auc"] == pytest.approx(expected["macro_auc"], abs=1e-4)
        (validated,) = trainer.validate(module, batches, verbose=False)
        score = study().validation_score(fitted, data)
        assert validated["val_macro_auc"] == pytest.approx(score, abs=1e-4)


def test_the_stateful_gru_reloads_from_its_checkpoint_alone(data, tmp_path):
    module, batches = MODELS["gru"].lightning(data, 0)
    best = pl.callbacks.ModelCheckpoint(monitor="val_macro_auc", mode="max")
    callbacks = [best, pl.callbacks.EarlyStopping("val_loss")]
    plain_trainer(tmp_path, max_epochs=1, callbacks=callbacks).fit(module, batches)
    reloaded = type(module).load_from_checkpoint(best.best_model_path)
    (scores,) = plain_trainer(tmp_path).validate(reloaded, batches, verbose=False)
    assert scores["val_macro_auc"] == pytest.approx(float(best.best_model_score))
    torch.testing.assert_close(reloaded.end_states, module.end_states)
