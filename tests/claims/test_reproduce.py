from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from aeroprog.claims import redrawing, trial
from aeroprog.claims.fairness import control_of
from aeroprog.claims.jobs import Jobs
from aeroprog.claims.reproduce import reproduce
from aeroprog.claims.schema import Paper
from aeroprog.config.composer import Composer
from aeroprog.errors import UserError
from aeroprog.settings import check

pytestmark = pytest.mark.xdist_group("reproduce")  # so that they share their runs

CLAIMS = """
title: Toy
citation: None.
seeds: 3
margins: {test/auc: 0.02}
control: {run: dataset.signal=0}
data:
  fleet:
    run: model=message_count dataset.aircraft=30 dataset.years=3 dataset.signal=8
    about: Easy.
  absent: {run: dataset=own_logs, about: Not here., needs: no_such_folder}
claims:
  - {says: Above chance, kind: measured, data: [fleet, absent], metric: test/auc,
     against: [{value: 0.5}]}
  - {says: Noise is easier, kind: asserted, data: [fleet], metric: test/auc,
     winner: {run: dataset.signal=0}, against: [{}]}
  - {says: Above nothing, kind: measured, data: [fleet], metric: test/auc, against: [{value: 0}]}
  - {says: Above itself, kind: measured, data: [fleet], metric: test/auc, against: [{}]}
  - {says: Built in, kind: measured, data: [fleet], metric: test/auc, against: [{value: 0.5}],
     built_in: {fleet: it was made so}}
  - {says: Vague, kind: asserted, untestable: it names no measure}
comparisons:
  - {title: signal, data: [fleet], jobs: ["dataset.signal=0,8"], published: [{AUC: 0.987}]}
"""
CUT_SHORT = """
title: Toy
citation: None.
data:
  toy:
    run: >-
      model=precursor_net dataset.aircraft=30 dataset.years=3 dataset.signal=8
      trainer.max_batches=3 trainer.learning_rate=0.005 dataset.components=[4000KS]
    about: Easy.
    seeds: 6
claims:
  - {says: More is better, kind: asserted, data: [toy], metric: test/ap,
     winner: {run: trainer.epochs=3}, against: [{run: trainer.epochs=1}]}
"""
ONE_TEST_SET = """
title: Toy
citation: None.
margins: {test/mse: 5%}
data:
  flights:
    run: +experiment=bilstm_sorties dataset=own_signals dataset.path=FOLDER
    about: Smooth.
    seeds: 1
    names: {channel: wave}
claims:
  - {says: Cubic is better, kind: asserted, data: [flights], metric: "test/mse_vs_linear/{channel}",
     lower_is_better: true, winner: {run: model=cubic}, against: [{value: 1}]}
"""


def reproduced(claims, folder, output_dir):
    (folder / "claims").mkdir(exist_ok=True)
    (folder / "claims" / "toy.yaml").write_text(claims)
    _, outcomes, results = reproduce(
        Composer(folder), "toy", output_dir, ["hydra.launcher.n_jobs=1"]
    )
    return pd.read_csv(results / "verdicts.csv"), outcomes, results


def test_claims_in_a_users_file_get_their_known_verdicts(tmp_path, output_dir):
    verdicts, outcomes, folder = reproduced(CLAIMS, tmp_path, output_dir)
    assert list(verdicts.verdict) == [
        "holds",
        "not tested",
        "does not hold",
        "no evidence",
        "no material difference",
        "no evidence",
        "not tested",
    ]
    assert verdicts.why[3] == "it also holds on fleet with dataset.signal=0"
    assert set(verdicts.runs[2].split()) == {outcome.run_id for outcome in outcomes}
    assert len(outcomes) == 6
    assert r"\toprule" in (folder / "tables" / "toy_0.tex").read_text()
    assert (folder / "figures" / "effects_toy.png").exists()
    first = (folder / "results.md").read_text()
    assert "0.987" in first
    _, outcomes, _ = reproduced(CLAIMS, tmp_path, output_dir)
    assert all(outcome.skipped for outcome in outcomes)
    assert (folder / "results.md").read_text() == first


def test_a_loser_that_was_cut_short_gets_a_longer_run(tmp_path, output_dir):
    verdicts, _, _ = reproduced(CUT_SHORT, tmp_path, output_dir)
    assert verdicts.verdict[0] == "no material difference"
    assert "trainer.epochs=1 ran with trainer.epochs=3" in verdicts.why[0]


def test_one_test_set_gives_an_interval_for_any_metric(tmp_path, output_dir):
    (tmp_path / "flights").mkdir()
    time = np.arange(200) / 10
    for number in range(45):
        flight = pd.DataFrame({"time": time, "wave": np.sin(time * (1 + number / 45))})
        flight.to_csv(tmp_path / "flights" / f"{number:02}.csv", index=False)
    claims = ONE_TEST_SET.replace("FOLDER", str(tmp_path / "flights"))
    verdicts, _, _ = reproduced(claims, tmp_path, output_dir)
    (row,) = verdicts.itertuples()
    assert row.verdict == "holds"
    assert row.gain == pytest.approx(-np.log(row.score))
    assert row.gain_low < row.gain < row.gain_high


def test_a_mistyped_metric_is_refused(tmp_path, output_dir):
    with pytest.raises(UserError, match=r"'test/acu'\. Did you mean test/auc"):
        reproduced(CLAIMS.replace("test/auc", "test/acu"), tmp_path, output_dir)


@pytest.mark.parametrize("study", Composer().catalogue["study"])
def test_every_claim_has_two_sides_a_margin_and_a_control(study):
    composer = Composer()
    paper = check(Paper, composer.catalogue["claims"][study].values, "claims")
    jobs = Jobs(composer=composer, runner=None, extra=[], data_dir=Path(), most_seeds=1)
    assert redrawing.needs(paper, jobs)
    for test in trial.tests_of(paper, jobs):
        evidence = test.evidence
        measured = [
            (tuple(job.identity for job in evidence.plan(side, 1)), evidence.metric(side))
            for side in range(len(evidence.sides))
        ]
        assert measured[0] not in measured[1:]
        assert evidence.margin.size > 0
        control_of(evidence).needs(1)
