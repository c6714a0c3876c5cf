import shutil

import pytest

import aeroprog
from aeroprog.config.catalogue import ROOT
from aeroprog.config.composer import Composer
from aeroprog.config.overrides import experiment_file
from aeroprog.config.record import Record, job_from_record
from aeroprog.runs.build import build_dataset
from aeroprog.runs.rerun import rerun
from aeroprog.runs.tracking.store import Store
from tests.case import STUDIES, case_of
from tests.shell import QUICK, call
from tests.stored import unpack


@pytest.mark.parametrize("study", STUDIES)
def test_a_rerun_needs_no_yaml_file_to_be_unchanged(study, tmp_path, output_dir):
    case = case_of(study)
    overrides = [f"+experiment={case.experiment}", *case.fleet, *case.model, "trainer=smoke"]
    model = Composer().job(overrides).choices["model"]
    experiment = tmp_path / "experiment" / "mine.yaml"
    experiment.parent.mkdir()
    experiment.write_text(experiment_file([*overrides, "seed=3", "report=false"], "Mine."))
    first = aeroprog.run("mine", [f"output_dir={output_dir}"], tmp_path)

    experiment.write_text(experiment.read_text().replace("seed: 3", "seed: 4"))
    option = shutil.copytree(ROOT / "conf" / "model", tmp_path / "model") / f"{model}.yaml"
    option.write_text("this: [is no longer YAML")
    again = rerun(first.run_id, [], output_dir)
    assert again.outcome.predictions().equals(first.predictions())
    assert again.outcome.job.params == first.job.params
    assert again.differences == ["Data: the same.", "Code: the same.", "Libraries: the same."]


def test_a_rerun_takes_overrides_and_says_that_the_data_changed(tmp_path, output_dir, monkeypatch):
    build_dataset(Composer().job(QUICK)).write(tmp_path / "fleet")
    monkeypatch.chdir(tmp_path)
    own = ["dataset=own_logs", "dataset.path=fleet", "report=false", f"output_dir={output_dir}"]
    first = aeroprog.run("ae_cnn_bgru_a330", [*own, "model=message_count", "horizon.length=7"])
    monkeypatch.chdir(output_dir)
    messages = tmp_path / "fleet" / "messages.csv"
    messages.write_text("\n".join(messages.read_text().splitlines()[:-5]))
    again = rerun(first.run_id, ["threshold=fixed", "threshold.value=0.2"], output_dir)
    params = again.outcome.job.params
    assert (params["horizon.length"], params["threshold.value"]) == (7, 0.2)
    assert again.differences[0] == "Data: changed."
    with pytest.raises(aeroprog.UserError, match=r"no setting 'horizon\.lenght'"):
        rerun(first.run_id, ["horizon.lenght=3"], output_dir)


@pytest.mark.parametrize(
    ("first", "change"),
    [
        (["trainer=paper"], ["trainer=default"]),
        (["model.negatives_per_positive=5"], ["trainer=paper"]),
        (["trainer.epochs=2", "trainer.callbacks.keep._target_=a.B"], ["model=bgru"]),
        (["trainer.callbacks.keep._target_=a.B"], ["trainer.callbacks.keep.save_top_k=2"]),
        (["+experiment=deephit_mro", "model=weibull"], ["model=auto"]),
    ],
)
def test_a_changed_rerun_is_the_job_that_run_would_make(first, change, tmp_path):
    record = Record(job=Composer().job(first), working_dir=None, run_format=2)
    expected = Composer().job([*first, *change])
    assert job_from_record(record, change, tmp_path).identity == expected.identity


def test_a_setting_that_was_added_to_a_yaml_file_later_does_not_reach_a_rerun(tmp_path):
    (tmp_path / "dataset").mkdir()
    option = tmp_path / "dataset" / "mine.yaml"
    option.write_text("_target_: aeroprog.studies.upsampling.datasets.OwnSignals\n")
    option.write_text(option.read_text() + "study: upsampling\nfactor: 4\n")
    job = Composer(tmp_path).job(["+experiment=bilstm_sorties", "dataset=mine"])
    option.write_text(option.read_text() + "decimal: comma\n")
    again = job_from_record(Record(job=job, working_dir=None, run_format=2), [], tmp_path)
    assert "decimal" not in again.settings["dataset"]


def test_runs_of_format_1_can_be_rerun(tmp_path):
    store = Store(unpack("format_1/store", tmp_path))
    runs = {run.info.run_name.split()[0]: run for run in store.search()}
    for model in ("ae_cnn_bgru", "weibull", "stage_boosting"):
        old = runs[model]
        new = rerun(old.info.run_id, [], tmp_path).outcome.job.params
        settings = [key for key in old.data.params if key.startswith(("model.", "trainer."))]
        kept = [key for key in settings if key in new and not key.endswith("_target_")]
        assert {key: str(new[key]) for key in kept} == {key: old.data.params[key] for key in kept}
        assert len(kept) == len(settings) - 1
    cubic = runs["cubic"]
    out, _ = call("rerun", cubic.info.run_id, f"output_dir={tmp_path}")
    score = f"{cubic.data.metrics['test/mse_vs_linear']:.4f}"
    assert ["test/mse_vs_linear", score, score] in [line.split() for line in out.splitlines()]
    assert "Code: changed" in out
    with pytest.raises(aeroprog.UserError, match="is a sweep"):
        rerun(runs["report=false"].info.run_id, [], tmp_path)
