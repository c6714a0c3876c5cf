"""Compose a job from the record of an earlier run, whatever became of its YAML files."""

import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

import yaml

from aeroprog.config.overrides import choice, quoted
from aeroprog.config.resolver import Resolver
from aeroprog.core.job import Job, Settings, key_of
from aeroprog.errors import UserError
from aeroprog.settings import import_class

_GENERAL = ("seed", "report", "refit")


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

    Each recorded group becomes an option file that wins over today's. Only a group that an
    override chooses anew, and the baselines, come from today's files.
    """
    old = record.job
    chosen_anew = set(map(key_of, overrides))
    if "experiment" in chosen_anew or "sweep" in chosen_anew:
        raise UserError("rerun takes its experiment from the run. Use `aeroprog run` for another.")
    folders = [config_dir] if config_dir else [f for f in old.config_dirs if Path(f).is_dir()]
    words = [quoted("output_dir", output_dir), *_general_overrides(old)]
    with tempfile.TemporaryDirectory() as scratch:
        writer = _OptionWriter(record, Resolver(*folders), Path(scratch), chosen_anew)
        writer.write_all()
        choices = [choice(group, name) for group, name in old.choices.items()]
        if chosen_anew & {"model", "trainer"}:  # the schedule is then today's, with the user's part
            choices += [word for word in old.overrides if key_of(word).startswith("trainer.")]
        resolved = Resolver(scratch, *folders).resolve(_merged([*words, *choices], overrides))
    refused = sorted(chosen_anew & resolved.unread.keys())
    if refused:
        raise resolved.unread[refused[0]]
    job = resolved.job
    job.overrides = _merged(old.overrides, overrides)
    job.config_dirs = [str(Path(folder).resolve()) for folder in folders]
    job.trial = old.trial
    return job


def _merged(earlier: Sequence[str], later: Sequence[str]) -> list[str]:
    replaced = set(map(key_of, later))
    return [*(word for word in earlier if key_of(word) not in replaced), *later]


def _general_overrides(job: Job) -> list[str]:
    words = [f"{name}={job.settings[name]}" for name in _GENERAL if name in job.settings]
    if Path(job.settings["data_dir"]).is_dir():
        words.append(quoted("data_dir", job.settings["data_dir"]))
    return words


@dataclass
class _OptionWriter:
    record: Record
    today: Resolver
    folder: Path
    chosen_anew: set[str]

    def write_all(self) -> None:
        job = self.record.job
        for group, name in job.choices.items():
            if group in self.chosen_anew:
                continue
            if group == "dataset":
                self._write(group, name, self._dataset(name))
            elif group == "model":
                self._write(group, name, self._model(name, job.settings))
                for candidate, settings in job.candidates.items():
                    self._write(group, candidate, self._model(candidate, settings))
            elif group == "trainer":
                self._write(group, name, self._trainer(name))
            else:
                self._write(group, name, self._current(group, name, job.settings[group]))

    def _dataset(self, name: str) -> Settings:
        job = self.record.job
        values = self._current("dataset", name, job.settings["dataset"])
        if values.get("path") and self.record.working_dir:
            values["path"] = str(Path(self.record.working_dir) / Path(values["path"]).expanduser())
        return values | {"study": job.study}

    def _model(self, name: str, settings: Settings) -> Settings:
        if name == "auto":
            return settings["model"]
        job = self.record.job
        values = self._current("model", name, settings["model"])
        values["study"] = job.study
        values["reads"] = [
            g for g in job.choices if g in settings and g not in ("dataset", "model")
        ]
        if "trainer" in settings and "trainer" not in self.chosen_anew:
            if self.record.run_format == 1:
                values |= self._implied_in_format_1(name, values, settings["trainer"]["name"])
            values["schedules"] = {"default": _flat_trainer(settings["trainer"])}
        return values

    def _implied_in_format_1(self, name: str, values: Settings, trainer: str) -> Settings:
        """Format 1 recorded a model's own values even where trainer=paper replaced them."""
        implied = values.get("schedules", {}).get(trainer, {}).get("model", {})
        usual = self._todays("model", name)
        return {k: v for k, v in implied.items() if values.get(k) in (None, usual.get(k))}

    def _trainer(self, name: str) -> Settings:
        """Only the name: the recorded values are in each model's schedule."""
        if "model" in self.chosen_anew and self._todays("trainer", name):
            return self._todays("trainer", name)
        recorded = self.record.job.settings["trainer"]
        return dict.fromkeys(self._todays("trainer", "default")) | {"name": recorded["name"]}

    def _current(self, group: str, name: str, recorded: Any) -> Any:
        """The recorded values. Today's option adds the settings that are newer than the run."""
        if not isinstance(recorded, dict):
            return recorded
        todays = self._todays(group, name)
        values = todays | recorded
        if str(values.get("_target_")).startswith("aeroprog."):
            kind = import_class(values["_target_"], group, follow_moves=True)
            values["_target_"] = f"{kind.__module__}.{kind.__qualname__}"
            accepted = {"_target_", *(setting.name for setting in fields(kind))}
            for setting in sorted(recorded.keys() - accepted):
                self.record.remarks.append(f"{group}.{setting} is no longer a setting.")
                del values[setting]
        return values

    def _todays(self, group: str, name: str) -> Settings:
        try:
            return self.today.option(group, name) if name in self.today.catalogue[group] else {}
        except UserError:  # a file that no longer composes cannot stop a rerun
            return {}

    def _write(self, group: str, name: str, values: Any) -> None:
        if isinstance(values, dict):
            text = yaml.safe_dump(values, sort_keys=False)
        else:
            text = "# @package _global_\n" + yaml.safe_dump({group: values})
        path = self.folder / group / f"{name}.yaml"
        path.parent.mkdir(exist_ok=True)
        path.write_text(text.replace("${", r"\${"), encoding="utf-8")


def _flat_trainer(trainer: Settings) -> Settings:
    ours = {name: value for name, value in trainer.items() if name != "lightning"}
    return ours | trainer.get("lightning", {})
