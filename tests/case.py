"""What the tests shared by all studies need to know about one of them."""

from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path

import pandas as pd

STUDIES = sorted(path.parent.name for path in Path(__file__).parent.glob("studies/*/case.py"))


@dataclass(kw_only=True)
class Case:
    experiment: str
    fleet: list[str]  # overrides for a small simulated fleet
    model: list[str]  # overrides for one of the paper's networks, trained for a second or two
    ours: list[str]  # the same for our own model
    own: list[str]  # overrides that read that fleet once it is written to a folder
    smoke: list[str]  # overrides that make any of the study's simulated experiments take seconds
    metric: str
    chance: tuple[float, float]  # the metric's bounds with dataset.signal=0
    easy: list[str]  # overrides for a signal that cannot be missed
    skill: tuple[float, float]  # the metric's bounds with that signal
    # Change the written files after a time t inside the test period (or some test flights).
    change_future: Callable[[Path], None]
    # The rows and columns of the test predictions that belong before t, labels left out.
    past: Callable[[pd.DataFrame], pd.DataFrame]
    paper_fails: tuple[str, ...]  # of "no_future" and "no_skill_on_noise", under protocol=paper
    fixed_by_training: tuple[str, object]  # a dataset setting that predict refuses, and a value
    shuffle: Callable[[Path], None]  # put the written files' rows in another order
    as_of: str | None  # a day in the test period, if the study has dates
    forget_after: Callable[[Path], None] | None  # make the files as exported on that day
    # From predict(as_of) and the test predictions, two arrays that must be equal.
    matched: Callable[[pd.DataFrame, pd.DataFrame], tuple]
    # Turn the files into what predict is given, where that differs from what training reads.
    as_new: Callable[[Path], None] = lambda folder: None


def case_of(study):
    return import_module(f"tests.studies.{study}.case").CASE


def rewrite(folder, name, change):
    """Pass one CSV table, read as text, through `change`."""
    path = folder / f"{name}.csv"
    change(pd.read_csv(path, dtype=str, keep_default_na=False)).to_csv(path, index=False)


def shuffle_tables(folder):
    for path in folder.glob("*.csv"):
        rewrite(folder, path.stem, lambda table: table.sample(frac=1, random_state=0))
