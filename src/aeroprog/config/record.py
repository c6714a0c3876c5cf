"""Compose a job from the record of an earlier run, whatever became of its YAML files."""

import tempfile
from collections.abc import Sequence
from dataclasses import MISSING, dataclass, field, fields
from pathlib import Path
from typing import Any

import yaml

from aeroprog.config.catalogue import DECLARATIONS, GROUPS, READ_BY_MODELS
from aeroprog.config.overrides import choice, quoted
from aeroprog.config.resolver import Resolver
from aeroprog.core.job import Job, Options, Settings, key_of
from aeroprog.errors import UserError, listing
from aeroprog.settings import import_class

_GENERAL = ("seed", "report", "refit", "jackknife")


@dataclass(kw_only=True)
class Record:
    """What a run kept of its job."""

    job: Job
    working_dir: str | None  # against which its relative paths were meant
    run_format: int
    remarks: list[str] = field(default_factory=list)  # where today's release departs from it


def job_from_record(
    record: Record, overrides: Sequence[str], output_dir: Path, config_dir: str | None = None
) -> Job:
    """The recorded job, with `overrides` on top.

    Each recorded option becomes a file that wins over today's. Only a group that an override
    chooses anew, and the baselines, come from today's files.
    """
    old = record.job
    keys = set(map(key_of, overrides))
    chosen_anew = keys & set(GROUPS)
    if chosen_anew & {"experiment", "sweep"}:
        raise UserError("rerun takes its experiment from the run. Use `aeroprog run` for another.")
    folders = [config_dir] if config_dir else [f for f in old.config_dirs if Path(f).is_dir()]
    today = Resolver(*folders)
    options = _options_of_format_1(old, today) if record.run_format == 1 else old.options
    words = [quoted("output_dir", output_dir), *_general_overrides(old)]
    with tempfile.TemporaryDirectory() as scratch:
        for group in options.keys() - chosen_anew:
            words.append(choice(group, next(iter(options[group]))))
            for name, values in options[group].items():
                current = _brought_up_to_date(record, group, values, _todays(today, group, name))
                _write_option(Path(scratch) / group / f"{name}.yaml", current)
        words = [word for word in words if key_of(word) not in keys]
        resolved = Resolver(scratch, *folders).resolve([*words, *overrides])
    refused = sorted(keys & resolved.unread.keys())
    if refused:
        raise resolved.unread[refused[0]]
    job = resolved.job
    still_true = [word for word in old.overrides if not {key_of(word), _group_of(word)} & keys]
    job.overrides = [*still_true, *overrides]
    job.config_dirs = [str(Path(folder).resolve()) for folder in folders]
    job.trial = old.trial
    return job


def _group_of(override: str) -> str:
    return key_of(override).partition(".")[0]


def _general_overrides(job: Job) -> list[str]:
    words = [f"{name}={job.settings[name]}" for name in _GENERAL if name in job.settings]
    if Path(job.settings["data_dir"]).is_dir():
        words.append(quoted("data_dir", job.settings["data_dir"]))
    return words


def _brought_up_to_date(record: Record, group: str, recorded: Any, todays: Any) -> Any:
    """A recorded option, for a class that may have moved, and gained or lost settings."""
    if group not in ("dataset", "model") or "_target_" not in recorded:
        return recorded
    values = dict(recorded)
    if values.get("path") and record.working_dir:
        values["path"] = str(Path(record.working_dir) / Path(values["path"]).expanduser())
    kind = import_class(values["_target_"], group, follow_moves=True)
    values["_target_"] = f"{kind.__module__}.{kind.__qualname__}"
    accepted = {setting.name for setting in fields(kind)}
    required = {f.name for f in fields(kind) if f.default is f.default_factory is MISSING}
    lost = sorted(values.keys() - accepted - {"_target_", *DECLARATIONS})
    if lost:
        record.remarks.append(f"The {group} no longer has these settings: {listing(lost)}.")
    # Since format 1, some choices that the code made have become settings in our YAML files.
    is_ours_from_format_1 = record.run_format == 1 and kind.__module__.startswith("aeroprog.")
    wanted = accepted if is_ours_from_format_1 else required
    gained = sorted((wanted & todays.keys()) - values.keys())
    if gained:
        record.remarks.append(f"Newer {group} settings come from today's file: {listing(gained)}.")
    kept = {name: value for name, value in values.items() if name not in lost}
    return kept | {name: todays[name] for name in gained}


def _options_of_format_1(job: Job, today: Resolver) -> Options:
    """Format 1 recorded only the groups that were read, and with the schedule merged in."""
    experiment = today.catalogue["study"][job.study].values["template"]["experiment"]
    usual = today.compose([choice("experiment", experiment)]).hydra.runtime.choices
    options: Options = {}
    for group in READ_BY_MODELS:
        name = job.choices.get(group, usual[group])
        options[group] = {name: job.settings.get(group) or _todays(today, group, name)}
    if "trainer" in job.choices:
        options["trainer"] = {job.choices["trainer"]: _trainer_of_format_1(job, today)}
    name = job.choices["dataset"]
    ignored = _todays(today, "dataset", name).get("ignores", [])
    options["dataset"] = {name: job.settings["dataset"] | {"study": job.study, "ignores": ignored}}
    options["model"] = {"auto": job.settings["model"]} if job.candidates else {}
    for name, settings in (job.candidates or {job.choices["model"]: job.settings}).items():
        model = _model_of_format_1(settings, _todays(today, "model", name))
        options["model"][name] = model | {"study": job.study}
    return options


def _trainer_of_format_1(job: Job, today: Resolver) -> Settings:
    """The values that the option or an override set. The rest were the model's schedule."""
    recorded = job.settings["trainer"]
    option = _todays(today, "trainer", job.choices["trainer"]) or today.option("trainer", "default")
    overridden = set(map(key_of, job.overrides))
    return {
        name: recorded.get(name) if value is not None or f"trainer.{name}" in overridden else None
        for name, value in option.items()
    }


def _model_of_format_1(settings: Settings, todays: Settings) -> Settings:
    model = settings["model"] | {"reads": [g for g in READ_BY_MODELS if g in settings]}
    if "trainer" in settings:
        schedules = todays.get("schedules", {})
        name = settings["trainer"]["name"]
        # Format 1 recorded a model's own values even where trainer=paper replaced them.
        implied = schedules.get(name, {}).get("model", {})
        implied = {k: v for k, v in implied.items() if model.get(k) in (None, todays.get(k))}
        model["schedules"] = schedules | {name: settings["trainer"] | {"model": implied}}
    return model


def _todays(today: Resolver, group: str, name: str) -> Any:
    try:
        return today.option(group, name) if name in today.catalogue[group] else {}
    except UserError:  # a file that no longer composes cannot stop a rerun
        return {}


def _write_option(path: Path, values: Any) -> None:
    if isinstance(values, dict):
        text = yaml.safe_dump(values, sort_keys=False)
    else:
        text = "# @package _global_\n" + yaml.safe_dump({path.parent.name: values})
    path.parent.mkdir(exist_ok=True)
    path.write_text(text.replace("${", r"\${"), encoding="utf-8")
