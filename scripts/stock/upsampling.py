"""A stock Bi-LSTM on the launches' vertical acceleration alone. The score is MSE over linear's."""

import json
from pathlib import Path
from time import perf_counter

import numpy as np
import pandas as pd
import torch
from stock.common import Match, floats, train
from torch import Tensor, nn
from torch.nn import functional

CHANNELS = [f"{kind}[{axis}]" for kind in ("velocity_ned_mps", "accel_body_mps2") for axis in "012"]
FACTOR = 4
WINDOW = 128
SAMPLES = 896  # seven whole windows of each flight


class BiLSTM(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.lstm = nn.LSTM(1, 64, 5, batch_first=True, dropout=0.3, bidirectional=True)
        self.output = nn.Linear(128, 1)

    def forward(self, windows: Tensor) -> Tensor:
        states, _ = self.lstm(windows)
        return self.output(states)


def stock(data: Path, seed: int) -> tuple[float, float]:
    files = sorted((data / "fixed_wing_launches").glob("*.csv"))
    truth = np.array([pd.read_csv(file, nrows=SAMPLES + 1)[CHANNELS[-1]] for file in files])
    truth = (truth - truth[:100].mean()) / truth[:100].std()
    ticks = np.arange(SAMPLES + 1)
    linear = np.array([np.interp(ticks, ticks[::FACTOR], flight[::FACTOR]) for flight in truth])
    training, validation, (inputs, targets) = (
        [floats(values[flights, :SAMPLES]).reshape(-1, WINDOW, 1) for values in (linear, truth)]
        for flights in np.split(np.arange(len(files)), [100, 119])
    )
    torch.manual_seed(seed)
    network = BiLSTM()
    start = perf_counter()
    train(network, functional.mse_loss, training, validation, 32, epochs=100, patience=10)
    seconds = perf_counter() - start
    removed = torch.arange(WINDOW) % FACTOR > 0
    own = (network(inputs) - targets)[:, removed].square().mean()
    plain = (inputs - targets)[:, removed].square().mean()
    return seconds, float(own / plain)


MATCH = Match(
    experiment="bilstm_sorties",
    overrides=lambda data: [
        "model=cross_channel",
        "dataset=own_signals",
        f"dataset.path={data / 'fixed_wing_launches'}",
        f"dataset.channels={json.dumps(CHANNELS)}",
    ],
    metric=f"test/mse_vs_linear/{CHANNELS[-1]}",
    higher_is_better=False,
    seeds=1,
)
