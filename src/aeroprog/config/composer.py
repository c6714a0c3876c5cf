"""Turn a command line into checked jobs, before anything heavy is imported."""

import os
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

from hydra import version
from hydra._internal.config_loader_impl import ConfigLoaderImpl
from hydra._internal.utils import create_config_search_path
from hydra.core.config_search_path import SearchPathQuery
from hydra.core.utils import setup_globals
from hydra.errors import HydraException
from hydra.types import RunMode
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import OmegaConfBaseException
from platformdirs import user_cache_path

from aeroprog.config import overrides as grammar
from aeroprog.config.catalogue import DECLARATIONS, GROUPS, READ_BY_MODELS, Catalogue
from aeroprog.core.job import PLACES, Job, Settings, key_of
from aeroprog.errors import UserError, listing, unknown
from aeroprog.settings import General, Horizon, Schedule, Threshold, check

_SHARED = {"trainer": Schedule, "threshold": Threshold, "horizon": Horizon}


@dataclass
class Plan:
    """The jobs of one launch."""

    jobs: list[Job]
    sweep: Settings | None  # the sweep's class and settings, if there are several jobs
    launcher: list[str]  # overrides of Hydra's own config


class Composer:
    """Composes options with Hydra, once for each combination, and then applies values."""

    def __init__(self, config_dir: str | Path | None = None) -> None:
        self.catalogue = Catalogue(config_dir)
        version.setbase("1.3")
        setup_globals()
        started = datetime.now()  # Hydra gives every job of a launch the same ${now:...}
        OmegaConf.register_new_resolver("now", lambda form: started.strftime(form), replace=True)
        # Hydra's own --config-dir comes last in the search path, where a user's file would lose.
        search_path = create_config_search_path(f"file://{self.catalogue.folders[0]}")
        for folder in self.catalogue.folders[1:]:
            search_path.prepend("aeroprog", f"file://{folder}", SearchPathQuery("schema"))
        self.loader = ConfigLoaderImpl(search_path)
        self._composed: dict[tuple[str, ...], DictConfig] = {}

    def plan(
        self, arguments: Sequence[str], multirun: bool = False, optional: Sequence[str] = ()
    ) -> Plan:
        """Expand a command line. An override that no job reads is refused, unless `optional`."""
        parts: dict[str, list[str]] = {"hydra": [], "sweep": [], "job": []}
        for argument in arguments:
            head = key_of(argument).replace("/", ".").partition(".")[0]
            parts.get(head, parts["job"]).append(argument)
        for word in parts["hydra"]:
            if not key_of(word).replace("/", ".").startswith("hydra.launcher"):
                raise UserError(
                    f"Of Hydra's own settings, only the launcher's apply. Remove {word}."
                )
        sweep = self.sweep(parts["sweep"]) if parts["sweep"] else None
        lines = [line.split() for line in sweep.pop("jobs")] if sweep else [[]]
        expanded = [
            job
            for line in lines
            for job in grammar.expand(grammar.last_wins([*line, *parts["job"]]), self.loader)
        ]
        if multirun and not sweep:
            title = " ".join(word for word in parts["job"] if key_of(word) not in PLACES)
            sweep = {"_target_": "aeroprog.core.sweep.Sweep", "title": title or "sweep"}
        if len(expanded) > 1 and not sweep:
            raise UserError(
                "A list of values makes several jobs. Add -m to run them all, or write it "
                "as KEY=[a,b] if it is one setting."
            )
        resolved = [self._resolve(job) for job in expanded]
        for key in (key_of(word) for word in parts["job"] if word not in optional):
            if all(key in unread for _, unread in resolved):
                raise resolved[0][1][key]
        jobs = {job.identity: job for job, _ in resolved}
        return Plan(list(jobs.values()), sweep, parts["hydra"])

    def job(self, overrides: Sequence[str]) -> Job:
        """The one job that these overrides describe."""
        return self.plan(overrides).jobs[0]

    def compose(self, choices: Sequence[str]) -> DictConfig:
        """Hydra's composition of the config for these options. Callers copy it to change it."""
        if (key := tuple(choices)) not in self._composed:
            try:
                self._composed[key] = self.loader.load_configuration("config", [*key], RunMode.RUN)
            except Exception as error:  # Hydra passes on the YAML parser's errors too
                problem = str(error) if isinstance(error, HydraException) else repr(error)
                raise UserError(problem.partition("\nConfig search path")[0].strip()) from None
        return self._composed[key]

    def _choices(self, overrides: Sequence[str]) -> list[str]:
        choices = []
        for override in overrides:
            if (group := key_of(override)) in GROUPS:
                name = str(grammar.parse(override).value())
                if name not in self.catalogue[group]:
                    raise unknown(group, name, self.catalogue[group])
                choices.append(f"{'+' if group in ('experiment', 'sweep') else ''}{group}={name}")
        return choices

    def _configure(self, overrides: Sequence[str]) -> tuple[DictConfig, dict[str, UserError]]:
        """The config without Hydra's own part, and the values that found no setting in it."""
        composed = self.compose(self._choices(overrides))
        keys = [str(key) for key in composed if key != "hydra"]
        config = OmegaConf.masked_copy(composed, keys)
        values = [grammar.parse(o) for o in overrides if key_of(o) not in GROUPS]
        errors = {value.key_or_group: grammar.apply(config, value) for value in values}
        return config, {key: error for key, error in errors.items() if error}

    def sweep(self, overrides: Sequence[str]) -> Settings:
        """The settings of the sweep that these overrides choose and change."""
        if not self._choices(overrides):
            raise UserError(f"{overrides[0]} needs a sweep. Add +sweep=NAME.")
        config, unread = self._configure(overrides)
        for error in unread.values():
            raise error
        return {"_target_": "aeroprog.core.sweep.Sweep", **_plain(config.sweep)}

    def _resolve(self, overrides: list[str]) -> tuple[Job, dict[str, UserError]]:
        """A job, and the error for each override that it does not read."""
        config, unread = self._configure(overrides)
        chosen = self.compose(self._choices(overrides)).hydra.runtime.choices
        study = config.dataset.get("study")
        if study not in self.catalogue["study"]:
            raise unknown(
                f"study for dataset={chosen.dataset} named", study, self.catalogue["study"]
            )
        self._check_fit("model", chosen.model, study, chosen.dataset)
        facts, base = self.catalogue["study"][study].values, _plain(config)
        names = (
            (base["model"]["candidates"] or facts["candidates"]) if chosen.model == "auto" else []
        )
        for name in set(names) - (
            fitting := set(self.catalogue.fitting("model", study)) - {"auto"}
        ):
            raise unknown("model for model.candidates named", name, fitting)
        models = {name: self._model(name) for name in names} or {chosen.model: base["model"]}
        reads = [g for g in READ_BY_MODELS if any(g in _reads(base, m) for m in models.values())]
        for group in reads:
            self._check_fit(group, chosen[group], study, chosen.dataset)
        for override in overrides:
            key = key_of(override)
            if (group := key.partition(".")[0]) in base["dataset"].get("ignores", ()):
                unread[key] = UserError(
                    f"dataset={chosen.dataset} does not read {group}. Remove {override}."
                )
            elif group in set(READ_BY_MODELS) - set(reads):
                readers = self.catalogue.readers(group, study)
                remedy = f", or choose a model that does: {listing(readers)}" if readers else ""
                unread[key] = UserError(
                    f"model={chosen.model} does not read {group}. Remove {override}{remedy}."
                )
        changed = self._changed_by_user(chosen.model, base["model"], overrides)
        resolved = {name: _settings(base, model, changed) for name, model in models.items()}
        settings = resolved.get(chosen.model) or _auto_settings(resolved, names)
        baselines = [name for name in facts["baselines"] if name != chosen.model and base["report"]]
        job = Job(
            overrides=overrides,
            study=study,
            study_target=facts["_target_"],
            choices={group: chosen[group] for group in ("dataset", "model", *reads)},
            settings=settings,
            baselines={name: _settings(base, self._model(name)) for name in baselines},
            candidates=resolved if names else {},
            name=f"{chosen.model} on {chosen.dataset}, seed {settings['seed']}",
        )
        return job, unread

    def _model(self, name: str) -> Settings:
        return _plain(self.compose([f"model={name}"]).model)

    def _changed_by_user(self, name: str, model: Settings, overrides: Sequence[str]) -> set[str]:
        """The model's settings that an experiment file or an override has set."""
        defaults = self._model(name)
        keys = set(map(key_of, overrides))
        return {
            setting
            for setting, value in model.items()
            if f"model.{setting}" in keys or value != defaults.get(setting)
        }

    def _check_fit(self, group: str, name: str, study: str, dataset: str) -> None:
        if not self.catalogue[group][name].fits(study):
            raise UserError(
                f"{group}={name} does not fit dataset={dataset}, whose study is {study}. Start "
                f"from one of that study's experiments, or choose {group} from: "
                f"{listing(self.catalogue.fitting(group, study))}."
            )


def _plain(config: DictConfig) -> Any:
    try:
        return OmegaConf.to_container(config, resolve=True, throw_on_missing=True)
    except OmegaConfBaseException as error:
        raise UserError(f"{error.full_key}: {str(error).splitlines()[0]}") from None


def _reads(base: Settings, model: Settings) -> list[str]:
    return [group for group in model["reads"] if group not in base["dataset"].get("ignores", ())]


def _settings(base: Settings, model: Settings, changed: Collection[str] = ()) -> Settings:
    """What one model's job reads, checked. A schedule leaves the `changed` settings alone."""
    general = {k: v for k, v in base.items() if k not in ("dataset", "model", *READ_BY_MODELS)}
    general["data_dir"] = (
        general["data_dir"]
        or os.environ.get("AEROPROG_DATA_DIR")
        or str(user_cache_path("aeroprog"))
    )
    settings = vars(check(General, general, ""))
    for place in ("output_dir", "data_dir"):
        settings[place] = str(Path(settings[place]).expanduser().resolve())
    groups = {"dataset": base["dataset"], "model": model} | {
        group: base[group] for group in _reads(base, model)
    }
    if trainer := groups.get("trainer"):
        schedule = model["schedules"].get(trainer["name"], model["schedules"]["default"])
        schedule = dict(schedule)
        implied = schedule.pop("model", {})
        groups["model"] = model | {k: v for k, v in implied.items() if k not in changed}
        groups["trainer"] = schedule | {k: v for k, v in trainer.items() if v is not None}
    for group, values in groups.items():
        if isinstance(values, dict):
            values = {name: value for name, value in values.items() if name not in DECLARATIONS}
        if group in _SHARED:
            check(_SHARED[group], values, group)
        settings[group] = values
    return settings


def _auto_settings(candidates: dict[str, Settings], names: list[str]) -> Settings:
    """What the candidates read and agree on. Each one's own settings go to its child run."""
    merged: Settings = {}
    for settings in candidates.values():
        for group, values in settings.items():
            earlier: Any = merged.setdefault(group, values)
            if isinstance(values, dict):
                merged[group] = {k: v for k, v in values.items() if (k, v) in earlier.items()}
    return merged | {"model": {"candidates": names}}
