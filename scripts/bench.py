"""Our fit time and test score beside the stock code's, in one process on one machine.

python scripts/bench.py [STUDY ...]
"""

import argparse
import tempfile
from importlib import import_module
from pathlib import Path

import numpy as np
import pandas as pd
import torch

import aeroprog
from aeroprog.cli.terminal import show
from aeroprog.config.composer import Composer
from aeroprog.runs.tracking.run import metric_key

SEEDS = [41, 42, 43]  # which nothing was tuned to
ALL_THREADS = torch.get_num_threads()


def compare(study: str, data: Path, output_dir: str) -> dict[str, object]:
    module = import_module(f"stock.{study}")
    match = module.MATCH
    overrides = [*match.overrides(data), f"output_dir={output_dir}", "report=false"]
    try:
        # A short first job pays for imports and compiled code, which neither side's time includes.
        aeroprog.run(match.experiment, [*overrides, "trainer=smoke"])
    except aeroprog.UserError as error:
        return {"study": study, "reached": f"not run: {error}"}
    runs = [aeroprog.run(match.experiment, [*overrides, f"seed={seed}"]) for seed in SEEDS]
    ours = pd.DataFrame(
        [(run.metrics["time/fit_s"], run.metrics[metric_key(match.metric)]) for run in runs]
    )
    torch.set_num_threads(ALL_THREADS)  # the stock code keeps torch's default
    stock = pd.DataFrame([module.stock(data, seed) for seed in SEEDS[: match.seeds]])
    error = np.nan_to_num(stock[1].sem())
    gain = (ours[1].mean() - stock[1].mean()) * (1 if match.higher_is_better else -1)
    return {
        "study": study,
        "metric": match.metric,
        "stock score": f"{stock[1].mean():.3f}" + (f" ± {error:.3f}" if error else ""),
        "our score": f"{ours[1].mean():.3f} ± {ours[1].sem():.3f}",
        "stock fit, s": round(stock[0].mean(), 1),
        "our fit, s": round(ours[0].mean(), 2),
        "times faster": round(stock[0].mean() / ours[0].mean(), 1),
        "reached": "yes" if gain >= -error else "no",
    }


def main() -> None:
    composer = Composer()
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("studies", nargs="*", default=list(composer.catalogue["study"]))
    data = Path(composer.job([]).settings["data_dir"])
    with tempfile.TemporaryDirectory() as output_dir:
        show(pd.DataFrame(compare(s, data, output_dir) for s in parser.parse_args().studies))
    print(
        "Means over seeds ± a standard error. Reached: within the stock score's error, or better."
    )


if __name__ == "__main__":
    main()
