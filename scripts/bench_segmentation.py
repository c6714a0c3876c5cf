"""Time the segmentation of one flight against ruptures at the full rate."""

from timeit import timeit

from ruptures import KernelCPD

from aeroprog.studies.health_stage.datasets.simulator import COLUMNS, simulate
from aeroprog.tables.findings import Findings

if __name__ == "__main__":
    fleet = simulate(aircraft=2, years=1, flights=100, signal=1, seed=41)
    flights = (recording.read(Findings()) for recording in fleet.recordings.values())
    signals = min(flights, key=lambda flight: abs(len(flight.values["altitude"]) - 7200))
    altitude = signals.values["altitude"]
    COLUMNS.legs(signals)  # so that the timing leaves out the import of ruptures
    ours = timeit(lambda: COLUMNS.legs(signals), number=50) / 50
    full = timeit(lambda: KernelCPD("rbf").fit_predict(altitude, n_bkps=2), number=1)
    print(
        f"One flight of {len(altitude):,} samples: {1000 * ours:.1f} ms, against "
        f"{1000 * full:,.0f} ms for KernelCPD('rbf'): {full / ours:,.0f} times faster"
    )
