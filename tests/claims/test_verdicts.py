from collections import Counter

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from aeroprog.claims.sequential import Series, settle
from aeroprog.claims.verdicts import FAILS, HOLDS, INCONCLUSIVE, TIED, Contest, Look
from aeroprog.evaluation.jackknife import jackknife_variance, leave_groups_out

CLEAR = np.array([0.10, 0.11, 0.12])
MARGIN = 1.0
GROUPS = 20


def look(*gains, margin=0.02, left_out=None, **more):
    return Look(contests=[Contest(each, left_out) for each in gains], margin=margin, **more)


def test_the_interval_over_seeds_is_students():
    effect = look(CLEAR).effect(0.05)
    assert (effect.low, effect.high) == pytest.approx(
        stats.ttest_1samp(CLEAR, 0).confidence_interval()
    )


def test_the_jackknife_of_a_mean_is_its_standard_error():
    values = np.random.default_rng(0).normal(size=GROUPS)
    table = pd.DataFrame({"asset": np.arange(GROUPS).repeat(3), "value": values.repeat(3)})
    left_out = leave_groups_out(table, "asset", lambda rows: {"mean": rows["value"].mean()})
    assert jackknife_variance(np.array(left_out["mean"])) == pytest.approx(stats.sem(values) ** 2)
    assert leave_groups_out(table.head(12), "asset", dict) == {}


@pytest.mark.parametrize(
    ("seen", "word"),
    [
        (look(CLEAR), HOLDS),
        (look(-CLEAR), FAILS),
        (look(CLEAR / 10), TIED),
        (look(np.zeros(3)), TIED),
        (look(CLEAR - 0.1), INCONCLUSIVE),
        (look(CLEAR[:2]), INCONCLUSIVE),
        (look(CLEAR, events=9), INCONCLUSIVE),
        (look(CLEAR, -CLEAR), FAILS),
        (look(CLEAR, CLEAR / 100), TIED),
        (look(CLEAR, left_out=np.linspace(0, 0.2, GROUPS)), INCONCLUSIVE),
        (look(CLEAR, left_out=np.array([])), INCONCLUSIVE),
        (look(CLEAR[:1], left_out=np.linspace(0.099, 0.101, GROUPS)), INCONCLUSIVE),
        (look(CLEAR[:1], left_out=np.linspace(0.099, 0.101, GROUPS), is_random=False), HOLDS),
    ],
)
def test_each_verdict(seen, word):
    assert seen.verdict(0.05).word == word


def test_an_open_verdict_says_what_it_lacks():
    # The mean is 0.01 and the interval reaches 0.0248 from it, so the variance must fall 6.2 times.
    assert look(CLEAR - 0.1).what_would_decide(0.05) == "up to 19 seeds would decide it"
    lucky = look(CLEAR, left_out=np.linspace(0, 0.2, GROUPS))
    assert "times the test data" in lucky.what_would_decide(0.05)
    assert not lucky.more_seeds_can_help(0.05)


def procedure(rng, effects, rivals, luck, looks=(4, 8, 16)):
    """The verdicts on known effects. `luck` is the standard error of a shared test set."""
    gains = rng.normal(size=(len(effects), rivals, 16)) + np.reshape(effects, (-1, 1, 1))
    by_group = rng.normal(0, luck * GROUPS**0.5, (len(effects), rivals, GROUPS))
    family = [Series(looks) for _ in effects]

    def contest(place, rival):
        seen = gains[place, rival, : family[place].next_seeds]
        groups = by_group[place, rival]
        left_out = seen.mean() + (groups.sum() - groups) / (GROUPS - 1)
        return Contest(seen + groups.mean(), left_out if luck else None)

    def measure(places):
        contests = [[contest(place, rival) for rival in range(rivals)] for place in places]
        return [Look(contests=each, margin=MARGIN) for each in contests]

    return settle(family, measure)


def is_wrong(verdict, effect):
    wrong = {HOLDS: effect <= 0, FAILS: effect >= 0, TIED: abs(effect) >= MARGIN}
    return wrong.get(verdict.word, False)


@pytest.mark.parametrize(
    ("rivals", "luck", "looks"),
    [(1, 0, [4, 8, 16]), (3, 0, [4, 8, 16]), (1, 1, [4, 8, 16]), (1, 0.3, [3])],
)
def test_at_most_one_decided_verdict_in_twenty_is_wrong(rivals, luck, looks):
    rng = np.random.default_rng(0)
    effects = [0, 0, 0, MARGIN, -MARGIN, 0.1, -0.1, 5, 5, -5]  # most lie where errors are likeliest
    shares = []
    wrong = Counter()
    trials = 200
    for _ in range(trials):
        verdicts = procedure(rng, effects, rivals, luck, looks)
        errors = [place for place, each in enumerate(verdicts) if is_wrong(each, effects[place])]
        wrong.update(errors)
        shares.append(len(errors) / max(1, sum(verdict.is_decided for verdict in verdicts)))
    assert np.mean(shares) <= 0.05
    assert max(wrong.values()) <= 0.05 * trials


@pytest.mark.parametrize("tests", [1, 12])
def test_a_paper_with_no_true_effect_seldom_gets_any_wrong_verdict(tests):
    rng = np.random.default_rng(0)
    papers = [procedure(rng, [0] * tests, rivals=1, luck=0) for _ in range(300)]
    assert np.mean([any(is_wrong(each, 0) for each in paper) for paper in papers]) <= 0.05


def test_seeds_are_added_only_where_a_verdict_is_open():
    large, none, opposite = procedure(np.random.default_rng(0), [20, 0, -20], rivals=1, luck=0)
    assert (large.word, large.seeds) == (HOLDS, 4)
    assert (opposite.word, opposite.seeds) == (FAILS, 4)
    assert none.word == TIED
    assert none.seeds > 4
