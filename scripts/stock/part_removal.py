"""pycox's own DeepHit at the paper's size on the two-cause benchmark. The score is mean C-td."""

import tempfile
import time
from contextlib import chdir
from pathlib import Path

import numpy as np
import pandas as pd
import torch
import torchtuples
from stock.common import Match
from torch import Tensor, nn

from aeroprog.studies.part_removal.datasets.public import SYNTHETIC

WIDTH, CAUSES = 64, (1, 2)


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


def stock(data: Path, seed: int) -> tuple[float, float]:
    # After aeroprog, which keeps pycox from making a folder inside site-packages.
    from pycox.evaluation import EvalSurv
    from pycox.models import DeepHit
    from pycox.preprocessing.label_transforms import LabTransDiscreteTime

    torch.manual_seed(seed)
    rows = pd.read_csv(SYNTHETIC.fetch(data)[0]).sample(frac=1, random_state=seed)
    features = rows.filter(like="feature").to_numpy(np.float32, copy=True)
    duration, cause = rows["time"].to_numpy(np.float32), rows["label"].to_numpy()
    train, validation, test = np.split(np.arange(len(rows)), [19_200, 24_000])

    grid = LabTransDiscreteTime(50, "quantiles").fit(duration[train], cause[train] > 0)
    bins, observed = grid.transform(duration, cause > 0)
    target = np.where(observed > 0, cause, 0)  # the transform keeps only whether there was an event
    network = Network(features.shape[1], len(grid.cuts))
    adam = torchtuples.optim.Adam(1e-3)
    model = DeepHit(network, adam, alpha=0.2, sigma=0.1, duration_index=grid.cuts)

    # Early stopping writes its checkpoint to the working directory.
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        start = time.perf_counter()
        model.fit(
            features[train],
            (bins[train], target[train]),
            batch_size=128,
            epochs=200,
            callbacks=[torchtuples.callbacks.EarlyStopping()],
            verbose=False,
            val_data=(features[validation], (bins[validation], target[validation])),
        )
        seconds = time.perf_counter() - start

    scores = [
        EvalSurv(pd.DataFrame(1 - curves, grid.cuts), duration[test], cause[test] == code)
        for code, curves in zip(CAUSES, model.predict_cif(features[test]), strict=True)
    ]
    return seconds, float(np.mean([score.concordance_td() for score in scores]))


MATCH = Match(experiment="deephit_synthetic", overrides=lambda _: [], metric="test/c_td")
