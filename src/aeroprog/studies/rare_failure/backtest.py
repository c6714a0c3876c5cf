"""Forecasts from before the test period, on which alarms are set and candidates compared."""

from collections.abc import Mapping
from copy import deepcopy
from functools import partial

import numpy as np
import pandas as pd

from aeroprog.core import journal
from aeroprog.evaluation import selection
from aeroprog.evaluation.folds import is_ample
from aeroprog.evaluation.losses import log_loss
from aeroprog.evaluation.ranking import ranking
from aeroprog.studies.rare_failure.alarms import independent_units
from aeroprog.studies.rare_failure.fitted import Evidence, Fitted, Model, Trained, risks
from aeroprog.studies.rare_failure.problem.folds import FORECAST_DATES, count_events, forecast_folds
from aeroprog.studies.rare_failure.problem.preparation import Data


def fit_with_evidence(model: Model, data: Data, is_candidate: bool) -> tuple[Trained, Evidence]:
    """Fit a model, and also at earlier dates if the validation period has too few failures.

    A named model needs ample ones in each pool of components, and a candidate in each component.
    """
    if not data.validates_later:
        journal.current().note(
            "The validation period has few failures, so it joined the training period. Risks and "
            f"thresholds come from forecasts made at up to {FORECAST_DATES} dates within that."
        )
        earlier = _from_earlier_dates(model, data, np.union1d(data.train, data.validation))
        return model.fit(data), earlier
    parts = []
    if is_candidate and not is_ample(count_events(data, data.validation).min()):
        parts.append(_from_earlier_dates(model, data, data.train))
    trained = model.fit(data)
    parts.append(Evidence(data.validation, trained.score(data.steps, data.validation)))
    return trained, Evidence.join(parts)


def mean_ap(data: Data, evidence: Evidence) -> float:
    """Average precision, as the mean over the components that have one."""
    precisions = []
    for label, score in zip(data.labels[evidence.rows].T, evidence.scores.T, strict=True):
        known = ~np.isnan(score)
        precisions.append(ranking(label[known], score[known])[0])
    return float(pd.Series(precisions).mean())


def choose(candidates: Mapping[str, Fitted], data: Data) -> selection.Choice:
    """By the log loss of the candidates' risks, whose evidence is of the same steps."""
    evidence = next(iter(candidates.values())).evidence
    known = ~np.isnan(evidence.scores)
    forecasts = {}
    for name, fitted in candidates.items():
        forecasts[name] = risks(fitted.alarms, fitted.evidence.scores)[known]
    row, _ = np.nonzero(known)
    return selection.choose(
        forecasts,
        partial(log_loss, data.labels[evidence.rows][known]),
        independent_units(data, evidence.rows)[row],
        "the log loss of forecasts made before the test period",
    )


def _from_earlier_dates(model: Model, data: Data, rows: np.ndarray) -> Evidence:
    width = len(data.components)
    parts = [Evidence(rows[:0], np.empty((0, width)))]
    for number, fold in enumerate(forecast_folds(data, data.time, data.settled, rows), 1):
        with journal.current().aside(f"forecast date {number} of {FORECAST_DATES}"):
            trained = deepcopy(model).fit(fold.task)  # a model may be its own trained form
        scores = np.full((len(fold.later), width), np.nan)
        scores[:, fold.components] = trained.score(fold.task.steps, fold.later)
        parts.append(Evidence(fold.later, scores))
    return Evidence.join(parts)
