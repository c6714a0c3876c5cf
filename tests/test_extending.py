import os
import re
import shlex
import sys
from pathlib import Path

import pandas as pd
import pytest

from tests.shell import call, run_id

PAGE = (Path(__file__).parents[1] / "docs" / "extending.md").read_text()


@pytest.mark.parametrize(
    ("model", "module"), [("logistic", "my_model"), ("perceptron", "my_network")]
)
def test_the_documented_models_and_data_set_train_and_predict(model, module, tmp_path):
    for name, text in re.findall(r"`(mine/\S+)`\n\n```\w+\n(.*?)```", PAGE, re.S):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    options = {"cwd": tmp_path, "env": {"PYTHONPATH": os.pathsep.join(["mine", *sys.path])}}
    out, _ = call(*shlex.split(re.search(f"\naeroprog (run .*{model})", PAGE)[1]), **options)
    assert float(re.search(rf"{model} +(\S+)", out)[1]) > 0.9

    rows = [
        "asset,time,code",
        "3,2024-01-01,8",
        "4,2024-01-01,8",
        "3,2024-02-01,7",
        "4,2024-02-01,8",
    ]
    (tmp_path / "messages.csv").write_text("\n".join(rows))
    (tmp_path / "removals.csv").write_text("asset,time,component\n")
    predict = ["predict", run_id(out), ".", "--out", "answer"]
    assert "--import my_" in call(*predict, status=1, **options)[1]
    call(*predict, "--import", module, "--import", "my_data", **options)
    answer = pd.read_csv(tmp_path / "answer" / "watch_list.csv", index_col="asset")
    assert answer.risk[3] > 0.5 > answer.risk[4]
