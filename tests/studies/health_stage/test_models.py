import numpy as np
import pandas as pd
import pytest
import torch
from sklearn.metrics import f1_score, precision_score, recall_score, roc_auc_score

from aeroprog.settings import Schedule
from aeroprog.studies.health_stage.models.life_mixture import LifeMixture
from aeroprog.studies.health_stage.models.lightning import StatefulModule, censored_cross_entropy
from aeroprog.studies.health_stage.models.multiclass_gru import StageGru
from aeroprog.studies.health_stage.models.sequences import WholeLives, windows
from aeroprog.studies.health_stage.problem.features import Inputs
from aeroprog.studies.health_stage.problem.stages import Stages, stage_shares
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


@pytest.mark.filterwarnings("ignore:You are trying to `self.log")
def test_state_is_carried_along_a_life_and_never_into_the_next():
    data = inputs([0] * 12 + [1] * 8, 10.0, True)
    network = StageGru(2, 5, 2, 7)
    module = StatefulModule(network, Schedule(epochs=1, batch_size=1, learning_rate=1))
    tensors = windows(data, data.possible(STAGES), 4)
    for k in range(5):
        module.training_step([tensor[k : k + 1] for tensor in tensors], k)
    readings = torch.from_numpy(data.sequences())
    for last_window, life in [(2, readings[:12]), (4, readings[12:])]:
        _, state = network(life[None])
        torch.testing.assert_close(module.end_states[last_window], state[:, 0])


def test_a_long_life_is_judged_whole_and_pads_no_other():
    data = inputs([0] * 3 + [1] * 5000 + [2] * 2 + [3] * 4, 10.0, True)
    label = np.arange(5009)
    batches = WholeLives(data, data.possible(STAGES), label, label > 0)
    assert [batch[0].shape[:2] for batch in batches] == [(1, 3), (1, 5000), (2, 4)]
    kept = torch.cat([labels[judged] for _, _, labels, judged in batches])
    assert kept.tolist() == label[1:].tolist()


@pytest.mark.parametrize(
    "change",
    [
        lambda network: setattr(network.gru, "dropout", 0.5),
        lambda network: setattr(network.gru, "batch_first", False),
        lambda network: setattr(network.head[0], "p", 0.5),
    ],
)
def test_changing_a_layer_of_the_gru_changes_the_network(change):
    torch.manual_seed(0)
    network = StageGru(2, 5, 2, 7)
    readings = torch.randn(3, 3, 2)
    before, _ = network(readings)
    change(network)
    assert not torch.allclose(network(readings)[0], before)


def test_every_parameter_of_the_gru_learns_and_lives_in_a_batch_are_independent():
    torch.manual_seed(0)
    network = StageGru(2, 5, 2, 7)
    readings = torch.randn(3, 4, 2, requires_grad=True)
    logits, _ = network(readings)
    logits[0].square().sum().backward()
    assert all(parameter.grad.abs().sum() > 0 for parameter in network.parameters())
    assert (readings.grad.abs().sum((1, 2)) > 0).tolist() == [True, False, False]


def test_class_frequencies_are_not_biased_by_censoring():
    life, watched = np.random.default_rng(0).exponential([[568], [365]], (2, 100_000))
    shares = stage_shares(STAGES.possible(np.minimum(life, watched), life < watched))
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
    stage = rng.integers(7, size=400)
    probabilities = rng.dirichlet(np.ones(7), 400)
    table = pd.DataFrame(probabilities, columns=STAGES.columns).assign(
        asset=np.arange(400) // 40,
        time=np.arange(400),
        stage=pd.Series(stage, dtype="Int64").mask(np.arange(400) < 50),
        expected_life=np.where(np.arange(400) % 40 == 39, 3.0, 50.0),
        remaining_life=0.0,
        side="",
        removal=400,
    )
    scores = metrics.metrics(table)
    stage = stage[50:]
    probabilities = probabilities[50:]
    for average in ("macro", "micro"):
        expected = roc_auc_score(stage, probabilities, multi_class="ovr", average=average)
        assert scores[f"{average}_auc"] == pytest.approx(expected)
    truth = stage == 6
    called = probabilities.argmax(1) == 6
    assert scores["sensitivity/stage_6"] == pytest.approx(recall_score(truth, called))
    assert scores["specificity/stage_6"] == pytest.approx(recall_score(~truth, ~called))
    assert scores["precision/stage_6"] == pytest.approx(precision_score(truth, called))
    assert scores["accuracy/stage_6"] == pytest.approx(np.mean(truth == called))
    assert scores["f1/stage_6"] == pytest.approx(f1_score(truth, called))
    assert (scores["rmse"], scores["removals"]) == (3, 10)
    assert metrics.score_draws(table)[0] == pytest.approx(scores["macro_auc"])
