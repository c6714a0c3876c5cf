import os

import pandas as pd
import psutil

from aeroprog.config.composer import Composer
from aeroprog.runs.baselines import SecondCore
from aeroprog.runs.build import build_dataset, build_model, build_study

SMALL = ["dataset.aircraft=8", "dataset.years=2", "dataset.signal=4"]


def test_a_second_core_changes_no_prediction_and_its_death_is_no_error():
    job = Composer().job(SMALL)
    study = build_study(job)
    data = study.prepare(study.split(build_dataset(job).load()))
    core = SecondCore(job)
    try:
        core.begin(data)
        fitted = study.fit(build_model(job.baselines["message_boosting"]), data)
        elsewhere = core.baselines()["message_boosting"].predictions
        pd.testing.assert_frame_equal(elsewhere, study.predict_test(fitted, data))

        psutil.Process(core.pool.submit(os.getpid).result()).kill()
        core.begin(data)
        assert core.baselines() == {}
    finally:
        core.pool.shutdown(kill_workers=True)
