"""A stock AE-CNN-BGRU on a log of 360,000 legs: every window, every epoch. The score is AP.

Ours has the same layers and sizes. Its autoencoder has the paper's sigmoids, and this one ReLUs.
"""

from itertools import pairwise
from pathlib import Path

import numpy as np
import pandas as pd
import torch
from numpy.lib.stride_tricks import sliding_window_view
from sklearn.metrics import average_precision_score
from stock.common import Fit, Match, Setup, Stopwatch
from stock.training import finished, floats, train
from torch import Tensor, nn
from torch.nn import functional

AIRCRAFT = 60
LEGS = 6000
CODES = 120
WINDOW = 20
HORIZON = 10
PRECURSORS = [17, 43, 88]
VALIDATION_START = 3600  # in legs
TEST_START = 4200
FIRST_DAY = pd.Timestamp("2015-01-01")


def simulate() -> tuple[np.ndarray, np.ndarray]:
    """(aircraft, legs, codes) messages and (aircraft, legs) removals. 80% are warned of."""
    rng = np.random.default_rng(0)
    logged = np.zeros((AIRCRAFT, LEGS, CODES), bool)
    removed = np.zeros((AIRCRAFT, LEGS), bool)
    usual = 0.25 / np.arange(1, CODES + 1) ** 0.9
    raised = [[0.45, 0.3, 0.3], [0, 0, 0], [0.45, 0.3, 0]]  # warned, sudden, and clears by itself
    for aircraft in range(AIRCRAFT):
        rates = np.tile(usual * rng.lognormal(0, 0.3), (LEGS, 1))
        for onset in np.flatnonzero(rng.random(LEGS) < 1.5e-3):
            end = onset + 8 + rng.poisson(8)
            kind = rng.choice(3, p=np.array([8, 2, 5]) / 15)
            rates[onset:end, PRECURSORS] += raised[kind]
            removed[aircraft, end : end + 1] |= kind != 2
        logged[aircraft] = rng.poisson(rates) > 0
    return logged, removed


def write_log(data: Path, folder: Path) -> list[str]:
    """Write the same log at three legs a day, and give the overrides that read and split it."""
    logged, removed = simulate()

    def table(aircraft: np.ndarray, leg: np.ndarray, hour: int) -> pd.DataFrame:
        time = FIRST_DAY + pd.to_timedelta(8 * leg + hour, unit="h")
        return pd.DataFrame({"asset": aircraft, "time": time})

    def day_of(leg: int) -> str:
        return f"{FIRST_DAY + pd.Timedelta(hours=8 * leg):%Y-%m-%d}"

    aircraft, leg, code = np.nonzero(logged)
    table(aircraft, leg, hour=1).assign(code=code).to_parquet(folder / "messages.parquet")
    aircraft, leg = np.nonzero(removed)
    table(aircraft, leg, hour=7).assign(component="valve").to_parquet(folder / "removals.parquet")
    aircraft, leg = np.nonzero(np.ones_like(removed))
    table(aircraft, leg, hour=0).to_parquet(folder / "legs.parquet")
    return [
        "dataset=own_logs",
        f"dataset.path={folder}",
        f"dataset.validation_start={day_of(VALIDATION_START)}",
        f"dataset.test_start={day_of(TEST_START)}",
    ]


class CnnBgru(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.features = nn.Sequential(nn.Conv1d(33, 32, 3, padding=1), nn.ReLU(), nn.MaxPool1d(2))
        self.gru = nn.GRU(32, 32, bidirectional=True)
        self.output = nn.Linear(64, 1)

    def forward(self, windows: Tensor) -> Tensor:
        _, (forward, backward) = self.gru(self.features(windows).permute(2, 0, 1))
        return self.output(torch.cat([forward, backward], 1)).squeeze(1)


def focal(logits: Tensor, labels: Tensor) -> Tensor:
    nll = functional.binary_cross_entropy_with_logits(logits, labels, reduction="none")
    return (torch.where(labels > 0, 5, 1) * (1 - torch.exp(-nll)) ** 2 * nll).mean()


def stock(data: Path, seed: int, setup: Setup) -> Fit:
    logged, removed = simulate()
    ahead = sliding_window_view(np.pad(removed, ((0, 0), (0, HORIZON - 1))), HORIZON, 1).any(2)
    counts = floats(logged)
    edges = [0, VALIDATION_START, TEST_START, LEGS]
    training, validation, test = [slice(start, end - HORIZON) for start, end in pairwise(edges)]

    def healthy(legs: slice) -> tuple[Tensor, Tensor]:
        """An autoencoder's input is also its target."""
        rows = counts[:, legs][~torch.from_numpy(ahead[:, legs])]
        return rows, rows

    torch.manual_seed(seed)
    stopwatch = Stopwatch()
    encoder = nn.Sequential(nn.Linear(CODES, 64), nn.ReLU(), nn.Linear(64, 32))
    autoencoder = nn.Sequential(encoder, nn.Linear(32, 64), nn.ReLU(), nn.Linear(64, CODES))
    train(
        autoencoder,
        functional.mse_loss,
        healthy(training),
        healthy(validation),
        setup=setup,
        batch_size=256,
        epochs=5,
    )
    error = (autoencoder(counts) - counts).square().sum(2, keepdim=True)
    codes = torch.cat([encoder(counts), error], 2)
    spread, mean = torch.std_mean(codes[:, training], (0, 1))
    windows = functional.pad((codes - mean) / spread, (0, 0, WINDOW - 1, 0)).unfold(1, WINDOW, 1)

    def examples(legs: slice) -> tuple[Tensor, Tensor]:
        return windows[:, legs].flatten(0, 1), floats(ahead[:, legs]).flatten()

    network = CnnBgru()
    train(
        network,
        focal,
        examples(training),
        examples(validation),
        setup=setup,
        batch_size=256,
        epochs=30,
        stopwatch=stopwatch,
    )

    def average_precision() -> float:
        scores = torch.cat([network(aircraft) for aircraft in windows[:, test]])
        return average_precision_score(ahead[:, test].ravel(), scores)

    return finished(network, stopwatch, average_precision)


MATCH = Match(
    title="AE-CNN-BGRU, a simulated log of 360,000 legs",
    stock=stock,
    experiment="ae_cnn_bgru_a330",
    same_data=write_log,
    our_models={"`precursor_net`": ["model=precursor_net"]},
    metric="ap",
)
