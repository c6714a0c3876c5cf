"""pycox's own DeepHit at the paper's size on the two-cause benchmark. The score is mean C-td.

With `model.knots=null` ours has the same layers. It also standardises its inputs.
"""

import tempfile
import warnings
from contextlib import chdir
from pathlib import Path

import numpy as np
import pandas as pd
import torch
import torchtuples
from stock.common import Fit, Match, Setup, Stopwatch
from stock.training import finished
from torch import Tensor, nn

from aeroprog.studies.part_removal.datasets.public import SYNTHETIC

WIDTH = 64
CAUSES = (1, 2)
SCORED_TIMES = 100  # quantiles of the test events' times, as in our own C-td


def two_layers(inputs: int) -> nn.Sequential:
    layers = nn.Sequential()
    for size in (inputs, WIDTH):
        layers.extend([nn.Linear(size, WIDTH), nn.BatchNorm1d(WIDTH), nn.Tanh()])
    return layers


class Network(nn.Module):
    def __init__(self, inputs: int, bins: int) -> None:
        super().__init__()
        self.shared = two_layers(inputs)
        self.causes = nn.ModuleList(
            nn.Sequential(two_layers(WIDTH + inputs), nn.Linear(WIDTH, bins)) for _ in CAUSES
        )

    def forward(self, features: Tensor) -> Tensor:
        joined = torch.cat([self.shared(features), features], dim=1)
        return torch.stack([cause(joined) for cause in self.causes], dim=1)


class Laps(torchtuples.callbacks.Callback):
    def __init__(self, stopwatch: Stopwatch) -> None:
        self.stopwatch = stopwatch

    def on_epoch_end(self) -> None:
        self.stopwatch.lap(self.model.net)


def stock(data: Path, seed: int, setup: Setup) -> Fit:
    # After aeroprog, which keeps pycox from making a folder inside site-packages.
    from pycox.models import DeepHit
    from pycox.preprocessing.label_transforms import LabTransDiscreteTime

    warnings.filterwarnings("ignore", "cuts are not unique")  # early quantiles coincide
    rows = pd.read_csv(SYNTHETIC.fetch(data)[0])
    features = rows.filter(like="feature").to_numpy(np.float32, copy=True)
    duration = rows["time"].to_numpy(np.float32) + 0.5  # times are rounded down, and many are 0
    cause = rows["label"].to_numpy()
    order = np.random.default_rng(seed).random(len(rows)).argsort()  # as in our split
    train, validation, test = np.split(order, [19_200, 24_000])

    grid = LabTransDiscreteTime(50, "quantiles").fit(duration[train], cause[train] > 0)
    bins, observed = grid.transform(duration, cause > 0)
    target = np.where(observed > 0, cause, 0)  # the transform keeps only whether there was an event
    torch.manual_seed(seed)
    network = Network(features.shape[1], len(grid.cuts))
    adam = torch.optim.Adam(network.parameters(), 1e-3, fused=True)
    model = DeepHit(network, adam, device="cpu", alpha=0.2, sigma=0.1, duration_index=grid.cuts)

    def mean_concordance() -> float:
        incidence = model.predict_cif(features[test])
        return concordance(incidence, grid.cuts, duration[test], cause[test])

    # Early stopping writes its checkpoint to the working directory.
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        stopwatch = Stopwatch()
        model.fit(
            features[train],
            (bins[train], target[train]),
            batch_size=128,
            epochs=setup.epochs(200),
            callbacks=[Laps(stopwatch), torchtuples.callbacks.EarlyStopping()],
            verbose=False,
            val_data=(features[validation], (bins[validation], target[validation])),
        )
        return finished(network, stopwatch, mean_concordance)


def concordance(
    incidence: np.ndarray, cuts: np.ndarray, duration: np.ndarray, cause: np.ndarray
) -> float:
    """The mean C-td of `incidence` (causes, cuts, subjects), measured as our `test/c_td` is."""
    from pycox.evaluation import EvalSurv

    shares = np.linspace(0, 1, SCORED_TIMES)
    times = np.unique(np.quantile(duration[cause > 0], shares, method="lower"))
    scores = []
    for code, curves in zip(CAUSES, incidence, strict=True):
        at_times = np.column_stack([np.interp(times, cuts, curve) for curve in curves.T])
        evaluation = EvalSurv(pd.DataFrame(1 - at_times, times), duration, cause == code)
        scores.append(evaluation.concordance_td("adj_antolini"))
    return float(np.mean(scores))


MATCH = Match(
    title="DeepHit, its authors' synthetic set",
    stock=stock,
    experiment="deephit_synthetic",
    same_network=["model.knots=null"],
    our_models={"DeepHit with smooth curves": []},
    metric="c_td",
)
