"""The ready sweeps' summaries, on a few tiny jobs."""

import numpy as np
import pytest

from aeroprog.studies.part_removal.results.paper import PaperFigures
from aeroprog.studies.part_removal.results.sweeps import HorizonSweep, LatentDimSweep, SparesSweep

TINY = ["dataset.aircraft=30", "dataset.part_numbers=2", "trainer=smoke", "model.trees=5"]


@pytest.fixture(scope="module")
def outcomes(run):
    jobs = [(4, 0), (4, 1), ("null", 0)]
    return [
        run("latent_forest_mro", *TINY, f"model.latent_dim={size}", f"seed={seed}")
        for size, seed in jobs
    ]


def mean(outcomes, metric):
    return pytest.approx(np.mean([outcome.metrics[metric] for outcome in outcomes]))


def test_latent_sizes_are_compared_with_no_encoder(outcomes):
    metric = "test/reconstruction_mse"
    table = LatentDimSweep(title="", metrics=[metric, "test/auc"]).summarise(outcomes).table
    assert table["model.latent_dim"].tolist() == ["4", "no encoder"]
    assert table[metric][0].value == mean(outcomes[:2], metric)
    assert np.isnan(table[metric][1].value)


def test_the_latent_sweep_ends_with_its_finding(outcomes):
    finding = LatentDimSweep(title="").summarise(outcomes).finding
    gap = outcomes[0].metrics["test/auc"] - outcomes[2].metrics["test/auc"]
    assert finding.startswith("The best latent size is 4")
    assert finding.endswith(f"cannot be told from no encoder ({gap:+.3f}).")


def test_the_papers_figures_rest_on_each_part_numbers_scores(outcomes):
    table = PaperFigures(title="").summarise(outcomes[:1]).table.set_index("scored on")
    assert table.index.tolist() == ["test set", "3 months", "6 months", "12 months"]
    # The median of two part numbers is their mean.
    assert table["accuracy"]["6 months"] == mean(outcomes[:1], "test/6_months/accuracy_at_0.50")


def test_each_horizon_and_threshold_has_its_row(outcomes):
    table = HorizonSweep(title="").summarise(outcomes[:2]).table
    assert table["horizon"].tolist() == ["3_months"] * 3 + ["6_months"] * 3 + ["12_months"] * 3
    assert table["threshold"].tolist() == ["0.10", "0.25", "0.50"] * 3
    assert table["recall"][6].value == mean(outcomes[:2], "test/12_months/recall_at_0.10")


def test_the_spares_back_test_is_pooled_over_seeds(outcomes):
    row = SparesSweep(title="").summarise(outcomes[:2]).table.set_index("horizon").loc["12_months"]
    low, high = sorted(outcome.metrics["test/12_months/demand_ratio"] for outcome in outcomes[:2])
    assert low < row["demand_ratio"] < high
    assert row["units"] == mean(outcomes[:2], "test/12_months/units")
