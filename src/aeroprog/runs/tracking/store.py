"""The runs under `output_dir`, or at MLFLOW_TRACKING_URI. Parallel jobs may share a store."""

import os
import tempfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any

from filelock import FileLock
from mlflow import MlflowClient
from mlflow.exceptions import MlflowException
from mlflow.utils.credentials import get_default_host_creds
from mlflow.utils.rest_utils import http_request

from aeroprog.core.places import local_artifacts
from aeroprog.errors import UserError
from aeroprog.runs import provenance
from aeroprog.runs.tracking import database, pyfunc_files
from aeroprog.runs.tracking.run import Run

RUN_FORMAT = 2  # of the tags, metrics and artifacts of a run
SERVER_SECONDS = 8  # to answer, on each of two attempts
_DATABASES = ("sqlite", "postgresql", "mysql", "mssql")


def store_uri(output_dir: Path) -> str:
    return os.environ.get("MLFLOW_TRACKING_URI") or database.sqlite_uri(output_dir / "mlflow.db")


class Store:
    def __init__(self, output_dir: Path) -> None:
        self.root = output_dir.expanduser().resolve()
        self.uri = store_uri(self.root)
        self.root.mkdir(parents=True, exist_ok=True)
        self.database: database.Database | None = None
        # Without it, processes that start together all create the store, and crash.
        self.lock = FileLock(self.root / ".mlflow.lock")
        with self.lock:
            try:
                self._open()
            except UserError:
                raise
            except Exception as error:  # from SQLite, SQLAlchemy, Alembic or a server
                cause = str(error).strip().partition("\n")[0][:200]
                raise UserError(
                    f"The MLflow store for {self.root} does not open ({cause}). "
                    "Check output_dir and MLFLOW_TRACKING_URI."
                ) from None

    @property
    def is_served(self) -> bool:
        return self.uri.startswith("http")

    def _open(self) -> None:
        if self.is_served:
            self._check_server()
        elif self.uri.startswith(_DATABASES):
            self.database = database.Database(self.uri, self.root)
            if self.database.is_own:
                path = self.root / "mlflow.db"
                if not path.exists():
                    database.create(path)
                database.adopt_split_store(path)
            elif not self.uri.startswith("sqlite"):
                self.database.check()
        self.client = MlflowClient(self.uri, os.environ.get("MLFLOW_REGISTRY_URI") or self.uri)
        if self.database:
            self.database.follow_move()
        pyfunc_files.upgrade_format_1(self.root)
        self.end_abandoned_runs()

    def _check_server(self) -> None:
        """MLflow's own calls would retry in silence for minutes."""
        try:
            credentials = get_default_host_creds(self.uri)
            http_request(credentials, "/health", "GET", max_retries=1, timeout=SERVER_SECONDS)
        except MlflowException:
            raise UserError(
                f"The MLflow server at {self.uri.rpartition('@')[2]} does not answer. "
                "Start it, or unset MLFLOW_TRACKING_URI to keep the runs in output_dir."
            ) from None

    def experiment_name(self, chosen: str | None, default: str) -> str:
        """The `mlflow.experiment` setting, else what MLflow's own variables say, else `default`."""
        name = chosen or os.environ.get("MLFLOW_EXPERIMENT_NAME")
        number = os.environ.get("MLFLOW_EXPERIMENT_ID")
        if name or not number:
            return name or default
        try:
            return self.client.get_experiment(number).name
        except MlflowException:
            raise UserError(f"MLFLOW_EXPERIMENT_ID={number} names no experiment.") from None

    def experiment_id(self, name: str) -> str:
        with self.lock:
            found = self.client.get_experiment_by_name(name)
            if found is None:
                place = None if self.is_served else (self.root / "artifacts").as_uri()
                kind = {"mlflow.experimentKind": "custom_model_development"}
                return self.client.create_experiment(name, place, kind)
            if found.lifecycle_stage == "deleted":  # its name cannot be used again
                self.client.restore_experiment(found.experiment_id)
            return found.experiment_id

    @contextmanager
    def run(
        self, experiment: str, name: str, parent: str | None = None, tags: Mapping[str, str] = {}
    ) -> Iterator[Run]:
        """A new run, which is FINISHED only if the block ends normally."""
        tags = {"aeroprog.format": str(RUN_FORMAT), **provenance.tags(), **tags}
        if parent:
            tags["mlflow.parentRunId"] = parent
        info = self.client.create_run(self.experiment_id(experiment), None, tags, name[:250]).info
        place = database.local_path(info.artifact_uri)
        if self.database and place and place != local_artifacts(self.root, info.run_id):
            self.database.keep_run_here(info.run_id)
        with self._ended_truly(Run(self.client, info.run_id, info.experiment_id)) as run:
            yield run

    @contextmanager
    def reopened(self, earlier: Any) -> Iterator[Run]:
        """An earlier run, RUNNING again."""
        run = Run(self.client, earlier.info.run_id, earlier.info.experiment_id)
        run.log(tags={provenance.PROCESS: provenance.tags()[provenance.PROCESS]})
        if "error" in earlier.data.tags:
            self.client.delete_tag(run.id, "error")
        self.client.update_run(run.id, "RUNNING")
        with self._ended_truly(run):
            yield run

    @contextmanager
    def _ended_truly(self, run: Run) -> Iterator[Run]:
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

    def search(self, condition: str = "", experiment: str | None = None) -> Iterator[Any]:
        """The runs that meet a condition, latest first: in one experiment, or in all."""
        if experiment is None:
            experiments = list(_all_pages(self.client.search_experiments))
        else:
            experiments = list(filter(None, [self.client.get_experiment_by_name(experiment)]))
        numbers = [found.experiment_id for found in experiments]
        yield from _all_pages(partial(self.client.search_runs, numbers, condition))

    def end_abandoned_runs(self) -> None:
        """Mark as KILLED the running runs whose process on this machine is gone."""
        for run in list(self.search("attributes.status = 'RUNNING'")):
            if provenance.has_ended(run.data.tags.get(provenance.PROCESS, "")):
                self.client.set_terminated(run.info.run_id, "KILLED")

    def finished(self, key: str, experiment: str) -> Any:
        """The latest finished run with this key whose files are there, or None."""
        condition = f"attributes.status = 'FINISHED' AND tags.`aeroprog.key` = '{key}'"
        for run in self.search(condition, experiment):
            if (self.folder(run.info.run_id) / "summary.json").exists():
                return run
        return None

    def get(self, run_id: str) -> Any:
        try:
            return self.client.get_run(run_id)
        except MlflowException:
            raise UserError(
                f"There is no run '{run_id}' in {self.root}. Check the id, and that --output-dir "
                "is the output_dir of the training run."
            ) from None

    def metrics(self, run_id: str) -> dict[str, float]:
        return self.get(run_id).data.metrics

    def folder(self, run_id: str) -> Path:
        """A run's artifacts on this machine, fetched from the server if they are there."""
        info = self.get(run_id).info
        place = database.local_path(info.artifact_uri)
        if place:
            here = local_artifacts(self.root, run_id)
            return here if here.exists() else place
        # A sweep's run can be opened again, so a copy is of one ending.
        return self.fetched(
            f"{run_id}-{info.end_time}", partial(self.client.download_artifacts, run_id, "")
        )

    def fetched(self, name: str, download: Callable[[str], Any]) -> Path:
        """A folder that `download` fills the first time that it is asked for."""
        copy = self.root / "fetched" / name
        if not copy.exists():
            copy.parent.mkdir(exist_ok=True)
            partial_copy = tempfile.mkdtemp(dir=copy.parent)
            download(partial_copy)
            Path(partial_copy).replace(copy)
        return copy


def _all_pages(search: Callable[..., Any]) -> Iterator[Any]:
    page = search()
    yield from page
    while page.token:
        page = search(page_token=page.token)
        yield from page
