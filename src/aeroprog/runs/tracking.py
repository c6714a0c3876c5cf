"""MLflow: the store, runs whose status is true, and the pyfunc form of a saved model."""

import math
import os
import re
import shutil
import socket
import tempfile
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from importlib.metadata import version
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlparse
from urllib.request import url2pathname

import psutil
from filelock import FileLock
from mlflow import MlflowClient
from mlflow.entities import Metric, Param, RunTag
from mlflow.exceptions import MlflowException

from aeroprog.core.journal import Curve
from aeroprog.core.places import has_store, local_artifacts
from aeroprog.errors import UserError

RUN_FORMAT = "1"  # of the tags, metrics and artifacts of a run


def store_uri(output_dir: Path) -> str:
    return os.environ.get("MLFLOW_TRACKING_URI") or _sqlite(output_dir / "mlflow.db")


def _sqlite(path: Path) -> str:
    return f"sqlite:///{quote(path.resolve().as_posix(), safe='/: ')}"


class Run:
    """An open run. Values go to the store in batches."""

    def __init__(self, client: MlflowClient, run_id: str) -> None:
        self.client, self.id, self.failed = client, run_id, False

    def log(
        self,
        params: Mapping[str, Any] = {},
        metrics: Mapping[str, float] = {},
        tags: Mapping[str, Any] = {},
        curves: Iterable[Curve] = (),
    ) -> None:
        """Metrics that are not finite are left out: MLflow would store them as numbers."""
        now = int(time.time() * 1000)
        points = [(name, value, 0) for name, value in metrics.items()]
        for curve in curves:
            for part, losses in [("train", curve.train), ("validation", curve.validation)]:
                points += [(f"loss/{curve.name}/{part}", x, i) for i, x in enumerate(losses, 1)]
        self.client.log_batch(
            self.id,
            [Metric(_key(k), float(v), now, step) for k, v, step in points if math.isfinite(v)],
            [Param(_key(name), str(value)[:6000]) for name, value in params.items()],
            [RunTag(name, str(value)[:5000]) for name, value in tags.items()],
        )

    def log_folder(self, folder: Path) -> None:
        self.client.log_artifacts(self.id, str(folder))


def _key(name: str) -> str:
    """Spell out the characters that MLflow refuses, so that distinct names stay distinct."""
    refused = r"[^\w\- ./]|(?:^|(?<=/))[./]|/$"
    return re.sub(refused, lambda match: f"_{ord(match[0]):x}_", name)[:250].rstrip("/")


class Store:
    """The runs under `output_dir`, or at MLFLOW_TRACKING_URI. Parallel jobs may share it."""

    def __init__(self, output_dir: Path) -> None:
        self.root, self.uri = output_dir.resolve(), store_uri(output_dir)
        self.root.mkdir(parents=True, exist_ok=True)
        self.lock = FileLock(self.root / ".mlflow.lock")
        with self.lock:
            database = self.root / "mlflow.db"
            if self.uri == _sqlite(database) and not database.exists():
                self._create(database)
            try:
                self.client = MlflowClient(self.uri)
                self.end_abandoned_runs()
            except Exception as error:  # from SQLite, SQLAlchemy, Alembic or a server
                raise UserError(
                    f"The MLflow store for {self.root} does not open "
                    f"({str(error).splitlines()[0]}). Check output_dir and MLFLOW_TRACKING_URI."
                ) from None

    def _create(self, database: Path) -> None:
        """Build it aside, since a kill half way would leave a store that never opens."""
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
            MlflowClient(_sqlite(built := Path(scratch) / "mlflow.db")).search_experiments()
            Path(shutil.copy(built, database.with_suffix(".new"))).replace(database)

    def _experiment(self, name: str) -> str:
        with self.lock:
            found = self.client.get_experiment_by_name(name)
            if found is None:
                served = self.uri.startswith("http")
                place = None if served else (self.root / "artifacts").as_uri()
                # Without this tag, the UI opens on its pages for language models.
                kind = {"mlflow.experimentKind": "custom_model_development"}
                return self.client.create_experiment(name, place, kind)
            if found.lifecycle_stage == "deleted":  # its name cannot be used again
                self.client.restore_experiment(found.experiment_id)
            return found.experiment_id

    @contextmanager
    def run(self, experiment: str, name: str, parent: str | None = None) -> Iterator[Run]:
        """A run that is FINISHED only if the block ends normally."""
        tags = {"aeroprog.format": RUN_FORMAT, "aeroprog.process": _process(os.getpid())}
        tags |= {"mlflow.source.name": "aeroprog", "mlflow.source.type": "LOCAL"}
        tags |= {"mlflow.parentRunId": parent} if parent else {}
        created = self.client.create_run(self._experiment(experiment), None, tags, name[:250])
        run = Run(self.client, created.info.run_id)
        try:
            yield run
        except BaseException as error:
            # If even this fails, as on a full disk, the next start ends the run.
            with suppress(Exception):
                status = "FAILED" if isinstance(error, Exception) else "KILLED"
                self.client.set_terminated(run.id, status)
                run.log(tags={"error": str(error) or type(error).__name__})
            raise
        self.client.set_terminated(run.id, "FAILED" if run.failed else "FINISHED")

    @contextmanager
    def staging(self) -> Iterator[Path]:
        """A folder in which to gather a run's artifacts, on the same disk as the store."""
        with tempfile.TemporaryDirectory(prefix=".staging-", dir=self.root) as folder:
            yield Path(folder)

    def _search(self, condition: str) -> Iterator[Any]:
        experiments = [experiment.experiment_id for experiment in self.client.search_experiments()]
        page = self.client.search_runs(experiments, condition)
        yield from page
        while page.token:
            yield from (
                page := self.client.search_runs(experiments, condition, page_token=page.token)
            )

    def end_abandoned_runs(self) -> None:
        """Mark as KILLED the running runs whose process on this machine is gone."""
        for run in list(self._search("attributes.status = 'RUNNING'")):
            owner = run.data.tags.get("aeroprog.process", "")
            host, _, rest = owner.partition(" ")
            if host == socket.gethostname() and _process(int(rest.split()[0])) != owner:
                self.client.set_terminated(run.info.run_id, "KILLED")

    def finished(self, key: str) -> tuple[str, dict[str, float]] | None:
        """The id and metrics of the latest finished run with this key, if its files are there."""
        for run in self._search(
            f"attributes.status = 'FINISHED' AND tags.`aeroprog.key` = '{key}'"
        ):
            if (self.folder(run.info.run_id) / "summary.json").exists():
                return run.info.run_id, run.data.metrics
        return None

    def metrics(self, run_id: str) -> dict[str, float]:
        return self.client.get_run(run_id).data.metrics

    def folder(self, run_id: str) -> Path:
        """A run's artifacts on this machine, fetched from the server if they are there."""
        address = urlparse(self.client.get_run(run_id).info.artifact_uri)
        if address.scheme in ("", "file"):
            # Looking here first lets a moved output_dir keep working.
            here = local_artifacts(self.root, run_id)
            return here if here.exists() else Path(url2pathname(address.path))
        if not (copy := self.root / "fetched" / run_id).exists():
            copy.parent.mkdir(exist_ok=True)
            partial = tempfile.mkdtemp(dir=copy.parent)
            self.client.download_artifacts(run_id, "", partial)
            Path(partial).replace(copy)
        return copy


def _process(pid: int) -> str:
    """Names a live process. Its start time tells it from a later one with the same id."""
    try:
        process = psutil.Process(pid)
        if process.status() == psutil.STATUS_ZOMBIE:
            return ""
        return f"{socket.gethostname()} {pid} {process.create_time() - psutil.boot_time():.0f}"
    except psutil.Error:
        return ""


def find_model(run_id: str, output_dir: Path) -> Path:
    """The folder of a finished run's saved model."""
    missing = UserError(
        f"'{run_id}' is neither a model folder nor a run in {output_dir}. Check the id, and that "
        "--output-dir is the output_dir of the training run."
    )
    if not has_store(output_dir):
        raise missing
    try:
        folder = Store(output_dir).folder(run_id) / "model"
    except MlflowException:
        raise missing from None
    if not folder.exists():
        raise UserError(f"Run {run_id} has no model: it is a sweep or a trial, or did not finish.")
    return folder


def add_pyfunc(folder: Path) -> None:
    """Make a saved model's folder one that `mlflow.pyfunc.load_model` opens."""
    from mlflow.models import Model

    requirement = f"aeroprog=={version('aeroprog')}"
    (folder / "requirements.txt").write_text(requirement + "\n", encoding="utf-8")
    flavour = {"loader_module": "aeroprog.predictor", "data": "."}
    Model().add_flavor("python_function", **flavour).save(folder / "MLmodel")
