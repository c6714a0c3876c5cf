"""From a recorder's file to channels on a clock."""

import numpy as np
import pandas as pd
import pytest

from aeroprog.errors import UserError
from aeroprog.recordings.clock import fresh_samples
from aeroprog.recordings.recording import NoClock, Timing, list_recordings, read_recording
from aeroprog.tables.findings import Findings
from aeroprog.tables.layout import Conventions


def read(source, findings=None, rate_hz=None, **options):
    timing = Timing(rate_hz=rate_hz)
    return read_recording(source, Conventions(), findings or Findings(), timing=timing, **options)


def test_blank_ticks_stay_and_units_go(tmp_path):
    path = tmp_path / "flight.csv"
    path.write_text("#Alt, Oil T\n#ft, deg F\n , \n812.0, \n813.5, 99\n")
    signals = read(path, rate_hz=2).signals
    assert signals.index.tolist() == [0, 0.5, 1]
    np.testing.assert_array_equal(
        signals[["Alt", "Oil T"]], [[np.nan] * 2, [812, np.nan], [813.5, 99]]
    )


def test_a_missing_clock_is_never_assumed():
    with pytest.raises(NoClock, match=r"dataset\.rate_hz"):
        read(pd.DataFrame({"x": [1, 2]}))
    findings = Findings()
    recording = read(pd.DataFrame({"FLIGHT_TIME": [0, 0.125], "x": [1, 2]}), findings)
    assert recording.signals.x.to_dict() == {0: 1, 0.125: 2}
    assert "FLIGHT_TIME" in findings.notes[0]


@pytest.mark.parametrize(
    "clock", [["23:59:59.5", "00:00:00,25"], pd.to_timedelta([86399.5, 86400.25], unit="s")]
)
def test_a_time_of_day_counts_on_past_midnight(clock):
    signals = read(pd.DataFrame({"time": clock, "x": [1, 2]})).signals
    assert signals.index.tolist() == [86399.5, 86400.25]


def test_an_unreadable_clock_is_named():
    with pytest.raises(UserError, match="line 2: '1:02' in column 'time'"):
        read(pd.DataFrame({"time": ["1:02"], "x": [1]}))


@pytest.mark.parametrize(("start", "period"), [(0, 63.9), (0, 16), (150, 200)])
def test_a_clock_that_rolls_over_counts_on(start, period):
    time = start + np.arange(200) / 2
    signals = read(pd.DataFrame({"time": time % period, "x": time})).signals
    np.testing.assert_allclose(signals.index, time)
    np.testing.assert_array_equal(signals.x, time)


@pytest.mark.parametrize(
    "order",
    [
        np.random.default_rng(0).permutation(100),
        np.r_[60:100, 0:60],
        np.r_[0:100, 0:100],
        np.r_[0, 2:90, 1, 90:100],
        np.r_[99:-1:-1],
    ],
)
def test_rows_out_of_order_are_no_rollover(order):
    signals = read(pd.DataFrame({"time": order, "x": order})).signals
    assert signals.x.to_dict() == {second: second for second in range(100)}


def test_rows_that_share_a_coarse_time_are_spread():
    time = np.arange(2, 40) / 4
    signals = read(pd.DataFrame({"time": np.floor(time), "x": time})).signals
    np.testing.assert_array_equal(signals.index, time)


@pytest.mark.parametrize("last", ["Total,380", "190,380", ",380\nAverage,19"])
def test_a_totals_row_is_no_sample(tmp_path, last):
    path = tmp_path / "flight.csv"
    path.write_text("x,y\n" + "".join(f"{n},{2 * n}\n" for n in range(20)) + last)
    findings = Findings()
    assert read(path, findings, rate_hz=1).signals.y.tolist() == [2 * n for n in range(20)]
    assert findings.rejected.line[0] == 22


def test_other_columns_and_the_clocks_name_are_kept(tmp_path):
    path = tmp_path / "flight.csv"
    path.write_text("TIME;x;fuel;flight\n1;2,5;-1,5;0071\n0;1,5;;0071\n")
    recording = read(path, channels=["x"], keep_others=True)
    assert recording.time_column == "TIME"
    assert recording.others.flight.tolist() == ["0071", "0071"]
    assert recording.others.fuel.dropna().to_dict() == {1: -1.5}


def test_repeated_values_are_told_from_a_resting_sensor():
    rng = np.random.default_rng(0)
    samples = rng.normal(size=50)
    samples[20:23] = 0
    assert np.flatnonzero(fresh_samples(samples.repeat(4))).tolist() == [*range(0, 200, 4)]
    resting = rng.normal(0, 0.2, 2000).cumsum().round()
    assert fresh_samples(resting).all()


def test_a_spreadsheets_day_numbers_are_not_taken_for_seconds():
    def read_at(times):
        frame = pd.DataFrame({"time": times, "x": np.arange(len(times))})
        return read_recording(frame, Conventions(), Findings(), timing=Timing())

    with pytest.raises(UserError, match="day numbers"):
        read_at(44269.4 + np.arange(50) / 86_400)
    assert len(read_at(44269.4 + np.arange(50) / 1000).signals) == 50


def test_compressed_recordings_are_listed(tmp_path):
    for name in ["a.csv.gz", "b.zip", "photos.tar.gz"]:
        (tmp_path / name).touch()
    assert [path.name for path in list_recordings(tmp_path, Findings())] == ["a.csv.gz", "b.zip"]
