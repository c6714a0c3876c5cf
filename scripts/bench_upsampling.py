"""How many samples a second cross_channel fills on one thread, leaving out the files."""

from time import perf_counter

import numpy as np

from aeroprog.config.composer import Composer
from aeroprog.runs.build import build_dataset, build_model, build_study
from aeroprog.studies.upsampling.datasets.simulator import simulate_sortie

if __name__ == "__main__":
    job = Composer().job(["+experiment=bilstm_sorties", "model=cross_channel", "trainer=smoke"])
    study = build_study(job)
    data = study.prepare(study.split(build_dataset(job).load()))
    fitted = study.fit(build_model(job.settings), data)
    rng = np.random.default_rng(1)
    for seconds, count in [(20, 300), (120, 100), (7200, 5)]:
        sorties = (simulate_sortie(rng, seconds, signal=1) for _ in range(count))
        slow = [sortie.set_index("time").iloc[:: fitted.layout.factor] for sortie in sorties]
        filled = 0
        start = perf_counter()
        for flight in slow:
            (values,) = fitted.model.fill(fitted.layout.subdivide(flight))
            filled += values.size - len(flight) * values.shape[1]
        rate = filled / (perf_counter() - start)
        print(f"{count} flights of {seconds:,} s: {rate / 1e6:.1f} million samples a second")
