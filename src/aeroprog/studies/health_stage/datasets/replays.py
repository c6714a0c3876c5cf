"""Baseline a simulated fleet whose flights repeat, by segmenting each distinct flight only twice.

A regime's mean is linear in a sensor's offset and wear, which move no regime. So a flight's means
with no wear and with one unit of it give its means for any unit that flies it.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from aeroprog.core.cache import Cache
from aeroprog.studies.health_stage.datasets.baselining import Baselined, baseline
from aeroprog.studies.health_stage.datasets.flights import Columns
from aeroprog.studies.health_stage.datasets.segmentation import REGIMES
from aeroprog.studies.health_stage.datasets.simulated_flight import SENSORS, SimulatedFlight
from aeroprog.tables.findings import Findings


def baseline_replays(
    flights: Sequence[SimulatedFlight], columns: Columns, cache: Cache, findings: Findings
) -> Baselined:
    """What `baseline` gives for these flights. Those with one seed must have one cruise too."""
    seeds = [flight.seed for flight in flights]
    _, firsts, distinct = np.unique(seeds, return_index=True, return_inverse=True)
    zero = np.zeros_like(flights[0].wear)
    unworn = [replace(flights[i], offset=zero, wear=zero) for i in firsts]
    new = baseline(unworn, columns, cache, findings)
    worn = baseline([replace(one, wear=zero + 1) for one in unworn], columns, cache, Findings())

    # A row for each leg of each flight, with the row of that leg among the distinct flights'.
    of_flights = pd.DataFrame({"recording": distinct}).reset_index(names="flight")
    rows = of_flights.merge(new.legs[["recording"]].reset_index(names="leg"))
    flight = rows["flight"].to_numpy()
    leg = rows["leg"].to_numpy()

    sensors = [SENSORS.index(column) for group in columns.groups for column in group]
    offset = np.array([one.offset for one in flights]).reshape(len(flights), -1)[flight]
    wear = np.array([one.wear for one in flights]).reshape(len(flights), -1)[flight]
    per_wear = (worn.means - new.means).to_numpy()
    means = np.ascontiguousarray(new.means)[leg]
    for number, sensor in enumerate(sensors):
        regimes = slice(number * len(REGIMES), (number + 1) * len(REGIMES))
        means[:, regimes] += offset[:, [sensor]] + wear[:, [sensor]] * per_wear[leg, regimes]

    unusable = np.flatnonzero(np.isin(distinct, list(new.skipped)))
    return Baselined(
        new.legs.iloc[leg].assign(recording=flight).reset_index(drop=True),
        pd.DataFrame(means, columns=new.means.columns, copy=False),
        {int(position): new.skipped[distinct[position]] for position in unusable},
    )
