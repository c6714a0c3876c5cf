"""Recognise a template's simulated tables, so that no page takes them for a fleet's records."""

import hashlib
import json
from pathlib import Path

from aeroprog.core.dataset import Dataset, Origin

_MARK = ".simulated.json"
_MARKED = 20  # files; a template of flights has thousands


def mark_as_example(folder: Path) -> None:
    """Record the checksums of a new template's tables. Replacing the tables undoes the mark."""
    files = sorted(path for path in folder.iterdir() if path.is_file())[:_MARKED]
    sizes_and_sums = {path.name: [path.stat().st_size, _checksum(path)] for path in files}
    (folder / _MARK).write_text(json.dumps(sizes_and_sums), encoding="utf-8")


def holds_examples(folder: Path) -> bool:
    """Whether any of a template's tables is still in the folder, unchanged."""
    mark = folder / _MARK
    if not mark.is_file():
        return False
    for name, (size, checksum) in json.loads(mark.read_bytes()).items():
        path = folder / Path(name).name
        if path.is_file() and path.stat().st_size == size and _checksum(path) == checksum:
            return True
    return False


def origin_of(dataset: Dataset) -> Origin:
    if dataset.origin == "own" and dataset.path and holds_examples(Path(dataset.path).expanduser()):
        return "example"
    return dataset.origin


def _checksum(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()
