"""Where things are kept under `output_dir`."""

import os
from pathlib import Path

from aeroprog.core.job import Settings


def cache_dir(settings: Settings) -> str:
    return str(Path(settings["output_dir"]) / "cache")


def has_store(output_dir: Path) -> bool:
    return "MLFLOW_TRACKING_URI" in os.environ or (output_dir / "mlflow.db").exists()


def local_artifacts(output_dir: Path, run_id: str) -> Path:
    """Where a run's files are, unless a server holds them."""
    return output_dir / "artifacts" / run_id / "artifacts"
