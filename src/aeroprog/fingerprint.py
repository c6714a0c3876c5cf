"""What must be unchanged, besides its config, for a finished job to stand in for a new one."""

import hashlib
from collections.abc import Iterable
from functools import cache, lru_cache
from importlib.util import find_spec
from pathlib import Path

from aeroprog.dataset import Dataset
from aeroprog.outcome import Job, digest

_PACKAGE = Path(__file__).parent


def data_fingerprint(job: Job, dataset: Dataset) -> str:
    """The files' contents. A simulator has none: its settings and seed make its data."""
    if files := dataset.files():
        return _contents(files)
    return digest([job.settings["dataset"], getattr(dataset, "seed", None), _code(job.study)])


def code_fingerprint(job: Job) -> str:
    """The shared code, the job's own study, and the modules of any outside classes."""
    groups = [job.settings["dataset"], job.settings["model"]]
    groups += [candidate["model"] for candidate in job.candidates.values()]
    modules = {group.get("_target_", "aeroprog.").rpartition(".")[0] for group in groups}
    specs = [find_spec(name) for name in sorted(modules) if name.partition(".")[0] != "aeroprog"]
    return digest([_code(job.study), _contents(Path(s.origin) for s in specs if s and s.origin)])


@cache
def _code(study: str) -> str:
    studies = _PACKAGE / "studies"
    shared = [path for path in _PACKAGE.rglob("*.py") if not path.is_relative_to(studies)]
    return _contents(sorted([*shared, *(studies / study).rglob("*.py")]))


def _contents(paths: Iterable[Path]) -> str:
    stats = ((path, path.stat()) for path in paths)
    return digest([(p.name, _file(p, s.st_size, s.st_mtime_ns, s.st_ctime_ns)) for p, s in stats])


@lru_cache(maxsize=2**18)
def _file(path: Path, *unchanged: int) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
