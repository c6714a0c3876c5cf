import numpy as np
import pandas as pd
import pytest

import aeroprog
from aeroprog.cli.template import write_template
from aeroprog.config.composer import Composer
from aeroprog.runs.sweeps import run_sweep
from aeroprog.studies.upsampling.datasets.simulator import simulate_sortie
from aeroprog.studies.upsampling.results.paper import ChannelStatistics, MethodScores
from aeroprog.studies.upsampling.results.sweeps import finding

FLEET = ["dataset.sorties=7", "dataset.seconds=10", "dataset.channels=[velocity_x,acceleration_z]"]


def test_the_report_has_its_figures_and_states_the_shortened_schedule(run):
    quick = ["trainer=smoke", "model.layers=1", "dataset.full_rate=[power_lever]"]
    outcome = run("bilstm_sorties", *FLEET, *quick, "report=true")
    figures = {path.stem for path in (outcome.folder / "figures").iterdir()}
    assert figures >= {"distributions", "manoeuvre", "sape", "scores_by_channel"}
    assert figures >= {"contrast", "outliers"}
    page = outcome.report.read_text()
    assert "shortened" in page
    assert "best epoch" in page


def test_the_per_axis_sweep_names_each_channels_winner(output_dir):
    composer = Composer()
    assert len(composer.plan(["+sweep=per_axis"]).jobs) == 8
    quick = ["model=forward_fill,linear,knn", "hydra/launcher=basic", f"output_dir={output_dir}"]
    summary, outcomes, *_ = run_sweep(composer, composer.plan(["+sweep=per_axis", *FLEET, *quick]))
    for channel, winner in zip(summary.table.channel, summary.table.winner, strict=True):
        best = min(outcomes, key=lambda outcome: outcome.metrics[f"test/rmse/{channel}"])
        assert winner == best.job.choices["model"]
    assert summary.finding.startswith("By squared error")
    scores = MethodScores(title="Table 2").summarise(outcomes).table.set_index(["channel", "score"])
    for outcome in outcomes:
        shown = scores.loc[("velocity_x", "SAPE, mean"), outcome.job.choices["model"]]
        assert float(shown) == pytest.approx(outcome.metrics["test/sape_mean/velocity_x"], rel=0.05)


def test_the_sweeps_finding_names_only_material_gains():
    ratios = {"linear": 1.0, "cubic": [0.5, 0.99], "ours": [0.49, 0.7]}
    assert finding(pd.DataFrame(ratios, ["a", "b"]), ["ours"]) == (
        "By squared error, cubic is best on a (0.50 of linear's); none beats linear by 5% on b; "
        "our cross_channel gains over 5% more on 1 of 2 channels."
    )


def test_the_channels_statistics_are_those_of_the_test_flight(run):
    outcome = run("bilstm_sorties", *FLEET, "model=linear", "protocol=paper")
    table = ChannelStatistics(title="Table 1").summarise([outcome]).table.set_index("channel")
    rng = np.random.default_rng(0)
    last = [simulate_sortie(rng, seconds=10, signal=1) for _ in range(7)][-1]
    steps = last.acceleration_z.diff().std()
    shown = table.loc["acceleration_z", "standard deviation of steps"]
    assert shown == pytest.approx(steps, rel=0.01)


def test_the_templates_slow_flights_are_filled_better_than_by_a_line(tmp_path, output_dir):
    folder = tmp_path / "flights"
    assert f"{folder / 'slow'} --out" in write_template(Composer(), "upsampling", folder)
    own = ["dataset=own_signals", f"dataset.path={folder}", "model=auto", "trainer.epochs=3"]
    settings = [f"output_dir={output_dir}", "report=false", "refit=false"]
    outcome = aeroprog.run("bilstm_sorties", [*own, *settings])
    paths, findings = aeroprog.load(outcome.folder).write(folder / "slow", tmp_path / "answer")
    assert findings.warnings == []
    in_g = pd.read_csv(folder / "slow" / "slow_sortie_2.csv")
    in_g["acceleration_z"] /= 9.81
    _, findings = aeroprog.load(outcome.folder).write({"a": in_g}, tmp_path / "in g")
    assert "acceleration_z (in a). Check the units" in findings.warnings[0]
    rng = np.random.default_rng([0, 1])  # the simulator's, for the slow sorties
    errors = []
    for path in paths[:3]:
        truth = simulate_sortie(rng, seconds=30, signal=1).set_index("time")
        filled = pd.read_csv(path, index_col="time")
        truth = truth.iloc[: len(filled)]
        np.testing.assert_allclose(filled.index, truth.index)
        assert filled.velocity_z_filled.mean() == pytest.approx(0.75, abs=0.01)
        line = truth.iloc[::4].reindex(truth.index).interpolate()
        errors.append(
            [((fill[list(truth)] - truth.to_numpy()) ** 2).sum() for fill in (filled, line)]
        )
    ours, linear = np.sum(errors, axis=0)
    assert (ours / linear).max() < 1.05
    assert (ours / linear).mean() < 0.97
