"""Remaining life counted from the page's date, and the answer for the template's fleet."""

import numpy as np
import pandas as pd
import pytest

from aeroprog.config.composer import Composer
from aeroprog.runs.build import build_dataset, build_model, build_study
from aeroprog.studies.health_stage.problem.outlook import chance_columns, from_today
from aeroprog.studies.health_stage.problem.stages import Stages, from_cumulative
from aeroprog.studies.health_stage.results import meanings, metrics

STAGES = Stages(length=50, count=7, unit="days", cap=300)


def outlook(removed_by, waited):
    """One unit, whose forecast is `removed_by` at the steps' edges."""
    return from_today(from_cumulative(removed_by[None]), np.array([waited]), STAGES).iloc[0]


def uniform(first, last):
    return ((STAGES.steps.edges - first) / (last - first)).clip(0, 1)


def test_the_days_since_a_reading_come_off_a_wearing_life():
    unit = outlook(uniform(100, 200), 60)
    assert unit[["life_left", "life_low", "life_high"]].tolist() == pytest.approx([90, 50, 130])
    assert unit[chance_columns(STAGES)].tolist() == pytest.approx([0, 0, 0, 0, 0.4, 0.5, 0.1])


def test_a_life_without_memory_is_the_same_on_any_day():
    removed_by = 1 - np.exp(-STAGES.steps.edges / 400)
    for waited in (0, 80, 500):
        unit = outlook(removed_by, waited)
        assert unit["from_today_6"] == pytest.approx(1 - np.exp(-50 / 400), rel=1e-3)
        assert unit["life_left"] == pytest.approx(400 * (1 - np.exp(-300 / 400)), rel=1e-3)


def test_a_unit_that_has_outlived_its_forecast_is_due_and_not_healthy():
    unit = outlook(0.98 * uniform(0, 25), 30)
    assert unit["overdue"]
    assert unit["life_left"] < 10
    assert unit["from_today_6"] == pytest.approx(0.98)


def test_the_error_at_the_last_reading_says_so_and_names_its_cap():
    predictions = pd.DataFrame({"asset": ["a", "b"], "stage": [0, 6], "remaining_life": [125, 3]})
    meaning = meanings.described(predictions, "cycles")["rmse"].meaning
    assert "last reading of each of 2 test assets" in meaning
    assert "over 125 cycles" in meaning


def test_the_templates_fleet_gets_an_answer_that_singles_out_a_few_units(output_dir):
    composer = Composer()
    recipe = composer.catalogue["study"]["health_stage"].values["template"]
    quick = ["model=life_mixture", "dataset.features.acd=false", "dataset.stale_days=90"]
    overrides = [*recipe["overrides"], *quick, f"output_dir={output_dir}"]
    job = composer.job([f"+experiment={recipe['experiment']}", *overrides])
    study = build_study(job)
    records = build_dataset(job).load()
    data = study.prepare(study.split(records))
    model = build_model(job.settings)
    tested = study.fit(model, data)
    predictions = study.predict_test(tested, data)
    assert not metrics.found_no_signal(predictions)

    final = study.refit({"life_mixture": model}, tested, data, predictions)
    forecast = study.forecast(final, records, None)
    answer = forecast.frame()
    known = answer[answer["status"] == "ok"]
    assert len(known) > 0.7 * len(answer)
    assert (answer["as_of"] == records.end.floor("D")).all()
    assert (known["life_low"] <= known["life_high"]).all()
    np.testing.assert_allclose(known[chance_columns(STAGES)].sum(axis=1), 1)
    base_rate = 1 - np.exp(-50 / 568.49)
    risk = known["from_today_6"]
    assert base_rate / 2 < risk.mean() < base_rate * 2
    assert 1 <= (risk > 2 * base_rate).sum() <= len(known) / 4

    page = next(part for part in forecast.sections() if part.title == "Shortest life first")
    assert page.parts[-1]["days left"].tolist() == sorted(known["life_left"].round())
