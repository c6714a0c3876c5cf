"""What both sides of the benchmark report, and how a study's sides are matched."""

from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass, field
from pathlib import Path
from time import perf_counter

import pytorch_lightning as pl
from torch import Tensor, nn

Weights = dict[str, Tensor]


@dataclass
class Epoch:
    seconds: float  # from the start of the fit, with any pretraining, to the end of validation
    weights: Weights


class Stopwatch(pl.Callback):
    """Keeps each epoch's weights, so that they can be scored after the clock has stopped."""

    def __init__(self) -> None:
        self.started = perf_counter()
        self.epochs: list[Epoch] = []

    def restart(self) -> None:
        self.started = perf_counter()

    def seconds(self) -> float:
        return perf_counter() - self.started

    def lap(self, network: nn.Module) -> None:
        seconds = self.seconds()
        self.epochs.append(Epoch(seconds, deepcopy(network.state_dict())))
        self.started = perf_counter() - seconds  # copying is no part of the fit

    def on_validation_end(self, trainer: pl.Trainer, module: pl.LightningModule) -> None:
        self.lap(module.network)


@dataclass(kw_only=True)
class Fit:
    """One side's training with one seed."""

    seconds: float  # of the whole fit
    score: float  # on test data, of the weights that validation chose
    epochs: list[Epoch]
    score_of: Callable[[Weights], float]  # on test data

    def seconds_to(self, target: float, higher_is_better: bool) -> float | None:
        """When the test score first reached `target`. None if it never did."""
        sign = 1 if higher_is_better else -1
        for epoch in self.epochs:
            if sign * self.score_of(epoch.weights) >= sign * target:
                return epoch.seconds
        return None


@dataclass(frozen=True, kw_only=True)
class Setup:
    """The stock code's easy settings. The benchmark tries them, and keeps the quickest."""

    threads: int
    bfloat16: bool = False
    probe: bool = False  # stop after one epoch

    def epochs(self, most: int) -> int:
        return 1 if self.probe else most

    def __str__(self) -> str:
        threads = "1 thread" if self.threads == 1 else f"{self.threads} threads"
        return f"{threads}, bfloat16" if self.bfloat16 else threads


@dataclass(kw_only=True)
class Match:
    """A study's stock code, and the jobs of ours that stand against it."""

    title: str  # the network and the data
    stock: Callable[[Path, int, Setup], Fit]  # given the public data folder and a seed
    try_bfloat16: bool = False
    experiment: str
    # Overrides that give our jobs the stock code's data, from the public and a scratch folder.
    same_data: Callable[[Path, Path], list[str]] = lambda data, scratch: []
    same_network: list[str] = field(default_factory=list)  # overrides
    our_models: dict[str, list[str]]  # overrides, by the title of their row
    metric: str
    higher_is_better: bool = True
