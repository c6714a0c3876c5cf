import pandas as pd

from tests.case import Case, rewrite, shuffle_tables

# The second of three test dates.
T = "2022-04-16"
FLEET = ["dataset.aircraft=60", "dataset.part_numbers=4"]


def forget_after(folder):
    def export(rows):
        rows = rows[rows.installed <= T].copy()
        rows.loc[rows.removed > T, ["removed", "reason"]] = ""
        rows.loc[rows.removed == "", ["hours", "cycles"]] = "1"
        return rows

    rewrite(folder, "installations", export)
    rewrite(folder, "utilisation", lambda months: months[months.month < T[:7]])


def change_future(folder):
    forget_after(folder)
    later = {"installed": "2023-01-01", "serial": "later"}
    rewrite(
        folder,
        "installations",
        lambda rows: pd.concat([rows, rows[rows.removed == ""][:1].assign(**later)]),
    )


def past(predictions):
    return predictions.loc[
        predictions.as_of <= T, ["part_number", "serial", "as_of", "risk", "alert"]
    ]


def matched(answer, predictions):
    both = answer.merge(predictions, on=["part_number", "serial", "as_of"])
    return both.risk_x, both.risk_y


CASE = Case(
    experiment="deephit_mro",
    fleet=FLEET,
    model=["trainer.batch_size=128", "model.bins=20"],
    ours=["model=boosted_hazards"],
    own=[
        "dataset=own_parts",
        "refit=false",
        "dataset.records_start=2014-01-01",
        "dataset.records_end=2024-06-01",
        "dataset.covariates=[asset_type,asset_age,serial_age,condition]",
    ],
    smoke=[*FLEET, "trainer=smoke"],
    metric="test/auc",
    chance=(0.43, 0.57),
    easy=["dataset.signal=2"],
    skill=(0.6, 1.0),
    change_future=change_future,
    past=past,
    fixed_by_training=("separate_reasons", ["leak"]),
    paper_fails=("no_future", "no_skill_on_noise"),
    shuffle=shuffle_tables,
    as_of=T,
    forget_after=forget_after,
    matched=matched,
)
