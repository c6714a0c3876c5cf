import numpy as np
import pytest

from aeroprog.studies.health_stage.datasets.altitude import UnusableFlight, hampel
from aeroprog.studies.health_stage.datasets.contradictions import Contradiction
from aeroprog.studies.health_stage.datasets.one_leg import segment_as_one_leg
from aeroprog.studies.health_stage.datasets.segmentation import NO_REGIME, REGIMES, segment

# Waypoints: (second, feet, what the aircraft does until then). "" fits no regime.
TAXI = (600, 500, "ground")
CLIMB = (1700, 35000, "climb")
CRUISE = (5000, 35000, "cruise")
DESCENT = (6400, 1000, "descent")
ORDINARY = [TAXI, CLIMB, CRUISE, DESCENT]
PROFILES = {
    "ordinary": ORDINARY,
    "step climb": [
        TAXI,
        CLIMB,
        (3000, 35000, "cruise"),
        (3200, 39000, ""),
        (5000, 39000, "cruise"),
        DESCENT,
    ],
    "go-around": [
        TAXI,
        CLIMB,
        CRUISE,
        (6400, 1200, "descent"),
        (6500, 4500, ""),
        (6900, 4500, ""),
        (7100, 1000, "descent"),
    ],
    "diversion": [
        TAXI,
        CLIMB,
        CRUISE,
        (6400, 700, ""),
        (6500, 3000, ""),
        (6900, 3000, ""),
        (7600, 24000, ""),
        (11000, 24000, "cruise"),
        (12000, 1000, "descent"),
    ],
    "long hold": [
        TAXI,
        CLIMB,
        CRUISE,
        (5700, 9000, "descent"),
        (7500, 9000, ""),
        (7900, 1000, "descent"),
    ],
    "level-off": [
        TAXI,
        (1200, 24000, "climb"),
        (1400, 24000, ""),
        (1900, 35000, "climb"),
        CRUISE,
        DESCENT,
    ],
    "short hop": [TAXI, (840, 7000, "climb"), (1200, 1000, "descent")],
    "light aircraft": [
        TAXI,
        (1100, 4500, "climb"),
        (3000, 4500, "cruise"),
        (3400, 1000, "descent"),
    ],
}
SQUAT_SWITCH = pytest.mark.parametrize("squat_switch", [False, True])


def fly(waypoints):
    """Noisy, spiky altitude and the true phase, with five minutes of taxi at the end."""
    last_second, last_feet, _ = waypoints[-1]
    ends, feet, phases = zip(*waypoints, (last_second + 300, last_feet, "ground"), strict=True)
    seconds = np.arange(ends[-1])
    noise = np.random.default_rng(0).normal(0, 8, len(seconds))
    altitude = np.interp(seconds, ends, feet) + noise
    altitude[100::500] = 60000
    altitude[250::700] = np.nan
    return altitude, np.array(phases)[np.searchsorted(ends, seconds)]


def two_legs(airport_ft=1000, stop_s=2000):
    first = [TAXI, CLIMB, CRUISE, (6400, airport_ft, "descent")]
    later = 6400 + stop_s - 600
    second = [(second + later, feet, phase) for second, feet, phase in ORDINARY[1:]]
    return fly([*first, (6400 + stop_s, airport_ft, "ground"), *second])


def switches(truth, squat_switch=True):
    return {"airborne": truth != "ground"} if squat_switch else {}


def names(leg):
    return np.array([*REGIMES, ""])[leg.regimes]


def seconds_in(regime, legs):
    return [int(np.sum(names(leg) == regime)) for leg in legs]


def agreement(leg, truth):
    truth = truth[leg.seconds]
    return np.mean((names(leg) == truth)[truth != "ground"])


def all_discretes(truth):
    t = np.arange(len(truth))
    return {
        "engines_running": t >= 100,
        "flaps_extended": ((t >= 250) & (t < 700)) | (t >= 6100),
        "takeoff_thrust": ((t >= 300) & (t < 320)) | ((t >= 570) & (t < 700)),
        "airborne": truth != "ground",
        "gear_down": (t < 610) | (t >= 6200),
    }


@SQUAT_SWITCH
@pytest.mark.parametrize("profile", PROFILES)
def test_each_regime_has_its_own_seconds_and_no_others(profile, squat_switch):
    altitude, truth = fly(PROFILES[profile])
    (leg,) = segment(altitude, switches(truth, squat_switch))
    assert agreement(leg, truth) > 0.94
    for regime in ("climb", "cruise", "descent"):
        assert np.sum((names(leg) == regime) & (truth != regime)) <= 15
    went_around = profile in ("go-around", "diversion")
    assert ("a go-around or a diversion" in leg.oddities) == went_around


@SQUAT_SWITCH
@pytest.mark.parametrize("stop_s", [300, 40_000])
def test_a_stop_parts_two_legs(stop_s, squat_switch):
    altitude, truth = two_legs(stop_s=stop_s)
    legs = segment(altitude, switches(truth, squat_switch))
    assert seconds_in("cruise", legs) == pytest.approx([3300, 3300], abs=20)
    assert seconds_in("landing", legs) == pytest.approx([32, 32], abs=3)
    assert seconds_in("ground", legs) == pytest.approx([600, min(stop_s / 2, 1800)], abs=5)
    assert [leg.oddities for leg in legs] == [(), ()]


def test_a_high_stop_that_may_be_a_hold_is_never_averaged_as_ground():
    altitude, truth = two_legs(airport_ft=5400)
    unsure = segment(altitude, {})
    assert seconds_in("cruise", unsure) == pytest.approx([3300, 3300], abs=20)
    assert [leg.oddities for leg in unsure] == [("no landing",), ("no take-off",)]
    assert seconds_in("ground", unsure)[1] == 0
    landed = altitude < 5500
    assert seconds_in("ground", segment(altitude, {"gear_down": landed}))[1] > 900
    held = landed & (np.abs(np.arange(len(truth)) - 7400) > 1200)
    assert len(segment(altitude, {"gear_down": held})) == 1


def test_the_next_leg_begins_with_its_own_engine_start():
    altitude, truth = two_legs()
    t = np.arange(len(truth))
    running = (t < 6700) | (t >= 8000)
    legs = segment(altitude, switches(truth) | {"engines_running": running})
    assert legs[1].start == 7940
    assert seconds_in("engine_start", legs) == [0, 60]
    assert seconds_in("ground", legs) == [601, 401]


def test_a_touch_and_go_or_a_false_landing_aloft_ends_no_leg():
    altitude, truth = fly(PROFILES["go-around"])
    airborne = truth != "ground"
    airborne[6390:6410] = False
    airborne[3000:3300] = False
    (leg,) = segment(altitude, {"airborne": airborne})
    assert agreement(leg, truth) > 0.96


@pytest.mark.parametrize("airport_ft", [150, 5000])
@pytest.mark.parametrize("false", [slice(8), slice(200), slice(3000, 3040), slice(-100, None)])
def test_a_frozen_false_altitude_changes_no_regime(false, airport_ft):
    altitude, _ = fly([(600, airport_ft, "ground"), CLIMB, CRUISE, (6400, airport_ft, "descent")])
    (plain,) = segment(altitude, {})
    altitude[false] = 0
    (leg,) = segment(altitude, {})
    assert np.sum(leg.regimes != plain.regimes) <= 5


def test_a_new_altimeter_setting_and_a_sloping_taxiway_are_believed():
    altitude, truth = fly([(1, 380, "ground"), (400, 500, "ground"), *ORDINARY])
    altitude[1200:5600] += 600
    (leg,) = segment(altitude, {})
    assert agreement(leg, truth) > 0.98
    assert seconds_in("ground", [leg]) == pytest.approx([600], abs=5)


def test_a_long_gap_in_the_altitude_is_in_no_regime():
    altitude, _ = fly(ORDINARY)
    altitude[3000:3500] = np.nan
    assert seconds_in("cruise", segment(altitude, {})) == pytest.approx([2800], abs=20)


@pytest.mark.parametrize(
    ("kept", "oddities"),
    [
        (slice(3000), ("no landing",)),
        (slice(1300), ("no landing",)),
        (slice(3000, None), ("no take-off",)),
        (slice(1000, 5800), ("no take-off", "no landing")),
        (slice(2000, 4000), ("no take-off", "no landing")),
    ],
)
def test_a_cut_off_recording_keeps_the_phases_it_has(kept, oddities):
    altitude, truth = fly(ORDINARY)
    (leg,) = segment(altitude[kept], {})
    assert agreement(leg, truth[kept]) > 0.97
    assert leg.oddities == oddities


def test_the_discretes_give_the_ten_regimes_in_order():
    altitude, truth = fly(ORDINARY)
    (leg,) = segment(altitude, all_discretes(truth))
    codes, starts = np.unique(leg.regimes, return_index=True)
    assert codes.tolist() == [NO_REGIME, *range(10)]
    assert (np.diff(starts) > 0).all()
    assert starts[[1, 2, 3, 4, 5, 9]] == pytest.approx([40, 100, 250, 570, 601, 6200], abs=1)


def test_an_engine_check_is_no_takeoff_roll():
    altitude, truth = fly(ORDINARY)
    checked = np.abs(np.arange(len(truth)) - 200) < 10
    legs = segment(altitude, switches(truth) | {"takeoff_thrust": checked})
    assert seconds_in("takeoff_roll", legs) == [0]


@pytest.mark.parametrize(
    "name", ["airborne", "gear_down", "flaps_extended", "engines_running", "takeoff_thrust"]
)
def test_a_reversed_discrete_is_refused(name):
    altitude, truth = fly(ORDINARY)
    discretes = all_discretes(truth)
    discretes[name] = ~discretes[name]
    with pytest.raises(Contradiction, match=f"{name} contradicts the altitude"):
        segment(altitude, discretes)


@pytest.mark.parametrize("stuck", [False, True])
def test_a_stuck_squat_switch_is_refused(stuck):
    altitude, _ = fly(ORDINARY)
    with pytest.raises(Contradiction, match="airborne"):
        segment(altitude, {"airborne": np.full(len(altitude), stuck)})


def test_without_discretes_there_are_fewer_regimes():
    (leg,) = segment(fly(ORDINARY)[0], {})
    assert set(names(leg)) == {"ground", "climb", "cruise", "descent", "landing", ""}


def test_the_rules_of_format_1_keep_a_file_whole():
    altitude, _ = two_legs()
    assert seconds_in("cruise", segment_as_one_leg(altitude, {})) == pytest.approx([11100], abs=30)


@pytest.mark.parametrize(
    "altitude",
    [
        np.zeros(0),
        np.full(5000, np.nan),
        np.full(5000, 300.0),
        np.arange(60.0),
        np.random.default_rng(0).uniform(0, 40000, 5000),
    ],
)
def test_a_recording_with_no_flight_is_unusable(altitude):
    with pytest.raises(UnusableFlight):
        segment(altitude, {})


def test_hampel_replaces_a_spike_and_leaves_a_ramp():
    ramp = np.arange(30.0)
    filtered = hampel(np.where(ramp == 15, 999, ramp))
    assert filtered[15] == 16
    np.testing.assert_array_equal(np.delete(filtered, 15), np.delete(ramp, 15))
