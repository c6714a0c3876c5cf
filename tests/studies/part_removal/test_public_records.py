import numpy as np
import pandas as pd
import pytest

import aeroprog
from aeroprog.studies.part_removal.datasets.covariates import further_columns
from aeroprog.studies.part_removal.datasets.kitchener import KitchenerMains, main_installations
from aeroprog.studies.part_removal.datasets.madison import MadisonBuses, bus_engines, bus_months
from aeroprog.studies.part_removal.problem.fleet import usage_of


def test_a_real_airlines_export_runs_as_it_is_and_leaks_nothing(public, run, output_dir):
    folder = public("airline_removals")
    columns = "dataset.tables.installations.columns"
    result = run(
        "deephit_mro",
        "model=raw_forest",
        "dataset=own_parts",
        f"dataset.path={folder}",
        "dataset.tables.installations.file=removals_cox.csv",
        f"{columns}.serial=SERIAL_NUMBER",
        f"{columns}.asset=AIRCRAFT_CD",
        f"{columns}.installed=INSTALL_DT",
        f"{columns}.removed=REMOVAL_DT",
        "dataset.still_installed=2020-09-30",
    )
    model = aeroprog.load(result.run_id, output_dir)
    assert model.fitted.task.fitted_features == ["earlier_hours", "earlier_removals"]
    answer = model.predict(folder)
    assert len(answer) == pytest.approx(2089, abs=10)
    assert set(answer["as_of"]) == {pd.Timestamp("2019-07-14")}
    assert answer["risk"].notna().all()


def test_a_main_is_refitted_at_each_break_since_it_was_laid():
    mains = pd.DataFrame(
        {
            "WATMAINID": [1, 2],
            "MATERIAL": "CI",
            "PIPE_SIZE": 150,
            "PRESSURE_ZONE": "A",
            "INSTALLATION_DATE": "2000/01/01 00:00:00+00",
            "Shape__Length": 10.0,
        }
    )
    days = ["1999/05/01", "2004/01/01 08:00", "2004/01/01 15:00", "2010/01/01", "2011/01/01"]
    breaks = pd.DataFrame(
        {
            "ASSETID": 1,
            "INCIDENT_DATE": days,
            "BREAK_TYPE": ["MAIN", "MAIN", "MAIN", "SERVICE", "MAIN"],
            "STATUS": ["DONE", "DONE", "DONE", "DONE", "CANCELLED"],
        }
    )
    rows, _ = main_installations(mains, breaks)
    assert rows["removed"].tolist() == [pd.Timestamp("2004-01-01"), pd.NaT, pd.NaT]
    assert rows["serial_age"].tolist() == [0, 4, 0]


def test_a_bus_gives_its_engines_and_months():
    bus = np.array([7, 1, 80, 4, 80, 3500, 0, 0, 0, 3, 80, 2000, 3000, 4500])
    assert bus_months(bus)["hours"].tolist() == [100, 100, 100, 150]
    engines = bus_engines(bus)
    assert engines["removed"].tolist() == [pd.Timestamp("1980-04-15"), pd.NaT]
    assert engines["hours"].iloc[0] == 350


def test_madisons_odometers_agree_with_its_replacements(public):
    records = MadisonBuses(data_dir=str(public("madison_buses").parent)).load()
    fleet = records.fleet()
    removed = fleet.installations.dropna(subset="removed")
    assert (fleet.installations["asset"].nunique(), len(removed)) == (162, 124)
    clock = usage_of(fleet, "hours")
    flown = clock.between(removed["asset"], removed["installed"], removed["removed"])
    assert np.median(abs(flown / removed["hours"] - 1)) < 0.01
    assert records.findings.rejected.empty


def test_kitchener_keeps_its_old_mains_and_no_later_knowledge(public):
    records = KitchenerMains(data_dir=str(public("kitchener_mains").parent)).load()
    rows = records.tables["installations"]
    assert rows["serial"].nunique() == 15_903 - 135
    assert set(further_columns(rows)) == {"length", "serial_age"}
