import json
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import RandomForestClassifier

from aeroprog import storage
from aeroprog.errors import UserError


@dataclass
class Box:
    content: object


def test_everything_comes_back(tmp_path):
    forest = RandomForestClassifier(3, random_state=0).fit([[0], [1]], [0, 1])
    plain = {1: ("a", None), "t": pd.Timestamp("2020-01-02"), "inf": float("inf"), "class": [True]}
    frame = pd.DataFrame({"id": ["007"]})
    storage.save(Box([plain, np.eye(2)[::-1], frame, forest]), tmp_path)
    back = storage.load(tmp_path).content
    assert back[0] == plain
    assert back[1].tolist() == [[0, 1], [1, 0]]
    assert back[2].equals(frame)
    assert (back[3].predict_proba([[1]]) == forest.predict_proba([[1]])).all()


@pytest.mark.parametrize(
    ("tree", "message"),
    [
        ({"format": 2, "content": None}, "Upgrade aeroprog"),
        ({"format": 1, "content": {"class": "this:Thing", "state": {}}}, "--import this"),
        ({"format": 1, "content": {"class": "os:system", "state": {}}}, "not a dataclass"),
        ({}, "damaged"),
    ],
)
def test_a_newer_foreign_or_damaged_model_is_refused(tmp_path, tree, message):
    storage.save(None, tmp_path)
    (tmp_path / storage.INDEX).write_text(json.dumps(tree))
    with pytest.raises(UserError, match=message):
        storage.load(tmp_path)
