"""The paper's detection stage alone (Dangut et al., 2023, Section 3.2.1).

counts --> autoencoder --> error --> sum over recent steps --> score

The autoencoder is Eqs. 2 to 4, in encoder.py.
Ours: summing the error over a window, whose length is chosen on validation data.
"""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from pydantic import PositiveInt

from aeroprog.core.model import check_network_number
from aeroprog.settings import Schedule
from aeroprog.studies.rare_failure.fitted import Model, Trained
from aeroprog.studies.rare_failure.models.encoder import Encoder, autoencoder_lightning
from aeroprog.studies.rare_failure.models.network_model import Size
from aeroprog.studies.rare_failure.models.trailing_sums import (
    Lines,
    best_windows,
    fit_lines,
    log_odds,
    sums_by_component,
)
from aeroprog.studies.rare_failure.problem.features import Steps, Task
from aeroprog.studies.rare_failure.problem.preparation import Data

if TYPE_CHECKING:
    from aeroprog.nn.lightning import NetworkData, NetworkModule


@dataclass(kw_only=True)
class AeDetector(Model):
    windows: list[PositiveInt]
    encoder_sizes: list[Size]
    encoder_rows: PositiveInt
    trainer: Schedule
    seed: int

    def fit(self, data: Task) -> "TrainedAeDetector":
        encoder = Encoder.fit(data, self.encoder_sizes, self.encoder_rows, self.trainer, self.seed)
        errors = encoder.errors(data.steps)
        windows = best_windows(data, errors, self.windows)
        sums = sums_by_component(data.steps, errors, windows, data.train)
        return TrainedAeDetector(encoder, windows, fit_lines(data, sums))

    def lightning(self, data: Data, number: int) -> "tuple[NetworkModule, NetworkData]":
        check_network_number(number, 1)
        return autoencoder_lightning(
            data, self.encoder_sizes, self.encoder_rows, self.trainer, self.seed, test=data.test
        )


@dataclass
class TrainedAeDetector(Trained):
    encoder: Encoder
    windows: list[int]  # in steps, for each component
    lines: Lines | None = None

    def score(self, steps: Steps, rows: np.ndarray) -> np.ndarray:
        sums = sums_by_component(steps, self.encoder.errors(steps), self.windows, rows)
        return log_odds(sums, self.lines)

    def extra_columns(self, steps: Steps, rows: np.ndarray) -> dict[str, np.ndarray]:
        return self.encoder.extra_columns(steps, rows)
