"""What must be unchanged, besides its config, for a finished job to stand in for a new one."""

from functools import cache
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path

from aeroprog.core.cache import Cache, cache_key, code_key
from aeroprog.core.dataset import Dataset
from aeroprog.core.job import Job, digest
from aeroprog.core.places import cache_dir


def data_fingerprint(job: Job, dataset: Dataset) -> str:
    """The files' contents. A simulator has none: its settings and seed make its data."""
    if files := dataset.files():
        contents = Cache.open(cache_dir(job.settings), create=True).contents(files)
        return cache_key(*(path.name for path in files), *contents).hex()[:16]
    return digest([job.settings["dataset"], getattr(dataset, "seed", None), _code(job.study)])


def code_fingerprint(job: Job) -> str:
    """The shared code, the job's own study, and the modules of any outside classes."""
    groups = [job.settings["dataset"], job.settings["model"]]
    groups += [candidate["model"] for candidate in job.candidates.values()]
    modules = {group.get("_target_", "aeroprog.").rpartition(".")[0] for group in groups}
    specs = [find_spec(name) for name in sorted(modules) if name.partition(".")[0] != "aeroprog"]
    outside = (Path(spec.origin).read_bytes() for spec in specs if spec and spec.origin)
    return cache_key(_code(job.study), *outside).hex()


@cache
def versions() -> dict[str, str]:
    """The installed releases of the libraries that decide a result."""
    names = "aeroprog torch pytorch-lightning scikit-learn numpy pandas pycox ruptures deap mlflow"
    return {f"version.{name}": version(name) for name in [*names.split(), "hydra-core"]}


def job_key(job: Job, data: str) -> str:
    """Equal for jobs with the same config, code and `data_fingerprint`."""
    return digest([job.identity, data, code_fingerprint(job), versions()])


@cache
def _code(study: str) -> str:
    return code_key(__file__, "../*.py", "../*/*.py", f"../studies/{study}/**/*.py").hex()
