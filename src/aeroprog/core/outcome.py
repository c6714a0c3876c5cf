"""What became of a job."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from aeroprog.core.job import Job
from aeroprog.core.journal import Curve

if TYPE_CHECKING:
    import pandas as pd


@dataclass(kw_only=True)
class Outcome:
    """A job's result. `folder` holds its artifacts."""

    job: Job = field(repr=False)
    run_id: str = ""
    metrics: dict[str, float] = field(default_factory=dict, repr=False)
    folder: Path = Path()
    error: str | None = None
    skipped: bool = False  # an earlier run had the same config, data and code

    @property
    def report(self) -> Path:
        return self.folder / "report.html"

    @property
    def validation_score(self) -> float:
        """The study's deciding metric on validation data; NaN if the job failed."""
        return self.metrics.get("validation/score", float("nan"))

    def predictions(self) -> "pd.DataFrame":
        """The test predictions."""
        import pandas as pd

        return pd.read_parquet(self.folder / "predictions.parquet")

    def summary(self) -> dict[str, Any]:
        """The headline metrics' names and direction, the notes and the loss curves."""
        return json.loads((self.folder / "summary.json").read_text(encoding="utf-8"))

    def metric_names(self) -> set[str]:
        """What the job measures, even where the value came out as NaN and was not logged."""
        return {*self.metrics, *self.summary().get("metrics", ())}

    def curves(self) -> list[Curve]:
        return [Curve(**curve) for curve in self.summary()["curves"]]
