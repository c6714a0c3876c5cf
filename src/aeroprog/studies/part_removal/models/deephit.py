"""DeepHit (Aerospace 13(1), 110, Sections 3.1 and 4.1, Figure 4; after Lee et al., AAAI 2018).

    x --+--> shared network --+--> z --+--> network of cause 1 --+--> softmax over causes and bins
        |                     |        |           ...           |
        +---------------------+        +--> network of cause K --+

The loss, Eq. 2 to 4, is in `deephit_loss`. A part of age a has the risk 1 - S(a + h) / S(a), where
Eq. 5 gives that of a new part. Ours: standardising x, the quantile bins, one more outcome for
"beyond the last bin", a baseline logit for each bin, and interpolating the logits between knots.
"""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated

import numpy as np
import pandas as pd
import torch
from pydantic import Field, PositiveInt
from torch import Tensor, nn

from aeroprog.core.model import check_network_number
from aeroprog.errors import UserError
from aeroprog.nn.training import Batches, Weights, weights_of, with_weights
from aeroprog.settings import Schedule
from aeroprog.studies.part_removal.fitted import Model
from aeroprog.studies.part_removal.models.deephit_loss import DeepHitLoss, discretise, time_edges
from aeroprog.studies.part_removal.models.hazards import hazards_of_bins, interpolate_hazards
from aeroprog.studies.part_removal.models.survival import SurvivalModel, causes_of
from aeroprog.studies.part_removal.problem.features import Features
from aeroprog.studies.part_removal.problem.splits import Split

if TYPE_CHECKING:
    from aeroprog.nn.lightning import NetworkData, NetworkModule

EVALUATION_ROWS = 1024
PREDICTION_ROWS = 8192
MAX_LOGIT = 200  # its exponential is still finite in float64


class DeepHitNetwork(nn.Module):
    """Features (rows, inputs) to logits (rows, causes, bins). "Beyond the last bin" has logit 0."""

    basis: Tensor

    def __init__(
        self, inputs: int, causes: int, bins: int, width: int, knots: int | None, dropout: float = 0
    ) -> None:
        super().__init__()
        knots = min(knots or bins, bins)
        # Min-max features are nearly constant where there are outliers, which slows learning.
        self.standardise = nn.BatchNorm1d(inputs, affine=False, momentum=None)
        self.shared = sub_network(inputs, width, dropout)
        self.causes = nn.ModuleList(
            nn.Sequential(sub_network(width + inputs, width, dropout), _zero_linear(width, knots))
            for _ in range(causes)
        )
        self.baseline = nn.Parameter(torch.zeros(causes, bins))
        self.register_buffer("basis", _linear_interpolation(knots, bins))

    def forward(self, features: Tensor) -> Tensor:
        x = self.standardise(features)
        z = torch.cat([self.shared(x), x], dim=1)
        at_knots = torch.stack([cause(z) for cause in self.causes], dim=1)
        return at_knots @ self.basis + self.baseline


def sub_network(inputs: int, width: int, dropout: float) -> nn.Sequential:
    """Two dense layers, each with batch norm before its tanh (Section 4.1)."""
    return nn.Sequential(
        nn.Linear(inputs, width),
        _offset_norm(width),
        nn.Tanh(),
        nn.Dropout(dropout),
        nn.Linear(width, width),
        _offset_norm(width),
        nn.Tanh(),
        nn.Dropout(dropout),
    )


def _offset_norm(width: int) -> nn.BatchNorm1d:
    """Without offsets the network starts as an odd function, and is slow to learn a U shape."""
    layer = nn.BatchNorm1d(width)
    nn.init.uniform_(layer.bias, -1, 1)
    return layer


def _zero_linear(inputs: int, outputs: int) -> nn.Linear:
    """It starts at zero, so that training starts from one curve for all parts."""
    layer = nn.Linear(inputs, outputs, bias=False)
    nn.init.zeros_(layer.weight)
    return layer


def _linear_interpolation(knots: int, bins: int) -> Tensor:
    """(knots, bins): each evenly spaced knot's weight in each bin."""
    distance = torch.linspace(0, knots - 1, bins) - torch.arange(knots)[:, None]
    return (1 - distance.abs()).relu()


@dataclass(frozen=True)
class FittedDeepHit(SurvivalModel):
    features: Features
    causes: list[str]
    edges: np.ndarray  # (bins + 1,) on the usage clock
    width: int
    knots: int | None
    weights: Weights

    def reads_part_number(self) -> bool:
        return "part_number" in self.features.levels

    def hazards(self, parts: pd.DataFrame, times: np.ndarray) -> np.ndarray:
        network = DeepHitNetwork(
            len(self.features.names), len(self.causes), len(self.edges) - 1, self.width, self.knots
        )
        # In float64, a part's risk does not depend on which other rows share its chunk.
        network = with_weights(network, self.weights).double()
        inputs = torch.from_numpy(self.features.transform(parts)).double()
        chunks = []
        for start in range(0, len(parts), PREDICTION_ROWS):
            rows = slice(start, start + PREDICTION_ROWS)
            # The softmax's normaliser cancels out of every hazard.
            odds = network(inputs[rows]).clamp(-MAX_LOGIT, MAX_LOGIT).exp().numpy()
            steps = hazards_of_bins(odds, beyond=np.ones(len(odds)))
            chunks.append(interpolate_hazards(steps, self.edges, times[rows]))
        return np.concatenate(chunks)


@dataclass(kw_only=True)
class DeepHit(Model):
    seed: int
    trainer: Schedule
    loss: DeepHitLoss
    width: PositiveInt
    bins: Annotated[int, Field(ge=1, le=1000)]
    knots: PositiveInt | None
    dropout: Annotated[float, Field(ge=0, lt=1)]

    def fit(self, data: Split) -> FittedDeepHit:
        from aeroprog.nn.trainer import train

        module, batches = self.lightning(data, 0)
        train(module, batches, "deephit")
        features, causes, edges = self._encoding(data)
        weights = weights_of(module.network)
        return FittedDeepHit(features, causes, edges, self.width, self.knots, weights)

    def lightning(self, data: Split, number: int) -> "tuple[NetworkModule, NetworkData]":
        """A batch is (features, entry, exit, cause), the last three as `discretise` gives them."""
        from aeroprog.nn.lightning import NetworkData, blueprint
        from aeroprog.studies.part_removal.models.lightning import DeepHitModule

        check_network_number(number, 1)
        features, causes, edges = self._encoding(data)

        def tensors(lives: pd.DataFrame, name: str) -> list[Tensor]:
            # Rows are sorted by part number, and a batch is ranked on its first rows.
            lives = lives.sample(frac=1, random_state=self.seed)
            codes = pd.Index(causes).get_indexer(pd.Index(lives["cause"])) + 1
            entry, exit_, cause = discretise(
                lives["entry"].to_numpy(), lives["exit"].to_numpy(), codes, edges
            )
            watched = exit_ >= entry
            if watched.sum() < 2:
                raise UserError(
                    f"DeepHit has under two {name} lives. Use more records, or model=weibull."
                )
            columns = [features.transform(lives), entry, exit_, cause]
            return [torch.from_numpy(column[watched]) for column in columns]

        training = tensors(data.train.lives, "training")
        validation = tensors(data.validation.lives, "validation")
        batches = NetworkData(
            Batches(*training, size=self.trainer.batch_size, shuffle=True),
            Batches(*validation, size=EVALUATION_ROWS),
            lambda: Batches(*tensors(_as_lives(data.test), "test"), size=EVALUATION_ROWS),
        )
        network = blueprint(
            DeepHitNetwork,
            inputs=len(features.names),
            causes=len(causes),
            bins=len(edges) - 1,
            width=self.width,
            knots=self.knots,
            dropout=self.dropout,
        )
        torch.manual_seed(self.seed)
        return DeepHitModule(network, self.trainer, self.loss.alpha, self.loss.sigma), batches

    def _encoding(self, data: Split) -> tuple[Features, list[str], np.ndarray]:
        """The features, the causes and the bins' edges, all from the training lives."""
        lives = data.train.lives
        removal_ages = lives.loc[lives["cause"] != "", "exit"].to_numpy()
        features = Features.fit(lives, data.task.fitted_features)
        return features, causes_of(lives), time_edges(removal_ages, self.bins)


def _as_lives(parts: pd.DataFrame) -> pd.DataFrame:
    """Test parts, in view from their age on the test date until their outcome."""
    return parts.assign(entry=parts["age"], exit=parts["age"] + parts["rate"] * parts["duration"])
