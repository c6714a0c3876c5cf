import os

import psutil
import pytest

from aeroprog.config.composer import Composer
from aeroprog.runs.baselines import SecondCore
from aeroprog.runs.execute import execute

SMALL = ["model=precursor_net", "trainer=smoke", "dataset.aircraft=12", "dataset.years=3"]


def baseline_scores(outcome):
    return {name: value for name, value in outcome.metrics.items() if name.startswith("baseline/")}


@pytest.mark.parametrize("dies", [False, True])
def test_a_second_core_changes_no_score(dies, output_dir):
    job = Composer().job([*SMALL, "dataset.signal=4", f"output_dir={output_dir}"])
    core = SecondCore(job)
    if dies:
        psutil.Process(core.pool.submit(os.getpid).result()).kill()
    try:
        outcome = execute(job, elsewhere=core)
        assert list(core.baselines()) == ([] if dies else list(job.baselines))
    finally:
        core.pool.shutdown(kill_workers=True)
    if not dies:
        assert baseline_scores(outcome) == baseline_scores(execute(job))
    assert "baseline/message_boosting/ap" in outcome.metrics
