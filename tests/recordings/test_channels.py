"""The kinds of channel, and their invalid values."""

import numpy as np
import pandas as pd
import pytest

from aeroprog.recordings.channels import ChannelSettings, agree, announce, clean, per_second
from aeroprog.recordings.recording import Timing, read_recording
from aeroprog.tables.findings import Findings
from aeroprog.tables.layout import Conventions

TIME = np.arange(2000) / 4
NOISE = np.random.default_rng(0).normal(size=len(TIME))
LOAD = 1 + 0.02 * NOISE
CLIMB = np.interp(TIME, [0, 50, 250, 450, 500], [0, 0, 300, 0, 0])


def inspect(values, known=None, **settings):
    signals, channels = clean(pd.DataFrame({"x": values}, TIME), ChannelSettings(**settings), known)
    return np.flatnonzero(signals.x.isna()).tolist(), channels["x"]


def replaced(values, rows, value):
    values = values.astype(float)
    values[rows] = value
    return values


@pytest.mark.parametrize(
    ("values", "kind"),
    [
        (NOISE, "continuous"),
        (CLIMB, "continuous"),
        ((TIME / 25).round(), "continuous"),  # a coarse thermometer
        (np.where(TIME < 20, 0, 3000 + NOISE), "continuous"),  # a pump that starts
        ((18 + NOISE / 2).round(), "continuous"),  # an oil gauge in whole quarts
        (np.where(TIME < 60, 0, 400 + NOISE / 50), "continuous"),  # a generator's frequency
        (replaced(LOAD, [900], 2.4), "continuous"),  # a hard landing
        (np.minimum(NOISE, 2), "continuous"),  # a sensor that saturates
        ((340 + TIME / 10) % 360, "angle"),
        ((TIME + 180) % 360 - 180, "angle"),
        ((TIME / 20 + np.pi) % (2 * np.pi) - np.pi, "angle"),
        (TIME > 100, "discrete"),
        (TIME // 80, "discrete"),
        (TIME * 4 % 8, "discrete"),  # a frame counter
        (np.array([0, 2.5, 15, 40])[(TIME // 125).astype(int)], "discrete"),
        (np.ones(len(TIME)), "constant"),
    ],
)
def test_kinds_are_told_apart_and_valid_values_stay(values, kind):
    blanked, channel = inspect(values)
    assert channel.kind == kind
    assert blanked == []


@pytest.mark.parametrize(
    ("values", "rows", "value", "kind"),
    [
        (LOAD, [700], -3.375, "continuous"),
        (NOISE / 50, [5, 300, 301], -1.083, "continuous"),
        (NOISE, [*range(400, 900)], -999, "continuous"),
        (CLIMB, [1000, 1001], 0, "continuous"),  # zero is true on the ground
        (TIME > 100, [7], -9999, "discrete"),
        ((340 + TIME / 10) % 360, [90], -999, "angle"),
    ],
)
def test_dropouts_are_blanked(values, rows, value, kind):
    blanked, channel = inspect(replaced(values, rows, value))
    assert blanked == rows
    assert channel.kind == kind


def test_the_user_overrules_detection():
    load = replaced(LOAD, [3, 700], -3.375)
    assert inspect(load, invalid={"x": []})[0] == []
    assert inspect(replaced(NOISE, [4], 0.5), invalid={"x": [0.5]})[0] == [4]
    assert inspect(replaced(LOAD, [9], 7), valid_range={"x": (0, 3)})[0] == [9]
    assert inspect(TIME % 360, kinds={"x": "continuous"})[1].kind == "continuous"
    assert inspect(TIME / 10, kinds={"x": "angle"})[1].turn == 360


def test_what_one_flight_shows_holds_for_the_next():
    _, first = inspect(replaced(NOISE / 50, [5, 300], -1.083))
    _, second = inspect(NOISE / 50)
    known = agree([{"x": first}, {"x": second}])
    assert inspect(replaced(NOISE / 50, [8], -1.083), known)[0] == [8]
    assert "x (2 at -1.083)" in announce(known, {"x": 2})[0]


def test_each_second_has_a_state_and_a_mean_on_the_circle():
    signals = pd.DataFrame({"gear": [0, np.nan, np.nan, 1], "heading": [358, 4, np.nan, 6]})
    settings = ChannelSettings(kinds={"gear": "discrete", "heading": "angle"})
    seconds = per_second(*clean(signals.set_axis([10, 10.5, 11, 12]), settings))
    np.testing.assert_array_equal(seconds["gear"], [0, 0, 1])
    np.testing.assert_array_equal(seconds["heading"], [1, np.nan, 6])


def test_a_real_airliners_channels(public):
    path = next(public("dashlink").glob("*.mat"))
    kinds = {"TH": "angle", "WD": "angle", "WOW": "discrete", "PH": "discrete"}
    kinds |= dict.fromkeys(["VRTG", "LATG", "ALT", "TAS", "VIB_1"], "continuous")
    recording = read_recording(path, Conventions(), Findings(), timing=Timing(), channels=kinds)
    signals, channels = clean(recording.signals, ChannelSettings())
    assert {name: channel.kind for name, channel in channels.items()} == kinds
    blanked = recording.signals.count() - signals.count()
    assert blanked[blanked > 0].to_dict() == {"VRTG": 1490, "LATG": 265}
