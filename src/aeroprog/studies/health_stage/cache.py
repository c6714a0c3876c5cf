"""A store of computed bytes, keyed by the digest of whatever they were computed from."""

import hashlib
import os
import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass
from multiprocessing import parent_process
from pathlib import Path

from aeroprog.errors import UserError


def workers() -> int:
    """How many cores fill the cache: all, unless this is already one of a sweep's workers."""
    return 1 if parent_process() else -1


def digest(*parts: bytes | str) -> bytes:
    """A key for these parts, in this order."""
    hashed = hashlib.sha256()
    for part in parts:
        hashed.update(hashlib.sha256(part.encode() if isinstance(part, str) else part).digest())
    return hashed.digest()


def code_digest(*patterns: str) -> bytes:
    """A key for the source files that match, so that no result outlives the code that made it."""
    paths = (path for pattern in patterns for path in sorted(Path(__file__).parent.glob(pattern)))
    return digest(*(path.read_bytes() for path in paths))


@dataclass(frozen=True)
class Cache:
    """Safe to share between processes. With no path, it keeps nothing."""

    path: Path | None = None

    @classmethod
    def open(cls, folder: str | None, create: bool) -> "Cache":
        """The cache in `folder`. A model that was copied to another machine finds none there."""
        if folder is None:
            return cls()
        path = Path(folder) / "health_stage.db"
        if create:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.touch()
        return cls(path if os.access(path, os.W_OK) else None)

    def get(self, keys: Iterable[bytes]) -> dict[bytes, bytes]:
        """The entries that exist."""
        with self._database() as database:
            query = "SELECT key, value FROM entries WHERE key = ?"
            return dict(row for key in keys for row in database.execute(query, [key]))

    def put(self, entries: Mapping[bytes, bytes]) -> None:
        with self._database() as database:
            database.executemany("INSERT OR REPLACE INTO entries VALUES (?, ?)", entries.items())

    @contextmanager
    def _database(self) -> Iterator[sqlite3.Connection]:
        try:
            with closing(sqlite3.connect(self.path or ":memory:", timeout=120)) as database:
                database.execute("CREATE TABLE IF NOT EXISTS entries (key PRIMARY KEY, value)")
                with database:
                    database.execute("BEGIN")
                    yield database
        except sqlite3.DatabaseError as error:
            raise UserError(f"The cache {self.path} failed ({error}). Delete it.") from None
