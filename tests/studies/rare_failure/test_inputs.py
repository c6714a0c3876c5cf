"""`dataset.inputs`, on a log in which only a part's age and an attribute tell of failures."""

import numpy as np
import pandas as pd
import pytest

from aeroprog.config.composer import Composer
from aeroprog.runs.build import build_dataset, build_model, build_study

START = pd.Timestamp("2018-01-01")
OWN = ["+experiment=ae_cnn_bgru_a330", "dataset=own_logs", "horizon=1_day"]
SMALL_GRU = "model=gru model.window=2 model.hidden=8 trainer.epochs=4"


@pytest.fixture(scope="module")
def tables():
    """The pumps of the even tails fail every ten days, and the others are replaced as often."""
    rng = np.random.default_rng(0)
    tail, number = np.indices((20, 40)).reshape(2, -1)
    removed = START + pd.to_timedelta(10 * number + tail % 10 + 0.5, "D")
    reason = np.where(tail % 2, "scheduled", "leak")
    logged = START + pd.to_timedelta(rng.integers(400 * 24, size=4000), "h")
    messages = {"asset": rng.integers(20, size=4000), "code": rng.integers(3, size=4000)}
    return {
        "messages": pd.DataFrame({"time": logged, **messages}),
        "removals": pd.DataFrame(
            {"asset": tail, "time": removed, "component": "PUMP", "reason": reason}
        ),
        "assets": pd.DataFrame({"asset": range(20), "batch": np.arange(20) % 2}),
    }


@pytest.mark.parametrize(
    ("overrides", "extra"),
    [
        (SMALL_GRU, None),
        (f"{SMALL_GRU} dataset.inputs=all", "part ages, attributes"),
        ("model=message_boosting", "part ages, attributes"),
        ("model=message_boosting dataset.inputs=paper", None),
        ("model=pooled_boosting model.boosters=1 dataset.inputs=paper", None),
        ("model=precursor_net trainer.epochs=4 dataset.inputs=paper", None),
        ("model=past_rate dataset.inputs=paper", None),
    ],
)
def test_a_model_finds_the_failures_only_if_it_reads_our_inputs(tables, overrides, extra):
    job = Composer().job([*OWN, *overrides.split()])
    study = build_study(job)
    data = study.prepare(study.split(build_dataset(job).read(tables)))
    fitted = study.fit(build_model(job.settings), data)
    auc = study.metrics(study.predict_test(fitted, data))["auc"]
    assert study.inputs_of(fitted) == extra
    assert auc == pytest.approx(1 if extra else 0.5, abs=0.08)
