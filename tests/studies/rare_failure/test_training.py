from dataclasses import dataclass

import numpy as np
import pytest
import pytorch_lightning as pl
import torch
from sklearn.metrics import average_precision_score

from aeroprog.config.composer import Composer
from aeroprog.core import journal
from aeroprog.runs.build import build_dataset, build_model, build_study
from aeroprog.studies.rare_failure.fitted import Model, Trained
from tests.studies.rare_failure.case import FLEET

SMALL = ["+experiment=ae_cnn_bgru_a330", *FLEET, "dataset.components=[4000KS,438HC]"]


def job_of(overrides=""):
    return Composer().job([*SMALL, *overrides.split()])


@pytest.fixture(scope="module")
def study():
    return build_study(job_of())


@pytest.fixture(scope="module")
def data(study):
    return study.prepare(study.split(build_dataset(job_of()).load()))


def rows_in(batches):
    return sum(len(batch[0]) for batch in batches)


@pytest.mark.filterwarnings("ignore::UserWarning")  # Lightning's advice
@pytest.mark.parametrize("name", ["ae_cnn_bgru", "precursor_net", "ae_detector"])
def test_a_plain_trainer_fits_tests_and_reloads_the_module(data, tmp_path, name):
    model = build_model(job_of(f"model={name} trainer=smoke").settings)
    module, batches = model.lightning(data, 0)
    checkpoint = pl.callbacks.ModelCheckpoint(tmp_path, monitor="val_loss")
    trainer = pl.Trainer(
        accelerator="cpu",
        max_epochs=1,
        limit_train_batches=4,
        callbacks=[checkpoint, pl.callbacks.EarlyStopping("val_loss")],
        logger=False,
        enable_progress_bar=False,
        enable_model_summary=False,
    )
    trainer.fit(module, batches)
    (logged,) = trainer.test(module, batches, verbose=False)
    predicted = torch.cat(trainer.predict(module, batches))
    reloaded = type(module).load_from_checkpoint(checkpoint.best_model_path)
    assert len(predicted) == len(data.test)
    assert torch.equal(torch.cat(trainer.predict(reloaded, batches)), predicted)
    if name == "ae_detector":
        assert logged["test_loss"] == pytest.approx(predicted.mean().item(), rel=1e-4)
    else:
        expected = average_precision_score(data.labels[data.test, 0], predicted[:, 0])
        assert logged["test_weighted_ap"] == pytest.approx(expected, rel=1e-4)


def test_the_papers_schedule_logs_what_it_does_and_yields_to_the_user(data):
    paper = job_of("model=gru trainer=paper")
    assert paper.params["model.negatives_per_positive"] is None
    _, batches = build_model(paper.settings).lightning(data, 0)
    assert rows_in(batches.train) == len(data.train)

    sampled = job_of("model=gru trainer=paper model.negatives_per_positive=3")
    _, batches = build_model(sampled.settings).lightning(data, 0)
    assert rows_in(batches.train) < 0.7 * len(data.train)

    healthy = np.count_nonzero(~data.labels[data.train].any(1))
    for override, expected in [("", healthy), ("model.encoder_rows=500", 500)]:
        detector = job_of(f"model=ae_detector trainer=paper {override}")
        _, batches = build_model(detector.settings).lightning(data, 0)
        assert rows_in(batches.train) == expected


@pytest.mark.parametrize(("override", "epochs"), [("", 4), ("model.encoder_epochs=2", 2)])
def test_encoder_epochs_count_under_the_papers_schedule(data, monkeypatch, override, epochs):
    job = job_of(f"trainer=paper trainer.epochs=4 model.encoder_rows=200 {override}")
    log = journal.Journal()
    monkeypatch.setattr(journal, "current", lambda: log)
    build_model(job.settings).fit_inputs(data)
    assert [len(curve.train) for curve in log.curves] == [epochs]


@dataclass
class Outside(Model, Trained):
    encoder: str = "not one of ours"

    def fit(self, data):
        return self

    def score(self, steps, rows):
        return np.tile(steps.counts[rows].sum(1)[:, None], 2)


class WithColumn(Outside):
    def extra_columns(self, steps, rows):
        return {"step": rows}


def test_an_outside_model_adds_columns_only_through_the_hook(study, data):
    plain = study.predict_test(study.fit(Outside(), data), data)
    extended = study.predict_test(study.fit(WithColumn(), data), data)
    assert extended.drop(columns="step").equals(plain)
    assert extended.step.tolist() == 2 * data.test.tolist()
