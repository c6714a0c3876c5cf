"""What a run leaves in MLflow, and when."""

import getpass
import json
import sys

import pandas as pd
import pytest

import aeroprog
from aeroprog.config.composer import Composer
from aeroprog.runs.execute import execute
from aeroprog.runs.sweeps import run_sweep
from aeroprog.runs.tracking.store import Store
from tests.shell import QUICK

TOY = ["dataset=toy_sequence", "model=bgru", "report=false"]
UNSAVABLE = """
from dataclasses import dataclass
import numpy as np
from aeroprog.studies.rare_failure.fitted import Model, Trained

@dataclass(kw_only=True)
class Unsavable(Model, Trained):
    def fit(self, data):
        self.encoder = lambda rows: rows
        self.components = len(data.components)
        return self

    def score(self, steps, rows):
        return np.tile(steps.counts[rows].sum(1)[:, None], self.components)
"""


def latest(output_dir):
    return next(Store(output_dir).search())


def test_epochs_are_logged_as_they_happen_and_outlive_an_interruption(output_dir, monkeypatch):
    monkeypatch.setattr("aeroprog.runs.tracking.run.LIVE_SECONDS", 0)
    client = Store(output_dir).client
    shown = []
    stored = []

    def watch(what, share):
        if share:
            shown.append(what)
            run_id = latest(output_dir).info.run_id
            stored.append(len(client.get_metric_history(run_id, "loss/running sum/train")))
        if len(stored) == 3:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        execute(Composer().job([*TOY, f"output_dir={output_dir}"]), progress=watch)
    run = latest(output_dir)
    assert (stored, run.info.status) == ([1, 2, 3], "KILLED")
    loss = run.data.metrics["loss/running sum/validation"]
    assert shown[-1] == f"running sum: epoch 3, loss {loss:.4g}"
    rates = client.get_metric_history(run.info.run_id, "learning_rate/running sum")
    assert rates[0].value < rates[1].value <= 0.01  # the warm-up of one cycle
    assert len({point.timestamp for point in rates}) == 3
    assert 0 < run.data.metrics["validation/running sum/weighted_ap"] <= 1


def test_a_run_records_its_user_its_data_and_its_model(run, output_dir, monkeypatch):
    monkeypatch.setenv("MLFLOW_EXPERIMENT_NAME", "from the environment")
    outcome = run(
        "ae_cnn_bgru_a330", *QUICK, "mlflow.run_name=first try", "mlflow.tags.team=2024_1"
    )
    store = Store(output_dir)
    stored = store.get(outcome.run_id)
    assert store.client.get_experiment(stored.info.experiment_id).name == "from the environment"
    assert (stored.info.run_name, stored.data.tags["team"]) == ("first try", "2024_1")
    assert stored.info.user_id == getpass.getuser()
    (used,) = stored.inputs.dataset_inputs
    assert (used.dataset.name, used.dataset.digest) == (
        "sim_a330",
        stored.data.tags["data.fingerprint"],
    )
    model = store.client.get_logged_model(stored.outputs.model_outputs[0].model_id)
    assert {metric.key: metric.value for metric in model.metrics}["test/ap"] == (
        outcome.metrics["test/ap"]
    )
    assert aeroprog.load(model.model_uri, output_dir).run_id == outcome.run_id

    named = run("ae_cnn_bgru_a330", *QUICK, "mlflow.experiment=from the setting")
    experiment = store.client.get_experiment(store.get(named.run_id).info.experiment_id)
    assert experiment.name == "from the setting"
    assert named.job.identity == outcome.job.identity


def test_a_model_that_cannot_be_saved_leaves_its_scores(tmp_path, output_dir, monkeypatch):
    (tmp_path / "unsavable.py").write_text(UNSAVABLE)
    (tmp_path / "model").mkdir()
    (tmp_path / "model" / "unsavable.yaml").write_text("_target_: unsavable.Unsavable")
    monkeypatch.syspath_prepend(tmp_path)
    overrides = [*QUICK, "model=unsavable", f"output_dir={output_dir}"]
    with pytest.raises(aeroprog.UserError, match=r"Unsavable\.encoder cannot be saved"):
        aeroprog.run("ae_cnn_bgru_a330", overrides, tmp_path)
    del sys.modules["unsavable"]
    run = latest(output_dir)
    assert run.info.status == "FAILED"
    assert 0 < run.data.metrics["test/auc"] < 1
    kept = {path.name for path in Store(output_dir).folder(run.info.run_id).iterdir()}
    assert "predictions.parquet" in kept
    assert "model" not in kept


def test_a_sweep_names_its_winner_and_a_rerun_goes_on_under_the_same_parent(output_dir):
    words = [*QUICK, f"output_dir={output_dir}", "hydra.launcher.n_jobs=1", "mlflow.experiment=s"]
    words += ["dataset.aircraft=20", "dataset.signal=8", "model.windows=[900],[10]", "seed=0,1,2"]
    composer = Composer()
    first = run_sweep(composer, composer.plan(words, multirun=True))
    again = run_sweep(composer, composer.plan(words, multirun=True))
    assert again.run_id == first.run_id
    assert "the winner is model.windows=[10]" in first.summary.finding
    runs = list(Store(output_dir).search(experiment="s"))
    assert len({run.info.run_name[:13] for run in runs}) == len(runs) == 7
    table = first.summary.table.set_index("model.windows")
    assert runs[-1].data.metrics["best/test/ap"] == table.loc["[10]", "test/ap"].value
    assert all(0 <= score.low <= score.high <= 1 for score in table["test/ap"])
    page = again.report.read_text()
    assert all(f"/runs/{outcome.run_id}?" in page for outcome in first.outcomes)
    assert (again.report.parent / "figures" / "comparison.png").exists()


def test_a_launcher_that_fails_is_not_asked_again(output_dir, monkeypatch):
    calls = []

    def refuse(*arguments):
        calls.append(arguments)
        raise RuntimeError("sbatch: invalid partition")

    monkeypatch.setattr("aeroprog.config.hydra_internals.launch", refuse)
    composer = Composer()
    plan = composer.plan([*QUICK, f"output_dir={output_dir}", "seed=71,72"], multirun=True)
    with pytest.raises(aeroprog.UserError, match=r"launcher failed.*invalid partition"):
        run_sweep(composer, plan)
    assert len(calls) == 1


def test_a_callback_a_logger_and_a_trainer_setting_come_from_yaml(tmp_path, output_dir):
    trainer = {
        "epochs": 9,
        "min_epochs": 2,
        "callbacks": {
            "stop": {
                "_target_": "pytorch_lightning.callbacks.EarlyStopping",
                "monitor": "val_loss",
                "stopping_threshold": 1000,
            },
            "keep": {"_target_": "pytorch_lightning.callbacks.ModelCheckpoint"},
        },
        "logger": {"_target_": "pytorch_lightning.loggers.CSVLogger", "save_dir": str(tmp_path)},
    }
    (tmp_path / "experiment").mkdir()
    text = f"# @package _global_\ntrainer: {json.dumps(trainer)}"
    (tmp_path / "experiment" / "mine.yaml").write_text(text)
    overrides = [*TOY, f"output_dir={output_dir}", "trainer.min_epochs=3"]
    outcome = aeroprog.run("mine", overrides, tmp_path)
    (curve,) = outcome.curves()
    logged = pd.read_csv(next(tmp_path.rglob("metrics.csv")))
    assert len(curve.validation) == 3
    assert list(logged.val_loss.dropna()) == pytest.approx(curve.validation)
    assert list(logged.train_loss.dropna()) == pytest.approx(curve.train, rel=1e-4)
    assert len(list(tmp_path.rglob("*.ckpt"))) == 1
