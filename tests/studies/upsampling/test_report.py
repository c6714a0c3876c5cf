from aeroprog.config.composer import Composer
from aeroprog.runs.sweeps import run_sweep

FLEET = ["dataset.sorties=7", "dataset.seconds=10", "dataset.channels=[velocity_x,acceleration_z]"]


def test_the_report_has_its_figures_and_states_the_shortened_schedule(run):
    outcome = run("bilstm_sorties", *FLEET, "trainer=smoke", "model.layers=1", "report=true")
    figures = {path.stem for path in (outcome.folder / "figures").iterdir()}
    assert figures >= {"distributions", "manoeuvre", "sape", "scores_by_channel"}
    page = outcome.report.read_text()
    assert "shortened" in page
    assert "still improving" in page


def test_the_per_axis_sweep_names_each_channels_winner(output_dir):
    composer = Composer()
    assert len(composer.plan(["+sweep=per_axis"]).jobs) == 8
    quick = ["model=forward_fill,linear,knn", "hydra/launcher=basic", f"output_dir={output_dir}"]
    summary, outcomes, *_ = run_sweep(composer, composer.plan(["+sweep=per_axis", *FLEET, *quick]))
    for channel, winner in zip(summary.table.channel, summary.table.winner, strict=True):
        best = min(outcomes, key=lambda outcome: outcome.metrics[f"test/rmse/{channel}"])
        assert winner == best.job.choices["model"]
