"""Names that tell runs apart in their first characters, which is all that MLflow's table shows."""

from collections.abc import Mapping, Sequence
from typing import Any

from aeroprog.core.job import PLACES, Job, key_of
from aeroprog.core.sweep import varied

_SAID_ANYWAY = ("experiment", "model", "dataset", "seed", "report", *PLACES)


def run_name(job: Job) -> str:
    """The user's own name for it, or what its overrides changed and then what it is."""
    chosen = job.settings["mlflow"]["run_name"]
    if chosen:
        return chosen
    params = job.params
    keys = [key for key in map(key_of, job.overrides) if key not in _SAID_ANYWAY and key in params]
    changes = _short({key: params[key] for key in keys if key != "dataset.path"})
    seed = f"seed {job.settings['seed']}"
    if job.settings["seed"]:
        return " ".join(filter(None, [changes, f"{seed},", job.description]))
    return " ".join(filter(None, [changes, f"{job.description}, {seed}"]))


def name_jobs(jobs: Sequence[Job]) -> list[str]:
    """Set each job's name to what sets it apart in a sweep, and return a short form of each."""
    short = []
    for job, differing in zip(jobs, varied(jobs), strict=True):
        own = {"dataset", "model", *map(key_of, job.overrides)} - {"report"}
        shown = {key: value for key, value in differing.items() if key in own and value is not None}
        job.name = " ".join(f"{key}={value}" for key, value in shown.items()) or job.description
        short.append(_short(shown) or job.description)
    return short


def _short(settings: Mapping[str, Any]) -> str:
    """`sum hidden=8` for merge_mode=sum and model.hidden=8: an option's name speaks for itself."""
    words = []
    for key, value in settings.items():
        is_option = isinstance(value, str) and "." not in key
        words.append(value if is_option else f"{key.rpartition('.')[2]}={value}")
    return " ".join(words)
