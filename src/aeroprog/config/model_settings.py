"""From a composed config to the checked settings that one model's job reads."""

import os
from collections.abc import Collection
from copy import deepcopy
from pathlib import Path
from typing import Any

from platformdirs import user_cache_path

from aeroprog.config.catalogue import DECLARATIONS, READ_BY_MODELS
from aeroprog.config.lightning_words import OUR_WORD, PASSED_ON
from aeroprog.core.job import Settings, flatten
from aeroprog.errors import UserError, unknown
from aeroprog.settings import General, Horizon, Schedule, Threshold, Tracking, check

_CHECKED_GROUPS = {"trainer": Schedule, "threshold": Threshold, "horizon": Horizon}


def groups_read(config: Settings, model: Settings) -> list[str]:
    """The groups that reach a model or its study.

    A study reads its own groups whatever the model, so a model need not list those.
    """
    listed = model.get("reads") or []
    for group in listed:
        if group not in READ_BY_MODELS:
            raise unknown("group for the model's `reads` named", group, READ_BY_MODELS)
    wanted = dict.fromkeys([*listed, *config["study"]["reads"]])
    ignored = config["dataset"].get("ignores", ())
    return [group for group in wanted if group not in ignored]


def without_implied(model: Settings, changed: Collection[str]) -> Settings:
    """The model, with schedules that leave its `changed` settings alone."""
    model = deepcopy(model)
    for schedule in (model.get("schedules") or {}).values():
        for name in changed:
            schedule.get("model", {}).pop(name, None)
    return model


def model_settings(config: Settings, model: Settings) -> Settings:
    """What one model's job reads."""
    groups = {"dataset": config["dataset"], "model": model}
    groups |= {group: config[group] for group in groups_read(config, model)}
    if "trainer" in groups:
        schedule = _schedule_of(model, config["trainer"]["name"])
        groups["model"] = model | schedule.pop("model", {})
        groups["trainer"] = _trainer(schedule, config["trainer"])
    settings = _general(config)
    for group, values in groups.items():
        if isinstance(values, dict):
            values = {name: value for name, value in values.items() if name not in DECLARATIONS}
        if group in _CHECKED_GROUPS:
            check(_CHECKED_GROUPS[group], values, group)
        settings[group] = values
    return settings


def auto_settings(candidates: dict[str, Settings]) -> Settings:
    """What the candidates read and agree on. Each one's own settings go to its child run."""
    merged: Settings = {}
    for settings in candidates.values():
        for group, values in settings.items():
            earlier: Any = merged.setdefault(group, values)
            if isinstance(values, dict):
                merged[group] = {k: v for k, v in values.items() if (k, v) in earlier.items()}
    return merged | {"model": {"candidates": list(candidates)}}


def _general(config: Settings) -> Settings:
    """The top-level settings, with absolute folders."""
    groups = ("study", "dataset", "model", "mlflow", *READ_BY_MODELS)
    given = {name: value for name, value in config.items() if name not in groups}
    if not given["data_dir"]:
        given["data_dir"] = os.environ.get("AEROPROG_DATA_DIR") or str(user_cache_path("aeroprog"))
    settings = vars(check(General, given, ""))
    for place in ("output_dir", "data_dir"):
        settings[place] = str(Path(settings[place]).expanduser().resolve())
    tracking = dict(config.get("mlflow") or {})
    tracking["tags"] = flatten(tracking.get("tags") or {})  # a tag's name may have dots
    settings["mlflow"] = vars(check(Tracking, tracking, "mlflow"))
    return settings


def _schedule_of(model: Settings, name: str) -> Settings:
    schedules = model.get("schedules") or {}
    return dict(schedules.get(name) or schedules.get("default") or {})


def _trainer(schedule: Settings, trainer: Settings) -> Settings:
    """The trainer group over the model's schedule, with Lightning's own arguments set apart."""
    merged = schedule | {name: value for name, value in trainer.items() if value is not None}
    for name in merged:
        if name in OUR_WORD:
            raise UserError(f"There is no trainer.{name}. Did you mean trainer.{OUR_WORD[name]}?")
    missing = [name for name in ("epochs", "batch_size", "learning_rate") if name not in merged]
    if missing:
        raise UserError(
            f"The model reads trainer, but nothing sets trainer.{missing[0]}. Add to its YAML "
            "file: schedules: {default: {epochs: 10, batch_size: 256, learning_rate: 0.001}}"
        )
    ours = {name: value for name, value in merged.items() if name not in PASSED_ON}
    passed_on = {name: value for name, value in merged.items() if name in PASSED_ON}
    return ours | {"lightning": passed_on} if passed_on else ours
