from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from aeroprog.core.cache import Cache
from aeroprog.errors import UserError
from aeroprog.recordings.channels import ChannelSettings
from aeroprog.recordings.recording import Timing
from aeroprog.studies.health_stage.datasets import baselining
from aeroprog.studies.health_stage.datasets.baselining import baseline
from aeroprog.studies.health_stage.datasets.flights import Columns
from aeroprog.studies.health_stage.datasets.own_flights import OwnFlights
from aeroprog.studies.health_stage.datasets.recordings import Format, recorded_flights
from aeroprog.studies.health_stage.datasets.replays import baseline_replays
from aeroprog.studies.health_stage.datasets.segmentation import REGIMES
from aeroprog.studies.health_stage.datasets.simulator import COLUMNS, simulate
from aeroprog.studies.health_stage.problem.splits import Units
from aeroprog.studies.health_stage.problem.stages import Stages
from aeroprog.tables.findings import Findings
from aeroprog.tables.layout import Conventions

STAGES = Stages(length=50, count=7, unit="days", cap=300)
EDGES_S = 40  # each end of a cruise is found to a block or so, and the rest is left out
CUT_OFF_ON_THE_GROUND = 535  # the seed of such a simulated flight
DASHLINK_DISCRETES = {
    "engines_running": {"column": "N2_1", "above": 45},
    "flaps_extended": {"column": "FLAP", "above": 1000},
    "takeoff_thrust": {"column": "N1_1", "above": 80},
    "airborne": {"column": "WOW", "above": 0.5},
    "gear_down": {"column": "LGDN", "below": 0.5},
}


def recording(gap, rate=1):
    """A flight whose left sensor reads `gap` above the right one in the cruise only."""
    time = np.arange(0, 2400, 1 / rate)
    altitude = np.interp(time, [200, 800, 1600, 2200], [0, 20000, 20000, 0])
    right = 50 + np.sin(time)
    left = right + gap * (altitude == 20000)
    return pd.DataFrame({"time": time, "ALT": altitude, "L": left, "R": right, "AIR": altitude > 0})


def write(folder, **recordings):
    for name, table in recordings.items():
        table.astype(float).to_csv(folder / f"{name}.csv", index=False)


@pytest.fixture
def fleet(tmp_path):
    write(tmp_path, a=recording(1), c=recording(3))
    recording(2, rate=4).to_parquet(tmp_path / "b.parquet")
    (tmp_path / "flights.csv").write_text(
        "asset,time,file\nA,2020-01-01,a.csv\nA,2020-01-02,b.parquet\nA,2020-01-03,c.csv\n"
    )
    (tmp_path / "removals.csv").write_text("asset,time,component\n")
    cache = str(tmp_path / "cache")
    return OwnFlights(path=str(tmp_path), altitude="ALT", pairs={"x": ["L", "R"]}, cache_dir=cache)


def lives(dataset, by_side=False):
    return Units(by_side=by_side, difference=True).lives(dataset.load(), STAGES)


def gaps(dataset, regime="cruise"):
    return lives(dataset).indicators[f"x {regime}"].tolist()


def test_the_difference_is_averaged_per_regime_at_any_rate(fleet):
    assert gaps(fleet) == pytest.approx([1, 2, 3], rel=0.003)
    assert gaps(fleet, "climb") == pytest.approx([0, 0, 0], abs=0.01)


def test_each_leg_is_a_reading_at_its_own_time(fleet, tmp_path):
    second = recording(7)
    second["time"] += 36_000  # the recorder was off in between
    write(tmp_path, c=pd.concat([recording(3), second]))
    (tmp_path / "removals.csv").write_text("asset,time,component\nA,2020-01-03 05:00,valve\n")
    assert gaps(fleet) == pytest.approx([1, 2, 3, 7], rel=0.003)
    rows = lives(fleet).rows
    assert rows["removed"].tolist() == [True, True, True, False]
    assert rows["time"].iloc[-1].round("h") == pd.Timestamp("2020-01-03 10:00")
    assert rows["remaining"].min() >= 0
    assert fleet.load().tables["legs"]["ground"].tolist() == pytest.approx([200] * 4, abs=3)


def test_a_missing_clock_is_never_taken_for_one_hertz(fleet, tmp_path):
    write(tmp_path, a=recording(1, rate=8).drop(columns="time"))
    (reason,) = fleet.load().findings.rejected["reason"]
    assert "dataset.rate_hz" in reason
    fleet.rate_hz = 8
    assert fleet.load().tables["legs"]["cruise"].tolist() == pytest.approx([800] * 3, abs=EDGES_S)


def test_a_single_sensor_serves_alone_or_for_both_sides(fleet):
    fleet.sensors = {"oil": "L"}
    sides = lives(fleet, by_side=True).indicators
    assert sides["x cruise"].tolist() == pytest.approx([1, 2, 3, -1, -2, -3], abs=0.01)
    assert sides["oil cruise"].tolist() == pytest.approx([51, 52, 53] * 2, abs=0.01)
    fleet.pairs = {}
    assert lives(fleet).indicators["oil cruise"].tolist() == pytest.approx([51, 52, 53], abs=0.01)


def test_dropouts_are_blanked_and_named(fleet, tmp_path):
    flight = recording(1)
    flight.loc[900:1500:50, "L"] = -9999
    write(tmp_path, a=flight)
    assert gaps(fleet)[0] == pytest.approx(1, rel=0.003)
    assert "L (13 at -9999)" in " ".join(fleet.load().findings.notes)
    fleet.invalid = {"L": []}
    assert gaps(fleet)[0] < -100


def test_angles_are_averaged_around_the_circle(fleet, tmp_path):
    flight = recording(0, rate=2)
    swing = 10 * np.sin(flight["time"] * 2 * np.pi / 100)
    write(tmp_path, a=flight.assign(L=(swing + 2) % 360, R=(swing - 3) % 360))
    assert gaps(fleet)[0] == pytest.approx(5, abs=0.01)
    assert fleet.load().tables["indicators"]["left x cruise"][0] == pytest.approx(2, abs=0.1)


def test_a_discrete_that_is_logged_when_it_changes_is_held(fleet, tmp_path):
    flight = recording(1)
    write(tmp_path, a=flight.assign(AIR=flight["AIR"].where(flight["AIR"].diff().ne(False))))
    fleet.discretes = {"airborne": {"column": "AIR", "above": 0.5}}
    legs = fleet.load().tables["legs"]
    assert legs.loc[0, list(REGIMES)].equals(legs.loc[2, list(REGIMES)])


def test_check_shows_the_regimes_even_where_a_reversed_discrete_stops_training(fleet, tmp_path):
    write(tmp_path, a=recording(1).assign(AIR=lambda flight: ~flight["AIR"]), c=recording(3)[:1200])
    fleet.discretes = {"airborne": {"column": "AIR", "above": 0.5}}
    records = fleet.load()
    table, picture = records.write_checks(tmp_path / "checked")
    regimes = pd.read_csv(table, index_col="file")
    assert regimes["cruise"].to_dict() == pytest.approx(
        {"b.parquet": 800, "c.csv": 400}, abs=EDGES_S
    )
    assert picture.read_bytes().startswith(b"\x89PNG")
    assert "no landing (1 of 2): c.csv" in " ".join(records.findings.warnings)
    with pytest.raises(UserError, match=r"a\.csv: airborne contradicts the altitude"):
        lives(fleet)


def test_only_changed_content_is_segmented_again(fleet, tmp_path, monkeypatch):
    gaps(fleet)
    write(tmp_path, a=recording(1), c=recording(5))
    summary = baselining._summary
    read = []

    def spy(flight, columns):
        read.append(flight.name)
        return summary(flight, columns)

    monkeypatch.setattr(baselining, "_summary", spy)
    assert gaps(fleet) == pytest.approx([1, 2, 5], rel=0.003)
    assert read == ["c.csv"]


@pytest.mark.parametrize(
    ("spoil", "reason"),
    [
        (Path.unlink, "no such file"),
        (lambda path: path.write_text(""), "skipped"),
        (lambda path: path.write_text("time,ALT,L,R\n"), "skipped"),
        (lambda path: path.write_bytes(bytes(range(256))), "skipped"),
        (lambda path: recording(1).head(150).to_csv(path), "airborne for under"),
        (lambda path: recording(1).drop(columns="R").to_csv(path), "no column R"),
        (lambda path: recording(1).assign(R=np.nan).to_csv(path), "no pair has them"),
        (lambda path: recording(1).eval("time = time * 1000").to_csv(path), "not in seconds"),
    ],
)
def test_an_unusable_flight_is_named_and_skipped(fleet, tmp_path, spoil, reason):
    spoil(tmp_path / "a.csv")
    assert gaps(fleet) == pytest.approx([2, 3], rel=0.003)
    rejected = fleet.load().findings.rejected
    assert rejected["file"].tolist() == ["a.csv"]
    assert reason in rejected["reason"][0]
    assert "a.csv" in " ".join(fleet.load().findings.warnings)


def test_a_wrong_column_name_stops_training_with_the_columns_found(fleet, tmp_path):
    fleet.altitude = "HEIGHT"
    (table,) = fleet.load().write_checks(tmp_path / "checked")
    assert pd.read_csv(table).empty
    with pytest.raises(UserError, match=r"no column HEIGHT\. Found: time, ALT, L, R"):
        lives(fleet)


def test_only_a_recording_that_no_flight_names_is_reported_as_unread(fleet, tmp_path):
    write(tmp_path, forgotten=recording(1))
    fleet.records_start = "2020-01-02"
    fleet.cache_dir = None
    assert "These are not read: forgotten.csv." in fleet.load().findings.notes


def test_a_missing_discrete_is_noted_from_the_cache_too(fleet):
    fleet.discretes = {"gear_down": {"column": "GEAR", "above": 0}}
    for _ in range(2):
        assert "no column GEAR" in "".join(fleet.load().findings.notes)


def test_workers_change_nothing(monkeypatch):
    fleet = simulate(aircraft=1, years=1, flights=150, signal=1, seed=0, cruise_minutes=3)
    recordings = list(fleet.recordings.values())
    alone = baseline(recordings, COLUMNS, Cache(), Findings()).means
    monkeypatch.setattr(baselining, "PARALLEL_FROM", 0)
    pd.testing.assert_frame_equal(baseline(recordings, COLUMNS, Cache(), Findings()).means, alone)
    assert alone.filter(like="left flow").notna().any().sum() == 10


def test_replayed_flights_have_the_means_of_their_own_recordings():
    fleet = simulate(
        aircraft=2, years=3, flights=60, signal=3, seed=0, cruise_minutes=3, distinct_flights=7
    )
    recordings = list(fleet.recordings.values())
    unusable = replace(recordings[5], seed=CUT_OFF_ON_THE_GROUND, cruise_s=1)
    recordings[5] = recordings[9] = unusable
    direct = baseline(recordings, COLUMNS, Cache(), Findings())
    replayed = baseline_replays(recordings, COLUMNS, Cache(), Findings())
    assert any(recording.wear.any() for recording in recordings)
    assert list(replayed.skipped) == list(direct.skipped) == [5, 9]
    pd.testing.assert_frame_equal(replayed.legs, direct.legs)
    pd.testing.assert_frame_equal(replayed.means, direct.means, rtol=1e-9)


def test_the_simulator_has_the_published_event_rates():
    log = simulate(aircraft=100, years=10, flights=100, signal=1, seed=0).tables["removals"]
    assert len(log) / 1000 == pytest.approx(3.3, rel=0.06)
    assert 2000 * 365.25 / log["reason"].eq("unscheduled").sum() == pytest.approx(568, rel=0.08)


@pytest.mark.parametrize("discretes", [{}, DASHLINK_DISCRETES])
def test_a_real_flight_agrees_with_its_recorders_phases(discretes, public):
    columns = Columns(altitude="ALT", sensors={"phase": "PH"}, discretes=discretes)
    form = Format(columns, Conventions(), Timing(), ChannelSettings())
    (flight,) = recorded_flights(public("dashlink"), ["666200402020631.mat"], form, Cache())
    signals = flight.read(Findings())
    (leg,) = columns.legs(signals)
    descent = ["descent", "descent_start", "descent_middle", "approach", "landing"]
    phase_of = {"climb": 4, "cruise": 5} | dict.fromkeys(descent, 6)
    ours = pd.Series(np.array([*REGIMES, ""])[leg.regimes]).map(phase_of)
    theirs = signals.values["PH"]
    in_flight = np.isin(theirs, [4, 5, 6])
    used = ours[in_flight].notna().mean()
    agreement = (ours == theirs)[in_flight & ours.notna()].mean()
    print(f"{len(discretes)} discretes: {used:.1%} used, {agreement:.1%} agree")  # the docs cite it
    assert used >= 0.93
    assert agreement >= 0.99
    assert leg.oddities == ()
