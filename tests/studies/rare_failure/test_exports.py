"""Exports that are coarser, shorter or odder than a model would like."""

import numpy as np
import pandas as pd
import pytest

import aeroprog
from aeroprog.config.composer import Composer
from aeroprog.core.journal import Journal
from aeroprog.errors import UserError
from aeroprog.maintenance.profile import Profile
from aeroprog.runs.build import build_dataset, build_model, build_study
from aeroprog.settings import Horizon
from aeroprog.studies.rare_failure.problem import comparison
from aeroprog.studies.rare_failure.problem.audit import audit
from aeroprog.studies.rare_failure.problem.features import Features
from aeroprog.studies.rare_failure.problem.splits import split
from aeroprog.studies.rare_failure.problem.timeline import lay_out

START = pd.Timestamp("2020-01-01")
FAILURES = np.arange(9, 200, 10) + 0.8


def table(days, **columns):
    return pd.DataFrame({"asset": "A", "time": START + pd.to_timedelta(days, "D"), **columns})


def fleet():
    """A leg a day for 200 days, and two extra messages on the leg before each failure."""
    days = np.r_[np.arange(200) + 0.5, FAILURES - 0.29, FAILURES - 0.28]
    return {
        "legs": table(np.arange(200) + 0.4),
        "messages": table(days, code="a"),
        "removals": table(FAILURES, component="V"),
    }


def read(tables, *overrides):
    return build_dataset(Composer().job(["dataset=own_logs", *overrides])).read(tables)


def warnings(tables):
    return " ".join(
        audit(split(read(tables), Horizon(length=1, unit="legs"), paper=False)).warnings
    )


@pytest.fixture(scope="module", params=["legs", "days"])
def model(request, run, tmp_path_factory):
    folder = tmp_path_factory.mktemp("log")
    tables = fleet()
    if request.param == "days":
        del tables["legs"]
        tables["removals"] = table(FAILURES + 1, component="V")
    for name, frame in tables.items():
        frame.to_csv(folder / f"{name}.csv", index=False)
    own = ["dataset=own_logs", f"dataset.path={folder}", "horizon.length=1"]
    return aeroprog.load(run("ae_cnn_bgru_a330", "model=message_count", *own).folder)


@pytest.mark.parametrize("zone", ["UTC", "America/New_York"])
@pytest.mark.parametrize("removed", [5, 5.6])
def test_a_bare_date_does_not_put_a_removals_messages_before_it(zone, removed):
    tables = {
        "legs": table(np.r_[0, np.arange(9) + 0.4]),
        "messages": table([2, 5], code=["a", "test"]),
        "removals": table([removed], component="V"),
    }
    logs = read(tables, f"dataset.timezone={zone}")
    timeline = lay_out(logs, logs.end, by_leg=True, guarded=True)
    assert list(timeline.messages.step) == [3, timeline.removals.step.item() + 1]


def test_placeholder_dates_are_rejected():
    times = ["1900-01-01", "2020-03-01", "9999-12-31"]
    logs = read(fleet() | {"messages": pd.DataFrame({"asset": "A", "time": times, "code": "a"})})
    assert logs.findings.rejected.line.tolist() == [2, 4]
    assert (logs.start.year, logs.end.year) == (2020, 2020)


def test_check_names_short_removals_and_legs_without_a_time():
    assert "Gap" not in warnings(fleet())
    assert "time of day" not in warnings(fleet())
    early = fleet() | {"removals": table(FAILURES[:8], component="V")}
    assert "no removal between 2020-03-20 and 2020-07-18" in warnings(early)
    assert "legs have no time of day" in warnings(fleet() | {"legs": table(np.arange(200))})


def test_training_ends_with_the_removals(tmp_path):
    for name, frame in (fleet() | {"removals": table(FAILURES[:8], component="V")}).items():
        frame.to_csv(tmp_path / f"{name}.csv", index=False)
    job = Composer().job(["dataset=own_logs", f"dataset.path={tmp_path}"])
    logs = build_dataset(job).load()
    assert logs.test_start < logs.end < pd.Timestamp("2020-03-21")


def test_a_type_that_looks_like_a_number_keeps_its_level():
    logs = read(fleet() | {"assets": pd.DataFrame({"asset": ["A"], "type": ["737"]})})
    features = Features(True, ["a"], ["V"], [("type", "737"), ("type", "a320")], ["A"])
    steps = features.transform(lay_out(logs, logs.end, by_leg=True, guarded=True), logs)
    assert steps.attributes.tolist() == [[1, 0]]


def test_a_short_export_can_raise_an_alert_but_not_rule_one_out(model):
    short = fleet() | {"messages": fleet()["messages"].query("time >= '2020-07-06'")}
    assert model.predict(fleet(), "2020-07-13").status.item() == "no alert"
    answer = model.predict(short, "2020-07-13")
    assert answer.status.item() == "unknown"
    assert "cover only 8 of the last 20" in answer.note.item()
    assert model.predict(short, "2020-07-08 14:00").status.item() == "alert"


def test_a_day_before_the_first_message_is_unknown_or_refused(model):
    late = {name: frame.query("time >= '2020-07-06'") for name, frame in fleet().items()}
    with pytest.raises(UserError, match="up to 2020-03-01"):
        model.predict(late | {"removals": fleet()["removals"]}, "2020-03-01")
    only_messages = fleet() | {"messages": late["messages"]}
    assert model.predict(only_messages, "2020-03-01").status.item() == "unknown"


def test_missing_removals_and_unwatched_components_are_on_the_page(model, tmp_path):
    paths, _ = model.write(fleet() | {"removals": table([3.0], component="W")}, tmp_path)
    assert "No removal of V is on record" in paths[-1].read_text()
    assert "does not watch: W" in paths[-1].read_text()


def test_removals_that_end_early_stop_predict_unless_the_user_vouches_for_them(model):
    early = fleet() | {"removals": table(FAILURES[:8], component="V")}
    with pytest.raises(UserError, match=r"removals end on 2020-03-20.*records_end=2020-07-18"):
        model.predict(early)
    assert model.predict(early, "2020-03-25").status.item() == "no alert"
    assert model.predict(early, records_end="2020-07-13").status.item() == "no alert"


def test_a_tail_is_one_aircraft_however_each_table_spells_it(tmp_path):
    tables = {name: frame.assign(asset="T00") for name, frame in fleet().items()}
    logs = read(tables | {"removals": tables["removals"].assign(asset="T-00")})
    assert set(logs.tables["removals"].asset) == {"T00"}
    features, _ = comparison.aligned(Features(True, ["a"], ["V"], [], ["T_00", "T01"]), logs)
    assert features.assets == ["T00", "T01"]


def test_attributes_are_compared_with_those_of_training():
    tails = list("ABCDE")
    trained = pd.DataFrame({"asset": tails, "asset_age": [3.0, 5, 8, 9, 12]})
    features = Features(True, ["a"], ["V"], [("asset_age", None)], tails, Profile.of(trained))

    def doubts(ages, tails=tails):
        logs = read(fleet() | {"assets": pd.DataFrame({"asset": tails, "Asset Age": ages})})
        found = comparison.attribute_doubts(*comparison.aligned(features, logs))
        assert not logs.findings.warnings
        return found

    assert doubts([3, 5, 8, 9, 12]) == {}
    assert doubts([40] * 5, tails=list("VWXYZ")) == {}
    assert doubts([-999, 5, 8, 9, 12]) == {"A": "its asset_age is -999, which is no true value"}
    with pytest.raises(UserError, match="asset_age runs from 36 to 144, but from 3"):
        doubts([36, 60, 96, 108, 144])


def test_lanl_has_the_nodes_of_two_systems_and_four_kinds_of_failure(public):
    data_dir = public("lanl_failures").parent
    job = Composer().job(["+experiment=ae_cnn_bgru_lanl", f"data_dir={data_dir}"])
    tables = build_dataset(job).source()
    assert len(tables["messages"]) == 9784
    assert tables["messages"].asset.nunique() == 65
    assert tables["removals"].component.value_counts().tolist() == [1217, 882, 457, 299]


def test_a_resumed_network_goes_on_to_new_draws(tmp_path):
    def interrupt(what, share):
        if share == 0.75:
            raise SystemExit

    brief = ["model=precursor_net", "trainer.epochs=4", "trainer.checkpoint=true"]
    job = Composer().job([*brief, "dataset=own_logs", "horizon.length=1"])
    study = build_study(job)
    curves = []
    data = study.prepare(study.split(read(fleet())))
    with pytest.raises(SystemExit), Journal(interrupt, tmp_path).stage("fit"):
        build_model(job.settings).fit(data)
    for journal in (Journal(checkpoints=tmp_path), Journal()):
        with journal.stage("fit"):
            build_model(job.settings).fit(data)
        curves.append(journal.curves)
    assert curves[0] == curves[1]


@pytest.mark.parametrize(("days", "kept"), [([1, 1, 1, 2, 2], 4), ([1, 1, 1, 2.51, 2.51], 2)])
def test_another_column_tells_like_messages_apart_only_if_times_are_coarse(days, kept):
    logs = read(fleet() | {"messages": table(days, code="a", entry=[[1], [2], [2], [3], [4]])})
    assert (len(logs.tables["messages"]), len(logs.findings.rejected)) == (kept, 5 - kept)
    assert ("2 rows differ from an earlier one only in entry" in str(logs.findings.notes)) == (
        kept == 4
    )
