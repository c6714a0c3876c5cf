import shlex

import pandas as pd
import pytest

from aeroprog.claims.reproduce import reproduce
from aeroprog.claims.schema import Paper
from aeroprog.config.catalogue import Catalogue
from aeroprog.config.composer import Composer
from aeroprog.errors import UserError
from aeroprog.settings import check

pytestmark = pytest.mark.xdist_group("reproduce")  # so that they share their runs

CLAIMS = """
title: Toy
citation: None.
seeds: 3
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
  - {says: Vague, kind: asserted, untestable: it names no measure}
comparisons:
  - {title: signal, data: [fleet], jobs: ["dataset.signal=0,8"]}
"""


def test_claims_in_a_users_file_get_their_known_verdicts(tmp_path, output_dir):
    (tmp_path / "claims").mkdir()
    (tmp_path / "claims" / "toy.yaml").write_text(CLAIMS)
    arguments = Composer(tmp_path), "toy", output_dir, ["hydra.launcher.n_jobs=1"]
    _, outcomes, folder = reproduce(*arguments)
    verdicts = pd.read_csv(folder / "verdicts.csv")
    assert list(verdicts.verdict) == ["holds", "not tested", "does not hold", "not tested"]
    assert set(verdicts.runs[2].split()) == {outcome.run_id for outcome in outcomes}
    assert len(outcomes) == 6
    assert r"\toprule" in (folder / "tables" / "toy_0.tex").read_text()
    first = (folder / "results.md").read_text()
    _, outcomes, _ = reproduce(*arguments)
    assert all(outcome.skipped for outcome in outcomes)
    assert (folder / "results.md").read_text().count("| holds |") == first.count("| holds |") == 2


def test_a_mistyped_metric_is_refused(tmp_path, output_dir):
    (tmp_path / "claims").mkdir()
    (tmp_path / "claims" / "toy.yaml").write_text(CLAIMS.replace("test/auc", "test/acu"))
    with pytest.raises(UserError, match=r"'test/acu'\. Did you mean test/auc"):
        reproduce(Composer(tmp_path), "toy", output_dir, ["hydra.launcher.n_jobs=1"])


@pytest.mark.parametrize("study", Catalogue()["study"])
def test_every_claim_of_a_study_sets_different_jobs_or_metrics_against_each_other(study):
    paper = check(Paper, Catalogue()["claims"][study].values, "claims")
    composer = Composer()

    def measured(claim, side):
        line = f"{paper.data[claim.data[0]].run} {claim.run} {side.run}"
        return composer.job(shlex.split(line)).identity, side.metric, side.value

    for claim in paper.claims:
        for rival in claim.against:
            assert measured(claim, rival) != measured(claim, claim.winner)
