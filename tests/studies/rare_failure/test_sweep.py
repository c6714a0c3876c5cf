import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from aeroprog.config.composer import Composer
from aeroprog.settings import build
from aeroprog.studies.rare_failure.results.paper import Table2
from aeroprog.studies.rare_failure.results.sweeps import gaps_to_best, verdict
from tests.studies.rare_failure.case import FLEET, LONG_VALIDATION

TOY = ["dataset=toy_sequence", "model=bgru", "model.hidden=8", "loss=ce", "trainer.epochs=3"]


@pytest.mark.parametrize(
    ("losses", "expected"),
    [
        # The seeds differ far more than the modes, which only a paired comparison sees through.
        ({"sum": [1.1, 2.1, 3.11], "concat": [1, 2, 3]}, "concat wins. Worse than concat: sum."),
        (
            {"concat": [1, 2, 3], "sum": [1.2, 1.9, 3], "forward": [2, 3, 4.1]},
            "a tie between concat and sum. Worse than concat: forward.",
        ),
        ({"concat": [1, 2], "sum": [1, 2]}, "a tie between concat and sum."),
        (
            {"concat": [2], "sum": [1]},
            "sum has the lowest loss, but naming a winner needs more seeds.",
        ),
        ({"mul": [1, 2]}, "only mul was run, so there is nothing to compare."),
    ],
)
def test_the_verdict_names_the_winner_or_the_tie(losses, expected):
    assert verdict(gaps_to_best(pd.DataFrame(losses))) == expected


def test_the_ready_sweep_finds_that_reading_backward_loses(run):
    outcomes = {
        mode: [run("ae_cnn_bgru_a330", *TOY, f"merge_mode={mode}", f"seed={s}") for s in range(3)]
        for mode in ("backward", "concat")
    }
    settings = Composer().sweep(["+sweep=merge_mode"])
    del settings["jobs"]
    summary = build(settings, "sweep").summarise([*outcomes["backward"], *outcomes["concat"]])
    parts = {section.title: section.parts for section in summary.sections}

    said, *_, gaps = parts["Which merge is best"]
    assert said == "bgru on toy_sequence: concat wins. Worse than concat: backward."
    assert said in summary.finding
    assert [label.get_text() for label in gaps.axes[0].get_yticklabels()] == ["concat", "backward"]

    validation = parts["Loss curves"][-1].axes[1]
    for line, (mode, seeds) in zip(validation.lines, outcomes.items(), strict=True):
        expected = np.mean([outcome.curves()[0].validation for outcome in seeds], axis=0)
        assert line.get_label() == mode
        np.testing.assert_allclose(line.get_ydata(), expected)

    ap = summary.table.set_index("merge_mode")["test/ap"]
    assert ap["concat"].value > ap["backward"].value


def test_table_2_has_each_components_mean_and_figure_17_its_misses(run):
    jobs = [[*FLEET, LONG_VALIDATION, "model=message_count", f"seed={seed}"] for seed in range(2)]
    outcomes = [run("ae_cnn_bgru_a330", *overrides) for overrides in jobs]
    summary = Table2(title="Table 2").summarise(outcomes)
    tables = [outcome.predictions().query("component == '4000KS'") for outcome in outcomes]

    auc = np.mean([roc_auc_score(rows.label, rows.score) for rows in tables])
    assert summary.table.set_index("component").AUC["4000KS"] == f"{auc:.3f}"

    missed = np.mean([((rows.label == 1) & ~rows.alert).mean() for rows in tables])
    (points,) = summary.sections[-1].parts[-1].axes[0].lines
    assert points.get_ydata()[1] == pytest.approx(1000 * missed)
