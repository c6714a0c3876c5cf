import numpy as np
import pandas as pd
import pytest
import torch
from sklearn.metrics import f1_score, precision_score, recall_score, roc_auc_score

from aeroprog.settings import Schedule
from aeroprog.studies.health_stage.models.baselines import stage_frequencies
from aeroprog.studies.health_stage.models.networks import LifeMixture, StageGru
from aeroprog.studies.health_stage.models.paper import (
    MulticlassGru,
    Stateful,
    censored_cross_entropy,
)
from aeroprog.studies.health_stage.problem.features import Inputs
from aeroprog.studies.health_stage.problem.stages import Stages
from aeroprog.studies.health_stage.results import metrics

STAGES = Stages(length=50, count=7, unit="days", cap=300)


def inputs(life, remaining, removed):
    rows = pd.DataFrame({"life": life, "remaining": remaining, "removed": removed})
    x = np.random.default_rng(0).normal(size=(len(rows), 2))
    return Inputs(rows, x, x, x, x[:, :1], life_context=False)


def test_a_censored_row_costs_the_probability_of_the_stages_still_possible():
    logits = torch.tensor([[0.5, 0.3, 0.2]] * 3).log()
    possible = torch.tensor([[0, 0, 1], [1, 1, 0], [1, 1, 1]]).float()
    expected = -(np.log(0.2) + np.log(0.8)) / 2
    assert censored_cross_entropy(logits, possible).item() == pytest.approx(expected)


def test_state_is_carried_along_a_life_and_never_into_the_next():
    schedule = Schedule(epochs=1, batch_size=1, learning_rate=1)
    model = MulticlassGru(seed=0, trainer=schedule, window=4, hidden_size=5, layers=2, dropout=0)
    data, network = inputs([0] * 12 + [1] * 8, 10.0, True), StageGru(2, 5, 2, 7)
    windows = model._windows(data, STAGES, 4)
    stateful = Stateful(network, train=5, validation=0)
    for k in range(5):
        stateful.loss([tensor[k : k + 1] for tensor in windows])
    x = torch.from_numpy(data.sequences())
    for last_window, life in [(2, x[:12]), (4, x[12:])]:
        torch.testing.assert_close(
            stateful.train_states[:, last_window], network(life[None])[1][:, 0]
        )


def test_class_frequencies_are_not_biased_by_censoring():
    life, watched = np.random.default_rng(0).exponential([[568], [365]], (2, 100_000))
    shares = stage_frequencies(inputs(0, np.minimum(life, watched), life < watched), STAGES)
    assert shares[[0, 6]] == pytest.approx([np.exp(-300 / 568), 1 - np.exp(-50 / 568)], rel=0.02)


def test_the_mixture_gives_distributions_and_every_parameter_learns():
    torch.manual_seed(0)
    network = LifeMixture(4, 3, 8, 2, 3)
    removed_by = network(torch.randn(5, 4), torch.linspace(0, 2, 9)[None])
    assert (removed_by.diff() >= 0).all()
    assert 0 <= removed_by.min() < removed_by.max() <= 1
    removed_by.sum().backward()
    assert all(parameter.grad.abs().sum() > 0 for parameter in network.parameters())


def test_metrics_match_scikit_learn_and_skip_hidden_stages():
    rng = np.random.default_rng(0)
    stage, probabilities = rng.integers(7, size=400), rng.dirichlet(np.ones(7), 400)
    table = pd.DataFrame(probabilities, columns=STAGES.columns).assign(
        asset=np.arange(400) // 40,
        time=np.arange(400),
        stage=pd.Series(stage, dtype="Int64").mask(np.arange(400) < 50),
        expected_life=np.where(np.arange(400) % 40 == 39, 3.0, 50.0),
        remaining_life=0.0,
        side="",
        removal=400,
    )
    scores, stage, probabilities = metrics.metrics(table), stage[50:], probabilities[50:]
    for average in ("macro", "micro"):
        expected = roc_auc_score(stage, probabilities, multi_class="ovr", average=average)
        assert scores[f"{average}_auc"] == pytest.approx(expected)
    truth, called = stage == 6, probabilities.argmax(1) == 6
    assert scores["sensitivity/stage_6"] == pytest.approx(recall_score(truth, called))
    assert scores["specificity/stage_6"] == pytest.approx(recall_score(~truth, ~called))
    assert scores["precision/stage_6"] == pytest.approx(precision_score(truth, called))
    assert scores["accuracy/stage_6"] == pytest.approx(np.mean(truth == called))
    assert scores["f1/stage_6"] == pytest.approx(f1_score(truth, called))
    assert (scores["rmse"], scores["removals"]) == (3, 10)
    assert metrics.score_draws(table)[0] == pytest.approx(scores["macro_auc"])
