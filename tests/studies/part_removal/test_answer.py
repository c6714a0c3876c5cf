"""From a user's own files, through model=auto and the final fit, to the answer."""

import numpy as np
import pandas as pd
import pytest

import aeroprog
from aeroprog.cli.template import write_template
from aeroprog.config.composer import Composer
from aeroprog.settings import Horizon, Threshold
from aeroprog.studies.part_removal import evidence
from aeroprog.studies.part_removal.datasets.own import OwnParts
from aeroprog.studies.part_removal.fitted import Model, Trained
from aeroprog.studies.part_removal.models.boosted_hazards import BoostedHazards
from aeroprog.studies.part_removal.models.raw_forest import RawForest
from aeroprog.studies.part_removal.models.weibull import Weibull
from aeroprog.studies.part_removal.study import PartRemoval
from tests.studies.part_removal.renewals import exponential, installations, wearing

STUDY = PartRemoval(
    seed=0,
    protocol="forecast",
    threshold=Threshold(name="best_f1"),
    horizon=Horizon(length=12, unit="months"),
)


def prepared(*tables, **settings):
    rows = pd.concat(tables, ignore_index=True)
    records = OwnParts(**settings).read_whole({"installations": rows})
    return STUDY.prepare(STUDY.split(records))


class Halved(Model, Trained):
    """The Weibull's order, and so its AUC, with wrong risks."""

    def __init__(self, weibull=None):
        self.weibull = weibull

    def fit(self, data):
        return Halved(Weibull().fit(data))

    def risks(self, parts, horizons):
        return self.weibull.risks(parts, horizons) / 2


@pytest.mark.parametrize(("positions", "source"), [(40, "in folds"), (500, "in validation")])
def test_auto_chooses_by_the_risks_and_not_their_order(positions, source):
    data = prepared(installations("P", positions, wearing(3, 800), first=-3000))
    fits = {"halved": STUDY.fit_candidate(Halved(), data)}
    fits["weibull"] = STUDY.fit_candidate(Weibull(), data)
    scores = {name: fit.validation_auc for name, fit in fits.items()}
    assert scores["halved"] == scores["weibull"]
    _, names, why = STUDY.choose(fits, scores, data)
    assert names == ["weibull"]
    assert source in why


@pytest.mark.parametrize("latest_day", [0, 3])
def test_failures_on_fitting_do_not_flatten_the_weibull(latest_day):
    def life(rng, fitted):
        early = rng.uniform(0, latest_day, len(fitted))
        return np.where(rng.random(len(fitted)) < 0.05, early, wearing(4, 1500)(rng, fitted))

    model = Weibull().fit(prepared(installations("P", 1000, life, first=-4000)))
    ages = np.array([100.0, 1500.0])
    parts = pd.DataFrame({"part_number": "P", "age": ages, "ahead_year": 365})
    truth = -np.expm1((ages / 1500) ** 4 - ((ages + 365) / 1500) ** 4)
    assert model.risks(parts, ["year"])[:, 0] == pytest.approx(truth, rel=0.1, abs=0.005)


def test_the_final_fit_learns_from_the_test_period_too():
    late = installations("LATE", 200, exponential(200), first=1400)
    data = prepared(installations("P", 300, exponential(2000)), late)
    tested = STUDY.fit(Weibull(), data)
    final = STUDY.refit({"weibull": Weibull()}, tested, data, STUDY.predict_test(tested, data))
    part = pd.DataFrame({"part_number": ["LATE"], "age": 50.0, "ahead_year": 365})
    assert tested.model.risks(part, ["year"]).item() < 0.3
    assert final.model.risks(part, ["year"]).item() == pytest.approx(0.84, abs=0.05)


class FittedOnce(Halved):
    """It is its own fit, as an outside model may be."""

    def fit(self, data):
        assert self.weibull is None
        self.weibull = Weibull().fit(data)
        return self


def test_each_fold_and_the_final_fit_get_a_fresh_copy_of_the_model():
    data = prepared(installations("P", 40, wearing(3, 800), first=-3000), backtest=False)
    assert evidence.uses_folds(data)
    model = FittedOnce()
    tested = STUDY.fit(model, data)
    final = STUDY.refit({"once": model}, tested, data, STUDY.predict_test(tested, data))
    assert model.weibull is None
    assert final.model is not tested.model


FOREST = RawForest(
    seed=0,
    protocol="forecast",
    trees=10,
    min_leaf=None,
    rows_per_tree=None,
    per_part_number=False,
    max_rows=None,
)


@pytest.mark.parametrize(("inputs", "readers"), [("paper", []), (None, [0, 1]), ("all", [0, 1, 2])])
def test_the_inputs_decide_which_models_know_the_part_number(inputs, readers):
    often = installations("OFTEN", 150, exponential(300))
    seldom = installations("SELDOM", 150, exponential(3000))
    data = prepared(often, seldom, inputs=inputs, backtest=False)
    twins = data.test.iloc[[0, 0]].assign(part_number=["OFTEN", "SELDOM"])
    for index, model in enumerate([Weibull(), BoostedHazards(seed=0, bands=2, depth=2), FOREST]):
        fitted = STUDY.fit(model, data)
        high, low = fitted.score(twins)["risk"]
        assert high > 2 * low if index in readers else high == low
        assert STUDY.inputs_of(fitted) == ("the part number" if index in readers else None)


def test_the_templates_answer_is_sane(tmp_path, output_dir):
    folder = tmp_path / "fleet"
    write_template(Composer(None), "part_removal", folder)
    overrides = [f"output_dir={output_dir}", "report=false"]
    outcome = aeroprog.run("my_fleet", overrides, config_dir=folder)
    aeroprog.load(outcome.folder).write(folder, tmp_path / "answer")
    parts, plan, reliability = (
        pd.read_csv(tmp_path / "answer" / f"{name}.csv")
        for name in ("part_risks", "spares_plan", "reliability")
    )
    year = plan[plan["horizon"] == "12_months"]

    assert (parts["status"] == "ok").all()
    assert year["installed"].sum() == len(parts)
    assert year["expected"].sum() == pytest.approx(year["last_year"].sum(), rel=0.2)
    assert parts["risk"].sum() == pytest.approx(year["expected"].sum(), rel=0.2)
    assert year["last_year"].between(year["low"], year["high"]).mean() >= 0.75
    assert (year["stock"] > year["expected"] * 60 / 365).all()
    assert year["last_year"].tolist() == reliability["removals_12_months"].tolist()
    assert reliability["alert"].sum() <= 2
    page = (tmp_path / "answer" / "index.html").read_text()
    assert f"{len(parts):,} parts are in service" in page
    assert "had a spare on the shelf for 9" in page
