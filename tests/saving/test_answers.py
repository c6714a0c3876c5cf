"""An answer is written whole or not at all, and replaces only an earlier answer."""

import resource
import shutil
import signal
import subprocess
import sys

import pytest

import aeroprog
from tests.shell import wait_for
from tests.stored import unpack


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.fixture
def stored(tmp_path):
    """A model that fills flights, the folder `input`, and the answer that format 1 wrote."""
    return unpack("format_1/upsampling", tmp_path)


@pytest.fixture
def model(stored):
    return aeroprog.load(stored / "models" / "cubic")


def flights(stored):
    return sorted((stored / "input").glob("*.csv"))


@pytest.mark.parametrize("name", ["a flight", "index.html", "rejected_rows.csv"])
def test_a_users_files_are_never_overwritten(name, stored, model):
    out = stored / "mine"
    out.mkdir()
    (out / (flights(stored)[0].name if name == "a flight" else name)).write_text("mine")
    before = contents(out)
    with pytest.raises(aeroprog.UserError, match="which predict did not write"):
        model.write(stored / "input", out)
    assert contents(out) == before


def test_the_input_is_safe_under_any_spelling(stored, model, monkeypatch):
    monkeypatch.setenv("HOME", str(stored))
    (stored / "link").symlink_to(stored / "input")
    (stored / "links").mkdir()
    for flight in flights(stored):
        (stored / "links" / flight.name).symlink_to(flight)
    before = contents(stored / "input")
    for source, out in [
        ("input", "input"),
        ("input", "link"),
        ("input", "links"),
        ("links", "input"),
    ]:
        with pytest.raises(aeroprog.UserError, match="--out"):
            model.write(f"~/{source}", f"~/{out}")
    assert contents(stored / "input") == before


@pytest.mark.parametrize("earlier", ["of format 1", "of today"])
def test_an_earlier_answer_is_replaced_whole_and_other_files_stay(earlier, stored, model):
    out = stored / "answer"
    if earlier == "of today":
        shutil.rmtree(out)
        model.write(stored / "input", out)
    (out / "notes.csv").write_text("a,a_filled")
    gone, *kept = flights(stored)
    assert (out / gone.name).exists()
    gone.unlink()
    model.write(stored / "input", out)
    expected = {"notes.csv", "index.html", *(flight.name for flight in kept)}
    assert {path.name for path in out.glob("[!.]*")} == expected


@pytest.mark.parametrize("study", ["rare_failure", "health_stage", "part_removal"])
def test_each_studys_answer_of_format_1_is_replaced(study, tmp_path):
    unpack(f"format_1/{study}", tmp_path)
    simplest = {"rare_failure": "message_count", "health_stage": "class_frequencies"}
    model = aeroprog.load(tmp_path / "models" / simplest.get(study, "weibull"))
    paths, _ = model.write(tmp_path / "input", tmp_path / "answer")
    assert set((tmp_path / "answer").glob("[!.]*")) == set(paths)
    assert "How far to trust this" in paths[-1].read_text()


def test_an_answer_that_its_user_has_edited_is_kept(stored, model):
    paths, _ = model.write(stored / "input", stored / "new")
    paths[0].write_text("annotated")
    with pytest.raises(aeroprog.UserError, match="changed after predict wrote it"):
        model.write(stored / "input", stored / "new")
    assert paths[0].read_text() == "annotated"


def predict(stored, **options):
    words = ["predict", "models/cubic", "input", "--out", "answer"]
    command = [sys.executable, "-m", "aeroprog", *words]
    return subprocess.Popen(command, cwd=stored, stderr=subprocess.PIPE, text=True, **options)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_the_earlier_answer_survives_a_signal(number, stored, model):
    before = contents(stored / "answer")
    copies = [shutil.copy(flights(stored)[0], stored / "input" / f"z{n}.csv") for n in range(60)]
    process = predict(stored)
    wait_for(lambda: list(stored.glob("answer/.unfinished*/*.csv")))
    process.send_signal(number)
    process.communicate()
    assert process.returncode in (128 + number, -number)
    assert {path.name: path.read_bytes() for path in stored.glob("answer/[!.]*")} == before
    for copy in copies:
        copy.unlink()
    model.write(stored / "input", stored / "answer")
    assert not list(stored.glob("answer/.unfinished*"))


def test_the_earlier_answer_survives_a_disk_that_refuses_more(stored):
    before = contents(stored / "answer")
    process = predict(
        stored, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (900, 900))
    )
    _, remarks = process.communicate()
    assert (process.returncode, remarks.count("\n")) == (1, 1)
    assert "too large" in remarks
    assert contents(stored / "answer") == before
