from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from aeroprog.core.cache import Cache
from aeroprog.errors import UserError
from aeroprog.studies.health_stage.datasets import flights
from aeroprog.studies.health_stage.datasets.flights import Channels, flight_means
from aeroprog.studies.health_stage.datasets.own_flights import OwnFlights
from aeroprog.studies.health_stage.datasets.recordings import Format, recorded_flights
from aeroprog.studies.health_stage.datasets.segmentation import REGIMES
from aeroprog.studies.health_stage.datasets.simulator import CHANNELS, simulate
from aeroprog.tables.findings import Findings
from aeroprog.tables.layout import Conventions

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
    left = np.sin(time) + gap * (altitude == 20000)
    return pd.DataFrame({"time": time, "ALT": altitude, "L": left, "R": np.sin(time)})


@pytest.fixture
def fleet(tmp_path):
    recording(1).to_csv(tmp_path / "a.csv", index=False)
    recording(2, rate=4).to_parquet(tmp_path / "b.parquet")
    recording(3).drop(columns="time").to_csv(tmp_path / "c.csv", index=False)
    (tmp_path / "flights.csv").write_text(
        "asset,time,file\nA,2020-01-01,a.csv\nA,2020-01-02,b.parquet\nA,2020-01-03,c.csv\n"
    )
    (tmp_path / "removals.csv").write_text("asset,time,component\n")
    cache = str(tmp_path / "cache")
    return OwnFlights(path=str(tmp_path), altitude="ALT", pairs={"x": ["L", "R"]}, cache_dir=cache)


def gaps(dataset, regime="cruise"):
    means = dataset.load().tables["indicators"]
    return (means[f"left x {regime}"] - means[f"right x {regime}"]).tolist()


def test_the_difference_is_averaged_per_regime_at_any_rate(fleet):
    assert gaps(fleet) == pytest.approx([1, 2, 3], rel=0.03)
    assert gaps(fleet, "climb") == pytest.approx([0, 0, 0], abs=0.1)  # a break is good to a block


def test_only_changed_content_is_segmented_again(fleet, tmp_path):
    def cached():
        with fleet.cache._database() as database:
            query = "SELECT COUNT(*) FROM entries WHERE LENGTH(value) > 32"
            return database.execute(query).fetchone()[0]

    gaps(fleet)
    recording(1).to_csv(tmp_path / "a.csv", index=False)
    recording(5).drop(columns="time").to_csv(tmp_path / "c.csv", index=False)
    assert gaps(fleet) == pytest.approx([1, 2, 5], rel=0.03)
    assert cached() == 4


@pytest.mark.parametrize(
    ("spoil", "reason"),
    [
        (Path.unlink, "no such file"),
        (lambda path: path.write_text(""), "skipped"),
        (lambda path: recording(1).head(150).to_csv(path), "airborne for under"),
        (lambda path: recording(1).drop(columns="R").to_csv(path), "no column R"),
        (lambda path: recording(1).assign(R=np.nan).to_csv(path), "no sensor pair"),
    ],
)
def test_an_unusable_flight_is_named_and_skipped(fleet, tmp_path, spoil, reason):
    spoil(tmp_path / "a.csv")
    records = fleet.load()
    assert len(records.tables["readings"]) == 2
    assert records.findings.rejected["file"].tolist() == ["a.csv"]
    assert reason in records.findings.rejected["reason"][0]


def test_a_wrong_column_name_is_refused_with_the_columns_found(fleet):
    fleet.altitude = "HEIGHT"
    with pytest.raises(UserError, match=r"no column HEIGHT\. Found: time, ALT, L, R"):
        fleet.load()


def test_a_missing_discrete_is_noted_from_the_cache_too(fleet):
    fleet.discretes = {"gear_down": {"column": "GEAR", "above": 0}}
    for _ in range(2):
        assert "no column GEAR" in "".join(fleet.load().findings.notes)


def test_workers_change_nothing(monkeypatch):
    fleet = simulate(aircraft=1, years=1, flights=150, signal=1, seed=0, cruise_minutes=3)
    recordings = list(fleet.recordings.values())
    alone = flight_means(recordings, CHANNELS, Cache(), Findings())
    monkeypatch.setattr(flights, "PARALLEL_FROM", 0)
    pd.testing.assert_frame_equal(flight_means(recordings, CHANNELS, Cache(), Findings()), alone)
    assert alone.filter(like="left flow").notna().any().sum() == 10


def test_the_simulator_has_the_published_event_rates():
    log = simulate(aircraft=100, years=10, flights=100, signal=1, seed=0).tables["removals"]
    assert len(log) / 1000 == pytest.approx(3.3, rel=0.06)
    assert 2000 * 365.25 / log["reason"].eq("unscheduled").sum() == pytest.approx(568, rel=0.08)


@pytest.mark.parametrize("discretes", [{}, DASHLINK_DISCRETES])
def test_a_real_flight_agrees_with_its_recorders_phases(discretes, public):
    folder = public("dashlink")

    def read(channels):
        form = Format(channels, Conventions(), "time", 1)
        return recorded_flights(folder, ["666200402020631.mat"], form, Cache())[0].read(Findings())

    channels = Channels(altitude="ALT", pairs={"egt": ["EGT_1", "EGT_4"]}, discretes=discretes)
    regimes = np.array([*REGIMES, ""])[channels.regimes(read(channels))]
    descent = ["descent", "descent_start", "descent_middle", "approach", "landing"]
    ours = pd.Series(regimes).map({"climb": 4, "cruise": 5} | dict.fromkeys(descent, 6))
    phase = read(Channels(altitude="PH", pairs=channels.pairs))["PH"]
    agreement = (ours == phase)[np.isin(phase, [4, 5, 6])].mean()
    print(f"agreement with {len(discretes)} discretes: {agreement:.1%}")  # the docs cite it
    assert agreement >= 0.93
