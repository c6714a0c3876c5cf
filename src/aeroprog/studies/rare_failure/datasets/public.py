"""Public data: Microsoft's predictive-maintenance sample."""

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


@dataclass(kw_only=True)
class AzurePdm(OwnLogs):
    origin: ClassVar[Origin] = "public"
    credit: ClassVar[str] = (
        "Microsoft's predictive-maintenance sample (CC BY 4.0), itself simulated."
    )

    data_dir: str

    def files(self) -> list[Path]:
        return AZURE.fetch(self.data_dir)

    def source(self) -> Source:
        names = {"datetime": "time", "machineID": "asset", "errorID": "code"}
        names |= {"failure": "component", "comp": "component"}
        errors, failures, replaced, machines = (
            pd.read_csv(f).rename(columns=names) for f in self.files()
        )
        # A failed part's replacement is in both files.
        removals = pd.concat(
            [failures.assign(reason="failure"), replaced.assign(reason="scheduled")]
        )
        removals = removals.drop_duplicates(["asset", "time", "component"])
        return {"messages": errors, "removals": removals, "assets": machines}
