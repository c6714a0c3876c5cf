"""The water mains of Kitchener, Ontario, and their breaks, as installation records."""

from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

import pandas as pd

from aeroprog.core.dataset import Origin, Records
from aeroprog.studies.part_removal.datasets.own import OwnParts
from aeroprog.studies.part_removal.problem.fleet import DAY, YEAR_DAYS
from aeroprog.tables.downloads import Download
from aeroprog.tables.layout import Source

KITCHENER = Download(
    "kitchener_mains",
    "https://raw.githubusercontent.com/js3lliott/water-main-break-prediction-KW/"
    "b9231640580ccab7e6f4e37f598ee9eae8bb4a59/data/raw/",
    {
        "Water_Mains.csv": "4485fc6dbfd8cdc6b7665e52d1d91ab46827f1917c6bfdc8dad920827c1c39cf",
        "Water_Main_Breaks.csv": "2a225116004b0db5acd1aa5b62eac0fb18a1f09fd73a9be24687019949b0fb63",
    },
)


@dataclass(kw_only=True)
class KitchenerMains(OwnParts):
    """A main is fitted when it is laid or repaired, and removed at its next break.

    Material and size stand for the part number, and the pressure zone for the aircraft.
    """

    origin: ClassVar[Origin] = "public"
    credit: ClassVar[str] = "Water mains and their breaks: open data of the City of Kitchener."

    data_dir: str

    def files(self) -> list[Path]:
        return KITCHENER.fetch(self.data_dir)

    def source(self) -> Source:
        installations, _ = self._installations()
        return {"installations": installations}

    def load(self) -> Records:
        installations, note = self._installations()
        records = self.read_whole({"installations": installations})
        records.findings.notes.append(note)
        return records

    def _installations(self) -> tuple[pd.DataFrame, str]:
        mains_file, breaks_file = self.files()
        return main_installations(pd.read_csv(mains_file), pd.read_csv(breaks_file))


def main_installations(mains: pd.DataFrame, breaks: pd.DataFrame) -> tuple[pd.DataFrame, str]:
    """A row per stretch between a main's breaks, and a note on what was left out.

    The condition score and the lining were written after the breaks, so they are not read.
    """
    listed = pd.DataFrame(
        {
            "part_number": mains["MATERIAL"] + "-" + mains["PIPE_SIZE"].astype("str"),
            "serial": mains["WATMAINID"],
            "asset": mains["PRESSURE_ZONE"],
            "laid": _days(mains["INSTALLATION_DATE"]),
            "length": mains["Shape__Length"],
        }
    )
    dated = listed.dropna(subset="laid")
    breaks = breaks[(breaks["BREAK_TYPE"] == "MAIN") & (breaks["STATUS"] != "CANCELLED")]
    repairs = pd.DataFrame(
        {"serial": breaks["ASSETID"], "installed": _days(breaks["INCIDENT_DATE"])}
    )
    repairs = repairs.drop_duplicates().merge(dated, on="serial")
    # A break from before a main was laid belongs to the main that it replaced.
    repairs = repairs[repairs["installed"] > repairs["laid"]]

    rows = pd.concat([dated.assign(installed=dated["laid"]), repairs])
    rows = rows.sort_values(["serial", "installed"], ignore_index=True)
    rows["removed"] = rows.groupby("serial")["installed"].shift(-1)
    rows["serial_age"] = (rows["installed"] - rows.pop("laid")) / DAY / YEAR_DAYS
    note = (
        f"{len(repairs):,} of {len(breaks):,} breaks are used. The rest repeat a main's day, or "
        f"belong to mains that have since been replaced. {len(listed) - len(dated):,} mains have "
        "no date of laying, and are left out. Only mains that still existed in 2023 are listed, "
        "so the early years lack their worst ones."
    )
    return rows, note


def _days(stamps: pd.Series) -> pd.Series:
    return pd.to_datetime(stamps.str[:10], format="%Y/%m/%d")
