"""Two stock GRU layers of 100 on every window of 30 cycles of C-MAPSS FD001. Score: macro AUC.

Our GRU has the same layers, and carries its state along each life in place of the windows.
"""

from pathlib import Path

import numpy as np
import torch
from sklearn.metrics import roc_auc_score
from stock.common import Fit, Match, Setup, Stopwatch
from stock.training import finished, floats, train
from torch import Tensor, nn

SENSORS = [2, 3, 4, 6, 7, 8, 9, 11, 12, 13, 14, 15, 17, 20, 21]  # all that vary
WINDOW = 30
STAGE_EDGES = [20, 40, 60, 80, 100, 120]
VALIDATE_EVERY = 5  # of the engines, as in our split


class WindowGru(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.gru = nn.GRU(len(SENSORS), 100, num_layers=2, batch_first=True, dropout=0.2)
        self.output = nn.Linear(100, len(STAGE_EDGES) + 1)

    def forward(self, windows: Tensor) -> Tensor:
        states, _ = self.gru(windows)
        return self.output(states[:, -1])


def engines(path: Path) -> list[np.ndarray]:
    """Each engine's (cycles, sensors)."""
    table = np.loadtxt(path)
    first_rows = np.flatnonzero(np.diff(table[:, 0])) + 1
    return np.split(table[:, np.add(SENSORS, 4)], first_rows)


def stock(data: Path, seed: int, setup: Setup) -> Fit:
    failed = engines(data / "cmapss" / "train_FD001.txt")
    running = engines(data / "cmapss" / "test_FD001.txt")
    held_out = failed[VALIDATE_EVERY - 1 :: VALIDATE_EVERY]
    learnt_from = [engine for number, engine in enumerate(failed, 1) if number % VALIDATE_EVERY]
    mean = np.vstack(learnt_from).mean(0)
    spread = np.vstack(learnt_from).std(0)

    def examples(fleet: list[np.ndarray], cycles_left: np.ndarray) -> tuple[Tensor, Tensor]:
        windows = []
        stages = []
        for sensors, left in zip(fleet, cycles_left, strict=True):
            padded = np.pad((sensors - mean) / spread, ((WINDOW - 1, 0), (0, 0)), "edge")
            windows.append(floats(padded).unfold(0, WINDOW, 1).transpose(1, 2))
            remaining = left + np.arange(len(sensors))[::-1]
            stages.append(torch.tensor(len(STAGE_EDGES) - np.searchsorted(STAGE_EDGES, remaining)))
        return torch.cat(windows), torch.cat(stages)

    training = examples(learnt_from, np.zeros(len(learnt_from)))
    validation = examples(held_out, np.zeros(len(held_out)))
    test_windows, test_stages = examples(running, np.loadtxt(data / "cmapss" / "RUL_FD001.txt"))

    torch.manual_seed(seed)
    stopwatch = Stopwatch()
    network = WindowGru()
    train(
        network,
        nn.functional.cross_entropy,
        training,
        validation,
        setup=setup,
        batch_size=32,
        epochs=50,
        learning_rate=5e-4,
        stopwatch=stopwatch,
    )

    def macro_auc() -> float:
        logits = torch.cat([network(batch) for batch in test_windows.split(1024)])
        return roc_auc_score(test_stages, logits.softmax(1), multi_class="ovr")

    return finished(network, stopwatch, macro_auc)


MATCH = Match(
    title="GRU, C-MAPSS FD001",
    stock=stock,
    experiment="multiclass_gru_cmapss",
    same_network=["dataset.features.life_context=false"],
    our_models={"GRU with age and starting level": [], "`life_mixture`": ["model=life_mixture"]},
    metric="macro_auc",
)
