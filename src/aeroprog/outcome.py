"""A job as planned, and what became of it."""

import hashlib
import json
import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from aeroprog.journal import Curve

if TYPE_CHECKING:
    import pandas as pd

Settings = dict[str, Any]
PLACES = ("output_dir", "data_dir", "force")  # settings that cannot change a result


def flatten(settings: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    """Nested settings under dotted keys."""
    flat: dict[str, Any] = {}
    for name, value in settings.items():
        nested = isinstance(value, Mapping)
        flat |= flatten(value, f"{prefix}{name}.") if nested else {f"{prefix}{name}": value}
    return flat


def digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]


def cache_dir(settings: Settings) -> str:
    return str(Path(settings["output_dir"]) / "cache")


def has_store(output_dir: Path) -> bool:
    return "MLFLOW_TRACKING_URI" in os.environ or (output_dir / "mlflow.db").exists()


def local_artifacts(output_dir: Path, run_id: str) -> Path:
    """Where a run's files are, unless a server holds them."""
    return output_dir / "artifacts" / run_id / "artifacts"


@dataclass(kw_only=True)
class Job:
    """One resolved configuration. It holds only the groups that its model reads."""

    overrides: list[str]
    study: str
    study_target: str
    choices: dict[str, str]  # the option of each group
    settings: Settings
    baselines: dict[str, Settings] = field(default_factory=dict)  # each model's own settings
    candidates: dict[str, Settings] = field(default_factory=dict)  # for model=auto
    trial: bool = False  # stop at the validation score, and never look at test data
    name: str = ""

    @property
    def params(self) -> dict[str, Any]:
        """Everything that decides the result, as MLflow's parameters."""
        kept = {name: value for name, value in self.settings.items() if name not in PLACES}
        return flatten(kept) | self.choices

    @property
    def identity(self) -> str:
        """Equal for jobs that would do the same on the same data and code."""
        others = {**self.baselines, **self.candidates}
        inner = {
            name: {k: v for k, v in s.items() if k not in PLACES} for name, s in others.items()
        }
        return digest([self.params, inner, self.trial])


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

    def curves(self) -> list[Curve]:
        return [Curve(**curve) for curve in self.summary()["curves"]]


def key_of(override: str) -> str:
    return override.partition("=")[0].lstrip("+~")
