"""What a model must do, and all that a run learns and saves."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np

from aeroprog.core.model import AnyModel
from aeroprog.evaluation.calibration import Calibration
from aeroprog.settings import Horizon
from aeroprog.studies.rare_failure.problem.features import Features, Steps, Task


class Trained(ABC):
    @abstractmethod
    def score(self, steps: Steps, rows: np.ndarray) -> np.ndarray:
        """(rows, components), higher for a likelier failure, from no step after each row.

        The study calibrates these scores, and chooses their thresholds.
        """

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


@dataclass
class Fitted:
    features: Features
    model: Trained
    alarms: list[Alarm]  # one per component
    silences: dict[str, float]  # days without records that are still ordinary
    validation_ap: float  # the mean over components

    def risk(self, steps: Steps, rows: np.ndarray) -> np.ndarray:
        """(rows, components) probabilities of a failure within the horizon."""
        scores = self.model.score(steps, rows)
        pairs = zip(self.alarms, scores.T, strict=True)
        return np.stack([alarm.calibration(score) for alarm, score in pairs], axis=1)

    @property
    def unit(self) -> str:
        return "legs" if self.features.by_leg else "days"

    def reach(self, horizon: Horizon) -> Horizon:
        """The horizon as it was applied."""
        return horizon if self.features.by_leg else Horizon(length=horizon.length, unit="days")
