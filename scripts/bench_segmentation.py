"""Time the flight segmentation against ruptures at the full rate, and whole fleets to features.

python scripts/bench_segmentation.py [FLIGHTS ...]
"""

import argparse
import tempfile
from threading import Event, Thread
from time import perf_counter
from timeit import timeit

import psutil
from ruptures import KernelCPD

from aeroprog.settings import Horizon
from aeroprog.studies.health_stage.datasets import SimulatedB737
from aeroprog.studies.health_stage.simulator import CHANNELS
from aeroprog.studies.health_stage.study import HealthStage
from aeroprog.tables.findings import Findings

PAPER_FLIGHTS = 60_000
STUDY = HealthStage(seed=0, protocol="forecast", horizon=Horizon(length=50, unit="days", stages=7))


def fleet(flights: int, cache: str | None = None) -> SimulatedB737:
    """Two-hour flights, as often per aircraft as in the paper, so that lives are as long."""
    aircraft = max(2, round(40 * flights / PAPER_FLIGHTS))
    return SimulatedB737(
        seed=0,
        signal=1,
        aircraft=aircraft,
        years=6,
        flights=flights,
        cruise_minutes=70,
        cache_dir=cache,
    )


def one_flight() -> None:
    recordings = fleet(100).fleet().recordings.values()
    flights = (recording.read(Findings()) for recording in recordings)
    signals = min(flights, key=lambda flight: abs(len(flight["altitude"]) - 7200))
    ours = timeit(lambda: CHANNELS.regimes(signals), number=50) / 50
    full = timeit(lambda: KernelCPD("rbf").fit_predict(signals["altitude"], n_bkps=2), number=1)
    print(
        f"One flight of {len(signals['altitude']):,} samples: {1000 * ours:.1f} ms, against "
        f"{1000 * full:,.0f} ms for KernelCPD('rbf'): {full / ours:,.0f} times faster"
    )


def whole_fleet(flights: int) -> None:
    """Simulation, segmentation, ACD and selection from an empty cache, then from the full one."""
    peak, done = [0], Event()

    def watch_memory() -> None:
        while not done.wait(0.2):
            processes = [psutil.Process(), *psutil.Process().children(recursive=True)]
            peak.append(sum(process.memory_info().rss for process in processes))

    Thread(target=watch_memory, daemon=True).start()
    seconds = []
    with tempfile.TemporaryDirectory() as cache:
        for _ in range(2):
            start = perf_counter()
            STUDY.prepare(STUDY.split(fleet(flights, cache).load()))
            seconds.append(perf_counter() - start)
    done.set()
    cold, cached = seconds
    print(
        f"{flights:,} flights: {cold:.1f} s ({1000 * cold / flights:.2f} ms each), "
        f"{cached:.1f} s cached, {max(peak) / 1e6:,.0f} MB with the workers"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("flights", type=int, nargs="*", default=[2000, 6000])
    sizes = parser.parse_args().flights
    STUDY.prepare(
        STUDY.split(fleet(2000).load())
    )  # compile, and start the workers, outside the timings
    for size in sizes:
        whole_fleet(size)
    one_flight()
