"""The best `test/auc` that any forecast could have on `sim_mro`, from the simulator's hidden truth.

python scripts/ceiling_part_removal.py

The oracle knows each life's Weibull, frailties and hard-time limit, but not its luck.
"""

import numpy as np
import pandas as pd

from aeroprog.config.composer import Composer
from aeroprog.evaluation.intervals import over_seeds
from aeroprog.runs.build import build_dataset, build_study
from aeroprog.studies.part_removal.datasets import simulator
from aeroprog.studies.part_removal.datasets.own import SimulatedMro
from aeroprog.studies.part_removal.results.metrics import mean_auc

SEEDS = range(5)


def survival(parts: pd.DataFrame, hours: pd.Series) -> pd.Series:
    hazard = parts["hazard_factor"] * (hours / parts["scale_hours"]) ** parts["shape"]
    before_limit = (1 - hours / parts["limit_hours"]) / simulator.LIMIT_WINDOW
    return np.exp(-hazard) * before_limit.clip(0, 1)


def ceiling(seed: int) -> float:
    job = Composer(None).job(["+experiment=deephit_mro", f"seed={seed}"])
    fleet = build_dataset(job)
    assert isinstance(fleet, SimulatedMro)
    tables, truth = simulator.simulate(fleet.aircraft, fleet.part_numbers, fleet.signal, seed)
    test = build_study(job).split(fleet.read_whole(tables)).test
    parts = test.merge(truth, on=["part_number", "serial", "installed"], validate="many_to_one")
    later = survival(parts, parts["age"] + parts["ahead_12_months"])
    risk = (1 - later / survival(parts, parts["age"])).fillna(1)
    return mean_auc(parts.assign(risk=risk, label=parts["label_12_months"]))


if __name__ == "__main__":
    print(f"AUC over {len(SEEDS)} fleets: {over_seeds([ceiling(seed) for seed in SEEDS])}")
