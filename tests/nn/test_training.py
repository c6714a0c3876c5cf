import math
from dataclasses import replace

import pytest
import torch

from aeroprog.core.journal import Journal
from aeroprog.nn.losses import class_loss
from aeroprog.nn.training import Batches, fit
from aeroprog.settings import ClassLoss, Schedule

SCHEDULE = Schedule(epochs=40, batch_size=4, learning_rate=0.1, patience=3)
ONES = torch.ones(4, 1)


def squared_error(network, batch):
    return (network(batch[0]) - batch[1]).square().mean()


def train(journal, schedule=SCHEDULE, inputs=ONES):
    """Training pulls the weight from 0 to 5, past the validation optimum at 1."""
    torch.manual_seed(0)
    network = torch.nn.Linear(1, 1, bias=False)
    torch.nn.init.zeros_(network.weight)
    batches = (
        Batches(inputs, 5 * ONES[:1].expand_as(inputs), size=4, shuffle=True),
        [(ONES, ONES)],
    )
    with journal.stage("fit"):
        fit(network, squared_error, schedule, *batches, "line")
    return network.weight.item()


def test_it_stops_early_and_restores_the_best_weights():
    assert train(journal := Journal()) == pytest.approx(1, abs=0.05)
    assert len(journal.curves[0].validation) == 13


def test_an_interrupted_training_resumes_to_the_same_result(tmp_path):
    def interrupt(what, share):
        if share and share > 0.15:
            raise SystemExit

    schedule = replace(SCHEDULE, checkpoint=True, learning_rate=0.02)
    varied = torch.linspace(0.5, 2, 12)[:, None]
    with pytest.raises(SystemExit):
        train(Journal(interrupt, tmp_path), schedule, varied)
    shares, undisturbed = [], Journal()
    resumed = Journal(lambda what, share: shares.append(share), tmp_path)
    assert train(resumed, schedule, varied) == train(
        undisturbed, replace(schedule, checkpoint=False), varied
    )
    assert resumed.curves == undisturbed.curves
    assert shares[1] == 7 / 40


def test_no_batch_is_left_with_one_row():
    assert [len(rows) for (rows,) in Batches(torch.arange(9), size=4)] == [3, 3, 3]


def test_focal_loss_by_hand():
    logits = torch.tensor([[0.0, math.log(3)]] * 2)  # the rare class has p = 0.75
    losses = class_loss(
        logits, torch.tensor([1, 0]), ClassLoss(name="focal", gamma=2, positive_weight=5)
    )
    assert losses.tolist() == pytest.approx(
        [-5 * 0.25**2 * math.log(0.75), -(0.75**2) * math.log(0.25)]
    )
