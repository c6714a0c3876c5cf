"""A saved model through MLflow's own interfaces."""

import json
import os
import signal
import subprocess
import sys
import urllib.error
import urllib.request
from pathlib import Path

import mlflow.pyfunc
import pandas as pd
import pytest
from mlflow.exceptions import MlflowException

import aeroprog
from aeroprog.config.composer import Composer
from aeroprog.runs.build import build_dataset
from tests.shell import QUICK, answers, free_port, wait_for
from tests.stored import unpack

pytestmark = pytest.mark.xdist_group("serving")
DAY = "2013-06-30"
SMALL = [*QUICK, "dataset.aircraft=6", "dataset.legs_per_day=1"]
MODELS = [sys.executable, "-m", "mlflow", "models"]
PATH = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"


@pytest.fixture(scope="module")
def model(run):
    return run("ae_cnn_bgru_a330", *SMALL).folder / "model"


@pytest.fixture(scope="module")
def tables():
    return build_dataset(Composer().job(SMALL)).source()


@pytest.fixture(scope="module")
def request_body(tables):
    rows = {
        name: json.loads(t.to_json(orient="records", date_format="iso"))
        for name, t in tables.items()
    }
    return {"inputs": rows, "params": {"as_of": DAY}}


def assert_is_the_answer(rows, model, tables):
    expected = aeroprog.load(model).predict(tables, DAY)
    answer = pd.DataFrame(rows)
    assert list(answer.asset) == list(expected.asset)
    assert list(answer.risk.astype(float)) == pytest.approx(list(expected.risk), nan_ok=True)
    assert answer.time.max()[:10] <= DAY


def test_params_choose_the_day(model, tables):
    answer = mlflow.pyfunc.load_model(model).predict(tables, params={"as_of": DAY})
    pd.testing.assert_frame_equal(answer, aeroprog.load(model).predict(tables, DAY))
    assert not answer.equals(aeroprog.load(model).predict(tables))


def test_the_documented_request_is_answered(model, monkeypatch):
    page = (Path(__file__).parents[2] / "docs" / "runs.md").read_text()
    request = json.loads(page.partition("```json")[2].partition("```")[0])
    monkeypatch.setenv("_MLFLOW_IS_IN_SERVING_ENVIRONMENT", "true")
    answer = mlflow.pyfunc.load_model(model).predict(request["inputs"], request["params"])
    # Its one message is from the first of the month, which is too old for a risk.
    rows = answer[answer.asset == "AC001"]
    assert set(zip(rows.status, rows.data_age_days.round(), strict=True)) == {("unknown", 30)}


def test_a_model_of_recordings_is_not_served(tmp_path, monkeypatch):
    unpack("format_1/health_stage", tmp_path)
    model = mlflow.pyfunc.load_model(tmp_path / "models" / "class_frequencies")
    tables = {
        name: pd.read_csv(tmp_path / "input" / f"{name}.csv") for name in ("flights", "removals")
    }
    monkeypatch.chdir(tmp_path / "input")
    monkeypatch.setenv("_MLFLOW_IS_IN_SERVING_ENVIRONMENT", "true")
    with pytest.raises(MlflowException, match="cannot be served"):
        model.predict(tables)


def test_mlflow_models_predict(model, tables, request_body, tmp_path):
    (tmp_path / "in.json").write_text(json.dumps(request_body))
    words = ["predict", "-m", model, "-i", "in.json", "-o", "out.json", "--env-manager", "local"]
    subprocess.run([*MODELS, *words], cwd=tmp_path, check=True)
    rows = json.loads((tmp_path / "out.json").read_text())["predictions"]
    assert_is_the_answer(rows, model, tables)


def test_a_served_model_answers_tables_and_reads_no_folder(model, tables, request_body, tmp_path):
    build_dataset(Composer().job(SMALL)).write(tmp_path / "secret")
    port = free_port()
    address = f"http://127.0.0.1:{port}"

    def post(body):
        headers = {"Content-Type": "application/json"}
        request = urllib.request.Request(
            f"{address}/invocations", json.dumps(body).encode(), headers
        )
        with urllib.request.urlopen(request) as response:
            return json.load(response)["predictions"]

    words = ["serve", "-m", model, "-h", "127.0.0.1", "-p", str(port), "--env-manager", "local"]
    server = subprocess.Popen(
        [*MODELS, *words], cwd=tmp_path, env=os.environ | {"PATH": PATH}, start_new_session=True
    )
    try:
        wait_for(lambda: answers(address))
        assert_is_the_answer(post(request_body), model, tables)
        stacked = [
            {"table": name, **row} for name, rows in request_body["inputs"].items() for row in rows
        ]
        one_frame = {"dataframe_records": stacked, "params": {"as_of": DAY}}
        assert_is_the_answer(post(one_frame), model, tables)
        elsewhere = {"messages": {"file": str(tmp_path / "secret" / "messages.csv")}}
        for inputs in (
            "secret",
            {"folder": "secret"},
            request_body["inputs"] | {"tables": elsewhere},
        ):
            with pytest.raises(urllib.error.HTTPError, match="400"):
                post({"inputs": inputs})
    finally:
        os.killpg(server.pid, signal.SIGTERM)
        server.wait()
