"""A store of computed bytes, keyed by the digest of whatever they were computed from."""

import hashlib
import os
import sqlite3
import threading
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from multiprocessing import parent_process
from pathlib import Path

from aeroprog.errors import UserError


def cache_key(*parts: bytes | str) -> bytes:
    """A key for these parts, in this order."""
    hashed = hashlib.sha256()
    for part in parts:
        hashed.update(hashlib.sha256(part.encode() if isinstance(part, str) else part).digest())
    return hashed.digest()


def code_key(module: str, *patterns: str) -> bytes:
    """A key for source files beside `module`, so that no result outlives the code that made it."""
    paths = (path for pattern in patterns for path in sorted(Path(module).parent.glob(pattern)))
    return cache_key(*(path.read_bytes() for path in paths))


@dataclass(frozen=True)
class Cache:
    """Safe to share between processes. With no path, it keeps nothing."""

    path: Path | None = None

    @classmethod
    def open(cls, folder: str | None, create: bool) -> "Cache":
        """The cache in `folder`. A model that was copied to another machine finds none there."""
        if folder is None:
            return cls()
        path = Path(folder) / "results.db"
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

    def contents(self, paths: Sequence[Path]) -> list[bytes]:
        """Each file's digest, empty if it is unreadable. Only new and changed files are read."""
        stamps = [_stamp(path) for path in paths]
        known = self.get(stamps)
        fresh = {}
        for path, stamp in zip(paths, stamps, strict=True):
            if stamp not in known and path.is_file():
                with suppress(OSError), path.open("rb") as file:  # its reader reports that
                    fresh[stamp] = hashlib.file_digest(file, "sha256").digest()
        self.put(fresh)
        known |= fresh
        return [known.get(stamp, b"") for stamp in stamps]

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


def _stamp(path: Path) -> bytes:
    if not path.is_file():
        return b""
    status = path.stat()
    return cache_key(
        f"{path.absolute()} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
    )


def workers() -> int:
    """How many cores fill the cache: all, unless this is already one of a sweep's workers."""
    return 1 if parent_process() else -1


@cache
def end_with(parent_pid: int) -> None:
    """A local worker must not go on training after its sweep or job was killed."""

    def watch() -> None:
        while os.getppid() == parent_pid:
            threading.Event().wait(0.2)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
