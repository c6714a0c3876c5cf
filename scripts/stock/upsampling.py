"""A stock Bi-LSTM on the launches' vertical acceleration alone. The score is MSE over linear's."""

from pathlib import Path

import numpy as np
import pandas as pd
import torch
from stock.common import Fit, Match, Setup, Stopwatch
from stock.training import finished, floats, train
from torch import Tensor, nn
from torch.nn import functional

from aeroprog import UserError

CHANNELS = {
    "velocity_ned_mps[0]": "velocity_north",
    "velocity_ned_mps[1]": "velocity_east",
    "velocity_ned_mps[2]": "velocity_down",
    "accel_body_mps2[0]": "acceleration_x",
    "accel_body_mps2[1]": "acceleration_y",
    "accel_body_mps2[2]": "acceleration_z",
}
FILLED = "acceleration_z"
RATE_HZ = 50
FACTOR = 4
WINDOW = 128
SAMPLES = 7 * WINDOW  # of each flight
TRAINING = slice(100)  # of the flights in name order, as in our split
VALIDATION = slice(100, 119)
TEST = slice(119, None)


class BiLSTM(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.lstm = nn.LSTM(1, 64, 5, batch_first=True, dropout=0.3, bidirectional=True)
        self.output = nn.Linear(128, 1)

    def forward(self, windows: Tensor) -> Tensor:
        states, _ = self.lstm(windows)
        return self.output(states)


def launches(data: Path) -> dict[str, pd.DataFrame]:
    """Each flight's first samples by its file's name, up to a sample that is kept."""
    folder = data / "fixed_wing_launches"
    flights = {}
    for file in sorted(folder.glob("*.csv")):
        table = pd.read_csv(file, usecols=list(CHANNELS), nrows=SAMPLES + 1)
        flights[file.name] = table.rename(columns=CHANNELS)
    if not flights:
        raise UserError(f"{folder} holds no launches. Set AEROPROG_DATA_DIR.")
    return flights


def write_launches(data: Path, folder: Path) -> list[str]:
    """Write the same samples, and give the overrides that read the one channel."""
    for name, flight in launches(data).items():
        flight.to_csv(folder / name, index=False)
    return [
        "dataset=own_signals",
        f"dataset.path={folder}",
        f"dataset.rate_hz={RATE_HZ}",
        f"dataset.channels=[{FILLED}]",
    ]


def stock(data: Path, seed: int, setup: Setup) -> Fit:
    truth = np.array([flight[FILLED] for flight in launches(data).values()])
    truth = (truth - truth[TRAINING].mean()) / truth[TRAINING].std()
    ticks = np.arange(SAMPLES + 1)
    linear = np.array([np.interp(ticks, ticks[::FACTOR], flight[::FACTOR]) for flight in truth])

    def examples(flights: slice) -> tuple[Tensor, Tensor]:
        inputs = floats(linear[flights, :SAMPLES]).reshape(-1, WINDOW, 1)
        targets = floats(truth[flights, :SAMPLES]).reshape(-1, WINDOW, 1)
        return inputs, targets

    torch.manual_seed(seed)
    stopwatch = Stopwatch()
    network = BiLSTM()
    train(
        network,
        functional.mse_loss,
        examples(TRAINING),
        examples(VALIDATION),
        setup=setup,
        batch_size=32,
        epochs=100,
        patience=10,
        stopwatch=stopwatch,
    )

    def mse_vs_linear() -> float:
        inputs, targets = examples(TEST)
        removed = torch.arange(WINDOW) % FACTOR > 0
        own_error = (network(inputs) - targets)[:, removed].square().mean()
        linear_error = (inputs - targets)[:, removed].square().mean()
        return float(own_error / linear_error)

    return finished(network, stopwatch, mse_vs_linear)


MATCH = Match(
    title="Bi-LSTM, the launches' vertical acceleration",
    stock=stock,
    try_bfloat16=True,
    experiment="bilstm_sorties",
    same_data=write_launches,
    same_network=["model=bilstm"],
    our_models={
        "`cross_channel`, one channel": ["model=cross_channel"],
        "`cross_channel`, with five more channels": [
            "model=cross_channel",
            f"dataset.channels=[{','.join(CHANNELS.values())}]",
        ],
    },
    metric=f"mse_vs_linear/{FILLED}",
    higher_is_better=False,
)
