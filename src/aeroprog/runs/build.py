"""Make a job's dataset, study and model from its settings.

Each class receives, beside its own settings, those shared ones that it declares as fields.
"""

from importlib import import_module
from typing import Any

from aeroprog.core.dataset import Dataset
from aeroprog.core.job import Job, Settings
from aeroprog.core.places import cache_dir
from aeroprog.core.study import Study
from aeroprog.settings import build


def build_dataset(job: Job) -> Dataset:
    return build(job.settings["dataset"], "dataset", _shared(job.settings))


def build_study(job: Job) -> Study:
    return build({"_target_": job.study_target}, "study", _shared(job.settings))


def build_model(settings: Settings) -> Any:
    if "trainer" in settings:
        import_module("aeroprog.nn.trainer")  # now, so that no fit time includes it
    return build(settings["model"], "model", _shared(settings))


def _shared(settings: Settings) -> Settings:
    shared = {name: value for name, value in settings.items() if name not in ("dataset", "model")}
    return shared | {"cache_dir": cache_dir(settings)}
