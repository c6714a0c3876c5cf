"""A trained model, applied to new records."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import pandas as pd
from threadpoolctl import threadpool_limits

from aeroprog.core.dataset import Dataset, Origin
from aeroprog.core.study import Forecast, Study
from aeroprog.errors import UserError, listing, unknown
from aeroprog.reporting import plots
from aeroprog.reporting.page import write_page
from aeroprog.reporting.sections import findings_section, origin_banner
from aeroprog.saving.index import INDEX
from aeroprog.saving.reader import load
from aeroprog.settings import check
from aeroprog.tables.dates import read_moment
from aeroprog.tables.findings import Findings
from aeroprog.tables.layout import Source
from aeroprog.tables.writing import write_csv

Input = str | Path | Mapping[str, pd.DataFrame]


@dataclass(kw_only=True)
class Predictor:
    """What a run saves: how to read, what was learned, and where it came from."""

    study: Study
    dataset: Dataset
    fitted: Any
    run_id: str
    description: str
    origin: Origin

    @classmethod
    def open(cls, folder: Path) -> "Predictor":
        """Load a model's folder, or the one in a run's artifacts."""
        for place in (folder, folder / "model"):
            if (place / INDEX).is_file():
                return load(place)
        raise UserError(f"{folder} is not a saved model: it has no {INDEX}.")

    def predict(
        self,
        data: Input,
        as_of: Any = None,
        table: str | None = None,
        **dataset: Any,
    ) -> pd.DataFrame:
        """The answer for a folder of tables, or for frames by table name.

        `as_of` reruns a past day. `table` picks another of the output tables. Keywords, such as
        `dayfirst=True`, replace the dataset settings of the training run.
        """
        forecast, _ = self._forecast(data, as_of, dataset)
        if table is None:
            return forecast.frame()
        names = []
        for name, frame in forecast.tables():
            if name == table:
                return frame
            names.append(name)
        raise unknown("output table", table, names)

    def write(
        self, data: Input, out: str | Path, as_of: Any = None, **dataset: Any
    ) -> tuple[list[Path], Findings]:
        """Write the CSV files and the page to the folder `out`. The page is the last path."""
        out = Path(out)
        if isinstance(data, str | Path) and out.resolve() == Path(data).resolve():
            raise UserError(f"--out {out} is the folder of the input files. Choose another.")
        forecast, findings = self._forecast(data, as_of, dataset)
        out.mkdir(parents=True, exist_ok=True)
        paths = [write_csv(frame, out, name) for name, frame in forecast.tables()]
        (out / "rejected_rows.csv").unlink(missing_ok=True)  # an earlier answer's
        if len(findings.rejected):
            paths.append(write_csv(findings.rejected, out, "rejected_rows"))
        banners = [
            f"{self.description}, run {self.run_id}. Trained on {origin_banner(self.origin)}"
        ]
        with plots.style():
            sections = [*forecast.sections(), findings_section(findings)]
            write_page(page := out / "index.html", forecast.title, banners, sections)
        return [*paths, page], findings

    def _forecast(
        self, data: Input, as_of: Any, changes: Mapping[str, Any]
    ) -> tuple[Forecast, Findings]:
        if leak := self.study.leak():
            raise UserError(
                f"This model was trained under protocol=paper, which leaks: {leak} "
                "Train it again with protocol=forecast."
            )
        source: Source = Path(data).expanduser() if isinstance(data, str | Path) else data
        if isinstance(source, Path) and not source.is_dir():
            raise UserError(f"{source} is not a folder. Give the folder that holds your tables.")
        for name in changes.keys() - self.dataset.adjustable:
            raise UserError(
                f"predict cannot change dataset.{name}. Train again to change a setting other "
                f"than: {listing(sorted(self.dataset.adjustable), 30)}."
            )
        settings = asdict(self.dataset) | dict.fromkeys(self.dataset.training_only)
        dataset = check(type(self.dataset), _merged(settings, changes), "dataset")
        moment = read_moment(as_of, "--as-of", dataset, day_end=True)
        records = dataset.read_whole(source)
        with threadpool_limits(1):  # as in training
            return self.study.forecast(self.fitted, records, moment), records.findings


def _merged(old: Mapping[str, Any], new: Mapping[str, Any]) -> dict[str, Any]:
    nested = {k for k in new if isinstance(old.get(k), dict) and isinstance(new[k], Mapping)}
    return {**old, **new, **{k: _merged(old[k], new[k]) for k in nested}}


@dataclass
class _Pyfunc:
    predictor: Predictor

    def predict(self, data: Input | Mapping[str, Any]) -> pd.DataFrame:
        """Takes a folder, or a mapping of frames (or "folder") and any options, such as "as_of"."""
        if isinstance(data, str | Path):
            return self.predictor.predict(data)
        frames = {name: value for name, value in data.items() if isinstance(value, pd.DataFrame)}
        options: dict[str, Any] = {name: data[name] for name in data.keys() - frames.keys()}
        return self.predictor.predict(options.pop("folder", frames), **options)


def _load_pyfunc(path: str) -> _Pyfunc:
    """What `mlflow.pyfunc.load_model` calls."""
    return _Pyfunc(Predictor.open(Path(path)))
