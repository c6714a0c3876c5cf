"""Other units and sentinels are told from wear."""

import numpy as np
import pandas as pd
import pytest

from aeroprog.maintenance.profile import Profile

UNITS = pd.Series(np.repeat(np.arange(10), 100))
AGE = np.tile(np.arange(100), 10)


def readings(seed):
    return pd.DataFrame({"heat": np.random.default_rng(seed).normal(30, 2, len(UNITS)).round(1)})


@pytest.fixture(params=["values", "scalers"])
def profile(request):
    train = readings(0)
    if request.param == "values":
        return Profile.of(train)
    return Profile.from_scalers(train.mean(), train.std())


def test_other_units_are_found_even_if_they_began_lately(profile):
    new = readings(1)
    assert profile.other_units(new, UNITS) == []
    assert profile.other_units(new * 1.8 + 32, UNITS) == ["heat"]
    assert profile.other_units(new.mask(pd.Series(AGE > 95), new + 273, axis=0), UNITS) == ["heat"]
    assert profile.sentinels(new * 1.8 + 32, UNITS) == {}


@pytest.mark.parametrize("sentinel", [-999, 0, -3.375])
def test_a_sentinel_is_found(profile, sentinel):
    new = readings(1)
    new.loc[::10, "heat"] = sentinel
    assert profile.sentinels(new, UNITS) == {"heat": [sentinel]}


def test_wear_beyond_all_that_training_saw_is_neither(profile):
    new = readings(1)
    new["heat"] += (40 + 3 * UNITS) * np.exp((AGE - 99) / 10)
    assert profile.outside(new)["heat"].any()
    assert profile.other_units(new, UNITS) == []
    assert profile.sentinels(new, UNITS) == {}


def test_a_larger_unit_is_found_inside_the_range_but_a_young_fleet_is_not():
    noise = np.random.default_rng(0).exponential(size=(2, len(UNITS)))
    profile = Profile.of(pd.DataFrame({"vibration": noise[0] + AGE**2 / 100}), UNITS)
    in_inches = pd.DataFrame({"vibration": (noise[1] + AGE**2 / 100) / 25.4})
    assert profile.other_units(in_inches, UNITS) == ["vibration"]
    assert profile.other_units(pd.DataFrame({"vibration": noise[1]}), UNITS) == []


def test_a_counter_may_pass_the_end_of_its_range_but_not_change_its_unit():
    hours = pd.DataFrame({"hours": 9.0 * AGE})
    profile = Profile.of(hours, UNITS)
    later = 1000 + hours / 4
    assert profile.other_units(later, UNITS) == []
    assert profile.other_units(later * 60, UNITS) == ["hours"]
