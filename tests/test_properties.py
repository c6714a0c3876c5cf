"""The four properties that every study has, and that prediction agrees with training."""

import shutil
import subprocess
import sys
from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
import pytest

import aeroprog
from aeroprog.config.composer import Composer
from aeroprog.runs.build import build_dataset, build_study
from aeroprog.runs.execute import execute
from aeroprog.runs.preparation import forget
from tests.case import STUDIES, case_of


@pytest.fixture(
    scope="module", params=[pytest.param(s, marks=pytest.mark.xdist_group(s)) for s in STUDIES]
)
def case(request):
    return case_of(request.param)


@pytest.fixture(scope="module")
def files(case, tmp_path_factory, output_dir):
    """The small fleet, written in the layout of a user's own files."""
    folder = tmp_path_factory.mktemp("fleet")
    overrides = [f"+experiment={case.experiment}", f"output_dir={output_dir}", *case.fleet]
    build_dataset(Composer().job(overrides)).write(folder)
    return folder


@pytest.fixture(params=["the paper's", "ours"])
def model(case, request):
    return tuple(case.ours if request.param == "ours" else case.model)


@pytest.fixture(scope="module")
def train(case, run):
    def train(folder, *more, model=case.model):
        return run(case.experiment, *case.own, *model, f"dataset.path={folder}", *more)

    return train


@pytest.fixture(scope="module")
def trained_with(train, files):
    return cache(lambda model: train(files, model=model))


@pytest.fixture(scope="module")
def trained(case, trained_with):
    return trained_with(tuple(case.model))


def changed(files, tmp_path, change):
    change(copy := shutil.copytree(files, tmp_path / "changed"))
    return copy


def same(left, right):
    return left.reset_index(drop=True).equals(right.reset_index(drop=True))


def test_no_future(case, model, train, trained_with, files, tmp_path):
    trained = trained_with(model)
    other = train(changed(files, tmp_path, case.change_future), "refit=false", model=model)
    assert len(case.past(trained.predictions()))
    assert not same(trained.predictions(), other.predictions())
    assert same(case.past(trained.predictions()), case.past(other.predictions()))
    assert trained.validation_score == other.validation_score
    assert trained.curves() == other.curves()


def test_no_skill_on_noise(case, model, run):
    score = run(case.experiment, *case.fleet, *model, "dataset.signal=0").metrics[case.metric]
    assert case.chance[0] <= score <= case.chance[1]


def test_skill_on_signal(case, model, run):
    score = run(case.experiment, *case.fleet, *model, *case.easy).metrics[case.metric]
    assert case.skill[0] <= score <= case.skill[1]


def test_same_seed_same_result_in_any_row_order(case, model, train, trained_with, files, tmp_path):
    shuffled = train(changed(files, tmp_path, case.shuffle), "refit=false", model=model)
    assert same(trained_with(model).predictions(), shuffled.predictions())


def test_a_job_that_shares_its_data_with_an_earlier_one_gives_the_same(case, trained_with):
    alone = [trained_with(tuple(model)) for model in (case.ours, case.model)]
    parent = alone[0].run_id
    first, second = (
        execute(replace(each.job, settings=each.job.settings | {"refit": False}), parent)
        for each in alone
    )
    forget()
    assert "time/features_s" in first.metrics.keys() - second.metrics.keys()
    assert same(second.predictions(), alone[1].predictions())


def test_the_papers_protocol_leaks_and_is_refused_for_prediction(case, run, train, files, tmp_path):
    if not case.paper_fails:
        pytest.skip("this paper's protocol does not leak")
    leaky = train(files, "protocol=paper")
    if "no_future" in case.paper_fails:
        other = train(changed(files, tmp_path, case.change_future), "protocol=paper")
        assert not same(case.past(leaky.predictions()), case.past(other.predictions()))
    if "no_skill_on_noise" in case.paper_fails:
        noise = run(case.experiment, *case.fleet, *case.model, "dataset.signal=0", "protocol=paper")
        assert noise.metrics[case.metric] > case.chance[1]
    with pytest.raises(aeroprog.UserError, match="leaks"):
        aeroprog.load(leaky.folder).predict(files)


def test_every_test_metric_follows_from_the_predictions_file(trained):
    again = build_study(trained.job).metrics(trained.predictions())
    logged = {
        name[5:]: value for name, value in trained.metrics.items() if name.startswith("test/")
    }
    assert logged == pytest.approx({k: v for k, v in again.items() if np.isfinite(v)})


def test_a_copied_model_and_its_pyfunc_give_the_test_predictions(case, trained, files, tmp_path):
    import mlflow.pyfunc

    files = changed(files, tmp_path, case.as_new)
    copy = shutil.copytree(trained.folder / "model", tmp_path / "elsewhere")
    answer = aeroprog.load(copy).predict(files, as_of=case.as_of)
    predicted, expected = case.matched(answer, trained.predictions())
    assert len(expected) >= 5
    np.testing.assert_allclose(predicted, expected, rtol=1e-4, atol=1e-6)
    pd.testing.assert_frame_equal(
        mlflow.pyfunc.load_model(copy).predict({"folder": str(files), "as_of": case.as_of}), answer
    )


def test_as_of_ignores_later_rows(case, trained, files, tmp_path, output_dir):
    if case.as_of is None:
        pytest.skip("this study works on finished flights")
    model = aeroprog.load(trained.run_id, output_dir)
    earlier = changed(files, tmp_path, case.forget_after)
    pd.testing.assert_frame_equal(
        model.predict(files, case.as_of), model.predict(earlier, case.as_of)
    )


def test_predict_loads_only_what_it_needs(case, trained, files, tmp_path, output_dir):
    unneeded = {"pytorch_lightning", "mlflow", "hydra", "pycox", "deap", "skops"}
    script = f"import sys, aeroprog.cli; aeroprog.cli.main(); print({unneeded} & set(sys.modules))"
    words = [trained.run_id, changed(files, tmp_path, case.as_new), "--out", tmp_path / "answer"]
    command = [sys.executable, "-c", script, "predict", *words, "--output-dir", output_dir]
    assert subprocess.check_output(command, text=True).endswith("index.html\nset()\n")


def test_predict_refuses_a_setting_that_training_fixed(case, trained, files):
    name, value = case.fixed_by_training
    with pytest.raises(aeroprog.UserError, match=f"cannot change dataset.{name}"):
        aeroprog.load(trained.folder).predict(files, **{name: value})
