import pandas as pd
import pytest

import aeroprog
from aeroprog.config.composer import Composer
from aeroprog.runs.build import build_dataset
from tests.studies.rare_failure.case import FLEET

EASY = ["ae_cnn_bgru_a330", *FLEET, "dataset.signal=8", "dataset.components=[4000KS,438HC]"]


@pytest.mark.parametrize(
    "overrides",
    [
        "model=gru loss=ce trainer.epochs=3 threshold=alert_budget",
        "model=ae_bgru loss=weighted_ce trainer.epochs=3 model.gate=0.5 model.multiclass=true",
        "model=ae_detector threshold=min_cost",
        "model=precursor_net trainer.epochs=3 model.multiclass=true",
        "model=message_boosting horizon=1_day",
        "model=pooled_boosting model.boosters=1",
    ],
)
def test_each_model_finds_an_easy_signal_and_is_calibrated(run, overrides):
    metrics = run(*EASY, "dataset.aircraft=50", *overrides.split()).metrics
    assert metrics["test/auc_low"] > 0.6
    assert metrics["test/mean_risk"] == pytest.approx(metrics["test/positive_share"], rel=0.45)


def test_the_backward_direction_alone_cannot_know_a_running_sum(run):
    toy = ["ae_cnn_bgru_a330", "dataset=toy_sequence", "model=bgru", "trainer.epochs=10"]
    both, backward = (
        run(*toy, f"merge_mode={m}").metrics["test/ap"] for m in ("concat", "backward")
    )
    assert both > 0.99 > backward


def test_stale_and_missing_aircraft_are_unknown_and_novelties_are_counted(run, tmp_path):
    model = aeroprog.load(run(*EASY, "model=message_count").folder)
    tables = build_dataset(Composer().job(FLEET)).source()
    messages = tables["messages"]
    messages.loc[messages.index[-3:], "code"] = "NEW"
    stopped = (messages.asset == "AC001") & (messages.time > "2012-11-01")
    tables = {
        n: t[t.asset != "AC002"] for n, t in (tables | {"messages": messages[~stopped]}).items()
    }
    tables = {name: table.replace({"asset": {"AC003": "ZZ"}}) for name, table in tables.items()}
    answer = model.predict(tables).set_index("asset")
    assert set(answer.status[["AC001", "AC002", "AC003"]]) == {"unknown"}
    assert answer.risk[["AC001", "AC002"]].isna().all()
    assert answer.risk["ZZ"].notna().all()
    notes = " ".join(model.write(tables, tmp_path)[1].notes)
    assert "NEW" in notes
    assert "not in the training data: ZZ" in notes
    late = model.predict(tables, as_of=messages.time.max() + pd.Timedelta(days=2))
    assert set(late.status) == {"unknown"}


def test_on_azure_auto_picks_the_model_that_uses_part_ages(run, public):
    public("azure_pdm")
    outcome = run(
        "ae_cnn_bgru_azure", "model=auto", "model.candidates=[message_count,message_boosting]"
    )
    predictions = outcome.predictions()
    assert (predictions.asset.nunique(), predictions.component.nunique()) == (100, 4)
    assert predictions.time.min() == pd.Timestamp("2015-09-14")
    assert outcome.summary()["kept"] == ["message_boosting"]
    assert outcome.validation_score > 0.9
