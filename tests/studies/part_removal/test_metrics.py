"""The study's scores against pycox and scikit-learn, and on subsets of the aircraft."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import accuracy_score, f1_score

from aeroprog.studies.part_removal.results.concordance import concordance, integrated_brier
from aeroprog.studies.part_removal.results.metrics import alert_scores, metrics
from aeroprog.studies.part_removal.results.predictions import CURVE_TIMES


def test_the_scores_of_curves_are_those_of_pycox():
    from pycox.evaluation import EvalSurv

    rng = np.random.default_rng(0)
    times = np.array([2.0, 5, 9, 14])
    duration = rng.integers(1, 20, 300).astype(float)
    event = (rng.random(300) < 0.6) & (duration >= times[0])
    # Rounding makes ties in risk, beside those in time.
    incidence = np.sort(rng.random((300, 4)) / duration[:, None] ** 0.3).round(1)
    reference = EvalSurv(pd.DataFrame(1 - incidence.T, times), duration, event.astype(float), "km")
    brier = np.trapezoid(reference.brier_score(times), times) / np.ptp(times)
    assert integrated_brier(incidence, times, duration, event) == pytest.approx(brier)
    assert concordance(incidence, times, duration, event) == pytest.approx(
        reference.concordance_td("adj_antolini")
    )


def test_perfect_curves_score_perfectly_on_any_subset_of_aircraft():
    duration = np.arange(1.0, 13)
    cause = np.tile(["a", "b"], 6)
    removed = duration[:, None] <= duration
    curves = {f"incidence_{c}": list(1.0 * (removed & (cause == c)[:, None])) for c in "ab"}
    early = duration <= 6
    table = pd.DataFrame({"duration": duration, "cause": cause, **curves}).assign(
        part_number="P", rare=True, label=1.0 * early, risk=1 / duration, alert=early
    )
    table.attrs[CURVE_TIMES] = str(duration.tolist())
    for rows in (table, table[duration % 3 > 0]):
        scores = metrics(rows)
        assert (scores["c_td"], scores["ibs"], scores["auc"], scores["f1"]) == (1, 0, 1, 1)


def test_alerts_are_scored_within_each_part_number():
    rng = np.random.default_rng(0)
    rows = pd.DataFrame({"part_number": rng.choice(["B", "A"], 200), "risk": rng.random(200)})
    rows["label"] = 1.0 * (rng.random(200) < rows["risk"])
    scores = alert_scores(rows, rows["risk"] >= 0.5)
    for name, own in rows.groupby("part_number"):
        outcome = (own["label"], own["risk"] >= 0.5)
        assert scores.loc[name, "f1"] == pytest.approx(f1_score(*outcome))
        assert scores.loc[name, "accuracy"] == pytest.approx(accuracy_score(*outcome))
