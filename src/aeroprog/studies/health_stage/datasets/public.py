"""Public data: NASA's C-MAPSS turbofans, and the HUST lithium cells."""

import hashlib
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
# NASA's own files differ from that copy in their spacing, so the numbers have checksums too.
FD001_NUMBERS = {
    "train_FD001.txt": "67cddae6022259051186f8e07ff6a6e4dd6c9c43465ca928fb787eb0e23e5e5a",
    "test_FD001.txt": "f2e1fccd6ac174e0d18f511871035b757cc992927014dfec820f24108e5133c8",
    "RUL_FD001.txt": "da1da25e3a16a0b5cda952e87d2b64f6ac224823fd88e095722dd068bb2f7201",
}
NASA = "https://data.nasa.gov/dataset/cmapss-jet-engine-simulated-data"
CMAPSS_LIFE_CAP = 125  # the convention of the literature on this data

HUST_URL = (
    "https://raw.githubusercontent.com/wang-fujin/PINN4SOH/"
    "bf7a93148de6a7e249c1b053bd60fe3c9a3dc1f0/data/HUST%20data/"
)
HUST_EVERY = 5  # cycles between the readings that are kept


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
            needed = {path.name: FD001.sha256[path.name] for path in paths if not _is_fd001(path)}
            replace(FD001, sha256=needed).fetch(self.data_dir)
        for path in paths:
            if not path.is_file():
                raise UserError(f"{path} is needed. Take it from the archive at {NASA}.")
        return paths

    def source(self) -> Source:
        paths = self.files()
        train = _engines(paths[0], "train")
        test = _engines(paths[1], "test")
        series = pd.concat([train, test], ignore_index=True)
        failures = series.groupby("asset", sort=False)["time"].max()
        beyond = _numbers(paths[2], 1)[:, 0]
        if len(beyond) != test["asset"].nunique():
            raise UserError(f"{paths[2]} needs one line per test engine. Take it from {NASA}.")
        failures.iloc[-len(beyond) :] += beyond
        return {"series": series, "removals": failures.reset_index().assign(component="engine")}

    def read(self, source: Source) -> StageRecords:
        """A folder with NASA's test file stands for a fleet in service."""
        test_file = f"test_{self.subset}.txt"
        if isinstance(source, Path) and (source / test_file).is_file():
            removals = pd.DataFrame(columns=["asset", "time", "component"])
            source = {"series": _engines(source / test_file, "test"), "removals": removals}
        return replace(super().read(source), life_cap=CMAPSS_LIFE_CAP)


@dataclass(kw_only=True)
class HustCells(OwnSeries):
    """Real cells, with 16 features of each charge. A cell fails on its last recorded cycle."""

    origin: ClassVar[Origin] = "public"
    credit: ClassVar[str] = (
        "The HUST cells of Ma et al. (2022), with features by Wang et al. (2024)"
    )

    data_dir: str
    capacity: bool = True  # whether the capacity is an indicator

    def files(self) -> list[Path]:
        lines = Path(__file__).with_name("hust_cells.sha256").read_text().splitlines()
        sha256 = {name: checksum for checksum, name in map(str.split, lines)}
        return Download("hust_cells", HUST_URL, sha256).fetch(self.data_dir)

    def source(self) -> Source:
        cells = pd.concat(map(_cell, self.files()), ignore_index=True)
        failures = cells.groupby("asset", as_index=False)["time"].max()
        series = cells[cells["time"] % HUST_EVERY == 0]
        if not self.capacity:
            series = series.drop(columns="capacity")
        return {"series": series, "removals": failures.assign(component="cell")}


def _cell(path: Path) -> pd.DataFrame:
    """The test cells are the fourth and eighth of each batch. Batch 5 ends with its seventh."""
    table = pd.read_csv(path)
    is_test = path.stem.endswith(("-4", "-8")) or path.stem == "5-7"
    return table.assign(
        asset=f"cell {path.stem}", time=table.index + 1, split="test" if is_test else "train"
    )


def _is_fd001(path: Path) -> bool:
    """Whether a file is there, and holds the published numbers in any spacing."""
    if not path.is_file():
        return False
    values = _numbers(path, 1 if path.name.startswith("RUL") else 26)
    return hashlib.sha256(values.astype("<f8").tobytes()).hexdigest() == FD001_NUMBERS[path.name]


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
