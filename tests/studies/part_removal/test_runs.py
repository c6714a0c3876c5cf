import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

import aeroprog
from aeroprog.studies.part_removal.datasets.own import SimulatedMro

SMALL = ["dataset.aircraft=30", "dataset.part_numbers=3"]


@pytest.fixture(scope="module")
def tables():
    return SimulatedMro(seed=0, aircraft=30, part_numbers=3).source()


@pytest.fixture(scope="module")
def boosted(run):
    return run(
        "deephit_mro", "model=boosted_hazards", "dataset.aircraft=150", "dataset.part_numbers=3"
    )


@pytest.fixture(scope="module")
def model(boosted):
    return aeroprog.load(boosted.folder)


def test_auc_is_the_mean_within_part_numbers(boosted):
    groups = boosted.predictions().groupby("part_number")
    expected = np.mean([roc_auc_score(rows["label"], rows["risk"]) for _, rows in groups])
    assert boosted.metrics["test/auc"] == pytest.approx(expected)


def test_the_plan_meets_demand_and_its_service_level(boosted):
    assert boosted.metrics["test/12_months/demand_ratio"] == pytest.approx(1, abs=0.15)
    assert boosted.metrics["test/12_months/service_level"] > 0.9


def test_one_classifier_fit_gives_every_horizons_risk(run, tables):
    own = ["model.per_part_number=true", "trainer=smoke"]
    outcome = run("latent_forest_mro", "model=latent_knn", *own, *SMALL)
    risks = aeroprog.load(outcome.folder).predict(tables).filter(like="risk_")
    assert (np.diff(risks) >= 0).all()
    assert risks.mean().tolist() == pytest.approx([0.025, 0.05, 0.1], abs=0.04)


@pytest.mark.parametrize("classifier", ["latent_tree", "latent_forest"])
def test_the_papers_protocol_finds_skill_on_a_constant_hazard(run, classifier):
    noise = [
        f"model={classifier}",
        "dataset.aircraft=60",
        "dataset.part_numbers=1",
        "dataset.signal=0",
    ]
    paper = run("latent_forest_mro", *noise, "protocol=paper").metrics
    assert paper["test/auc"] > 0.6
    assert paper["test/12_months/auc"] == pytest.approx(0.5, abs=0.15)  # on what really followed


def test_an_unseen_part_number_gets_the_fleets_risk_and_its_own_plan(model, tables):
    rows = tables["installations"]
    renamed = tables | {
        "installations": rows.replace({"part_number": {"PN000": "NEW", "PN001": "pn001"}})
    }
    statuses = model.predict(renamed).groupby("part_number")["status"].first()
    assert statuses.to_dict() == {"NEW": "new part number", "PN001": "ok", "PN002": "ok"}
    new = model.predict(renamed, table="spares_plan").query("part_number == 'NEW'")
    old = model.predict(tables, table="spares_plan").query("part_number == 'PN000'")
    assert new["expected"].tolist() == pytest.approx(old["expected"].tolist())


def test_stale_aircraft_are_unknown(model, tables):
    months = tables["utilisation"]
    stopped = (months["asset"] == "AC0003") & (months["month"] >= "2023-06-01")
    parts = model.predict(tables | {"utilisation": months[~stopped]})
    assert set(parts.loc[parts["risk"].isna(), "asset"]) == {"AC0003"}
    assert model.predict(tables, as_of="2026-01-01")["risk"].isna().all()


def test_a_missing_covariate_is_named(model, tables):
    with pytest.raises(aeroprog.UserError, match="condition"):
        model.predict(tables | {"installations": tables["installations"].drop(columns="condition")})


def test_missing_cycles_are_not_read_as_zero(model, tables):
    with pytest.raises(aeroprog.UserError, match="lack: cycles"):
        model.predict({name: table.drop(columns="cycles") for name, table in tables.items()})


@pytest.mark.parametrize("removals", [0, 1])
def test_too_few_removals_get_a_message(run, tables, tmp_path, removals):
    rows = tables["installations"]
    kept = rows[rows["removed"].isna() | (rows["removed"].rank(method="first") <= removals)]
    kept.to_csv(tmp_path / "installations.csv", index=False)
    with pytest.raises(aeroprog.UserError, match="no removal"):
        run("deephit_mro", "dataset=own_parts", f"dataset.path={tmp_path}")


def test_one_event_is_enough_to_train_on(run, tables, tmp_path):
    rows = tables["installations"]
    kept = rows[rows["removed"].isna() | (rows["removed"].rank(method="first") == 100)]
    kept.to_csv(tmp_path / "installations.csv", index=False)
    own = ["dataset=own_parts", f"dataset.path={tmp_path}", "dataset.records_start=2014-01-01"]
    outcome = run("deephit_mro", *own, "trainer=smoke")
    assert outcome.predictions()["risk"].between(0, 1).all()
    assert any("Too few removals" in warning for warning in outcome.summary()["warnings"])


def test_deephit_on_metabric_with_one_row_past_a_full_batch(run, public):
    public("survival_benchmarks")
    # 1,219 training rows, of which 1,211 were watched for a bin or more.
    outcome = run("deephit_metabric", "trainer.batch_size=1210", "trainer.epochs=60")
    assert outcome.metrics["test/c_td"] > 0.62
