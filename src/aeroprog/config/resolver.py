"""Turn overrides into one checked job, before anything heavy is imported."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

from hydra import version
from hydra.core.utils import setup_globals
from hydra.errors import HydraException
from hydra.types import RunMode
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import OmegaConfBaseException

from aeroprog.config import overrides as grammar
from aeroprog.config.catalogue import GROUPS, READ_BY_MODELS, Catalogue
from aeroprog.config.hydra_internals import config_loader
from aeroprog.config.model_settings import (
    auto_settings,
    groups_read,
    model_settings,
    without_implied,
)
from aeroprog.core.job import Job, Settings, key_of
from aeroprog.errors import UserError, listing, unknown

PLAIN_SWEEP = "aeroprog.core.sweep.Sweep"


@dataclass
class Resolved:
    job: Job
    unread: dict[str, UserError]  # by key, the error for each override that the job does not read


class Resolver:
    """Composes options with Hydra, once for each combination, and then applies values."""

    def __init__(self, *config_dirs: str | Path | None) -> None:
        self.catalogue = Catalogue(*config_dirs)
        version.setbase("1.3")
        setup_globals()
        started = datetime.now()  # Hydra gives every job of a launch the same ${now:...}
        OmegaConf.register_new_resolver("now", lambda form: started.strftime(form), replace=True)
        self.loader = config_loader(self.catalogue.folders)
        self._composed: dict[tuple[str, ...], DictConfig] = {}

    def sweep(self, overrides: Sequence[str]) -> Settings:
        """The settings of the sweep that these overrides choose and change."""
        if not self.choices(overrides):
            raise UserError(f"{overrides[0]} needs a sweep. Add +sweep=NAME.")
        config, unread = self._configure(overrides)
        if unread:
            raise next(iter(unread.values()))
        return {"_target_": PLAIN_SWEEP, **self._plain(config.sweep)}

    def compose(self, choices: Sequence[str]) -> DictConfig:
        """Hydra's composition of the config for these options. Callers copy it to change it."""
        key = tuple(choices)
        if key not in self._composed:
            try:
                self._composed[key] = self.loader.load_configuration("config", [*key], RunMode.RUN)
            except Exception as error:  # Hydra passes on the YAML parser's errors too
                problem = str(error) if isinstance(error, HydraException) else repr(error)
                raise UserError(problem.partition("\nConfig search path")[0].strip()) from None
        return self._composed[key]

    def choices(self, overrides: Sequence[str]) -> list[str]:
        """Those of the overrides that choose an option, as Hydra spells them."""
        choices = []
        for override in overrides:
            group = key_of(override)
            if group in GROUPS:
                name = str(grammar.parse(override).value())
                if name not in self.catalogue[group]:
                    raise unknown(group, name, self.catalogue[group])
                choices.append(grammar.choice(group, name))
        return choices

    def option(self, group: str, name: str) -> Any:
        """An option's own values, before any experiment or override changes them."""
        values = self.compose([grammar.choice(group, name)])[group]
        return self._plain(values) if isinstance(values, DictConfig) else values

    def study_of(self, overrides: Sequence[str]) -> str:
        config = self.compose(self.choices(overrides))
        study = config.dataset.get("study")
        if study not in self.catalogue["study"]:
            what = f"study for dataset={config.hydra.runtime.choices.dataset} named"
            raise unknown(what, str(study), self.catalogue["study"])
        return study

    def resolve(self, overrides: list[str]) -> Resolved:
        composed, unread = self._configure(overrides)
        chosen = dict(self.compose(self.choices(overrides)).hydra.runtime.choices)
        study = self.study_of(overrides)
        self._check_fit("model", chosen, study)
        config = self._plain(composed) | {"study": self.catalogue["study"][study].values}
        if chosen["model"] == "auto":
            models = self._candidates(config, study)
            candidates = {name: model_settings(config, model) for name, model in models.items()}
            settings = auto_settings(candidates)
            config["model"] = settings["model"]
        else:
            changed = self._changed_by_user(chosen["model"], config["model"], overrides)
            models = {chosen["model"]: without_implied(config["model"], changed)}
            candidates = {}
            settings = model_settings(config, models[chosen["model"]])
        read = {group for model in models.values() for group in groups_read(config, model)}
        groups = [group for group in READ_BY_MODELS if group in read]
        for group in groups:
            self._check_fit(group, chosen, study)
        options = {g: {chosen[g]: config[g]} for g in ("dataset", "model", *READ_BY_MODELS)}
        options["model"] |= models
        job = Job(
            overrides=overrides,
            study=study,
            study_target=config["study"]["_target_"],
            choices={group: chosen[group] for group in ("dataset", "model", *groups)},
            settings=settings,
            baselines=self._baselines(config, chosen["model"]),
            candidates=candidates,
            options=options,
            config_dirs=[str(folder) for folder in self.catalogue.users_folders],
        )
        return Resolved(job, unread | self._for_unread_groups(job, config))

    def _configure(self, overrides: Sequence[str]) -> tuple[DictConfig, dict[str, UserError]]:
        """The config without Hydra's own part, and the values that found no setting in it."""
        composed = self.compose(self.choices(overrides))
        config = OmegaConf.masked_copy(composed, [str(key) for key in composed if key != "hydra"])
        # An experiment may have filled a mapping that its data set leaves open.
        open_keys = grammar.open_mappings(config)
        if any(key_of(override).count(".") > 1 for override in overrides):
            dataset = grammar.choice("dataset", composed.hydra.runtime.choices.dataset)
            open_keys += grammar.open_mappings(self.compose([dataset]).dataset, "dataset.")
        unread = {}
        for override in overrides:
            if key_of(override) not in GROUPS:
                error = grammar.apply(config, grammar.parse(override), open_keys)
                if error:
                    unread[key_of(override)] = error
        return config, unread

    def _candidates(self, config: Settings, study: str) -> dict[str, Settings]:
        names = config["model"]["candidates"] or config["study"]["candidates"]
        fitting = set(self.catalogue.fitting("model", study)) - {"auto"}
        for name in names:
            if name not in fitting:
                raise unknown("model for model.candidates named", name, fitting)
        return {name: self.option("model", name) for name in names}

    def _baselines(self, config: Settings, model: str) -> dict[str, Settings]:
        if not config["report"]:
            return {}
        names = [name for name in config["study"]["baselines"] if name != model]
        return {name: model_settings(config, self.option("model", name)) for name in names}

    def _changed_by_user(self, name: str, model: Settings, overrides: Sequence[str]) -> set[str]:
        """The model's settings that an experiment file or an override has set."""
        defaults = self.option("model", name)
        keys = set(map(key_of, overrides))
        return {
            setting
            for setting, value in model.items()
            if f"model.{setting}" in keys or value != defaults.get(setting)
        }

    def _for_unread_groups(self, job: Job, config: Settings) -> dict[str, UserError]:
        errors = {}
        for override in job.overrides:
            key = key_of(override)
            group = key.partition(".")[0]
            if group in config["dataset"].get("ignores", ()):
                errors[key] = UserError(
                    f"dataset={job.choices['dataset']} does not read {group}. Remove {override}."
                )
            elif group in READ_BY_MODELS and group not in job.choices:
                readers = self.catalogue.readers(group, job.study)
                remedy = f", or choose a model that does: {listing(readers)}" if readers else ""
                errors[key] = UserError(
                    f"model={job.choices['model']} does not read {group}. "
                    f"Remove {override}{remedy}."
                )
        return errors

    def _check_fit(self, group: str, chosen: dict[str, str], study: str) -> None:
        if not self.catalogue[group][chosen[group]].fits(study):
            raise UserError(
                f"{group}={chosen[group]} does not fit dataset={chosen['dataset']}, whose study is "
                f"{study}. Start from one of that study's experiments, or choose {group} from: "
                f"{listing(self.catalogue.fitting(group, study))}."
            )

    def _plain(self, config: DictConfig) -> Any:
        """The config as plain values, with its interpolations resolved."""
        # The registration is global, and another launch may have had another folder.
        OmegaConf.register_new_resolver("config_dir", self._config_dir, replace=True)
        try:
            return OmegaConf.to_container(config, resolve=True, throw_on_missing=True)
        except OmegaConfBaseException as error:
            raise UserError(f"{error.full_key}: {str(error).splitlines()[0]}") from None

    def _config_dir(self) -> str:
        """`${config_dir:}`, with which YAML files can point at the tables beside them."""
        if not self.catalogue.users_folders:
            raise UserError("${config_dir:} needs --config-dir.")
        return str(self.catalogue.users_folders[-1])
