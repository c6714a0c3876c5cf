"""A job is skipped only if its data and code are really the same."""

import sys

import pytest

from aeroprog.config.composer import Composer
from aeroprog.runs.build import build_dataset
from aeroprog.runs.fingerprint import data_fingerprint, job_key

OUTSIDE = """
from dataclasses import dataclass
from pathlib import Path
import pandas as pd
from aeroprog.studies.rare_failure.datasets import OwnLogs
from warehouse_names import FILE

@dataclass(kw_only=True)
class Warehouse(OwnLogs):
    origin = "{origin}"

    def source(self):
        return dict(messages=pd.read_csv(Path(__file__).with_name(FILE)))
"""


def key_of(job):
    return job_key(job, data_fingerprint(job, build_dataset(job)))


def test_changed_files_change_a_jobs_key(tmp_path):
    (tmp_path / "sub").mkdir()
    own = ["dataset=own_logs", f"dataset.path={tmp_path}", "dataset.tables.messages.file=sub/m.csv"]
    job = Composer().job([*own, f"output_dir={tmp_path / 'out'}"])
    keys = []
    for content in ("a", "b", "a"):
        (tmp_path / "sub" / "m.csv").write_text(content)
        keys.append(key_of(job))
    assert keys[0] == keys[2] != keys[1]


@pytest.mark.parametrize("origin", ["own", "simulated"])
def test_an_outside_data_sets_frames_and_helpers_change_a_jobs_key(origin, tmp_path, monkeypatch):
    (tmp_path / "warehouse.py").write_text(OUTSIDE.format(origin=origin))
    (tmp_path / "warehouse_names.py").write_text("FILE = 'rows.txt'")
    (tmp_path / "dataset").mkdir()
    option = "defaults: [_logs, _self_]\n_target_: warehouse.Warehouse\nstudy: rare_failure"
    (tmp_path / "dataset" / "warehouse.yaml").write_text(option)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delitem(sys.modules, "warehouse", raising=False)
    job = Composer(tmp_path).job(["dataset=warehouse", f"output_dir={tmp_path / 'out'}"])
    keys = []
    for code in ("7", "8", "7"):
        (tmp_path / "rows.txt").write_text(f"asset,code\nA,{code}")
        keys.append(key_of(job))
    assert keys[0] == keys[2] != keys[1]
    (tmp_path / "warehouse_names.py").write_text("FILE = 'rows.txt'\nLIMIT = 3")
    assert key_of(job) != keys[0]
