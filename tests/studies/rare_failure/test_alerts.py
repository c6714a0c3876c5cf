"""Alerts that can be trusted: on noise, on few failures, on repeats, and on the template."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import average_precision_score

import aeroprog
from aeroprog.cli.template import write_template
from aeroprog.config.composer import Composer
from aeroprog.runs.build import build_dataset, build_study
from aeroprog.studies.rare_failure.fitted import Model, Trained
from aeroprog.studies.rare_failure.problem.folds import forecast_folds

START = pd.Timestamp("2018-01-01")
ALMOST_A_DAY = pd.Timedelta(seconds=86_399)
TAILS = 20
DAYS = 600
OWN = ["dataset=own_logs", "horizon.length=10", "horizon.unit=days"]
QUICK = "model.candidates=[past_rate,recent_failures,message_count,pooled_boosting]"


def events(tail, day, **columns):
    time = START + pd.to_timedelta(np.round(np.asarray(day) * 86_400), unit="s")
    return pd.DataFrame({"asset": [f"T{number:02}" for number in tail], "time": time, **columns})


def fleet(tail, day, *more_messages):
    """Failures of these tails on these days, amid messages that mean nothing."""
    rng = np.random.default_rng(1)
    size = TAILS * DAYS
    routine = events(
        rng.integers(TAILS, size=size), rng.uniform(0, DAYS, size), code=rng.integers(12, size=size)
    )
    messages = pd.concat([routine, *more_messages])
    return {"messages": messages, "removals": events(tail, day, component="PUMP")}


def random_failures(count, tails=TAILS):
    rng = np.random.default_rng(2)
    return rng.integers(tails, size=count), rng.uniform(12, DAYS, count)


def warnings_of(tail, day, code):
    """Five messages in the week before each of these days."""
    earlier = np.repeat(day, 5) - np.tile([7.5, 6, 4.5, 3.5, 2.5], len(day))
    return events(np.repeat(tail, 5), earlier, code=code)


def announced():
    """No failure falls in the validation period, and T00 is about to fail."""
    tail, day = random_failures(60)
    outside = (day < 350) | ((day > 430) & (day < DAYS - 12))
    warned = warnings_of([*tail[outside], 0], [*day[outside], DAYS + 2], code=77)
    return fleet(tail[outside], day[outside], warned)


@pytest.fixture
def train(run, tmp_path):
    def train(tables, *overrides):
        for name, table in tables.items():
            table.to_csv(tmp_path / f"{name}.csv", index=False)
        outcome = run("ae_cnn_bgru_a330", *OWN, f"dataset.path={tmp_path}", *overrides)
        return outcome, aeroprog.load(outcome.folder)

    return train


def prepared(tables):
    job = Composer().job(["+experiment=ae_cnn_bgru_a330", *OWN])
    study = build_study(job)
    return study, study.prepare(study.split(build_dataset(job).read(tables)))


def test_noise_gives_no_signal_no_alert_and_the_base_rate(train, tmp_path):
    tables = fleet(*random_failures(150))
    outcome, model = train(tables, "model=auto", QUICK)
    assert outcome.summary()["answers"]["signal"] == "No signal found"
    assert not outcome.predictions().alert.any()
    answer = model.predict(tables)
    assert "alert" not in set(answer.status)
    assert answer.risk.dropna().to_numpy() == pytest.approx(answer.base_rate[0], rel=0.01)
    paths, _ = model.write(tables, tmp_path / "answer")
    assert "PUMP can never alert: no signal was found" in paths[-1].read_text()


def test_without_validation_failures_the_one_warned_tail_is_alerted(train, tmp_path):
    tables = announced()
    outcome, model = train(tables, "model=auto", QUICK)
    assert outcome.metrics["test/alert_share"] < 0.05
    (alert,) = model.predict(tables).query("status == 'alert'").itertuples()
    assert (alert.asset, alert.messages, alert.new_alert) == ("T00", "77 (5)", False)
    assert alert.risk > 0.5
    assert DAYS - 7 <= (alert.alert_since - START).days <= DAYS - 3
    assert alert.last_removal == tables["removals"].query("asset == 'T00'").time.max()
    paths, _ = model.write(tables, tmp_path / "answer")
    assert f"{START + pd.Timedelta(days=DAYS - 6):%Y-%m-%d}" in paths[-1].read_text()
    day_one = model.study.forecast(
        model.fitted, model.dataset.read(tables), alert.alert_since + ALMOST_A_DAY
    )
    assert day_one.frame().set_index("asset").new_alert["T00"]


def test_the_model_in_use_knows_a_warning_that_only_the_test_period_had(train):
    tail, day = random_failures(120)
    late = day > 0.75 * DAYS
    old = warnings_of(tail[~late], day[~late], code=77)
    new = warnings_of([*tail[late], 0], [*day[late], DAYS + 2], code=88)
    both = warnings_of(tail[late][::2], day[late][::2], code=77)
    tables = fleet(tail, day, old, new, both)
    _, model = train(tables, "model=pooled_boosting", "model.boosters=1")
    assert model.predict(tables).set_index("asset").status["T00"] == "alert"
    replayed = model.predict(tables, as_of=f"{START + pd.Timedelta(days=DAYS - 2):%Y-%m-%d}")
    assert replayed.set_index("asset").status["T00"] == "no alert"


def test_repeats_are_caught_but_first_failures_are_counted_apart(train):
    tail, day = random_failures(60)
    tail = np.repeat(tail, 8)
    day = np.repeat(day, 8) + np.tile(np.arange(8), 60)
    outcome, _ = train(fleet(tail, day), "model=recent_failures", "refit=false")
    metrics = outcome.metrics
    assert metrics["test/caught"] > 0.8 * metrics["test/removals"]
    assert metrics["test/first_caught"] < 0.1 * metrics["test/first_removals"]
    assert "mostly follow a failure" in " ".join(outcome.summary()["cautions"])


def test_knowing_the_tail_is_no_better_than_its_past_rate(train):
    """Four tails have all the failures, and every tail logs a code of its own."""
    rng = np.random.default_rng(3)
    tail = rng.integers(TAILS, size=8000)
    signatures = events(tail, rng.uniform(0, DAYS, len(tail)), code=100 + tail)
    failing, day = random_failures(70, tails=4)
    tables = fleet(failing, day, signatures)
    outcome, _ = train(tables, "model=message_boosting", "report=true", "refit=false")
    summary = outcome.summary()
    assert summary["answers"]["signal"] == "Yes"
    assert summary["answers"]["rules"] != "Yes"

    rows = outcome.predictions()
    removals = tables["removals"]
    so_far = [
        ((removals.asset == row.asset) & (removals.time.dt.floor("D") <= row.time)).sum()
        for row in rows.iloc[::7].itertuples()
    ]
    by_hand = average_precision_score(rows.label[::7], so_far)
    assert summary["scores"]["past_rate"]["ap"] == pytest.approx(by_hand, abs=0.08)


def test_a_threshold_that_no_risk_can_reach_is_named(train):
    tables = fleet(*random_failures(70, tails=4))
    outcome, _ = train(tables, "model=past_rate", "threshold=fixed", "threshold.value=0.9")
    assert "PUMP could never alert: its risk cannot reach" in outcome.summary()["cautions"][0]


def test_a_fold_learns_only_from_labels_known_before_its_forecasts():
    _, data = prepared(announced())
    rows = np.union1d(data.train, data.validation)
    folds = list(forecast_folds(data, data.time, data.settled, rows))
    assert len(folds) == 3
    for fold in folds:
        learnt = np.append(fold.task.train, fold.task.validation)
        assert data.time[learnt].max() + np.timedelta64(10, "D") < data.time[fold.later].min()
        assert data.time[fold.later].max() < data.split.records.test_start


@dataclass
class Counted(Model, Trained):
    """Its own trained form, as an outside model may be."""

    fits = []  # noqa: RUF012  (shared by its copies)
    learnt_from: int = 0

    def fit(self, data):
        self.learnt_from = len(data.train)
        self.fits.append(self.learnt_from)
        return self

    def score(self, steps, rows):
        return steps.trailing(rows, 5) @ steps.counts.sum(1)[:, None]


@pytest.mark.parametrize(("failures", "fits"), [(60, 4), (900, 1)])
def test_extra_fits_are_made_only_where_failures_are_few(failures, fits):
    study, data = prepared(fleet(*random_failures(failures)))
    Counted.fits.clear()
    model = Counted()
    fitted = study.fit(model, data)
    assert len(Counted.fits) == fits
    study.refit({"counted": model}, fitted, data, study.predict_test(fitted, data))
    assert Counted.fits[-1] > fitted.model.learnt_from == len(data.train)


def test_the_template_alerts_a_few_tails_each_well_above_the_base_rate(run, tmp_path):
    write_template(Composer(), "rare_failure", tmp_path)
    own = ["dataset=own_logs", f"dataset.path={tmp_path}", "model=auto"]
    outcome = run("ae_cnn_bgru_a330", *own, "model.candidates=[past_rate,pooled_boosting]")
    assert outcome.summary()["answers"]["signal"] == "Yes"
    alerts = aeroprog.load(outcome.folder).predict(tmp_path).query("status == 'alert'")
    assert 1 <= alerts.asset.nunique() <= 6
    assert (alerts.risk > 5 * alerts.base_rate).all()
