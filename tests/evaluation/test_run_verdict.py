import numpy as np
import pytest

from aeroprog.evaluation.intervals import DRAWS
from aeroprog.reporting.page import percent
from aeroprog.reporting.verdict import Contender, Verdict


def contender(name, score, spread=0.0):
    return Contender(name, np.append(score, score + np.linspace(-spread, spread, DRAWS)))


def verdict(score, *rules):
    return Verdict(
        model=contender("ours", score, 0.02),
        was_chosen=True,
        uninformed=contender("chance", 0.5),
        rules=list(rules),
        metric="AUC",
        higher_is_better=True,
        units="aircraft",
    )


@pytest.mark.parametrize(
    ("score", "rules", "signal", "answer", "rival"),
    [
        (0.8, {"weak": (0.6, 0), "good": (0.7, 0)}, "Yes", "Yes", "good"),
        (0.8, {"weak": (0.6, 0), "better": (0.9, 0)}, "Yes", "No", "better"),
        (0.8, {"unsure": (0.6, -0.3), "good": (0.7, 0)}, "Yes", "Too close to call", "unsure"),
        (0.51, {"weak": (0.5, 0)}, "No signal found", "Too close to call", "weak"),
    ],
)
def test_yes_needs_every_rule_beaten(score, rules, signal, answer, rival):
    judged = verdict(score, *(contender(name, *values) for name, values in rules.items()))
    assert judged.answers() == {"signal": signal, "rules": answer}
    assert f"for {rival}," in judged.sentences()[2]


def test_only_certainty_is_a_hundred_percent():
    shown = [percent(share) for share in (0, 0.0004, 0.034, 0.5, 0.998, 0.9999, 1)]
    assert shown == ["0%", "<0.1%", "3.4%", "50%", "99.8%", ">99.9%", "100%"]
