"""predict beside the training data: a faulty column stops it, and a faulty cell is unknown."""

import numpy as np
import pandas as pd
import pytest

import aeroprog
from aeroprog.errors import UserError
from tests.studies.part_removal.made_up import DAY, END, START, installations, utilisation


def export():
    rows = installations()
    rows["asset_age"] = 5.5 + (rows["installed"] - START) / DAY / 365.25
    rows["shop"] = np.where(rows.index % 2, "North", "South")
    return rows


@pytest.fixture(scope="module")
def model(run, output_dir, tmp_path_factory):
    folder = tmp_path_factory.mktemp("fleet")
    export().to_csv(folder / "installations.csv", index=False)
    utilisation().to_csv(folder / "utilisation.csv", index=False)
    own = [f"dataset.path={folder}", "dataset.covariates=[weight,asset_age,shop]"]
    result = run("deephit_mro", "dataset=own_parts", "model=raw_forest", *own)
    return aeroprog.load(result.run_id, output_dir)


def predict(model, rows=None, months=None, **options):
    tables = {
        "installations": export() if rows is None else rows,
        "utilisation": utilisation() if months is None else months,
    }
    return model.predict(tables, **options).set_index("serial").sort_index()


def test_other_spellings_and_missing_dates_give_the_same_answer(model):
    plain = predict(model)
    assert set(plain["status"]) == {"ok"}
    rows = export().rename(columns={"asset_age": "Asset Age"}).assign(part_number="p1")
    months = utilisation()
    months["asset"] = months["asset"].str.replace("-0", "")
    pd.testing.assert_frame_equal(predict(model, rows.drop(columns="installed"), months), plain)


def test_parts_without_a_tail_fly_at_the_fleets_rate(model):
    answer = predict(model, export().drop(columns="asset"))
    assert answer["risk"].tolist() == pytest.approx(predict(model)["risk"].tolist())


@pytest.mark.parametrize(
    ("column", "factor", "message"),
    [
        ("weight", 2.2, "weight runs from 44"),
        ("asset_age", 12, "asset_age runs from"),
        ("asset_age", 1 / 365, "asset_age runs from"),
        ("hours", 1 / 24, "hours in the table 'installations' come to 0.417 a day"),
    ],
)
def test_a_column_in_another_unit_stops_the_forecast(model, column, factor, message):
    rows = export()
    rows[column] *= factor
    with pytest.raises(UserError, match=message):
        predict(model, rows)


def test_utilisation_in_another_unit_stops_the_forecast(model):
    months = utilisation()
    with pytest.raises(UserError, match="'utilisation' come to 2 a day, but came to 10"):
        predict(model, months=months.assign(hours=months["hours"] / 5))


@pytest.mark.parametrize(("column", "code"), [("weight", -999), ("weight", 0), ("asset_age", -1)])
def test_a_sentinel_makes_its_part_unknown(model, column, code):
    rows = export()
    faulty = rows.index % 4 == 0
    rows.loc[faulty, column] = code
    answer = predict(model, rows)
    unknown = answer.index.isin(rows.loc[faulty, "serial"])
    assert set(answer.loc[unknown, "status"]) == {f"unknown: {column} is unlike the training data"}
    assert answer.loc[unknown, "risk"].isna().all()
    pd.testing.assert_frame_equal(answer[~unknown], predict(model)[~unknown])


def test_removals_that_end_early_stop_the_forecast(model):
    rows = export()
    rows["removed"] = rows["removed"].where(rows["removed"] < "2020")
    with pytest.raises(UserError, match="The removals end on 2019-12"):
        predict(model, rows)
    assert len(predict(model, rows, as_of="2019-12-01")) == 100
    assert set(predict(model, rows, records_end=f"{END:%Y-%m-%d}")["status"]) == {"ok"}


def test_new_categories_and_emptied_columns_are_warned_of(model, tmp_path):
    rows = export().assign(weight=np.nan).replace({"shop": {"North": "N"}})
    _, findings = model.write({"installations": rows}, tmp_path)
    assert "weight is empty for every part in service" in findings.warnings[0]
    assert "have a shop that training never saw" in findings.warnings[1]
