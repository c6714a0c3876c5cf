"""Every model that a released commit saved gives the same answer today, row by row."""

import json

import numpy as np
import pandas as pd
import pytest

import aeroprog
from tests.stored import stored_models, unpack

# What identifies a row of an answer. Plans and statuses may improve, and are not compared.
KEYS = ["asked", "asset", "side", "component", "part_number", "serial", "flight", "time"]
ANSWERS = r"^(risk.*|p_\d|expected_life|(velocity|acceleration)_[xyz])$"


@pytest.mark.parametrize(("archive", "name"), stored_models())
def test_a_stored_model_gives_its_stored_answer(archive, name, tmp_path):
    unpack(archive, tmp_path)
    asked = json.loads((tmp_path / "asked.json").read_text())
    model = aeroprog.load(tmp_path / "models" / name)
    answer = pd.concat(
        model.predict(tmp_path / "input", day, asked["table"]).assign(asked=number)
        for number, day in enumerate(asked["days"])
    )
    expected = pd.read_parquet(tmp_path / "models" / f"{name}.parquet")
    keys = [key for key in KEYS if key in expected]
    columns = list(expected.filter(regex=ANSWERS))
    expected = expected.sort_values(keys, ignore_index=True)
    answer = answer.sort_values(keys, ignore_index=True)
    assert expected[columns].notna().any(axis=1).mean() > 0.9
    pd.testing.assert_frame_equal(answer[keys], expected[keys], check_dtype=False)
    np.testing.assert_allclose(answer[columns], expected[columns], rtol=1e-4, atol=1e-6)
