"""A run's two answers: is its model better than knowing nothing, and than every simple rule?"""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from aeroprog.evaluation.intervals import Interval, from_draws
from aeroprog.reporting.page import cell_text

YES = "Yes"
NO = "No"
NO_SIGNAL = "No signal found"
TOO_CLOSE = "Too close to call"
TOO_FEW = "Too little test data to tell"


@dataclass
class Contender:
    name: str
    draws: np.ndarray  # its test score on the data as it is, and then under each resampling
    inputs: str | None = None  # what it reads beyond the paper's inputs


@dataclass(kw_only=True)
class Verdict:
    model: Contender
    was_chosen: bool  # by model=auto
    uninformed: Contender
    rules: list[Contender] = field(default_factory=list)  # the baselines other than the model
    metric: str
    higher_is_better: bool
    units: str  # what was resampled

    def answers(self) -> dict[str, str]:
        """The first word of each answer. A run without baselines has only the first."""
        gain = self._gain(self.uninformed)
        answers = {"signal": _answer(gain, behind=NO_SIGNAL, level=NO_SIGNAL)}
        if self.rules:
            gain = self._gain(self._best_rule())
            answers["rules"] = _answer(gain, behind=NO, level=TOO_CLOSE)
        return answers

    def sentences(self) -> list[str]:
        answers = self.answers()
        kept = "The model that was kept is" if self.was_chosen else "The model is"
        lines = [
            f"{kept} {self.model.name}.",
            f"Is it better than knowing nothing? {answers['signal']}: "
            f"{self._comparison(self.uninformed)}",
        ]
        if self.rules:
            lines.append(
                f"Is it better than the best other simple rule? {answers['rules']}: "
                f"{self._comparison(self._best_rule())}{self._unequal_inputs(self._best_rule())}"
            )
        if answers["signal"] != TOO_FEW:
            lines.append(f"The brackets hold 95% intervals, from resampling the test {self.units}.")
        return lines

    def _best_rule(self) -> Contender:
        """The rule that the model is least sure to beat, unless another surely beats the model.

        So "Yes" means that it beats them all, which needs no correction for their number.
        """
        gains = [(self._gain(rule), rule) for rule in self.rules]
        ahead = [pair for pair in gains if pair[0].high < 0]
        open_or_ahead = ahead or [pair for pair in gains if not pair[0].low > 0] or gains
        return min(open_or_ahead, key=lambda pair: np.nan_to_num(pair[0].value, nan=np.inf))[1]

    def _unequal_inputs(self, other: Contender) -> str:
        return unequal_inputs({each.name: each.inputs for each in (self.model, other)})

    def _gain(self, other: Contender) -> Interval:
        """The paired difference, positive where the model is better."""
        difference = self.model.draws - other.draws
        return from_draws(difference if self.higher_is_better else -difference)

    def _comparison(self, other: Contender) -> str:
        ours = self.model.draws[0]
        if np.isnan(ours):
            return f"the test data does not allow the {self.metric} to be computed."
        theirs = other.draws[0]
        gain = self._gain(other)
        digits = ".3f" if abs(gain.value) < 10 else ",.0f"
        return (
            f"its {self.metric} on the test data is {cell_text(ours)}, against "
            f"{cell_text(theirs)} for {other.name}, an advantage of {gain:+{digits}}."
        )


def unequal_inputs(inputs: Mapping[str, str | None]) -> str:
    """A sentence to append if these models' further inputs differ, and otherwise nothing."""
    if len(set(inputs.values())) < 2:
        return ""
    said = [f"{name} also reads {read}" for name, read in inputs.items() if read]
    return f" Their inputs differ: {'; '.join(said)}."


def _answer(gain: Interval, behind: str, level: str) -> str:
    if np.isnan(gain.low):
        return TOO_FEW
    if gain.low > 0:
        return YES
    return behind if gain.high < 0 else level
