import pytest
import torch
from torch import nn

import aeroprog
from aeroprog.settings import Schedule
from aeroprog.studies.part_removal.models import autoencoder, deephit
from aeroprog.studies.part_removal.models.deephit_loss import bin_probabilities
from aeroprog.studies.part_removal.models.lightning import DeepHitModule

SMALL = ["dataset.aircraft=30", "dataset.part_numbers=3"]


@pytest.mark.parametrize("experiment", ["deephit_mro", "latent_forest_mro"])
def test_every_parameter_learns(experiment):
    module, data = aeroprog.lightning(experiment, SMALL)
    module.log = lambda *arguments, **settings: None
    before = [parameter.detach().clone() for parameter in module.parameters()]
    optimizer = torch.optim.Adam(module.parameters(), 0.01)
    for _ in range(2):  # DeepHit's last layers start at zero, and pass nothing back at first
        optimizer.zero_grad()
        module.training_step(next(iter(data.train_dataloader())), 0).backward()
        optimizer.step()
    assert not any(map(torch.equal, before, module.parameters()))


@pytest.mark.parametrize(
    ("layer", "experiment"), [("Tanh", "deephit_mro"), ("Sigmoid", "latent_forest_mro")]
)
def test_changing_a_layer_changes_the_network(layer, experiment, monkeypatch):
    def loss():
        module, data = aeroprog.lightning(experiment, SMALL)
        module.log = lambda *arguments, **settings: None
        for parameter in module.parameters():
            nn.init.normal_(parameter, std=0.2)
        return module.training_step(next(iter(data.test_dataloader())), 0).item()

    as_published = loss()
    assert loss() == as_published
    monkeypatch.setattr(nn, layer, nn.Identity)
    assert loss() != as_published


def test_rows_of_a_batch_are_independent_once_trained():
    rows = torch.rand(5, 3)
    network = autoencoder.PartAutoencoder(inputs=3, latent_dim=2).eval()
    torch.testing.assert_close(network(rows)[0][:1], network(rows[:1])[0])


def test_an_untrained_deephit_spreads_its_chances_evenly():
    network = deephit.DeepHitNetwork(inputs=3, causes=2, bins=2, width=4, knots=None)
    chances = bin_probabilities(network(torch.rand(4, 3)))
    torch.testing.assert_close(chances, torch.full((4, 2, 2), 0.2))


@pytest.mark.parametrize(
    ("logits", "concordance"), [([2, 1, 0], 1), ([0, 1, 2], 0), ([1] * 3, 0.5)]
)
def test_the_logged_concordance_follows_the_order_of_removal(logits, concordance):
    schedule = Schedule(name="default", epochs=1, batch_size=3, learning_rate=0.1)
    module = DeepHitModule(nn.Identity(), schedule, alpha=0.1, sigma=0.1)
    logged = {}
    module.log = lambda name, value, **settings: logged.update({name: value})
    same_in_every_bin = torch.tensor(logits).float().view(3, 1, 1).repeat(1, 1, 3)
    entry, exit_, cause = torch.tensor([[0, 0, 0], [0, 1, 2], [1, 1, 0]])
    module.validation_step([same_in_every_bin, entry, exit_, cause], 0)
    module.on_validation_epoch_end()
    assert logged["val_concordance"] == concordance
