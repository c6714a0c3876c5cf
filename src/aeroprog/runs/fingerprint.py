"""What must be unchanged, besides its config, for a finished job to stand in for a new one."""

import os
import sys
import sysconfig
from collections.abc import Mapping
from functools import cache
from importlib import import_module
from pathlib import Path
from types import ModuleType

import pandas as pd

from aeroprog.core.cache import Cache, cache_key
from aeroprog.core.dataset import Dataset
from aeroprog.core.job import Job, digest, flatten
from aeroprog.core.places import cache_dir
from aeroprog.runs.provenance import versions

_PACKAGE = Path(__file__).parents[1]


def job_key(job: Job, data: str) -> str:
    """Equal for jobs with the same config, code, libraries and `data_fingerprint`."""
    return digest([job.identity, data, code_fingerprint(job), versions()])


def data_fingerprint(job: Job, dataset: Dataset) -> str:
    """A digest of the contents of the data's files, or of the frames that stand for them."""
    files = dataset.files()
    if files:
        return _files_key(job, files)
    if _is_ours(type(dataset).__module__):
        # Our simulators read nothing, so their settings and seed decide their data.
        return digest([job.settings["dataset"], job.settings["seed"], _our_code(job.study)])
    return _outside_data(job, dataset)


def code_fingerprint(job: Job) -> str:
    """The shared code, the job's own study, and the user's code behind any outside class."""
    files: set[Path] = set()
    for settings in [job.settings, *job.candidates.values(), *job.baselines.values()]:
        for key, target in flatten({"": settings}).items():
            if key.endswith("._target_") and not _is_ours(target):
                _add_users_files(import_module(_module_of(target)), files)
    return cache_key(_our_code(job.study), *map(Path.read_bytes, sorted(files))).hex()[:16]


def _outside_data(job: Job, dataset: Dataset) -> str:
    """An outside class may read anything, so only what it returns can tell."""
    source = dataset.source()
    if isinstance(source, Mapping):
        return cache_key(*(_frame_key(name, source[name]) for name in sorted(source))).hex()[:16]
    return _files_key(job, sorted(path for path in source.rglob("*") if path.is_file()))


def _files_key(job: Job, files: list[Path]) -> str:
    """Their contents and their places among each other, so that a moved folder is the same data."""
    contents = Cache.open(cache_dir(job.settings), create=True).contents(files)
    top = os.path.commonpath([path.absolute().parent for path in files] or [Path()])
    names = [path.absolute().relative_to(top).as_posix() for path in files]
    return cache_key(*names, *contents).hex()[:16]


def _frame_key(name: str, frame: pd.DataFrame) -> bytes:
    comparable = frame.astype(dict.fromkeys(frame.select_dtypes("object", exclude="str"), str))
    rows = pd.util.hash_pandas_object(comparable, index=False).to_numpy()
    return cache_key(name, str(list(frame.dtypes.items())), rows.tobytes())


def _is_ours(name: str) -> bool:
    return name.partition(".")[0] == "aeroprog"


def _module_of(target: str) -> str:
    return target.rpartition(".")[0]


def _add_users_files(module: ModuleType, files: set[Path]) -> None:
    """Add a module's file, and those of the uninstalled modules that it uses, in turn."""
    file = getattr(module, "__file__", None)
    if file is None or Path(file) in files:
        return
    files.add(Path(file))
    for value in list(vars(module).values()):
        name = value.__name__ if isinstance(value, ModuleType) else getattr(value, "__module__", "")
        used = sys.modules.get(name) if isinstance(name, str) else None
        if used and _is_users(used):
            _add_users_files(used, files)
    if _is_users(module):  # a constant that it imported leaves no trace of its module
        files.update(Path(file).parent.glob("*.py"))


def _is_users(module: ModuleType) -> bool:
    """Whether a module is neither ours, nor Python's, nor an installed library's."""
    file = getattr(module, "__file__", None)
    if file is None or _is_ours(module.__name__):
        return False
    is_installed = "site-packages" in file or "dist-packages" in file
    return not is_installed and not file.startswith(sysconfig.get_path("stdlib"))


@cache
def _our_code(study: str) -> str:
    # No job runs the code of the command line or of the verdicts.
    apart = {_PACKAGE / name for name in ("studies", "cli", "claims")}
    shared = [path for path in _PACKAGE.rglob("*.py") if apart.isdisjoint(path.parents)]
    own = (_PACKAGE / "studies" / study).rglob("*.py")
    return cache_key(*map(Path.read_bytes, sorted([*shared, *own]))).hex()
