"""Stores that are moved, copied, shared, crowded, or made by an earlier release."""

import shutil
import socket
import time
from pathlib import Path
from urllib.parse import quote

import mlflow.pyfunc
import pytest
from mlflow import MlflowClient
from packaging.requirements import Requirement

import aeroprog
from aeroprog.runs.tracking.database import local_path, sqlite_uri
from aeroprog.runs.tracking.store import Store
from tests.shell import QUICK, query
from tests.stored import unpack


def train(output_dir, *more):
    return aeroprog.run("ae_cnn_bgru_a330", [*QUICK, f"output_dir={output_dir}", *more])


def artifacts(client, run_id):
    return {entry.path for entry in client.list_artifacts(run_id)}


def required_names(model):
    lines = (model / "requirements.txt").read_text().splitlines()
    return {Requirement(line).name for line in lines if not line.startswith("#")}


@pytest.fixture
def old_store(tmp_path):
    return unpack("format_1/store", tmp_path / "o1")


def test_a_format_1_store_opens_whole_where_it_was_moved_to(old_store):
    metrics = query(old_store, "SELECT * FROM metrics")
    store = Store(old_store)
    runs = list(store.search())
    assert len(runs) == 7
    assert query(old_store, "SELECT * FROM metrics") == metrics
    for run in runs:
        is_sweep = "sweep.title" in run.data.params
        assert ("report.html" if is_sweep else "model") in artifacts(store.client, run.info.run_id)
        if not is_sweep:
            assert aeroprog.load(run.info.run_id, old_store).run_id == run.info.run_id
            model = store.folder(run.info.run_id) / "model"
            assert "aeroprog" not in required_names(model)
            assert mlflow.pyfunc.load_model(model).metadata.get_params_schema() is not None


@pytest.mark.parametrize("bring", [shutil.move, shutil.copytree])
def test_a_moved_or_copied_store_keeps_to_its_own_folder(bring, old_store, tmp_path):
    first = train(old_store)
    store = Store(old_store)
    model_id = store.get(first.run_id).outputs.model_outputs[0].model_id
    store.client.create_registered_model("fleet")
    store.client.create_model_version("fleet", f"runs:/{first.run_id}/model", first.run_id)
    before = set(old_store.rglob("*"))
    new = Path(bring(old_store, tmp_path / "o2"))
    second = train(new, "seed=1")
    assert set(old_store.rglob("*")) == (before if bring is shutil.copytree else set())
    shutil.rmtree(old_store, ignore_errors=True)
    client = MlflowClient(sqlite_uri(new / "mlflow.db"))
    assert "model" in artifacts(client, first.run_id) & artifacts(client, second.run_id)
    for address in (
        f"models:/{model_id}",
        "models:/fleet/1",
        "models:/fleet/latest",
        f"runs:/{first.run_id}/model",
    ):
        assert aeroprog.load(address, new).run_id == first.run_id
    assert {"torch", "pandas"} < required_names(second.folder / "model")
    assert "aeroprog" not in required_names(second.folder / "model")


def test_with_a_shared_database_each_run_keeps_its_files_in_its_own_output_dir(
    old_store, tmp_path, monkeypatch
):
    monkeypatch.setenv("MLFLOW_TRACKING_URI", sqlite_uri(old_store / "mlflow.db"))
    for name in ("anna", "ben"):
        outcome = train(tmp_path / name)
        address = Store(tmp_path / name).get(outcome.run_id).info.artifact_uri
        assert local_path(address) == outcome.folder
        assert outcome.folder.is_relative_to(tmp_path / name)
        assert (outcome.folder / "model" / "model.json").exists()


def test_a_name_beyond_ascii_makes_one_folder(old_store, tmp_path):
    home = tmp_path / "home"
    shutil.copytree(old_store, home / "Müller" / "out")
    assert len(list(Store(home / "Müller" / "out").search())) == 7
    assert [path.name for path in home.iterdir()] == ["Müller"]


def test_a_store_that_sqlalchemy_2_0_split_is_joined(old_store, tmp_path):
    ours = tmp_path / "Müller"
    shutil.move(old_store, ours)
    sibling = Path(quote(str(ours)))
    sibling.mkdir()
    shutil.copy(ours / "mlflow.db", sibling)
    query(ours, "DELETE FROM runs")
    assert len(list(Store(ours).search())) == 7


def test_a_run_is_found_behind_a_thousand_newer_experiments(old_store):
    store = Store(old_store)
    (run,) = store.search("attributes.run_name = 'seed=0'")
    query(old_store, "UPDATE runs SET status = 'RUNNING' WHERE name = 'seed=1'")
    query(
        old_store,
        "WITH RECURSIVE n(i) AS (SELECT 1 UNION SELECT i + 1 FROM n WHERE i < 1100) "
        "INSERT INTO experiments (name, artifact_location, lifecycle_stage, creation_time, "
        "last_update_time) SELECT 'other ' || i, '/none', 'active', 4e12, 4e12 FROM n",
    )
    found = store.finished(run.data.tags["aeroprog.key"], "rare_failure")
    assert found.info.run_id == run.info.run_id
    assert len(list(store.search("attributes.status = 'RUNNING'"))) == 1


@pytest.mark.parametrize("listens", [False, True])
def test_a_server_that_is_down_or_silent_is_reported_soon(listens, tmp_path, monkeypatch):
    monkeypatch.setattr("aeroprog.runs.tracking.store.SERVER_SECONDS", 1)
    with socket.socket() as server:
        server.bind(("127.0.0.1", 0))
        if listens:
            server.listen()
        monkeypatch.setenv("MLFLOW_TRACKING_URI", f"http://127.0.0.1:{server.getsockname()[1]}")
        started = time.monotonic()
        with pytest.raises(aeroprog.UserError, match=r"server at .* does not answer"):
            Store(tmp_path)
    assert time.monotonic() - started < 30
