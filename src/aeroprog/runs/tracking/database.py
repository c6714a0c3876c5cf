"""The store's database: its address, its creation, and the artifact paths that MLflow fixes.

MLflow records absolute paths, and has no call that changes them. So these go through SQL.
"""

import shutil
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path
from urllib.parse import quote, urlparse
from urllib.request import url2pathname

import sqlalchemy
from mlflow import MlflowClient
from sqlalchemy import text
from sqlalchemy.pool import NullPool

from aeroprog.core.places import local_artifacts
from aeroprog.errors import UserError

# Each table and column that holds a path below a run's artifacts.
_PATHS = [
    ("logged_models", "artifact_location"),
    ("model_versions", "source"),
    ("model_versions", "storage_location"),
]


def sqlite_uri(path: Path) -> str:
    """The address of a file. SQLAlchemy 2.1 decodes percent signs in it, and 2.0 does not."""
    wanted = path.resolve().as_posix()
    for spelling in (wanted, quote(wanted, safe="/: ")):
        uri = f"sqlite:///{spelling}"
        if sqlalchemy.make_url(uri).database == wanted:
            return uri
    raise UserError(f"SQLAlchemy cannot open a store in {path.parent}. Leave ? out of output_dir.")


def local_path(address: str) -> Path | None:
    """The path that an artifact address names, unless it is on a server."""
    parts = urlparse(address)
    return Path(url2pathname(parts.path)) if parts.scheme in ("", "file") else None


def create(path: Path) -> None:
    """Build a store aside, since a kill half way would leave one that never opens."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        built = Path(scratch) / "mlflow.db"
        MlflowClient(sqlite_uri(built)).search_experiments()
        _put(built, path)


def adopt_split_store(path: Path) -> None:
    """Under SQLAlchemy 2.0, format 1 kept the runs of Müller/out in M%C3%BCller/out/mlflow.db."""
    sibling = Path(quote(path.as_posix(), safe="/: "))
    if sibling != path and sibling.is_file() and not _has_runs(path):
        _put(sibling, path)


def _put(source: Path, path: Path) -> None:
    Path(shutil.copy(source, path.with_suffix(".new"))).replace(path)


def _has_runs(path: Path) -> bool:
    with closing(sqlite3.connect(path)) as connection:
        return connection.execute("SELECT 1 FROM runs LIMIT 1").fetchone() is not None


class Database:
    """A store that this process reaches directly, and not through a server."""

    def __init__(self, uri: str, root: Path) -> None:
        self.root = root
        self.is_own = uri == sqlite_uri(root / "mlflow.db")
        patience = {"timeout": 60} if uri.startswith("sqlite") else {}
        if uri.startswith(("postgresql", "mysql")):
            patience = {"connect_timeout": 10}
        self.engine = sqlalchemy.create_engine(uri, poolclass=NullPool, connect_args=patience)

    def check(self) -> None:
        """Fail at once if the database is down. MLflow would retry for minutes."""
        self.engine.connect().close()

    def keep_run_here(self, run_id: str) -> None:
        """Send a new run's files to this `output_dir`, wherever its experiment was started."""
        self._execute(
            "UPDATE runs SET artifact_uri = :address WHERE run_uuid = :id",
            address=local_artifacts(self.root, run_id).as_uri(),
            id=run_id,
        )

    def point_model_at(self, model_id: str, folder: Path) -> None:
        self._execute(
            "UPDATE logged_models SET artifact_location = :address WHERE model_id = :id",
            address=folder.as_uri(),
            id=model_id,
        )

    def follow_move(self) -> None:
        """After `output_dir` was moved or copied, point the store at the files that came along."""
        here = (self.root / "artifacts").as_uri()
        with self.engine.begin() as connection:
            for run_id, old in connection.execute(text(_ELSEWHERE), {"here": f"{here}/"}).all():
                if self._came_along(run_id, old):
                    self._repoint(connection, run_id, old)
            if self.is_own:
                for number, old in connection.execute(text(_EXPERIMENTS)).all():
                    if old != here and old.startswith("file:") and old.endswith("/artifacts"):
                        connection.execute(text(_MOVE_EXPERIMENT), {"new": here, "id": number})

    def _came_along(self, run_id: str, old: str) -> bool:
        """A shared database keeps pointing at the original of a copied folder."""
        original = local_path(old)
        if original is None or not local_artifacts(self.root, run_id).is_dir():
            return False
        return self.is_own or not original.exists()

    def _repoint(self, connection: sqlalchemy.Connection, run_id: str, old: str) -> None:
        values = {"old": old, "new": local_artifacts(self.root, run_id).as_uri(), "id": run_id}
        connection.execute(text("UPDATE runs SET artifact_uri = :new WHERE run_uuid = :id"), values)
        for table, column in _PATHS:
            owner = "source_run_id" if table == "logged_models" else "run_id"
            update = f"UPDATE {table} SET {column} = REPLACE({column}, :old, :new)"
            connection.execute(text(f"{update} WHERE {owner} = :id OR {owner} = ''"), values)

    def _execute(self, statement: str, **values: str) -> None:
        with self.engine.begin() as connection:
            connection.execute(text(statement), values)


_ELSEWHERE = (
    "SELECT run_uuid, artifact_uri FROM runs WHERE REPLACE(artifact_uri, :here, '') = artifact_uri"
)
_EXPERIMENTS = "SELECT experiment_id, artifact_location FROM experiments"
_MOVE_EXPERIMENT = "UPDATE experiments SET artifact_location = :new WHERE experiment_id = :id"
