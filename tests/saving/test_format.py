import json
import zipfile
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
import pytest
import torch
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler

from aeroprog.errors import UserError
from aeroprog.saving.index import ARRAYS, FORMAT, INDEX, write_index
from aeroprog.saving.reader import load
from aeroprog.saving.writer import UnsavableError, save
from aeroprog.settings import Horizon

ROWS = np.random.default_rng(0).normal(size=(60, 2))
LABELS = ROWS[:, 0] > 0


@dataclass
class Box:
    content: object
    added_later: list = field(default_factory=list)


def test_everything_comes_back(tmp_path):
    plain = {1: ("a", None), "t": pd.Timestamp("2020-01-02"), "inf": float("inf"), "class": [True]}
    frame = pd.DataFrame({"id": ["007"]})
    save(Box([plain, np.eye(2)[::-1], frame]), tmp_path)
    back = load(tmp_path).content
    assert back[0] == plain
    assert back[1].tolist() == [[0, 1], [1, 0]]
    assert back[2].equals(frame)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize(
    "estimator",
    [
        MLPClassifier([3], max_iter=5),
        RandomForestClassifier(3),
        HistGradientBoostingClassifier(max_iter=3),
        KNeighborsClassifier(),
        make_pipeline(StandardScaler(), LogisticRegression()),
    ],
)
def test_an_outside_models_estimator_comes_back(tmp_path, estimator):
    save(Box(estimator.fit(ROWS, LABELS)), tmp_path)
    assert (load(tmp_path).content.predict_proba(ROWS) == estimator.predict_proba(ROWS)).all()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ([torch.nn.Linear(1, 1)], "a Linear"),
        (np.array(["text"]), "a ndarray"),
        (pd.DataFrame({"mixed": [1, "a"]}), "a frame that Parquet refuses"),
        (FunctionTransformer(json.dumps), "an estimator that refers to json.dumps"),
    ],
)
def test_what_could_not_be_loaded_is_refused_on_saving(tmp_path, content, cause):
    with pytest.raises(UnsavableError, match=f"Box.content cannot be saved: it holds {cause}"):
        save(Box(content), tmp_path)


def test_our_names_on_disk_are_no_import_paths(tmp_path):
    save(Horizon(length=3, unit="days"), tmp_path)
    assert "aeroprog" not in (tmp_path / INDEX).read_text()
    assert str(load(tmp_path)) == "3 days"


def test_a_field_that_was_added_since_takes_its_default(tmp_path):
    save(None, tmp_path)
    write_index(tmp_path, {"class": f"{Box.__module__}:Box", "state": {"content": 1}}, [ARRAYS])
    assert load(tmp_path) == Box(1, [])


@pytest.mark.parametrize("file", [ARRAYS, "1.parquet"])
def test_a_half_zeroed_or_missing_file_is_named(tmp_path, file):
    save([np.arange(1000.0), pd.DataFrame({"x": range(1000)})], tmp_path)
    whole = (tmp_path / file).read_bytes()
    (tmp_path / file).write_bytes(whole[: len(whole) // 2].ljust(len(whole), b"\0"))
    with pytest.raises(UserError, match=f"{file} is damaged: its checksum"):
        load(tmp_path)
    (tmp_path / file).unlink()
    with pytest.raises(UserError, match=f"{file} is missing"):
        load(tmp_path)


def test_a_changed_number_in_the_index_is_noticed(tmp_path):
    save([0.25], tmp_path)
    (tmp_path / INDEX).write_text((tmp_path / INDEX).read_text().replace("0.25", "0.26"))
    with pytest.raises(UserError, match=f"{INDEX} is damaged: its checksum"):
        load(tmp_path)


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("this:Thing", "--import this"),
        ("os:system", "not a dataclass"),
        ("json:Gone", "the class Gone, which json no longer has"),
        ("rare_failure/Novelty", "does not know. Use a newer one"),
    ],
)
def test_a_class_that_cannot_be_made_is_named(tmp_path, name, message):
    save(None, tmp_path)
    write_index(tmp_path, {"class": name, "state": {}}, [ARRAYS])
    with pytest.raises(UserError, match=message):
        load(tmp_path)


@pytest.mark.parametrize(
    ("text", "message"),
    [(json.dumps({"format": FORMAT + 1}), "newer release"), ("{}", "damaged"), ("{", "damaged")],
)
def test_a_newer_or_broken_index_is_refused(tmp_path, text, message):
    (tmp_path / INDEX).write_text(text)
    with pytest.raises(UserError, match=message):
        load(tmp_path)


def test_an_estimator_of_another_release_names_the_releases(tmp_path):
    save(Box(LogisticRegression().fit(ROWS, LABELS)), tmp_path)
    path = tmp_path / "1.skops"
    with zipfile.ZipFile(path) as archive:
        files = {name: archive.read(name) for name in archive.namelist()}
    files["schema.json"] = files["schema.json"].replace(b"._logistic", b"._since_moved")
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    write_index(tmp_path, json.loads((tmp_path / INDEX).read_text())["content"], [ARRAYS])
    with pytest.raises(UserError, match=r"LogisticRegression .* saved with scikit-learn 1\.\d"):
        load(tmp_path)
