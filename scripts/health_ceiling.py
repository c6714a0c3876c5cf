"""The best score that the simulated B737 fleet allows: our model, told each side's hidden wear.

python scripts/health_ceiling.py [dataset.flights=60000 ...]

It is an estimate from below, as the model still has to learn what the wear means.
"""

import sys

import numpy as np
import pandas as pd

from aeroprog.config.composer import Composer
from aeroprog.evaluation.intervals import over_seeds
from aeroprog.runs.build import build_dataset, build_model, build_study
from aeroprog.studies.health_stage.datasets.flights import SIDES
from aeroprog.studies.health_stage.datasets.own_series import OwnSeries
from aeroprog.studies.health_stage.datasets.simulator import SimulatedFleet
from aeroprog.studies.health_stage.problem.features import FeatureSettings

SEEDS = range(3)
JOB = ["+experiment=multiclass_gru_b737", "model=life_mixture", "model.spans=[1,5,20]"]


def hidden_wear(fleet: SimulatedFleet) -> dict[str, pd.DataFrame]:
    """The fleet as `own_series`, with each side as an asset and its wear as the indicator."""
    flights = fleet.tables["flights"]
    log = fleet.tables["removals"]
    wear = np.array([fleet.recordings[file].wear for file in flights["file"]])
    size = np.linalg.norm(wear, axis=1)
    series = [
        flights[["time"]].assign(asset=flights["asset"] + side, wear=size[:, number])
        for number, side in enumerate(SIDES)
    ]
    removals = log.assign(asset=log["asset"] + log["side"]).drop(columns="side")
    return {"series": pd.concat(series, ignore_index=True), "removals": removals}


def scores(overrides: list[str]) -> dict[str, float]:
    job = Composer().job([*JOB, *overrides])
    simulator = build_dataset(job)
    dataset = OwnSeries(
        features=FeatureSettings(acd=False),
        test_share=simulator.test_share,
        missing_values=[],
        trusted_indicators=["wear"],
    )
    study = build_study(job)
    data = study.prepare(study.split(dataset.read(hidden_wear(simulator.fleet()))))
    return study.metrics(study.predict_test(study.fit(build_model(job.settings), data), data))


if __name__ == "__main__":
    table = pd.DataFrame([scores([*sys.argv[1:], f"seed={seed}"]) for seed in SEEDS])
    for metric in ("macro_auc", "micro_auc", "last_stage_auc"):
        print(f"{metric}: {over_seeds(table[metric])}")
