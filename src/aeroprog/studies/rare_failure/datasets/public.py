"""Public data: Microsoft's predictive-maintenance sample, and Los Alamos's node failures."""

from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

import pandas as pd

from aeroprog.core.dataset import Origin
from aeroprog.studies.rare_failure.datasets.own import OwnLogs
from aeroprog.tables.downloads import Download
from aeroprog.tables.layout import Source

AZURE = Download(
    "azure_pdm",
    "https://raw.githubusercontent.com/microsoft/sqlworkshops/"
    "e836f4e866028db7fd7d1a66b88f79664a1f4eac/"
    "SQLServerAndAzureMachineLearning/ML%20Services%20for%20SQL%20Server/data/",
    {
        "PdM_errors.csv": "9c2a2a010ad77227e2bb0c94e7971bca78810790ddd1f28a8bee4f12c2f62370",
        "PdM_failures.csv": "0c6c31a4fd52ef2df95ad7c44e8b0c8c32917bcef29ba5a1ba3ba45531ded3b7",
        "PdM_maint.csv": "481ed4e155f609e6ca6130754d2c035453093902a507cce5b3f3e235995f1db6",
        "PdM_machines.csv": "5e8e1571c4999bf88abb7cae3925964c218d946fe851a9a100bb3d19330652bc",
    },
)
LANL = Download(
    "lanl_failures",
    "https://raw.githubusercontent.com/Derek-Jones/ESEUR-code-data/"
    "1a49d102b38680531cb1d79ca131510b11b64e06/reliability/",
    {
        "LA-UR-05-7318-failure-data-1996-2005.csv.xz": (
            "ed32fd254a013df79f5f475f4eac85980f7229735e100ac427343ef449a75140"
        )
    },
)
LANL_SYSTEMS = [2, 16]
LANL_CAUSES = ["Hardware", "Software", "Facilities", "Network", "Human Error", "Undetermined"]
LANL_COMPONENTS = ["Memory Dimm", "Node Board", "Power Supply", "Interconnect Interface"]


@dataclass(kw_only=True)
class AzurePdm(OwnLogs):
    """A year of errors, failures and replacements on 100 machines."""

    origin: ClassVar[Origin] = "public"
    credit: ClassVar[str] = (
        "Microsoft's predictive-maintenance sample (CC BY 4.0), itself simulated."
    )

    data_dir: str

    def files(self) -> list[Path]:
        return AZURE.fetch(self.data_dir)

    def source(self) -> Source:
        names = {
            "datetime": "time",
            "machineID": "asset",
            "errorID": "code",
            "failure": "component",
            "comp": "component",
        }
        tables = [pd.read_csv(path).rename(columns=names) for path in self.files()]
        errors, failures, replaced, machines = tables
        # A failed part's replacement is in both files.
        removals = pd.concat(
            [failures.assign(reason="failure"), replaced.assign(reason="scheduled")]
        )
        removals = removals.drop_duplicates(["asset", "time", "component"])
        return {"messages": errors, "removals": removals, "assets": machines}


@dataclass(kw_only=True)
class LanlFailures(OwnLogs):
    """Real interrupts of cluster nodes. Each is a message, and some are a component's failure."""

    origin: ClassVar[Origin] = "public"
    credit: ClassVar[str] = "Los Alamos National Laboratory's failure data, LA-UR-05-7318."

    data_dir: str

    def files(self) -> list[Path]:
        return LANL.fetch(self.data_dir)

    def source(self) -> Source:
        rows = pd.read_csv(self.files()[0], dtype={"nodenum": "Int64"})
        rows = rows[rows["System"].isin(LANL_SYSTEMS)]
        # An interrupt's cause is in the one column of its kind. "Network" is in two of them.
        kind = rows[LANL_CAUSES].notna().idxmax(axis=1)
        cause = rows[LANL_CAUSES].bfill(axis=1).iloc[:, 0]
        node = rows["nodenum"].astype("str").str.zfill(2)
        interrupts = pd.DataFrame(
            {
                "asset": "S" + rows["System"].astype("str") + "-N" + node,
                "time": pd.to_datetime(rows["Prob Started"], format="%m/%d/%Y %H:%M"),
                "code": (kind + ": " + cause).fillna("No cause given"),
                "component": rows["Hardware"],
            }
        )
        failures = interrupts[interrupts["component"].isin(LANL_COMPONENTS)]
        return {
            "messages": interrupts.drop(columns="component"),
            "removals": failures.drop(columns="code"),
        }
