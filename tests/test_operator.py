"""From an installed wheel to an answer, with the commands that the guides give."""

import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

import aeroprog
from aeroprog.cli.template import write_template
from aeroprog.config.catalogue import Catalogue
from aeroprog.config.composer import Composer
from aeroprog.core.example import origin_of
from aeroprog.runs.build import build_dataset
from tests.case import STUDIES, case_of
from tests.shell import QUICK, call, run_id

ROOT = Path(__file__).parents[1]
SCRIPT, FORMULA = "<script>alert(1)</script>", "=1+1"


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """An environment in which `aeroprog` is the wheel's copy."""
    site = tmp_path_factory.mktemp("site")
    pip = [sys.executable, "-m", "pip", "install", "-q", "--no-index", "--no-deps"]
    subprocess.run([*pip, "--no-build-isolation", "--target", site, ROOT], check=True)
    assert (site / "aeroprog" / "conf" / "config.yaml").exists()
    return {"PYTHONPATH": str(site)}


@pytest.mark.parametrize("study", STUDIES)
def test_the_guide_goes_from_template_to_answer(study, installed, tmp_path):
    guide = (ROOT / "docs" / "guides" / f"{study}.md").read_text()
    block = re.search(r"```\w*\n(aeroprog template.*?)```", guide, re.S)[1]
    commands = [shlex.split(line, comments=True)[1:] for line in block.splitlines()]
    assert [words[0] for words in commands] == ["template", "check", "run", "predict"]
    commands[2].append("trainer=smoke")  # each study's own tests judge the template's answer
    # In the wheel's copy, the other studies would compile their numba code again.
    environment = installed if study == "part_removal" else None
    out = ""
    for words in commands:
        words = [run_id(out) if word == "RUN_ID" else word for word in words]
        out, err = call(*words, cwd=tmp_path, env=environment)
        assert err == ""
    answer = tmp_path / commands[-1][commands[-1].index("--out") + 1]
    assert "simulated example tables" in (answer / "index.html").read_text()
    tables = [path for path in answer.glob("*.csv") if path.name != "early_removals.csv"]
    assert tables
    assert all(len(pd.read_csv(path)) for path in tables)


@pytest.mark.parametrize("experiment", Catalogue()["experiment"])
def test_every_experiment_runs(experiment, run, public):
    job = Composer().job([f"+experiment={experiment}"])
    smoke = case_of(job.study).smoke
    if build_dataset(job).origin == "public":
        public("")
        smoke = ["trainer=smoke"]
    outcome = run(experiment, *smoke)
    assert f"test/{outcome.summary()['headline'][0]}" in outcome.metrics


def test_hostile_names_stay_text(run, tmp_path, page):
    tables = build_dataset(Composer().job(QUICK)).source()
    renamed = {"asset": {"AC001": SCRIPT, "AC002": FORMULA}}
    tables = {name: table.replace(renamed) for name, table in tables.items()}
    model = aeroprog.load(run("ae_cnn_bgru_a330", *QUICK).folder)
    (watch_list, *_, index), _ = model.write(tables, tmp_path, as_of="2016-01-01")
    assert {SCRIPT, f"'{FORMULA}"} < set(pd.read_csv(watch_list).asset)
    dialogs, requests = [], []
    page.on("dialog", dialogs.append)
    page.on("request", lambda request: requests.append(request.url))
    page.goto(index.as_uri())
    assert SCRIPT in page.inner_text("body")
    assert "simulated data" in page.inner_text("thead .banner")
    assert (dialogs, page.locator("script").count(), requests) == ([], 0, [index.as_uri()])


def test_a_run_opens_no_connection(tmp_path):
    hook = "import os, sys\n" + (
        "sys.addaudithook(lambda event, args: "
        "event in ('socket.connect', 'socket.getaddrinfo') and os._exit(9))"
    )
    (tmp_path / "sitecustomize.py").write_text(hook)
    words = ["run", *QUICK[1:3], "trainer=smoke"]
    out, _ = call(*words, cwd=tmp_path, env={"PYTHONPATH": str(tmp_path)})
    assert "message_count" in Path(re.search("report: (.*)", out)[1]).read_text()


def test_a_copied_template_reads_its_own_folder_and_says_that_it_is_simulated(tmp_path):
    composer = Composer()
    write_template(composer, "part_removal", tmp_path / "first")
    copy = shutil.copytree(tmp_path / "first", tmp_path / "it's a ${copy}")
    dataset = build_dataset(Composer(copy).job(["+experiment=my_fleet"]))
    assert (dataset.path, origin_of(dataset)) == (str(copy), "example")
    for table in copy.glob("*.csv"):
        table.write_text("my own export")
    assert origin_of(dataset) == "own"
