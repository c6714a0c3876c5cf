import numpy as np
import pytest

from aeroprog.studies.health_stage.datasets.segmentation import (
    NO_REGIME,
    REGIMES,
    UnusableFlight,
    hampel,
    segment,
)

# Waypoints: (second, feet, what the aircraft does until then).
ORDINARY = [
    (600, 500, "ground"),
    (1700, 35000, "climb"),
    (5000, 35000, "cruise"),
    (6400, 1500, "descent"),
]
PROFILES = {
    "ordinary": ORDINARY,
    "step climb": [
        *ORDINARY[:2],
        (3000, 35000, "cruise"),
        (3200, 39000, "cruise"),
        (5000, 39000, "cruise"),
        ORDINARY[3],
    ],
    "go-around": [
        *ORDINARY[:3],
        (6400, 1700, "descent"),
        (6500, 4500, "descent"),
        (6900, 4500, "descent"),
        (7100, 1500, "descent"),
    ],
    "long hold": [
        *ORDINARY[:3],
        (5700, 9000, "descent"),
        (7500, 9000, "descent"),
        (7900, 1500, "descent"),
    ],
    "level-off": [
        ORDINARY[0],
        (1200, 24000, "climb"),
        (1400, 24000, "climb"),
        (1900, 35000, "climb"),
        *ORDINARY[2:],
    ],
    "short hop": [ORDINARY[0], (840, 7000, "climb"), (1200, 1500, "descent")],
    "light aircraft": [
        ORDINARY[0],
        (1100, 4500, "climb"),
        (3000, 4500, "cruise"),
        (3400, 1500, "descent"),
    ],
}


def fly(waypoints):
    """Noisy, spiky altitude and the true phase, with five minutes of taxi at the end."""
    ends, feet, phases = zip(
        *waypoints, (waypoints[-1][0] + 300, waypoints[-1][1], "ground"), strict=True
    )
    seconds, rng = np.arange(ends[-1]), np.random.default_rng(0)
    altitude = np.interp(seconds, ends, feet) + rng.normal(0, 8, len(seconds))
    altitude[100::500], altitude[250::700] = 60000, np.nan
    return altitude, np.array(phases)[np.searchsorted(ends, seconds)]


def names(regimes):
    return np.array([*REGIMES, ""])[regimes]


def agreement(regimes, truth):
    return np.mean((names(regimes) == truth)[truth != "ground"])


@pytest.mark.parametrize("squat_switch", [False, True])
@pytest.mark.parametrize("profile", PROFILES)
def test_phases_are_found(profile, squat_switch):
    altitude, truth = fly(PROFILES[profile])
    assert (
        agreement(segment(altitude, {"airborne": truth != "ground"} if squat_switch else {}), truth)
        > 0.94
    )


@pytest.mark.parametrize(
    "kept", [slice(3000), slice(3000, None), slice(1000, 5800), slice(2000, 4000), slice(1300)]
)
def test_a_cut_off_recording_keeps_the_phases_it_has(kept):
    altitude, truth = fly(ORDINARY)
    assert agreement(segment(altitude[kept], {}), truth[kept]) > 0.97


def test_the_discretes_give_the_ten_regimes_in_order():
    altitude, truth = fly(ORDINARY)
    t = np.arange(len(altitude))
    discretes = {
        "engines_running": t >= 100,
        "flaps_extended": t >= 250,
        "takeoff_thrust": ((t >= 300) & (t < 320)) | ((t >= 570) & (t < 700)),
        "airborne": truth != "ground",
        "gear_down": (t < 610) | (t >= 6200),
    }
    regimes = segment(altitude, discretes)
    starts = np.flatnonzero(np.diff(regimes)) + 1
    assert regimes[starts].tolist() == [*range(10), NO_REGIME]
    assert starts[[0, 1, 2, 3, 4, 8]].tolist() == [40, 100, 250, 570, 601, 6200]


def test_without_discretes_there_are_fewer_regimes():
    assert set(names(segment(fly(ORDINARY)[0], {}))) == {
        "ground",
        "climb",
        "cruise",
        "descent",
        "landing",
        "",
    }


@pytest.mark.parametrize(
    "altitude", [np.zeros(0), np.full(5000, np.nan), np.full(5000, 300.0), np.arange(60.0)]
)
def test_a_recording_with_no_flight_is_unusable(altitude):
    with pytest.raises(UnusableFlight):
        segment(altitude, {})


def test_hampel_replaces_a_spike_and_leaves_a_ramp():
    ramp = np.arange(30.0)
    filtered = hampel(np.where(ramp == 15, 999, ramp))
    assert filtered[15] == 16
    np.testing.assert_array_equal(np.delete(filtered, 15), np.delete(ramp, 15))
