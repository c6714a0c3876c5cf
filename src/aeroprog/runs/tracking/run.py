"""An open run, and what is logged to it."""

import json
import math
import re
import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from mlflow import MlflowClient
from mlflow.entities import Dataset, DatasetInput, InputTag, Metric, Param, RunTag

# Each call to the store costs milliseconds, so epochs that are quicker than this go in batches.
LIVE_SECONDS = 0.5


class Run:
    def __init__(self, client: MlflowClient, run_id: str, experiment_id: str) -> None:
        self.client = client
        self.id = run_id
        self.experiment_id = experiment_id
        self.failed = False  # set to end as FAILED without an exception
        self._waiting: list[Metric] = []
        self._sent_at = 0.0

    def log(
        self,
        params: Mapping[str, Any] = {},
        metrics: Mapping[str, float] = {},
        tags: Mapping[str, Any] = {},
    ) -> None:
        """Log these, and any epochs that are waiting."""
        self.client.log_batch(
            self.id,
            [*self._waiting, *points(metrics)],
            [Param(metric_key(name), str(value)[:6000]) for name, value in params.items()],
            [RunTag(metric_key(name), str(value)[:5000]) for name, value in tags.items()],
        )
        self._waiting = []

    def log_epoch(self, epoch: int, metrics: Mapping[str, float]) -> None:
        self._waiting += points(metrics, epoch)
        if time.monotonic() - self._sent_at >= LIVE_SECONDS:
            self.log()
            self._sent_at = time.monotonic()

    def log_data(self, name: str, fingerprint: str, origin: str, path: str | None) -> None:
        """Record the data set as the run's input."""
        source = {"uri": path} if path else {"tags": {"origin": origin}}
        dataset = Dataset(name, fingerprint, "local" if path else "code", json.dumps(source))
        context = InputTag("mlflow.data.context", "training")
        self.client.log_inputs(self.id, [DatasetInput(dataset, [context])])

    def log_folder(self, folder: Path) -> None:
        self.client.log_artifacts(self.id, str(folder))


def points(
    metrics: Mapping[str, float], step: int = 0, model_id: str | None = None
) -> list[Metric]:
    """Values that are not finite are left out: MLflow would store them as numbers."""
    now = int(time.time() * 1000)
    return [
        Metric(metric_key(name), float(value), now, step, model_id=model_id)
        for name, value in metrics.items()
        if math.isfinite(value)
    ]


def metric_key(name: str) -> str:
    """Spell out the characters that MLflow refuses, so that distinct names stay distinct."""
    refused = r"[^\w\- ./]|(?:^|(?<=/))[./]|/$"
    return re.sub(refused, lambda match: f"_{ord(match[0]):x}_", name)[:250].rstrip("/")
