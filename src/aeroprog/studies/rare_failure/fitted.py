"""What a model must do, and all that a run learns and saves."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from aeroprog.core.model import AnyModel
from aeroprog.evaluation.calibration import Calibration
from aeroprog.settings import Horizon
from aeroprog.studies.rare_failure.problem.features import Features, Steps, Task

OUT_OF_REACH = "its risk cannot reach a level that the threshold rule would act on"

# What a model may read beside the paper's messages.
CONTEXT = ["part ages", "attributes"]
HISTORY = ["past failures"]


class Trained(ABC):
    @abstractmethod
    def score(self, steps: Steps, rows: np.ndarray) -> np.ndarray:
        """(rows, components), higher for a likelier failure, from no step after each row.

        The study calibrates these scores, and chooses their thresholds. Log-odds serve best, as
        components with few failures share a calibration, which may come from other fits.
        """

    def extra_inputs(self) -> list[str]:
        """What it reads beside the messages, in words."""
        return []

    def extra_columns(self, steps: Steps, rows: np.ndarray) -> dict[str, np.ndarray]:
        """Further (rows,) columns for the table of test predictions, by name."""
        return {}


class Model(AnyModel):
    @abstractmethod
    def fit(self, data: Task) -> Trained:
        """Learn from the steps `data.train`, and make any choice on `data.validation`."""


@dataclass
class Alarm:
    """How one component's score becomes a risk and an alert."""

    calibration: Calibration
    threshold: float
    base_rate: float  # the share of training steps that preceded a failure
    lift: np.ndarray  # per code, how many times as often it was logged on those steps
    odds_ratio: float = 1.0  # how this component differs from those that share its calibration
    why_silent: str = OUT_OF_REACH  # shown unless it `can_alert`

    @property
    def can_alert(self) -> bool:
        return bool(self.risk(np.array([np.inf]))[0] >= self.threshold)

    def risk(self, score: np.ndarray) -> np.ndarray:
        shared = self.calibration(score)
        return self.odds_ratio * shared / (1 + (self.odds_ratio - 1) * shared)


def risks(alarms: list[Alarm], scores: np.ndarray) -> np.ndarray:
    """(rows, components) scores → probabilities of a failure within the horizon."""
    pairs = zip(alarms, scores.T, strict=True)
    return np.stack([alarm.risk(score) for alarm, score in pairs], axis=1)


@dataclass
class Evidence:
    """Scores of steps that came after all that the scoring fit had learnt from."""

    rows: np.ndarray  # step numbers, rising
    scores: np.ndarray  # (rows, components), NaN where a component had no model yet

    @classmethod
    def join(cls, parts: "list[Evidence]") -> "Evidence":
        rows = np.concatenate([part.rows for part in parts])
        order = np.argsort(rows)
        return cls(rows[order], np.vstack([part.scores for part in parts])[order])


@dataclass
class Fitted:
    features: Features
    model: Trained
    alarms: list[Alarm]  # one per component
    silences: dict[str, float]  # days without records that are still ordinary
    validation_ap: float  # the mean over components

    def risk(self, steps: Steps, rows: np.ndarray) -> np.ndarray:
        """(rows, components) probabilities of a failure within the horizon."""
        return risks(self.alarms, self.model.score(steps, rows))

    @cached_property
    def evidence(self) -> Evidence:
        """What the alarms were set on. The study assigns it; a cached property is not saved."""
        raise AttributeError("A saved model does not hold its evidence.")

    def silent_components(self) -> dict[str, list[str]]:
        """Those that can never alert, by the reason."""
        silent: dict[str, list[str]] = {}
        for name, alarm in zip(self.features.components, self.alarms, strict=True):
            if not alarm.can_alert:
                silent.setdefault(alarm.why_silent, []).append(name)
        return silent

    @property
    def unit(self) -> str:
        return "legs" if self.features.by_leg else "days"

    def reach(self, horizon: Horizon) -> Horizon:
        """The horizon as it was applied."""
        return horizon if self.features.by_leg else Horizon(length=horizon.length, unit="days")
