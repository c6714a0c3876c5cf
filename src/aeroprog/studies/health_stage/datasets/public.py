"""Public data: NASA's C-MAPSS turbofans."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import ClassVar, Literal

import numpy as np
import pandas as pd

from aeroprog.core.dataset import Origin
from aeroprog.errors import UserError
from aeroprog.studies.health_stage.datasets.own_series import OwnSeries
from aeroprog.studies.health_stage.datasets.records import StageRecords
from aeroprog.tables.downloads import Download
from aeroprog.tables.layout import Source

FD001 = Download(
    "cmapss",
    "https://raw.githubusercontent.com/OctaiPipe/datasets/"
    "82bdcf8f583af048600e6d91c45775471fd567df/cmapss/datasource/",
    {
        "train_FD001.txt": "6d4b04c7a84f7f6d6c9c0153340f634f2ee4e4466fff337603ea7d74bcfcdbe1",
        "test_FD001.txt": "818b11b2b35d9be951a290ae0d816f91e0084f71d37172c0d18b7f8be137490c",
        "RUL_FD001.txt": "ac81721ae8df4627c06b5f83e8ac02bf94a602713340bdf5cf02275054259733",
    },
)
NASA = "https://data.nasa.gov/dataset/cmapss-jet-engine-simulated-data"
CMAPSS_LIFE_CAP = 125  # the convention of the literature on this data


@dataclass(kw_only=True)
class Cmapss(OwnSeries):
    """Simulated turbofans that run to failure, with NASA's own test split."""

    origin: ClassVar[Origin] = "public"
    credit: ClassVar[str] = "NASA's C-MAPSS turbofans, which are simulated"

    data_dir: str
    subset: Literal["FD001", "FD002", "FD003", "FD004"]

    def files(self) -> list[Path]:
        names = (f"{part}_{self.subset}.txt" for part in ("train", "test", "RUL"))
        paths = [Path(self.data_dir) / FD001.folder / name for name in names]
        if self.subset == "FD001":
            paths = FD001.fetch(self.data_dir)
        for path in paths:
            if not path.is_file():
                raise UserError(f"{path} is needed. Take it from the archive at {NASA}.")
        return paths

    def source(self) -> Source:
        paths = self.files()
        train, test = _engines(paths[0], "train"), _engines(paths[1], "test")
        series = pd.concat([train, test], ignore_index=True)
        failures = series.groupby("asset", sort=False)["time"].max()
        beyond = _numbers(paths[2], 1)[:, 0]
        if len(beyond) != test["asset"].nunique():
            raise UserError(f"{paths[2]} needs one line per test engine. Take it from {NASA}.")
        failures.iloc[-len(beyond) :] += beyond
        return {"series": series, "removals": failures.reset_index().assign(component="engine")}

    def read(self, source: Source) -> StageRecords:
        """A folder with NASA's test file stands for a fleet in service."""
        if isinstance(source, Path) and (path := source / f"test_{self.subset}.txt").is_file():
            removals = pd.DataFrame(columns=["asset", "time", "component"])
            source = {"series": _engines(path, "test"), "removals": removals}
        return replace(super().read(source), life_cap=CMAPSS_LIFE_CAP)


def _engines(path: Path, split: str) -> pd.DataFrame:
    values = _numbers(path, 26)
    sensors = pd.DataFrame(values[:, 5:], columns=[f"sensor {k}" for k in range(1, 22)])
    return sensors.assign(
        asset=[f"{split}-{engine:03.0f}" for engine in values[:, 0]],
        time=values[:, 1],
        # The six operating conditions lie at different altitudes.
        condition=[f"{round(altitude)},000 ft" for altitude in values[:, 2]],
        split=split,
    )


def _numbers(path: Path, columns: int) -> np.ndarray:
    try:
        values = np.loadtxt(path, ndmin=2)
    except ValueError:
        values = np.empty((0, 0))
    if values.shape[1] != columns:
        raise UserError(
            f"{path} is not in NASA's layout of {columns} columns. Take it from {NASA}."
        )
    return values
