import numpy as np
import pytest

from aeroprog.claims.verdicts import FAILS, HOLDS, INCONCLUSIVE, Contest, judge

CLEAR = np.array([0.10, 0.11, 0.12])


def share(word, effect, seeds, shared_error=0.0, trials=1000):
    rng = np.random.default_rng(0)
    gains = effect + rng.normal(size=(trials, seeds)) + rng.normal(0, shared_error, (trials, 1))
    return np.mean(
        [judge([Contest(gains=g, sampling_error=shared_error)])[0].word == word for g in gains]
    )


@pytest.mark.parametrize(("seeds", "shared_error"), [(3, 0), (5, 0), (10, 0), (5, 3.0)])
def test_with_no_true_difference_it_seldom_holds(seeds, shared_error):
    assert share(HOLDS, 0, seeds, shared_error) <= 0.05


def test_a_large_effect_is_found_in_either_direction():
    assert share(HOLDS, 3, 5, trials=200) > 0.95
    assert share(FAILS, -3, 5, trials=200) > 0.95


@pytest.mark.parametrize(
    ("contest", "word"),
    [
        (Contest(gains=CLEAR), HOLDS),
        (Contest(gains=CLEAR[:2]), INCONCLUSIVE),
        (Contest(gains=np.append(CLEAR[:2], np.nan)), INCONCLUSIVE),
        (Contest(gains=CLEAR, events=9), INCONCLUSIVE),
        (Contest(gains=np.full(5, 0.1)), INCONCLUSIVE),
        (Contest(gains=CLEAR, rival_cut_short=True), INCONCLUSIVE),
        (Contest(gains=CLEAR, winner_cut_short=True), HOLDS),
        (Contest(gains=-CLEAR, winner_cut_short=True), INCONCLUSIVE),
    ],
)
def test_what_makes_a_verdict_inconclusive(contest, word):
    assert judge([contest])[0].word == word


def test_one_lost_contest_decides():
    verdict, which = judge([Contest(gains=CLEAR), Contest(gains=-CLEAR)])
    assert (verdict.word, which) == (FAILS, 1)
