"""Sweeps and the store, under parallel starts, failures and signals."""

import signal
import subprocess
import sys

import pandas as pd
import pytest
from mlflow import MlflowClient

from aeroprog.runs.tracking.store import Store, store_uri
from tests.shell import QUICK, call, run_id, start, statuses, wait_for

LONG = ["dataset=toy_sequence", "model=bgru", "trainer=paper", "trainer.patience=200"]
ONE_WORKER = "hydra.launcher.n_jobs=1"


def summary(output_dir, out):
    return pd.read_csv(Store(output_dir).folder(run_id(out)) / "summary.csv").drop(
        columns="time/fit_s"
    )


def test_eight_jobs_start_together_on_a_new_store(tmp_path):
    jobs = [start("run", *QUICK, f"seed={seed}", cwd=tmp_path) for seed in range(8)]
    assert [job.communicate()[1] for job in jobs] == [""] * 8
    client = MlflowClient(store_uri(tmp_path / "outputs"))
    runs = client.search_runs([client.get_experiment_by_name("rare_failure").experiment_id])
    assert [run.info.status for run in runs] == ["FINISHED"] * 8
    assert [path.name for path in tmp_path.iterdir()] == ["outputs"]


def test_a_killed_sweep_trains_only_the_rest_and_ends_with_the_same_table(tmp_path):
    sweep = ["run", "-m", *QUICK, f"output_dir={tmp_path}", "horizon.length=5,10", "seed=0,1,2"]
    killed = start(*sweep, ONE_WORKER)
    wait_for(lambda: statuses(tmp_path).count("FINISHED") >= 3)
    killed.kill()
    killed.communicate()
    done = statuses(tmp_path).count("FINISHED")
    resumed, remarks = call(*sweep, ONE_WORKER)
    assert f"Skipping {done} of 6 jobs" in remarks
    assert statuses(tmp_path).count("FINISHED") == 6 + 1
    assert set(statuses(tmp_path)) <= {"FINISHED", "KILLED"}
    undisturbed, remarks = call(*sweep, "force=true", "hydra.launcher.n_jobs=2")
    assert remarks.count("done") == 6
    assert summary(tmp_path, resumed).equals(summary(tmp_path, undisturbed))
    assert list(summary(tmp_path, resumed).seeds) == [3, 3]


def test_one_failed_job_does_not_stop_the_others(tmp_path):
    sweep = ["run", "-m", *QUICK, f"output_dir={tmp_path}", "horizon.length=9000,10", ONE_WORKER]
    _, remarks = call(*sweep, status=1)
    assert "1 of 2 jobs failed:\n  horizon.length=9000: The train split has no step" in remarks
    assert statuses(tmp_path) == ["FAILED", "FAILED", "FINISHED"]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_during_training_ends_the_run_as_killed(tmp_path, number):
    job = start("run", *LONG, f"output_dir={tmp_path}")
    wait_for(lambda: list(tmp_path.glob("checkpoints/**/*.ckpt")))
    job.send_signal(number)
    _, remarks = job.communicate()
    assert (job.returncode, remarks, statuses(tmp_path)) == (128 + number, "", ["KILLED"])


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_ends_a_python_program_as_it_would_without_lightning(tmp_path, number):
    script = (  # a process started in the background would otherwise ignore SIGINT
        "import aeroprog, signal; signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        f"aeroprog.run('ae_cnn_bgru_a330', {LONG})"
    )
    program = subprocess.Popen([sys.executable, "-c", script], cwd=tmp_path, stderr=subprocess.PIPE)
    wait_for(lambda: list(tmp_path.glob("outputs/checkpoints/**/*.ckpt")))
    program.send_signal(number)
    program.communicate()
    assert program.returncode == -number


def test_odd_names_and_a_deleted_experiment_do_not_break_the_store(tmp_path):
    store = Store(tmp_path / "a b%20?#é")
    store.client.delete_experiment(store.client.create_experiment("study"))
    with store.run("study", "job") as run:
        run.log(metrics={"a[0]": 1, "a(0)": 2, "../x": 3, "nothing": float("inf")})
    assert sorted(store.metrics(run.id).values()) == [1, 2, 3]
    assert statuses(store.root) == ["FINISHED"]
