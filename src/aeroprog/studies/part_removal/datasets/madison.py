"""The engine replacements and monthly odometers of Madison Metro's buses (Rust, 1987)."""

from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

import numpy as np
import pandas as pd

from aeroprog.core.dataset import Origin
from aeroprog.studies.part_removal.datasets.own import OwnParts
from aeroprog.studies.part_removal.problem.fleet import DAY, YEAR_DAYS
from aeroprog.tables.downloads import Download
from aeroprog.tables.layout import Source

MADISON = Download(
    "madison_buses",
    "https://raw.githubusercontent.com/OpenSourceEconomics/zurcher-data/"
    "d39eb4d6da1cbdcadf7e5594672bb8495e3394b0/data/original_data/",
    {
        "g870.asc": "28c565af50b316670ebf3bc21e45b779c743fc93ff5adab375a2296a5a9ca042",
        "rt50.asc": "18281cf711d9ea17cbcae0b17371f3749c46d40f46f2b44bde8bee6360b0f43a",
        "t8h203.asc": "edf9548b8e343991a9d5da514fde260d70b9002d84accfbbbd9c4abc78675684",
        "a530875.asc": "d67a6b7ea23b1b1fa772a22e86930ce79ed2afb9b1f01f546c119349ee7badab",
        "a530874.asc": "31f6236e6473129d1fad7182147c1af4f97addba357c3ad4e841d462ddec66a0",
        "a530872.asc": "495f9bb33affe2b946de52732e1397b40c9bd4e76afa1d9c8bda44379d12f697",
        "a452374.asc": "3d847a8584abd55c5b87924022b8c4546beb0003f8a5427d620224e00aa7f363",
        "a452372.asc": "e851cf2f31f35f13566dfd84f2b6f1f6e848c5b14f5a3a0d35edd3242ab46e05",
    },
)
# By file: the model of bus, and how many lines one bus takes.
GROUPS = {
    "g870": ("G870", 36),
    "rt50": ("RT50", 60),
    "t8h203": ("T8H203", 81),
    "a530875": ("A5308", 128),
    "a530874": ("A5308", 137),
    "a530872": ("A5308", 137),
    "a452374": ("A4523", 137),
    "a452372": ("A4523", 137),
}
# Where each value is among a bus's lines. A date is a month and a two-digit year.
NUMBER = 0
BOUGHT = slice(1, 3)
REPLACEMENTS = slice(3, 9)  # twice a date and the odometer, or zeros
FIRST_READING = slice(9, 11)
ODOMETER = slice(11, None)  # miles, at the start of each month

MILES_PER_HOUR = 10  # only a change of unit, which lets miles pass for a month's hours


@dataclass(kw_only=True)
class MadisonBuses(OwnParts):
    """A model of bus stands for its engine's part number, and ten miles for a flight hour."""

    origin: ClassVar[Origin] = "public"
    credit: ClassVar[str] = "Bus engine replacements at Madison Metro: Rust, Econometrica 1987."

    data_dir: str

    def files(self) -> list[Path]:
        return MADISON.fetch(self.data_dir)

    def source(self) -> Source:
        engines = []
        months = []
        for file in self.files():
            model, lines = GROUPS[file.stem]
            for bus in np.loadtxt(file, dtype=int).reshape(-1, lines):
                engines.append(bus_engines(bus).assign(part_number=model))
                months.append(bus_months(bus))
        return {
            "installations": pd.concat(engines, ignore_index=True),
            "utilisation": pd.concat(months, ignore_index=True),
        }


def bus_engines(bus: np.ndarray) -> pd.DataFrame:
    """A row per engine. Only a replacement's month is known, so it falls on the 15th."""
    bought = _month(*bus[BOUGHT])
    replacements = [row for row in bus[REPLACEMENTS].reshape(2, 3) if row.any()]
    changed = [_month(month, year) + 14 * DAY for month, year, _ in replacements]
    installed = pd.Series([bought, *changed])
    odometer = pd.Series([0, *(miles for _, _, miles in replacements)])
    return pd.DataFrame(
        {
            "serial": [f"{bus[NUMBER]}-{order + 1}" for order in installed.index],
            "asset": str(bus[NUMBER]),
            "installed": installed,
            "removed": installed.shift(-1),
            "hours": (odometer.shift(-1) - odometer) / MILES_PER_HOUR,
            "asset_age": (installed - bought) / DAY / YEAR_DAYS,
        }
    )


def bus_months(bus: np.ndarray) -> pd.DataFrame:
    """A row per month. The miles before the first reading are spread evenly since the purchase."""
    bought = _month(*bus[BOUGHT])
    odometer = bus[ODOMETER]
    unread = len(pd.date_range(bought, _month(*bus[FIRST_READING]), freq="MS")) - 1
    earlier = np.linspace(0, odometer[0], unread, endpoint=False)
    miles = np.diff(np.concatenate([earlier, odometer]))
    return pd.DataFrame(
        {
            "asset": str(bus[NUMBER]),
            "month": pd.date_range(bought, periods=len(miles), freq="MS"),
            "hours": miles / MILES_PER_HOUR,
        }
    )


def _month(month: int, year: int) -> pd.Timestamp:
    return pd.Timestamp(1900 + year, month, 1)
