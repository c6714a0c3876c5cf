import math
import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from aeroprog.errors import UserError
from aeroprog.search.genetic import GeneticAlgorithm, Scorer
from aeroprog.search.space import Gene, decode

SPACE = [Gene(key=key, low=-1.0, high=1.0) for key in "abcde"]


def bowl(batch):
    return [-sum((value - 0.3) ** 2 for value in settings.values()) for settings in batch]


def best(trials):
    return max(trial.fitness for trial in trials)


def test_genes_decode_to_hand_computed_values():
    space = [
        Gene(key="units", low=50, high=150, bits=2),
        Gene(key="rate", low=1e-4, high=1e-1, bits=2, log=True),
        Gene(key="merge", choices=["sum", "mul"], bits=2),
    ]
    assert decode(space, [0, 0, 0, 0, 0, 0]) == {"units": 50, "rate": 1e-4, "merge": "sum"}
    assert decode(space, [0, 1, 1, 0, 0, 1]) == {"units": 83, "rate": 1e-2, "merge": "sum"}
    assert decode(space, [1, 1, 1, 1, 1, 1]) == {"units": 150, "rate": 1e-1, "merge": "mul"}


@given(st.lists(st.integers(0, 1), min_size=1, max_size=12), st.booleans())
def test_whole_bounds_give_whole_values_in_range(bits, log):
    value = Gene(key="batch", low=1, high=50, bits=len(bits), log=log).decode(bits)
    assert isinstance(value, int)
    assert 1 <= value <= 50


@pytest.mark.parametrize(
    "fields",
    [
        {"low": 2, "high": 1},
        {"low": 0, "high": 1, "log": True},
        {"low": 1},
        {"low": 1, "high": 2, "bits": 0},
        {"low": 1, "high": 2, "choices": [1]},
        {"choices": [1, 2, 3], "bits": 1},
    ],
)
def test_a_bad_range_is_named(fields):
    with pytest.raises(UserError, match=r"model\.units"):
        Gene(key="model.units", **fields)


def test_an_elite_that_leaves_no_children_is_refused():
    with pytest.raises(UserError, match="elite"):
        GeneticAlgorithm(space=SPACE, population=4, elite=4)


def test_evolution_beats_random_search_on_a_bowl_at_equal_budget():
    wins = []
    for seed in range(40):
        search = GeneticAlgorithm(space=SPACE, population=12, generations=8, seed=seed)
        score = Scorer(bowl)
        evolved = search.evolve(score)
        control = search.control(score, len(evolved))
        assert len(control) == len(evolved)
        assert control[:12] == evolved[:12]
        wins.append(best(evolved) > best(control))
    assert np.mean(wins) > 0.7


def test_no_settings_are_evaluated_twice_even_when_genomes_differ():
    evaluated = []

    def record(batch):
        evaluated.extend(settings["n"] for settings in batch)
        return bowl(batch)

    search, score = GeneticAlgorithm(space=[Gene(key="n", low=1, high=4)]), Scorer(record)
    search.control(score, len(search.evolve(score)))
    assert sorted(evaluated) == [1, 2, 3, 4]


def test_the_search_and_the_global_generator_leave_each_other_alone():
    def reseeding(batch):
        random.seed(7)
        return bowl(batch)

    search = GeneticAlgorithm(space=SPACE)
    state = random.getstate()
    undisturbed = search.evolve(Scorer(bowl))
    assert random.getstate() == state
    assert search.evolve(Scorer(reseeding)) == undisturbed
    assert GeneticAlgorithm(space=SPACE, seed=1).evolve(Scorer(bowl)) != undisturbed


@pytest.mark.parametrize(("elite", "kept"), [(1, True), (0, False)])
def test_only_elitism_carries_the_best_through_total_mutation(elite, kept):
    generations = []

    class Watching(Scorer):
        def __call__(self, batch):
            generations.append(max(scores := super().__call__(batch)))
            return scores

    GeneticAlgorithm(space=SPACE, mutation=0.5, elite=elite).evolve(Watching(bowl))
    assert (generations == sorted(generations)) == kept


def test_failed_trials_lose_and_a_dead_first_generation_stops_the_search():
    def fragile(batch):
        return [math.nan if settings["a"] > 0 else settings["a"] for settings in batch]

    assert -0.2 < best(GeneticAlgorithm(space=SPACE).evolve(Scorer(fragile))) <= 0
    with pytest.raises(UserError, match="Every trial"):
        GeneticAlgorithm(space=SPACE).evolve(Scorer(lambda batch: [math.nan] * len(batch)))
