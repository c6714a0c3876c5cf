"""The search through Hydra and MLflow, on the cheapest study: the k of nearest neighbours."""

import io

import pandas as pd
import pytest

import aeroprog
from aeroprog.config.composer import Composer
from aeroprog.core.outcome import Outcome
from aeroprog.errors import UserError
from aeroprog.runs.sweeps import run_sweep
from aeroprog.settings import build

SEARCH = [
    *("+sweep=ga_search", "sweep.population=3", "sweep.generations=2", "sweep.mutation=0.3"),
    "sweep.space=[{key:model.k,low:1,high:32,bits:5}]",
    *("+experiment=bilstm_sorties", "model=knn", "report=false", "dataset.signal=0"),
    *("dataset.sorties=5", "dataset.seconds=40", "dataset.channels=[velocity_x]"),
]


def search(output_dir, *more):
    composer = Composer()
    return run_sweep(composer, composer.plan([*SEARCH, f"output_dir={output_dir}", *more]))


@pytest.fixture(scope="module")
def first(output_dir):
    return search(output_dir, "hydra/launcher=basic")


def test_the_lowest_error_wins_and_only_each_searchs_best_meets_the_test_data(first):
    summary, outcomes, _, report = first
    tested = {o.job.params["model.k"]: o for o in outcomes if "test/mse_vs_linear" in o.metrics}
    trials = pd.read_csv(io.StringIO(summary.files["trials.csv"]))
    best_k = trials.loc[trials.groupby("search").score.idxmin()].set_index("search")["model.k"]
    assert set(tested) == set(best_k)
    for name, k in best_k.items():
        assert summary.metrics[f"test/{name}"] == tested[k].metrics["test/mse_vs_linear"]
    final = min(tested.values(), key=lambda o: o.validation_score)
    assert summary.metrics["test/mse_vs_linear"] == final.metrics["test/mse_vs_linear"]
    assert f"model.k={final.job.params['model.k']}," in summary.finding
    assert trials.search.value_counts().tolist() == [len(trials) / 2] * 2
    assert len(outcomes) == trials["model.k"].nunique() + len(tested)
    assert (report.parent / "figures" / "convergence.png").exists()


def test_the_best_settings_run_as_an_experiment_file(first, tmp_path, output_dir):
    (tmp_path / "experiment").mkdir()
    (tmp_path / "experiment" / "best.yaml").write_text(first[0].files["best.yaml"])
    again = aeroprog.run("best", [f"output_dir={output_dir}"], config_dir=tmp_path)
    assert again.metrics["test/mse_vs_linear"] == first[0].metrics["test/mse_vs_linear"]


def test_a_search_that_stopped_early_resumes_in_parallel_with_the_same_result(first, tmp_path):
    _, begun, *_ = search(tmp_path, "sweep.generations=1", "hydra/launcher=basic")
    summary, outcomes, *_ = search(tmp_path, "hydra.launcher.n_jobs=2")
    assert summary.files == first[0].files
    done = {outcome.run_id for outcome in begun if outcome.job.trial}
    assert {o.run_id for o in outcomes if o.skipped and o.job.trial} == done


@pytest.mark.parametrize(
    ("overrides", "epochs"),
    [([], (1, 10)), (["trainer=paper"], (10, 500)), (["trainer.epochs=3"], (3, 3))],
)
def test_the_default_search_fits_its_model_and_scales_its_epochs(overrides, epochs):
    composer, jobs = Composer(), []

    def launch(batch, trial):
        jobs.extend(map(composer.job, batch))
        return [Outcome(job=job, error="not trained") for job in jobs]

    plan = composer.plan(["+sweep=ga_search", *overrides])
    with pytest.raises(UserError, match="Every trial"):
        build(plan.sweep, "sweep").run([plan.jobs[0].overrides], launch)
    assert len(jobs) == plan.sweep["population"]
    assert all(epochs[0] <= job.settings["trainer"]["epochs"] <= epochs[1] for job in jobs)
    rates = (1e-4, 1e-3) if "trainer=paper" in overrides else (2e-3, 2e-2)
    assert all(rates[0] <= job.settings["trainer"]["learning_rate"] <= rates[1] for job in jobs)
