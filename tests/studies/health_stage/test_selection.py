"""Folds, the choice among candidates, calibration, and the fit on all the records."""

from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd
import pytest

from aeroprog.errors import UserError
from aeroprog.saving.reader import load
from aeroprog.saving.writer import save
from aeroprog.studies.health_stage.fitted import Model, Trained
from aeroprog.studies.health_stage.models.blend import Blend
from aeroprog.studies.health_stage.models.class_frequencies import ClassFrequencies
from aeroprog.studies.health_stage.problem.features import FeatureSettings
from aeroprog.studies.health_stage.problem.folds import removals_seen
from aeroprog.studies.health_stage.results import metrics
from tests.studies.health_stage.test_study import DATASET, MODELS, fleet, study


def prepared(tables):
    dataset = replace(DATASET, features=FeatureSettings(acd=False))
    return study().prepare(study().split(dataset.read(tables)))


def auto(models, data):
    candidates = {name: study().fit_candidate(model, data) for name, model in models.items()}
    return study().choose(candidates, {}, data)


class SharedList(list):
    def __deepcopy__(self, memo):
        return self


@dataclass
class Oracle(Model, Trained):
    """It reads the true stage, and says so with `sureness`. It records what it was fitted on."""

    sureness: float = 1.0
    knows_steps: bool = False
    fitted_on: list = field(default_factory=SharedList)  # by it, or by any copy

    def fit(self, data):
        self.fitted_on.append(data)
        return self

    def probabilities(self, inputs, stages):
        possible = inputs.possible(stages)
        truth = possible / possible.sum(1, keepdims=True)
        return self.sureness * truth + (1 - self.sureness) / stages.count

    def timing(self, inputs, stages):
        return inputs.possible(stages.steps) * self.knows_steps


@pytest.fixture(scope="module")
def data():
    return prepared(fleet(2))


def test_fifths_of_the_aircraft_are_held_out_until_they_are_enough_to_choose_on(data):
    folds = [data, *data.further_folds]
    held_out = [asset for fold in folds for asset in fold.validation.rows["asset"].unique()]
    assert len(held_out) == len(set(held_out)) == 10
    for fold in folds:
        assert set(fold.train.rows["asset"]).isdisjoint(fold.validation.rows["asset"])
        assert fold.train.rows["time"].max() < data.split.test_start
        assert len(fold.train.rows) + len(fold.validation.rows) == 10 * 210
        np.testing.assert_allclose(fold.train.values.mean(0), 0, atol=1e-9)


def test_many_aircraft_with_few_removals_need_further_folds():
    tables = fleet(2, assets=60)
    tables["removals"].loc[tables["removals"].index % 4 > 0, "reason"] = "scheduled"
    data = prepared(tables)
    folds = [data, *data.further_folds]
    seen = np.cumsum([removals_seen(fold.validation.rows, data.stages).sum() for fold in folds])
    assert seen[-2] < 30 <= seen[-1]


def test_a_named_model_or_a_candidate_with_ample_removals_is_fitted_once(data):
    named = Oracle()
    study().fit(named, data)
    candidate = Oracle()
    study().fit_candidate(candidate, prepared(fleet(2, assets=60)))
    assert len(named.fitted_on) == len(candidate.fitted_on) == 1


def test_of_two_models_that_rank_alike_the_one_with_truer_probabilities_is_kept(data):
    _, names, _ = auto({"vague": Oracle(0.3), "sharp": Oracle(0.9)}, data)
    assert names == ["sharp"]


def test_of_two_with_the_same_stages_the_one_that_knows_the_end_of_life_is_kept(data):
    _, names, _ = auto({"coarse": Oracle(), "fine": Oracle(knows_steps=True)}, data)
    assert "fine" in names


def test_a_blend_takes_its_timing_from_the_member_that_has_one(data):
    rows = data.train.rows
    at_the_end = (rows["removed"] & (rows["remaining"] <= 2)).to_numpy()
    _, coarse = Blend([Oracle()], [1]).predict(data.train, data.stages)
    _, fine = Blend([Oracle(), Oracle(knows_steps=True)], [0.5, 0.5]).predict(
        data.train, data.stages
    )
    np.testing.assert_allclose(coarse[at_the_end], 5)
    np.testing.assert_allclose(fine[at_the_end], 1.25, atol=1e-3)


def test_a_model_that_is_sure_of_noise_is_tempered(data):
    class Guesser(Oracle):
        def probabilities(self, inputs, stages):
            return np.eye(stages.count)[np.arange(len(inputs.rows)) % stages.count]

    fitted, _, why = auto({"guesser": Guesser()}, data)
    assert fitted.model.weights == pytest.approx([0.1, 0.9])
    assert "mixed in at 90%" in why


def test_the_refit_learns_from_every_reading_and_never_stops_on_its_training_data(data):
    model = Oracle()
    tested = study().fit(model, data)
    study().refit({"oracle": model}, tested, data, study().predict_test(tested, data))
    folds = model.fitted_on[1:]
    learnt = pd.concat(fold.train.rows[["asset", "time"]] for fold in folds).drop_duplicates()
    assert len(learnt) == len(data.split.records.tables["readings"])
    for fold in folds:
        assert set(fold.train.rows["asset"]).isdisjoint(fold.validation.rows["asset"])


def test_every_fold_fits_a_fresh_copy_of_a_model_that_is_its_own_fit(data):
    class FittedOnce(Oracle):
        def fit(self, data):
            assert not hasattr(self, "held_out")
            self.held_out = frozenset(data.validation.rows["asset"])
            return self

    tested = study().fit_candidate(FittedOnce(), data)
    assert data.further_folds
    assert tested.model.held_out == set(data.validation.rows["asset"])
    final = study().refit({"own": FittedOnce()}, tested, data, study().predict_test(tested, data))
    members = final.model.members
    assert len({member.held_out for member in members}) == len(members) > 1


def test_plain_wear_keeps_its_model_which_can_be_saved(data, tmp_path):
    models = {"boosting": MODELS["boosting"]}
    tested = study().fit(MODELS["boosting"], data)
    predictions = study().predict_test(tested, data)
    assert not metrics.found_no_signal(predictions)
    save(study().refit(models, tested, data, predictions), tmp_path)
    answer = study().forecast(load(tmp_path), data.split.records, None).frame()
    assert np.ptp(answer["expected_life"].dropna()) > 20


def test_on_noise_every_unit_gets_the_class_frequencies():
    data = prepared(fleet(0, assets=20))
    tested = study().fit(MODELS["boosting"], data)
    predictions = study().predict_test(tested, data)
    assert "found no signal" in study().cautions(tested, predictions)[0]
    final = study().refit({"boosting": MODELS["boosting"]}, tested, data, predictions)
    forecast = study().forecast(final, data.split.records, None)
    answer = forecast.frame().query("status == 'ok'")
    assert answer["p_6"].nunique() == answer["life_left"].nunique() == 1
    assert answer["p_6"].iloc[0] == pytest.approx(1 - np.exp(-10 / 100), abs=0.02)
    assert forecast.sections()[-1].title == "The same answer for every unit"


def test_on_noise_auto_mostly_keeps_the_class_frequencies():
    models = {"frequencies": ClassFrequencies(), "trees": MODELS["boosting"]}
    kept = [auto(models, prepared(fleet(0, assets)))[1] for assets in (10, 15, 20)]
    assert kept.count(["frequencies"]) >= 2


def test_a_sentinel_in_the_test_period_cannot_reach_the_refit():
    tables = fleet(2)
    series = tables["series"]
    series.loc[(series["time"] > "2021-06-01") & (series.index % 10 == 0), "wear"] = -999
    with pytest.raises(UserError, match=r"dataset.missing_values=\[-999\]"):
        prepared(tables)
