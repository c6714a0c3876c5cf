"""The study's ready sweep, on a tiny fleet."""

import io

import pandas as pd
import pytest

from aeroprog.config.composer import Composer
from aeroprog.runs.sweeps import run_sweep
from aeroprog.studies.health_stage.results.paper import ByModel, Recognised, Table3
from tests.studies.health_stage.case import CASE


def test_the_genetic_search_reports_the_gru_that_validated_best(output_dir):
    overrides = [
        "+sweep=ga_search",
        "sweep.population=2",
        "sweep.generations=1",
        "sweep.tournament=2",
        "sweep.random_search=false",
        "sweep.epoch_scale=0.004",
        *CASE.fleet,
        "dataset.features.acd=false",
        "report=false",
        "hydra/launcher=basic",
        f"output_dir={output_dir}",
    ]
    composer = Composer()
    summary, outcomes, *_ = run_sweep(composer, composer.plan(overrides))

    trials = pd.read_csv(io.StringIO(summary.files["trials.csv"]))
    assert trials["model.hidden_size"].between(50, 150).all()
    assert trials["trainer.epochs"].between(1, 2).all()
    assert trials["score"].nunique() == len(trials) == 2
    best = trials.loc[trials["score"].idxmax()]
    (final,) = [outcome for outcome in outcomes if "test/macro_auc" in outcome.metrics]
    assert final.job.params["model.window"] == best["model.window"]
    row = summary.table.set_index("search").loc["genetic"]
    assert row["model.window"] == best["model.window"]
    assert row["validation/macro_auc"] == pytest.approx(best["score"])
    assert row["test/macro_auc"] == final.metrics["test/macro_auc"]

    searched = Table3(title="").summarise([final]).table.iloc[0]
    assert searched["neurons"] == str(best["model.hidden_size"])
    assert list(Recognised(title="").summarise([final]).table)[:2] == ["data", "stage 6"]
    assert list(ByModel(title="").summarise([final]).table)[:2] == ["model", "seeds"]
