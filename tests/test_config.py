import subprocess
import sys
from importlib.metadata import version

import pytest
import yaml

import aeroprog
from aeroprog.config.catalogue import Catalogue
from aeroprog.config.composer import Composer
from aeroprog.config.overrides import choice
from aeroprog.errors import UserError
from aeroprog.runs.build import build_dataset, build_model, build_study
from aeroprog.settings import import_class
from tests.shell import call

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
        ("hydra.job.chdir=true", "only hydra.mode, hydra.sweeper.params and the launcher's"),
        ("output_dir=a,b", "share their output_dir"),
        ("+trainer.lr=0.1", "Did you mean trainer.learning_rate"),
        ("trainer.lr=0.1", "Did you mean trainer.learning_rate"),
        ("trainer.max_epochs=3", "Did you mean trainer.epochs"),
        ("trainer.precison=16", "Did you mean trainer.precision"),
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


def test_glob_finds_only_the_studys_models(composer):
    jobs = composer.plan(["+experiment=bilstm_sorties", "model=glob(*)"], multirun=True).jobs
    expected = set(CATALOGUE.fitting("model", "upsampling")) - {"auto"}
    assert {job.choices["model"] for job in jobs} == expected


def test_several_keys_of_an_open_mapping_can_be_set_at_once(composer):
    pairs = ["dataset.pairs.p=[a,b]", "dataset.pairs.t=[c,d]"]
    job = composer.job(["+experiment=multiclass_gru_b737", "dataset=own_flights", *pairs])
    assert job.settings["dataset"]["pairs"] == {"p": ["a", "b"], "t": ["c", "d"]}


def users_file(folder, name, text):
    path = folder / f"{name}.yaml"
    path.parent.mkdir(exist_ok=True)
    path.write_text(text)
    return Composer(folder)


GRID = """# @package _global_
hydra:
  mode: MULTIRUN
  launcher: {n_jobs: 1}
  sweeper:
    params: {merge_mode: "sum,mul", seed: "range(3)"}
"""


def test_an_experiments_hydra_block_is_honoured(tmp_path):
    composer = users_file(tmp_path, "experiment/grid", GRID)
    plan = composer.plan(["+experiment=grid"])
    swept = [(job.params["merge_mode"], job.params["seed"]) for job in plan.jobs]
    assert swept == [(mode, seed) for mode in ("sum", "mul") for seed in range(3)]
    assert composer.resolver.compose(plan.launcher).hydra.launcher.n_jobs == 1
    assert len(composer.plan(["+experiment=grid", "seed=5"]).jobs) == 2
    assert composer.plan(["+experiment=grid", "hydra.mode=RUN"]).sweep is None
    assert len(composer.plan(['hydra.sweeper.params={seed:"0,1"}'], multirun=True).jobs) == 2
    with pytest.raises(UserError, match="this is a sweep of 6"):
        aeroprog.run("grid", config_dir=tmp_path)


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("experiment/mine", GRID + "  run: {dir: here}", r"Remove hydra\.run\.dir"),
        ("experiment/mine", GRID.replace("seed", "sed"), "hydra.sweeper.params: .*'sed'"),
        ("sweep/mine", "title: Mine\njobs: [dataset.signl=0]", r"Did you mean dataset\.signal"),
        ("model/mine", "_target_: a.B\nreads: [trainer]", "Add to its YAML file: schedules"),
        ("model/mine", "_target_: a.B\nreads: [trainr]", "Did you mean trainer"),
    ],
)
def test_a_mistake_in_a_users_file_is_refused(tmp_path, name, text, message):
    with pytest.raises(UserError, match=message):
        users_file(tmp_path, name, text).plan([choice(*name.split("/"))])


def test_a_schedule_sets_the_models_values_unless_the_user_does(composer):
    def negatives(*overrides):
        return composer.job(overrides).params["model.negatives_per_positive"]

    assert negatives("trainer=paper") is None
    assert negatives("trainer=paper", f"model.negatives_per_positive={negatives()}") == negatives()


def test_a_class_that_has_moved_is_pointed_to():
    with pytest.raises(UserError, match=r"It is now .*\.models\.ae_cnn_bgru\.AeCnnBgru"):
        import_class("aeroprog.studies.rare_failure.models.AeCnnBgru", "model")


def test_hydras_flags(tmp_path):
    users_file(tmp_path, "experiment/mine", "# @package _global_\nseed: 7")
    words = ["-cd", str(tmp_path), "+experiment=mine", "--output-dir", str(tmp_path)]
    settings = yaml.safe_load(call("run", "-c", "job", "--resolve", *words)[0])
    assert (settings["seed"], settings["output_dir"]) == (7, str(tmp_path))
    assert call("run", "--version")[0] == f"aeroprog {version('aeroprog')}\n"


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
