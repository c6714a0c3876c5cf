import numpy as np
import pandas as pd
import pytest
import torch
from scipy import stats

from aeroprog.studies.part_removal.models.deephit import DeepHitNetwork
from aeroprog.studies.part_removal.models.deephit_loss import DeepHitLoss, discretise, time_edges
from aeroprog.studies.part_removal.models.hazards import (
    conditional_risk,
    cumulative_incidence,
    hazards_of_bins,
    interpolate_hazards,
)
from aeroprog.studies.part_removal.models.weibull import fit_weibull
from aeroprog.studies.part_removal.results.figures import kaplan_meier

# Two causes and three bins. The remaining 0.2 outlasts the last bin.
PMF = np.array([[[0.1, 0.2, 0.1], [0.1, 0.1, 0.2]]])
EDGES = np.array([0.0, 10, 20, 30])


def hazards(times):
    return interpolate_hazards(hazards_of_bins(PMF, np.array([0.2])), EDGES, np.array([times]))


def weibull_lives(name, count, shape, scale, *, entry=0.0, seed=0):
    rng = np.random.default_rng(seed)
    life = scale * rng.weibull(shape, count)
    end = entry + rng.uniform(0, 2 * scale, count)
    lives = {"part_number": name, "entry": entry, "exit": np.minimum(life, end)}
    return pd.DataFrame(lives).assign(cause=np.where(life < end, "wear", ""))[life > entry]


def test_hazards_give_back_the_probabilities_of_the_bins():
    assert cumulative_incidence(hazards(EDGES)) == pytest.approx(PMF.cumsum(2))


def test_risk_is_conditional_on_the_age_reached():
    assert conditional_risk(hazards([10, 20, 30]))[0] == pytest.approx(
        [1 - 0.5 / 0.8, 1 - 0.2 / 0.8]
    )


def test_the_last_hazard_continues_past_the_last_edge():
    assert conditional_risk(hazards([50, 60]))[0] == pytest.approx([1 - 0.2 / 0.5])


def test_the_loss_conditions_on_late_entry():
    logits = torch.tensor(np.log(PMF / 0.2), dtype=torch.float32).repeat(2, 1, 1)
    entry, exit_, cause = torch.tensor([[1, 0], [2, 1], [2, 0]])
    loss = DeepHitLoss(name="deephit", alpha=0, sigma=0.1)(logits, entry, exit_, cause)
    assert float(loss) == pytest.approx(-np.log([0.2 / 0.8, 0.5]).mean(), rel=1e-5)


@pytest.mark.parametrize(("entry", "ranking"), [(0, 1 / 4), (1, 0)])
def test_a_removal_is_ranked_only_against_parts_then_in_view(entry, ranking):
    batch = torch.zeros(2, 2, 3), *torch.tensor([[0, entry], [0, 2], [1, 0]])
    with_ranking, without = (
        DeepHitLoss(name="deephit", alpha=a, sigma=0.1)(*batch) for a in (1, 0)
    )
    assert float(with_ranking - without) == pytest.approx(ranking, abs=1e-6)


def test_censoring_and_entry_go_to_the_nearest_edge():
    entry, exit_ = np.array([[0, 0, 16, 16, 0.0], [14, 16, 17, 28, 99]])
    first, last, cause = discretise(entry, exit_, np.array([0, 0, 1, 2, 1]), EDGES)
    assert first.tolist() == [0, 0, 1, 2, 0]
    assert last.tolist() == [0, 1, 1, 2, 2]
    assert cause.tolist() == [0, 0, 1, 2, 0]


def test_a_cohort_censored_at_one_age_outlasts_the_last_bin():
    exit_, cause = np.append(np.arange(1.0, 100), [100, 100, 500]), np.repeat([1, 0], [99, 3])
    edges = time_edges(exit_[cause > 0], bins=10)
    _, last, cause = discretise(0 * exit_, exit_, cause, edges)
    assert (last[-3:].tolist(), cause[-3:].tolist()) == ([9, 9, 9], [0, 0, 0])


def test_each_cause_sees_the_input_past_the_shared_network():
    torch.manual_seed(0)
    network = DeepHitNetwork(inputs=3, causes=2, bins=5, width=8, knots=None).eval()
    for parameter in network.causes.parameters():
        torch.nn.init.normal_(parameter, std=0.3)
    for parameter in network.shared.parameters():
        torch.nn.init.zeros_(parameter)
    first, second = network(torch.eye(3)[:2])
    assert (first != second).all()


def test_weibull_agrees_with_scipy_on_censored_lives():
    lives = weibull_lives("A", 2000, shape=2.2, scale=5000)
    data = stats.CensoredData.right_censored(lives["exit"], lives["cause"] == "")
    shape, _, scale = stats.weibull_min.fit(data, floc=0)
    table = fit_weibull(lives)
    assert (table.shape[0, 0], table.scale[0, 0]) == pytest.approx((shape, scale), rel=0.02)


def test_late_entry_biases_neither_weibull_nor_kaplan_meier():
    lives = pd.concat([weibull_lives("A", 4000, 0.8, 100, entry=age, seed=age) for age in (0, 80)])
    table, (times, survival) = fit_weibull(lives), kaplan_meier(lives)
    assert (table.shape[0, 0], table.scale[0, 0]) == pytest.approx((0.8, 100), rel=0.05)
    assert np.interp(100, times, survival) == pytest.approx(np.exp(-1), abs=0.02)


def test_rare_and_unseen_part_numbers_lean_on_the_fleet():
    rare = pd.DataFrame({"part_number": ["rare"], "entry": 0.0, "exit": 20.0, "cause": "wear"})
    table = fit_weibull(pd.concat([weibull_lives("common", 2000, 1, 1000), rare]))
    parts = pd.DataFrame({"part_number": ["common", "rare", "unseen"], "age": 0.0, "ahead_h": 20.0})
    common, rare_risk, unseen = table.risks(parts, ["h"])[:, 0]
    assert unseen == pytest.approx(common, rel=0.05)
    assert common < rare_risk < 3 * common  # on its own, it would be 30 times
