import subprocess
import sys

import pytest

from aeroprog.config.catalogue import Catalogue
from aeroprog.config.composer import Composer
from aeroprog.errors import UserError
from aeroprog.runs.build import build_dataset, build_model, build_study

CATALOGUE = Catalogue()
EXPERIMENT_OF = {
    study: option.values["template"]["experiment"] for study, option in CATALOGUE["study"].items()
}


@pytest.fixture(scope="module")
def composer():
    return Composer()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (
            "merge_mode=summ",
            "Did you mean sum. Choose from: avg, backward, concat, forward, mul, sum",
        ),
        ("+experiment=nope", "Choose from: ae_cnn_bgru_a320"),
        ("model.hiden=3", "Did you mean model.hidden"),
        ("sed=1", "Did you mean seed"),
        ("model.hidden=wide", "Give a number"),
        ("seed=-1", "seed=-1 is not valid"),
        ("trainer.epochs=0", "trainer.epochs=0 is not valid"),
        ("threshold=fixed threshold.value=2", "threshold.value=2 is not valid"),
        (
            "model=message_count merge_mode=sum",
            "choose a model that does: ae_bgru, ae_cnn_bgru, bgru",
        ),
        ("model=deephit", "does not fit dataset=sim_a330"),
        ("loss=mse", "choose loss from: ce, focal, weighted_ce"),
        ("seed=0,1", "Add -m"),
        ("+experiment=multiclass_gru_b737 loss=ce", "does not read loss. Remove loss=ce.$"),
        ("dataset.path=fleet", "no setting 'dataset.path'"),
        ("+experiment=bilstm_sorties dataset.path=fleet", "no setting 'dataset.path'"),
        ("+experiment=deephit_metabric horizon=3_months", "metabric does not read horizon"),
        ("hydra.job.chdir=true", "only the launcher's apply"),
        ("seed", "Write KEY=VALUE"),
        ("+sweep=merge_mode seed=range(100000)", "1 to 10,000 jobs"),
    ],
)
def test_a_mistake_is_named_with_its_remedy(composer, arguments, message):
    with pytest.raises(UserError, match=message):
        composer.plan(arguments.split())


def test_a_mistake_is_found_before_any_heavy_import(monkeypatch):
    monkeypatch.delenv("AEROPROG_DEBUG", raising=False)
    script = (
        "import atexit, sys, aeroprog.cli\n"
        "atexit.register(lambda: print({'torch', 'mlflow', 'numpy'} & set(sys.modules)))\n"
        "aeroprog.cli.main(['run', 'merge_mode=summ'])"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (1, "set()\n")
    assert done.stderr.startswith("error: There is no merge_mode 'summ'")


def test_what_a_model_does_not_read_is_neither_logged_nor_run_twice(composer):
    jobs = composer.plan(["model=message_count,ae_bgru", "merge_mode=sum,mul"], multirun=True).jobs
    assert [job.params.get("merge_mode") for job in jobs] == [None, "sum", "mul"]
    assert not any(name.startswith(("trainer", "loss")) for name in jobs[0].params)


def test_the_trainer_takes_its_gaps_from_the_model(composer):
    trainer = composer.job(["trainer=paper", "trainer.batch_size=7"]).settings["trainer"]
    assert (trainer["epochs"], trainer["batch_size"]) == (200, 7)


def test_column_names_need_no_plus_and_no_quotes(composer):
    job = composer.job(["dataset=own_logs", "dataset.tables.messages.columns.asset=Tail (new) #"])
    assert build_dataset(job).tables["messages"].columns == {"asset": "Tail (new) #"}


def test_auto_logs_no_schedule_that_only_some_candidates_have(composer):
    job = composer.job(["+experiment=multiclass_gru_b737", "model=auto", "trainer.patience=4"])
    assert job.params["trainer.patience"] == 4
    assert "trainer.batch_size" not in job.params


def test_a_path_that_looks_like_a_number_stays_as_typed(composer):
    jobs = composer.plan(["dataset=own_logs", "dataset.path=2024_01,1e3"], multirun=True).jobs
    assert [build_dataset(job).path for job in jobs] == ["2024_01", "1e3"]


def test_glob_finds_only_whole_options(composer):
    jobs = composer.plan(["threshold=glob(*)"], multirun=True).jobs
    assert [job.choices["threshold"] for job in jobs] == list(CATALOGUE["threshold"])


def test_the_jobs_of_a_launch_share_one_now(composer):
    jobs = composer.plan(["seed=0,1", "output_dir=out/${now:%f}"], multirun=True).jobs
    assert jobs[0].settings["output_dir"] == jobs[1].settings["output_dir"]


def test_a_users_file_wins_over_a_built_in_one(tmp_path):
    (tmp_path / "horizon").mkdir()
    (tmp_path / "horizon" / "10_legs.yaml").write_text("length: 11\nunit: legs")
    assert Composer(tmp_path).job([]).settings["horizon"]["length"] == 11


@pytest.mark.parametrize("group", ["model", "dataset"])
def test_every_option_builds(composer, group):
    for name, option in CATALOGUE[group].items():
        assert option.description
        for study in filter(option.fits, EXPERIMENT_OF):
            job = composer.job([f"+experiment={EXPERIMENT_OF[study]}", f"{group}={name}"])
            models = (job.candidates | job.baselines or {name: job.settings}).values()
            assert all([build_dataset(job), build_study(job), *map(build_model, models)])
            assert job.candidates or build_model(job.settings)


@pytest.mark.parametrize("sweep", CATALOGUE["sweep"])
def test_every_sweep_plans(composer, sweep):
    assert composer.plan([f"+sweep={sweep}"]).jobs
