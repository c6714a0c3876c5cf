"""Wall time and peak memory of each study through each interface, as whole processes.

python scripts/bench_interfaces.py [STUDY ...] [--sizes small paper 10x]
"""

import argparse
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from time import perf_counter

import pandas as pd
import psutil

from aeroprog.cli.terminal import show
from aeroprog.config.composer import Composer
from aeroprog.runs.build import build_dataset
from aeroprog.runs.tracking.store import Store

SEED = "seed=41"  # nothing was tuned to it, or to the fleets' shapes below
SIZES = {"small": 0.2, "paper": 1, "10x": 10}
STAGES = ["reading", "features", "fit", "scoring", "saving", "baselines", "figures", "tracking"]
IN_PYTHON = """
import sys, aeroprog
outcome = aeroprog.run(sys.argv[1], sys.argv[2:])
aeroprog.load(outcome.run_id).predict("fleet")
"""


@dataclass(kw_only=True)
class Workload:
    """Fleets are dataset settings at the paper's size. Their whole numbers grow with the size."""

    experiment: str
    ours: str  # the model of our own
    fleet: dict[str, float]
    exported: dict[str, float] | None = None  # for check and predict, if not `fleet`
    own: str  # the overrides that read it
    thinned: int = 1  # keep one row in so many of each exported file


WORKLOADS = {
    "rare_failure": Workload(
        experiment="ae_cnn_bgru_a330",
        ours="precursor_net",
        fleet={"aircraft": 70, "years": 6.5, "legs_per_day": 3.1},
        own="dataset=own_logs",
    ),
    "health_stage": Workload(
        experiment="multiclass_gru_b737",
        ours="life_mixture",
        fleet={"aircraft": 50, "flights": 60_000, "years": 5.0, "cruise_minutes": 10.0},
        exported={"aircraft": 500, "flights": 2500, "years": 5.0, "cruise_minutes": 10.0},
        own="dataset=own_flights dataset.rate_hz=1 "
        "dataset.pairs.pressure=[pressure_left,pressure_right]",
    ),
    "part_removal": Workload(
        experiment="deephit_mro",
        ours="boosted_hazards",
        fleet={"aircraft": 450, "part_numbers": 90.0},
        own="dataset=own_parts",
    ),
    "upsampling": Workload(
        experiment="bilstm_sorties",
        ours="cross_channel",
        fleet={"sorties": 150, "seconds": 100.0},
        own="dataset=own_signals",
        thinned=4,
    ),
}


def timed(folder: Path, *words: str) -> tuple[dict[str, float], str]:
    """The seconds and peak gigabytes of a Python process with its workers, and what it printed."""
    start = perf_counter()
    peak = 0
    with tempfile.TemporaryFile("w+") as output:
        process = psutil.Popen([sys.executable, *words], cwd=folder, stdout=output, stderr=output)
        while process.poll() is None:
            with suppress(psutil.Error, subprocess.TimeoutExpired):
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(member.memory_info().rss for member in family))
                process.wait(0.1)
        seconds = perf_counter() - start
        output.seek(0)
        printed = output.read()
    if process.returncode:
        sys.exit(f"{' '.join(words)} failed:\n{printed}")
    return {"seconds": seconds, "GB": peak / 1e9}, printed


def scaled(fleet: dict[str, float], size: str) -> list[str]:
    factor = {name: SIZES[size] if isinstance(value, int) else 1 for name, value in fleet.items()}
    return [f"dataset.{name}={value * factor[name]:g}" for name, value in fleet.items()]


def export(work: Workload, size: str, folder: Path) -> None:
    fleet = scaled(work.exported or work.fleet, size)
    build_dataset(Composer().job([f"+experiment={work.experiment}", SEED, *fleet])).write(folder)
    for path in folder.glob("*.csv") if work.thinned > 1 else ():
        pd.read_csv(path).iloc[:: work.thinned].to_csv(path, index=False)


def measure(work: Workload, size: str, folder: Path) -> Iterator[tuple[str, dict[str, float]]]:
    """Each interface's cost. The run starts from an empty output_dir, and the others follow it."""
    experiment = f"+experiment={work.experiment}"
    fleet = [SEED, *scaled(work.fleet, size)]

    def command(*words: str) -> tuple[dict[str, float], str]:
        return timed(folder, "-m", "aeroprog", *words)

    cost, printed = command("run", experiment, *fleet)
    run_id = re.search(r"run id: (\w+)", printed)[1]
    logged = Store(folder / "outputs").metrics(run_id)
    stages = {stage: logged[f"time/{stage}_s"] for stage in STAGES}
    yield "run", cost | {"start-up": cost["seconds"] - sum(stages.values())} | stages
    models = f"model={Composer().job([experiment]).choices['model']},{work.ours}"
    yield "sweep", command("run", "-m", experiment, models, *fleet, "report=false")[0]
    export(work, size, folder / "fleet")
    yield "check", command("check", experiment, *work.own.split(), "dataset.path=fleet")[0]
    yield "predict", command("predict", run_id, "fleet", "--out", "answer")[0]
    quick = [f"model={work.ours}", "report=false"]
    yield "Python", timed(folder, "-c", IN_PYTHON, work.experiment, *fleet, *quick)[0]


def summarise(rows: pd.DataFrame) -> None:
    runs = rows[rows.interface == "run"].set_index(["study", "size"])
    show(runs[["start-up", *STAGES, "seconds"]].map("{:.1f}".format).reset_index())
    costs = rows.set_index(["study", "interface", "size"])[["seconds", "GB"]].unstack(sort=False)
    table = costs.seconds.map("{:.1f} s, ".format) + costs.GB.map("{:.2f} GB".format)
    if {"paper", "10x"} <= set(table):
        for title, cost in [("time", costs.seconds), ("memory", costs.GB)]:
            table[f"10x / paper, {title}"] = (cost["10x"] / cost["paper"]).map("{:.1f}".format)
    show(table.reset_index())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("studies", nargs="*", default=list(WORKLOADS))
    parser.add_argument("--sizes", nargs="+", choices=list(SIZES), default=list(SIZES))
    arguments = parser.parse_args()
    rows = []
    for study in arguments.studies:
        for size in arguments.sizes:
            with tempfile.TemporaryDirectory() as folder:
                for interface, cost in measure(WORKLOADS[study], size, Path(folder)):
                    print(f"{study} {size} {interface}: {cost['seconds']:.0f} s", file=sys.stderr)
                    rows.append({"study": study, "size": size, "interface": interface} | cost)
    summarise(pd.DataFrame(rows))


if __name__ == "__main__":
    main()
