"""What `model=auto` keeps when no candidate is clearly the best."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from aeroprog.studies.part_removal.fitted import Trained


@dataclass(frozen=True)
class Average(Trained):
    members: list[Trained]

    def risks(self, parts: pd.DataFrame, horizons: list[str]) -> np.ndarray:
        return np.mean([member.risks(parts, horizons) for member in self.members], axis=0)

    def reads_part_number(self) -> bool:
        return any(member.reads_part_number() for member in self.members)

    def incidence_by_cause(
        self, parts: pd.DataFrame, durations: np.ndarray
    ) -> dict[str, np.ndarray]:
        """Only if every member has curves."""
        curves = [member.incidence_by_cause(parts, durations) for member in self.members]
        shared = [cause for cause in curves[0] if all(cause in each for each in curves)]
        return {cause: np.mean([each[cause] for each in curves], axis=0) for cause in shared}


def average_of(members: list[Trained]) -> Trained:
    return members[0] if len(members) == 1 else Average(members)
