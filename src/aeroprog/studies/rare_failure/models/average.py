"""What `model=auto` keeps where several candidates are close: the mean of their risks."""

from dataclasses import dataclass

import numpy as np
from scipy.special import logit

from aeroprog.studies.rare_failure.fitted import Alarm, Trained, risks
from aeroprog.studies.rare_failure.problem.features import Steps


@dataclass
class Average(Trained):
    members: list[Trained]
    alarms: list[list[Alarm]]  # each member's, which turn its scores into risks

    def extra_inputs(self) -> list[str]:
        return sorted({name for member in self.members for name in member.extra_inputs()})

    def score(self, steps: Steps, rows: np.ndarray) -> np.ndarray:
        return self.combine([member.score(steps, rows) for member in self.members])

    def combine(self, scores: list[np.ndarray]) -> np.ndarray:
        """Each member's (rows, components) scores → the log-odds of their mean risk."""
        pairs = zip(self.alarms, scores, strict=True)
        return logit(np.mean([risks(alarms, own) for alarms, own in pairs], axis=0))
