"""Choosing, calibrating and refitting, on forecasts for aircraft that a fit has not seen.

The score is the negative log-likelihood of the step, a part of a stage, in which each life ended.
It is a proper score, and counts a censored life for the steps that are still possible.
"""

from collections.abc import Mapping
from copy import deepcopy
from dataclasses import dataclass

import numpy as np
import pandas as pd

from aeroprog.core import journal
from aeroprog.evaluation import selection
from aeroprog.evaluation.losses import log_loss
from aeroprog.studies.health_stage.fitted import Fitted, Model, Trained
from aeroprog.studies.health_stage.models.blend import Blend, mean_of
from aeroprog.studies.health_stage.models.class_frequencies import ClassFrequencies
from aeroprog.studies.health_stage.problem.folds import removals_seen
from aeroprog.studies.health_stage.problem.preparation import Data

TRUSTS = [tenths / 10 for tenths in range(10, 0, -1)]  # a model's weights beside the frequencies


@dataclass(frozen=True, kw_only=True)
class Candidate(Fitted):
    """A fit for `model=auto`, with its `Evidence.forecasts`. It is never saved."""

    forecasts: np.ndarray


class Evidence:
    """The held-out readings of some folds, and how their lives went on."""

    def __init__(self, folds: list[Data]) -> None:
        self.folds = folds
        self.stages = folds[0].stages
        self.rows = pd.concat([fold.validation.rows for fold in folds], ignore_index=True)
        self.possible = self.stages.steps.possible_for(self.rows)
        self.frequencies = self.forecasts([ClassFrequencies().fit(fold) for fold in folds])

    def forecasts(self, fits: list[Trained]) -> np.ndarray:
        """(rows, stages + steps), from a fit per fold: the probabilities, and then the timing.

        The mean of several models' forecasts is that of their `Blend`.
        """
        parts = []
        for trained, fold in zip(fits, self.folds, strict=True):
            probabilities = trained.probabilities(fold.validation, self.stages)
            timing = trained.timing(fold.validation, self.stages)
            parts.append(np.hstack([probabilities, timing]))
        return np.vstack(parts)

    def loss(self, forecasts: np.ndarray) -> np.ndarray:
        probabilities, timing = np.hsplit(forecasts, [self.stages.count])
        likelihood = (self.stages.spread(probabilities, timing) * self.possible).sum(1)
        return log_loss(np.ones(len(likelihood)), likelihood)

    def tempered_loss(self, forecasts: np.ndarray, trust: float) -> float:
        """The mean loss of forecasts with the weight `trust`, and the frequencies for the rest."""
        return float(self.loss(trust * forecasts + (1 - trust) * self.frequencies).mean())

    def trust(self, forecasts: np.ndarray) -> float:
        """The weight at which these forecasts do best."""
        return min(TRUSTS, key=lambda trust: self.tempered_loss(forecasts, trust))

    def __str__(self) -> str:
        removals = removals_seen(self.rows, self.stages).sum()
        return f"{self.rows['asset'].nunique():,} held-out assets with {removals:,} removals"


def candidate(model: Model, data: Data) -> Candidate:
    """A fit, with its forecasts for the validation data and those of a fit per further fold."""
    fitted = Fitted.of(deepcopy(model).fit(data), data)
    fits = [fitted.model, *_fit_each(model, data.further_folds)]
    forecasts = Evidence([data, *data.further_folds]).forecasts(fits)
    return Candidate(**vars(fitted), forecasts=forecasts)


def choose(candidates: Mapping[str, Candidate], data: Data) -> tuple[Fitted, list[str], str]:
    """The best candidate or the mean of the close ones, calibrated; their names; and why.

    The class frequencies are not averaged in, as calibration finds their weight. They are kept
    if the calibrated choice is no better.
    """
    evidence = Evidence([data, *data.further_folds])
    uninformed = [name for name, fit in candidates.items() if not fit.model.tells_units_apart]
    informed = [name for name in candidates if name not in uninformed]
    forecasts = {name: candidates[name].forecasts for name in informed or uninformed}
    scored_by = f"the log loss on {evidence}"
    choice = selection.choose(forecasts, evidence.loss, evidence.rows["asset"], scored_by)
    model = mean_of([candidates[name].model for name in choice.names])
    if not informed:
        return Fitted.of(model, data), choice.names, choice.why

    chosen = np.mean([forecasts[name] for name in choice.names], axis=0)
    trust = evidence.trust(chosen)
    losses = {
        "frequencies": evidence.tempered_loss(chosen, trust=0),
        "choice": evidence.tempered_loss(chosen, trust),
    }
    if uninformed and selection.simplest_of_best(losses, higher_is_better=False) == "frequencies":
        name = uninformed[0]
        why = (
            f"{name} is kept, as no other candidate is better. By {scored_by}, where lower is "
            f"better, it has {losses['frequencies']:.4g}, and the best {losses['choice']:.4g}."
        )
        return Fitted.of(candidates[name].model, data), [name], why
    why = f"{choice.why} The class frequencies have {losses['frequencies']:.4g}."
    if trust < 1:
        why += f" They are mixed in at {1 - trust:.0%}, since the forecasts were too sure."
    return Fitted.of(_tempered(model, trust, data), data), choice.names, why


def refit(models: list[Model], whole: Data) -> Fitted:
    """The calibrated mean of each model's fits on two or more folds of all the records.

    A model needs held-out aircraft to know when to stop. Each fold holds out others, so that
    every record trains some member.
    """
    folds = whole.covering_folds()
    evidence = Evidence(folds)
    members = []
    forecasts = []
    for model in models:
        fits = _fit_each(model, folds)
        members += fits
        forecasts.append(evidence.forecasts(fits))
    trust = evidence.trust(np.mean(forecasts, axis=0))
    return Fitted.of(_tempered(mean_of(members), trust, whole), whole)


def _fit_each(model: Model, folds: list[Data]) -> list[Trained]:
    """Each fold gets a fresh copy, since a model may be its own fit."""
    fits = []
    for number, fold in enumerate(folds, start=1):
        with journal.current().aside(f"fold {number} of {len(folds)}"):
            fits.append(deepcopy(model).fit(fold))
    return fits


def _tempered(model: Trained, trust: float, data: Data) -> Trained:
    if trust == 1:
        return model
    return Blend([model, ClassFrequencies().fit(data)], [trust, 1 - trust])
