"""Wall time and peak memory of each study's commands, as whole processes.

python scripts/bench_interfaces.py [--sizes small default 10x] [STUDY ...]
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from time import perf_counter

import pandas as pd

from aeroprog.build import build_dataset
from aeroprog.config import Composer
from aeroprog.terminal import show
from aeroprog.tracking import Store

SEED = "seed=41"  # which nothing was tuned to
STAGES = ["reading", "features", "fit", "scoring", "baselines", "figures"]


@dataclass
class Sizes:
    experiment: str
    small: str
    tenfold: str
    scored: str  # the 500 aircraft, or flights, that predict is given
    scorer: str = ""  # the model for that, if not the experiment's


STUDIES = {
    "rare_failure": Sizes(
        "ae_cnn_bgru_a330", "aircraft=10", "aircraft=600", "aircraft=500 years=0.5"
    ),
    "health_stage": Sizes(
        "multiclass_gru_b737",
        "aircraft=15 flights=1200",
        "aircraft=400 flights=120000",
        "aircraft=500 flights=2500 cruise_minutes=1",
    ),
    "part_removal": Sizes("deephit_mro", "aircraft=50", "aircraft=5000", "aircraft=500"),
    "upsampling": Sizes(
        "bilstm_sorties",
        "sorties=20",
        "sorties=1380",
        "sorties=500 seconds=20",
        "model=cross_channel",
    ),
}


def timed(folder: str, *words: str) -> tuple[dict[str, float], str]:
    """The seconds and peak megabytes of one command, and what it printed."""
    start = perf_counter()
    command = [sys.executable, "-m", "aeroprog", *words]
    process = subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True)
    printed = process.stdout.read()
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"aeroprog {' '.join(words)} failed")
    megabytes = usage.ru_maxrss // (1024**2 if sys.platform == "darwin" else 1024)
    return {"seconds": round(perf_counter() - start, 1), "MB": megabytes}, printed


def job(study: Sizes, settings: str) -> list[str]:
    return [f"+experiment={study.experiment}", SEED, *(f"dataset.{s}" for s in settings.split())]


def measure(study: Sizes, size: str, folder: str) -> list[dict[str, object]]:
    words = job(study, {"small": study.small, "default": "", "10x": study.tenfold}[size])
    cost, printed = timed(folder, "run", *words)
    run_id = re.search(r"run id: (\w+)", printed)[1]
    logged = Store(Path(folder) / "outputs").metrics(run_id)
    stages = {stage: logged[f"time/{stage}_s"] for stage in STAGES}
    stages["start-up, tracking"] = cost["seconds"] - sum(stages.values())
    rows = [{"command": "run"} | cost | {name: round(s, 1) for name, s in stages.items()}]
    rows.append({"command": "check"} | timed(folder, "check", *words)[0])
    if size == "default":
        if study.scorer:
            run_id = re.search(r"run id: (\w+)", timed(folder, "run", *words, study.scorer)[1])[1]
        fleet = Composer().job([*job(study, study.scored), f"output_dir={folder}/outputs"])
        build_dataset(fleet).write(Path(folder) / "fleet")
        cost, _ = timed(folder, "predict", run_id, "fleet", "--out", "answer")
        rows.append({"command": "predict"} | cost)
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("studies", nargs="*", default=list(STUDIES))
    parser.add_argument(
        "--sizes", nargs="+", choices=["small", "default", "10x"], default=["default"]
    )
    arguments, rows = parser.parse_args(), []
    for name in arguments.studies:
        for size in arguments.sizes:
            with tempfile.TemporaryDirectory() as folder:
                rows += [
                    {"study": name, "size": size} | r for r in measure(STUDIES[name], size, folder)
                ]
    show(pd.DataFrame(rows))


if __name__ == "__main__":
    main()
