"""From a user's recordings to filled flights."""

import numpy as np
import pandas as pd
import pytest

import aeroprog
from aeroprog.errors import UserError
from aeroprog.studies.upsampling.datasets.own import OwnSignals
from aeroprog.studies.upsampling.problem.audit import audit
from aeroprog.studies.upsampling.problem.splits import split

RECORDER = """\
#Altitude, Speed, Oil
#ft, kt, deg F
 , ,
500.0, 0.0, 90.5
500.5, 2.5,
501.0, 6.0, 91.0
"""


def loaded(folder, text, **settings):
    (folder / "flight.csv").write_text(text)
    return OwnSignals(path=str(folder), **settings).load()


def waves(time):
    return pd.DataFrame({"time": time, "fast": np.sin(time), "slow": np.cos(time / 3)})


@pytest.fixture(scope="module")
def model(run, tmp_path_factory):
    """A cubic spline that restores `fast` to 8 Hz and `slow` to 4 Hz."""
    folder = tmp_path_factory.mktemp("flights")
    for number in range(3):
        flight = waves(np.arange(400) / 8 + number * 50)
        flight.loc[1::2, "slow"] = np.nan
        flight.to_csv(folder / f"{number}.csv", index=False)
    own = ["dataset=own_signals", f"dataset.path={folder}"]
    return aeroprog.load(run("bilstm_sorties", "model=cubic", *own).folder)


def test_a_recorder_without_a_clock_needs_its_rate_and_keeps_blank_rows(tmp_path):
    with pytest.raises(UserError, match=r"dataset\.rate_hz"):
        loaded(tmp_path, RECORDER)
    signals = loaded(tmp_path, RECORDER, rate_hz=2).flights["flight"]
    assert signals.index.tolist() == [0, 0.5, 1, 1.5]
    np.testing.assert_array_equal(signals.Oil, [np.nan, 90.5, np.nan, 91])


def test_a_leading_clock_column_is_found_and_announced(tmp_path):
    records = loaded(tmp_path, "UTC,x\n2024-03-01 10:00:00.5,1\n2024-03-01 10:00:01.0,2\n")
    assert records.flights["flight"].x.to_dict() == {0: 1, 0.5: 2}
    assert "UTC" in records.findings.notes[-1]


def test_rows_are_sorted_and_merged_and_only_clashes_are_rejected(tmp_path):
    records = loaded(tmp_path, "time,x,y\n2,5,\n1,3,4\n2,,6\n1,9,9\n")
    assert records.flights["flight"].to_numpy().tolist() == [[3, 4], [5, 6]]
    assert records.findings.rejected.line.tolist() == [5]


def test_a_mistyped_channel_lists_those_found(tmp_path):
    with pytest.raises(UserError, match=r"rol\. .*pitch, roll"):
        loaded(tmp_path, "time,pitch,roll\n0,1,2\n", channels=["pitch", "rol"])


def test_flights_split_in_name_order_in_the_papers_ratio():
    records = OwnSignals().read({f"{n:03}": waves(np.arange(9.0) + n) for n in range(137, -1, -1)})
    records.read_all()
    parts = [list(map(int, flights)) for flights in split(records).parts.values()]
    assert parts == [[*range(100)], [*range(100, 119)], [*range(119, 138)]]


def test_the_audit_counts_what_can_be_scored():
    time = np.r_[0:41, 100:141].astype(float)
    records = OwnSignals().read({f"f{start}": waves(time + start / 4) for start in range(3)})
    records.read_all()
    result = audit(split(records))
    fast = result.usable.set_index("channel").loc["fast"]
    assert fast.tolist() == ["continuous", 1, 57, 57, 57, 3]  # 19 intervals of three, and a gap
    assert "too few to conclude" in result.warnings[0]


def test_too_few_samples_is_a_warning_in_check_and_an_error_in_training(tmp_path, run):
    assert audit(split(loaded(tmp_path, RECORDER, rate_hz=1))).warnings
    own = ["dataset=own_signals", f"dataset.path={tmp_path}", "dataset.rate_hz=1"]
    with pytest.raises(UserError, match="nothing to score"):
        run("bilstm_sorties", *own)


def test_new_flights_are_filled_marked_and_keep_their_gaps(model, tmp_path):
    flight = waves(np.r_[0:10:0.5, 10.5:20:0.5, 40:50:0.5])  # one sample lost, then a long gap
    flight.loc[flight.time % 1 > 0, "slow"] = np.nan
    paths, findings = model.write({"../x": flight}, tmp_path / "out")
    assert {path.parent for path in paths} == {tmp_path / "out"}
    assert not findings.notes + findings.warnings
    filled = pd.read_csv(paths[0], index_col="time")
    assert filled.index.tolist() == [*np.r_[0:19.6:0.125, 40:49.6:0.125]]
    assert filled.fast[~filled.fast_filled].tolist() == flight.fast.tolist()
    np.testing.assert_allclose(filled.fast, np.sin(filled.index), atol=0.01)
    assert filled.slow.dropna().index.tolist() == [*np.r_[0:19.1:0.25, 40:49.1:0.25]]


def test_another_rate_and_a_missing_channel_are_flagged(model, tmp_path):
    paths, findings = model.write({"a": waves(np.arange(40) / 8).drop(columns="slow")}, tmp_path)
    filled = pd.read_csv(paths[0])
    assert len(filled) == 4 * 39 + 1
    assert filled.slow.isna().all()
    assert "Not validated: fast (in a). The test went from 2 to 8 Hz." in findings.warnings[0]
    assert "left empty: slow (in a)" in findings.warnings[1]


def test_timestamps_come_back_and_as_of_ignores_later_rows(model):
    flight = waves(np.arange(40) / 2)
    flight["time"] = pd.Timestamp("2024-03-01 23:59:50") + pd.to_timedelta(flight.time, unit="s")
    answer = model.predict({"a": flight}, as_of="2024-03-01")
    pd.testing.assert_frame_equal(answer, model.predict({"a": flight[:20]}))
    assert answer.time[1] == pd.Timestamp("2024-03-01 23:59:50.125")
    with pytest.raises(UserError, match="needs timestamps"):
        model.predict({"a": waves(np.arange(9.0))}, as_of="2024-03-01")


def test_a_flight_is_not_read_until_the_one_before_it_is_written(model, tmp_path):
    for name in "ab":
        waves(np.arange(40) / 2).to_csv(tmp_path / f"{name}.csv", index=False)
    tables = model.study.forecast(model.fitted, model.dataset.read(tmp_path), None).tables()
    next(tables)
    waves(np.arange(3) / 2).to_csv(tmp_path / "b.csv", index=False)
    assert len(next(tables)[1]) == 9


def test_auto_on_the_real_launches(run, public):
    channels = [f"{kind}[{n}]" for kind in ("velocity_ned_mps", "accel_body_mps2") for n in "012"]
    own = ["dataset=own_signals", f"dataset.path={public('fixed_wing_launches')}", "refit=false"]
    outcome = run("bilstm_sorties", "model=auto", *own, f"dataset.channels=[{','.join(channels)}]")
    assert outcome.metrics["test/mse_vs_linear"] <= 0.30
    assert outcome.metrics["test/worst_mse_vs_linear"] <= 1


def test_constant_channels_get_a_report_and_no_ratio(tmp_path, run):
    (tmp_path / "flight.csv").write_text("time,x\n" + "".join(f"{t},1\n" for t in range(400)))
    own = ["dataset=own_signals", f"dataset.path={tmp_path}", "report=true"]
    outcome = run("bilstm_sorties", "model=cubic", *own)
    assert outcome.report.exists()
    assert "test/mse_vs_linear" not in outcome.metrics
