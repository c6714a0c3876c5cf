"""Public data: the Titan GPU records, and two benchmarks of survival analysis."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import ClassVar

import numpy as np
import pandas as pd

from aeroprog.core.dataset import Dataset, Origin, Records
from aeroprog.studies.part_removal.datasets.own import OwnParts
from aeroprog.tables.downloads import Download
from aeroprog.tables.layout import Layout, Source
from aeroprog.tables.reader import Reader

_HOST = "https://raw.githubusercontent.com/"
TITAN = Download(
    "titan_gpu",
    _HOST + "olcf/TitanGPULife/f3303559ff63d341eb913ac530267b412d30ed7e/data/",
    {
        "gc_full.csv": "a1f29b9b9b67c1e8ef2370cbaf783e4eeb7ba9ccadc5511ca7056d8feeeefed8",
        "gc_summary_loc.csv": "07ece0f04e2bf20eb7c9e7eba05f6cd772ea89da08af5761be403635d3490ada",
    },
)
SYNTHETIC = Download(
    "survival_benchmarks",
    _HOST + "chl8856/DeepHit/118dbae0de2e211639ec76e4b965cb35b39c8f05/sample%20data/SYNTHETIC/",
    {"synthetic_comprisk.csv": "717113ef543ded91b4e6a73c71b75b2c33c1129450a0dc172a8e86d1b24689b9"},
)
METABRIC = Download(
    "survival_benchmarks",
    _HOST + "jaredleekatzman/DeepSurv/41eed003e5b892c81e7855e400861fa7a2d9da4f/"
    "experiments/data/metabric/",
    {
        "metabric_IHC4_clinical_train_test.h5": (
            "e959131973c906c7e8b1e662c81160914768156a6da145a9bfed9b9ee8bf3e72"
        )
    },
)
_LOCATION = r"(?P<asset>c\d+-\d+)c(?P<cage>\d)s(?P<slot>\d)n(?P<node>\d)"
_SUBJECTS = {
    "subjects": Layout(
        {"duration": "number", "cause": "text"}, may_be_blank=("cause",), others="number"
    )
}


@dataclass(kw_only=True)
class TitanGpu(OwnParts):
    """A batch stands for a part number, and a cabinet for an aircraft."""

    origin: ClassVar[Origin] = "public"
    credit: ClassVar[str] = (
        "GPU records of the Titan supercomputer: Oak Ridge National Laboratory; Ostrouchov et "
        "al., SC20."
    )

    covariates: list[str] = field(default_factory=lambda: ["cage", "slot", "node"])
    data_dir: str

    def files(self) -> list[Path]:
        return TITAN.fetch(self.data_dir)

    def source(self) -> Source:
        return {"installations": self._installations()[0]}

    def load(self) -> Records:
        installations, note = self._installations()
        records = self.read_whole({"installations": installations})
        records.findings.notes.append(note)
        return records

    def _installations(self) -> tuple[pd.DataFrame, str]:
        periods_file, summary_file = self.files()
        rows = pd.read_csv(periods_file, dtype={"SN": "str"}, parse_dates=["insert", "remove"])
        # Only the batch is read from the summary, whose totals are end-of-study values.
        batch = pd.read_csv(summary_file, dtype={"SN": "str"}, index_col="SN")["batch"]
        return titan_installations(rows, batch)


@dataclass(kw_only=True)
class Benchmark(Dataset):
    """`subjects`: a duration, a cause (empty if censored) and numeric features. It has no dates."""

    origin: ClassVar[Origin] = "public"
    download: ClassVar[Download]

    data_dir: str

    def files(self) -> list[Path]:
        return self.download.fetch(self.data_dir)

    def read(self, source: Source) -> Records:
        reader = Reader(source, _SUBJECTS, self)
        subjects = reader.table("subjects").fillna({"cause": ""})
        return Records(tables={"subjects": subjects}, findings=reader.findings)


@dataclass(kw_only=True)
class Synthetic(Benchmark):
    download: ClassVar[Download] = SYNTHETIC
    credit: ClassVar[str] = (
        "Simulated by the authors of DeepHit: Lee, Zame, Yoon and van der Schaar, AAAI 2018."
    )

    def source(self) -> Source:
        rows = pd.read_csv(self.files()[0])
        cause = rows["label"].map({0: "", 1: "cause_1", 2: "cause_2"})
        # Times are rounded down to whole numbers, and many are 0: take each step's middle.
        return {
            "subjects": rows.filter(like="feature").assign(duration=rows["time"] + 0.5, cause=cause)
        }


@dataclass(kw_only=True)
class Metabric(Benchmark):
    download: ClassVar[Download] = METABRIC
    credit: ClassVar[str] = (
        "The METABRIC breast-cancer cohort, as prepared in the DeepSurv repository."
    )

    def source(self) -> Source:
        import h5py

        with h5py.File(self.files()[0]) as file:
            columns = {
                name: np.concatenate([file["train"][name], file["test"][name]]) for name in "xte"
            }
        subjects = pd.DataFrame(columns["x"]).add_prefix("feature")
        subjects["duration"] = columns["t"]  # months
        subjects["cause"] = np.where(columns["e"], "death", "")
        return {"subjects": subjects}


def titan_installations(rows: pd.DataFrame, batch: pd.Series) -> tuple[pd.DataFrame, str]:
    """The records in the `installations` layout, and a note on the rows without an insert date.

    Those rows are failures after which the GPU stayed in place for a while. Dropping them would
    hide failures, and counting each as a removal would count one fault dozens of times.
    """
    undated = rows["insert"].isna()
    periods = rows[~undated]
    errors = rows[undated]
    inside = periods.reset_index().merge(errors, on=["SN", "location"], suffixes=("", "_error"))
    inside = inside[inside["remove_error"].between(inside["insert"], inside["remove"])]
    first = inside.sort_values(["remove_error", "event_error"]).groupby("index").first()
    removed = first["remove_error"].reindex(periods.index).fillna(periods["remove"])
    failure = first["event_error"].reindex(periods.index).fillna(periods["event"])
    in_service = (removed == rows["remove"].max()) & failure.isna()
    installations = (
        periods["location"]
        .str.extract(_LOCATION)
        .assign(
            part_number=periods["SN"].map(batch),
            serial=periods["SN"],
            installed=periods["insert"],
            removed=removed.mask(in_service),
            reason=failure.fillna("swap").mask(in_service),
        )
    )
    note = (
        f"{len(errors):,} failures have no insert date. {len(inside):,} of them fall within "
        f"{len(first):,} installations, which end at their first failure. The rest match none, "
        "and are left out."
    )
    return installations, note
