"""Our training against the stock code's, like for like, as a Markdown table.

python scripts/bench.py [STUDY ...] [--seeds 1]
"""

import argparse
import tempfile
from dataclasses import dataclass, replace
from importlib import import_module
from pathlib import Path

import joblib
import numpy as np
import pandas as pd
import torch
from stock import ours
from stock.common import Fit, Match, Setup

from aeroprog import UserError
from aeroprog.config.composer import Composer

FIRST_SEED = 41  # nothing was tuned to it, or to those after it
CORES = joblib.cpu_count()
PROBES = 2  # of each setup; the quickest counts, as the first also warms up
COLUMNS = [
    "network and data",
    "metric",
    "stock's settings",
    "stock's score",
    "our score",
    "stock reaches its score",
    "we reach it",
    "times sooner",
    "stock's whole fit",
    "our whole fit",
    "times shorter",
]
LEGEND = """
Means over {seeds} seed(s), with ± one standard error. Each side is timed to the first epoch whose
test score is as good as the stock code's final one for that seed, with pretraining and validation
and without the scoring. Our whole fit is `time/fit_s` under `trainer=default`, on one thread.
Rows marked "ours" are not like for like: they set our own models against the stock code above them.
`mse_vs_linear` is better when lower."""


@dataclass
class Result:
    """One side's figures for one seed."""

    score: float
    seconds_to_target: float | None  # None is a miss
    whole_fit: float  # in seconds

    @classmethod
    def of(cls, fit: Fit, target: float, match: Match) -> "Result":
        return cls(fit.score, fit.seconds_to(target, match.higher_is_better), fit.seconds)


def fit_stock(match: Match, data: Path, seed: int, setup: Setup) -> Fit:
    torch.set_num_threads(setup.threads)
    return match.stock(data, seed, setup)


def quickest_setup(match: Match, data: Path) -> Setup:
    """Time one epoch of the stock code with each of its easy settings."""
    thread_counts = {1, min(2, CORES), min(4, CORES), CORES}
    setups = [Setup(threads=threads) for threads in sorted(thread_counts)]
    if match.try_bfloat16 and torch.ops.mkldnn._is_mkldnn_bf16_supported():
        setups += [replace(setup, bfloat16=True) for setup in setups]

    def seconds(setup: Setup) -> float:
        probe = replace(setup, probe=True)
        return min(fit_stock(match, data, FIRST_SEED, probe).seconds for _ in range(PROBES))

    return min(setups, key=seconds)


def compare(match: Match, seeds: list[int], scratch: Path) -> None:
    """Print the row of the paper's network, and then those of our own models."""
    composer = Composer()
    data = Path(composer.job([]).settings["data_dir"])
    files = scratch / "data"
    files.mkdir()
    shared = [
        f"+experiment={match.experiment}",
        *match.same_data(data, files),
        f"output_dir={scratch / 'outputs'}",
        "report=false",
        "refit=false",
        "trainer.accelerator=cpu",
    ]
    rows = {match.title: match.same_network}
    rows |= {f"ours: {title}": overrides for title, overrides in match.our_models.items()}
    for overrides in rows.values():
        # These pay for downloads, imports and compiled code, which neither side's time includes.
        ours.fit(composer.job([*shared, *overrides, "trainer=smoke"]), match.metric)

    setup = quickest_setup(match, data)
    stock_results = []
    for seed in seeds:
        fit = fit_stock(match, data, seed, setup)
        stock_results.append(Result.of(fit, fit.score, match))

    for title, overrides in rows.items():
        our_results = []
        for seed, stock in zip(seeds, stock_results, strict=True):
            fit = ours.fit(composer.job([*shared, *overrides, f"seed={seed}"]), match.metric)
            our_results.append(Result.of(fit, stock.score, match))
        metric = match.metric.partition("/")[0]
        print_row([title, f"`{metric}`", str(setup), *figures(stock_results, our_results)])


def figures(stock: list[Result], own: list[Result]) -> list[str]:
    """The cells from "stock's score" on."""
    stock_reached = np.mean([result.seconds_to_target for result in stock])
    stock_whole = np.mean([result.whole_fit for result in stock])
    own_whole = np.mean([result.whole_fit for result in own])
    misses = sum(result.seconds_to_target is None for result in own)
    if misses:
        race = [f"missed with {misses} of {len(own)} seeds", "none"]
    else:
        own_reached = np.mean([result.seconds_to_target for result in own])
        race = [f"{own_reached:.2f} s", f"{stock_reached / own_reached:.1f}"]
    return [
        mean_score(stock),
        mean_score(own),
        f"{stock_reached:.1f} s",
        *race,
        f"{stock_whole:.1f} s",
        f"{own_whole:.2f} s",
        f"{stock_whole / own_whole:.1f}",
    ]


def mean_score(results: list[Result]) -> str:
    scores = pd.Series([result.score for result in results])
    if len(scores) == 1:
        return f"{scores.mean():.3f}"
    return f"{scores.mean():.3f} ± {scores.sem():.3f}"


def print_row(cells: list[str]) -> None:
    blanks = [""] * (len(COLUMNS) - len(cells))
    print(f"| {' | '.join(cells + blanks)} |", flush=True)


def main() -> None:
    studies = list(Composer().catalogue["study"])
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("studies", nargs="*", default=studies, help=", ".join(studies))
    parser.add_argument("--seeds", type=int, default=3, help="how many")
    arguments = parser.parse_args()
    if not set(arguments.studies) <= set(studies):
        parser.error(f"the studies are {', '.join(studies)}")
    if arguments.seeds < 1:
        parser.error("--seeds must be at least 1")
    seeds = list(range(FIRST_SEED, FIRST_SEED + arguments.seeds))

    print_row(COLUMNS)
    print_row(["---"] * len(COLUMNS))
    for study in arguments.studies:
        match = import_module(f"stock.{study}").MATCH
        with tempfile.TemporaryDirectory() as scratch:
            try:
                compare(match, seeds, Path(scratch))
            except UserError as error:  # such as public data that is not there
                print_row([match.title, f"not run: {error}"])
    print(LEGEND.format(seeds=len(seeds)))


if __name__ == "__main__":
    main()
