"""A stock AE-CNN-BGRU on a log of 360,000 legs: every window, every epoch. The score is AP."""

import tempfile
from pathlib import Path
from time import perf_counter

import numpy as np
import pandas as pd
import torch
from numpy.lib.stride_tricks import sliding_window_view
from sklearn.metrics import average_precision_score
from stock.common import Match, floats, train
from torch import Tensor, nn
from torch.nn import functional

AIRCRAFT = 60
LEGS = 6000
CODES = 120
WINDOW = 20
HORIZON = 10
PRECURSORS = [17, 43, 88]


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


def write_log(folder: Path) -> Path:
    """The same log in the `own_logs` layout, at three legs a day."""
    logged, removed = simulate()

    def table(aircraft: np.ndarray, leg: np.ndarray, hour: int) -> pd.DataFrame:
        time = pd.Timestamp("2015-01-01") + pd.to_timedelta(8 * leg + hour, unit="h")
        return pd.DataFrame({"asset": aircraft, "time": time})

    *where, code = np.nonzero(logged)
    table(*where, 1).assign(code=code).to_parquet(folder / "messages.parquet")
    table(*np.nonzero(removed), 7).assign(component="valve").to_parquet(folder / "removals.parquet")
    table(*np.nonzero(np.ones_like(removed)), 0).to_parquet(folder / "legs.parquet")
    return folder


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


def stock(data: Path, seed: int) -> tuple[float, float]:
    logged, removed = simulate()
    ahead = sliding_window_view(np.pad(removed, ((0, 0), (0, HORIZON - 1))), HORIZON, 1).any(2)
    counts = floats(logged)
    edges = [0, LEGS * 6 // 10, LEGS * 7 // 10, LEGS]
    splits = [slice(edges[i], edges[i + 1] - HORIZON) for i in range(3)]
    torch.manual_seed(seed)
    start = perf_counter()
    encoder = nn.Sequential(nn.Linear(CODES, 64), nn.ReLU(), nn.Linear(64, 32))
    autoencoder = nn.Sequential(encoder, nn.Linear(32, 64), nn.ReLU(), nn.Linear(64, CODES))
    healthy = []
    for part in splits[:2]:
        rows = counts[:, part][~torch.from_numpy(ahead[:, part])]
        healthy.append((rows, rows))  # an autoencoder's input is also its target
    train(autoencoder, functional.mse_loss, *healthy, batch_size=256, epochs=5)
    error = (autoencoder(counts) - counts).square().sum(2, keepdim=True)
    codes = torch.cat([encoder(counts), error], 2)
    spread, mean = torch.std_mean(codes[:, splits[0]], (0, 1))
    windows = functional.pad((codes - mean) / spread, (0, 0, WINDOW - 1, 0)).unfold(1, WINDOW, 1)
    training, validation, test = (
        (windows[:, part].flatten(0, 1), floats(ahead[:, part]).flatten()) for part in splits
    )
    network = CnnBgru()
    train(network, focal, training, validation, batch_size=256, epochs=30)
    seconds = perf_counter() - start
    scores = torch.cat([network(batch) for batch in test[0].split(4096)])
    return seconds, average_precision_score(test[1], scores)


MATCH = Match(
    experiment="ae_cnn_bgru_a330",
    overrides=lambda _: ["dataset=own_logs", f"dataset.path={write_log(Path(tempfile.mkdtemp()))}"],
    metric="test/ap",
)
