"""Two stock GRU layers of 100 on every window of 30 cycles of C-MAPSS FD001. Score: macro AUC."""

from pathlib import Path
from time import perf_counter

import numpy as np
import torch
from sklearn.metrics import roc_auc_score
from stock.common import Match, floats, train
from torch import Tensor, nn

SENSORS = [2, 3, 4, 7, 8, 9, 11, 12, 13, 14, 15, 17, 20, 21]
WINDOW = 30
STAGE_EDGES = [20, 40, 60, 80, 100, 120]
TRAINING_ENGINES = 80


class WindowGru(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.gru = nn.GRU(len(SENSORS), 100, num_layers=2, batch_first=True, dropout=0.2)
        self.output = nn.Linear(100, len(STAGE_EDGES) + 1)

    def forward(self, windows: Tensor) -> Tensor:
        return self.output(self.gru(windows)[0][:, -1])


def engines(path: Path) -> list[np.ndarray]:
    """Each engine's (cycles, sensors)."""
    table = np.loadtxt(path)
    return np.split(table[:, np.add(SENSORS, 4)], np.flatnonzero(np.diff(table[:, 0])) + 1)


def stock(data: Path, seed: int) -> tuple[float, float]:
    failed = engines(data / "cmapss" / "train_FD001.txt")
    running = engines(data / "cmapss" / "test_FD001.txt")
    mean = np.vstack(failed).mean(0)
    spread = np.vstack(failed).std(0)

    def examples(fleet: list[np.ndarray], cycles_left: np.ndarray) -> tuple[Tensor, Tensor]:
        windows = []
        stages = []
        for sensors, left in zip(fleet, cycles_left, strict=False):
            padded = np.pad((sensors - mean) / spread, ((WINDOW - 1, 0), (0, 0)), "edge")
            windows.append(floats(padded).unfold(0, WINDOW, 1).transpose(1, 2))
            remaining = left + np.arange(len(sensors))[::-1]
            stages.append(torch.tensor(len(STAGE_EDGES) - np.searchsorted(STAGE_EDGES, remaining)))
        return torch.cat(windows), torch.cat(stages)

    torch.manual_seed(seed)
    start = perf_counter()
    none_left = np.zeros(len(failed))
    training = examples(failed[:TRAINING_ENGINES], none_left)
    validation = examples(failed[TRAINING_ENGINES:], none_left)
    network = WindowGru()
    loss = nn.functional.cross_entropy
    train(network, loss, training, validation, batch_size=32, epochs=50, learning_rate=5e-4)
    seconds = perf_counter() - start
    windows, stages = examples(running, np.loadtxt(data / "cmapss" / "RUL_FD001.txt"))
    return seconds, roc_auc_score(stages, network(windows).softmax(1), multi_class="ovr")


MATCH = Match(experiment="multiclass_gru_cmapss", overrides=lambda _: [], metric="test/macro_auc")
