"""A job as planned: one resolved configuration."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

Settings = dict[str, Any]
Options = dict[str, dict[str, Any]]  # by group and name; a group's first name is the chosen one
PLACES = ("output_dir", "data_dir", "force", "mlflow")  # settings that cannot change a result


def flatten(settings: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    """Nested settings under dotted keys."""
    flat: dict[str, Any] = {}
    for name, value in settings.items():
        if isinstance(value, Mapping):
            flat |= flatten(value, f"{prefix}{name}.")
        else:
            flat[f"{prefix}{name}"] = value
    return flat


def digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]


@dataclass(kw_only=True)
class Job:
    """One resolved configuration. It holds only the groups that its model reads."""

    overrides: list[str]
    study: str
    study_target: str
    choices: dict[str, str]  # the option of each group
    settings: Settings
    baselines: dict[str, Settings] = field(default_factory=dict)  # each model's own settings
    candidates: dict[str, Settings] = field(default_factory=dict)  # for model=auto
    trial: bool = False  # stop at the validation score, and never look at test data
    name: str = ""  # within a sweep, the settings that set it apart
    config_dirs: list[str] = field(default_factory=list)  # the user's own YAML folders
    options: Options = field(default_factory=dict)  # as composed, read or not, for a rerun

    @property
    def description(self) -> str:
        return f"{self.choices['model']} on {self.choices['dataset']}"

    @property
    def params(self) -> dict[str, Any]:
        """Everything that decides the result, as MLflow's parameters."""
        return flatten(_deciding(self.settings)) | self.choices

    @property
    def identity(self) -> str:
        """Equal for jobs that would do the same on the same data and code."""
        others = {**self.baselines, **self.candidates}
        inner = {name: _deciding(settings) for name, settings in others.items()}
        return digest([self.params, inner, self.trial])


def _deciding(settings: Settings) -> Settings:
    return {name: value for name, value in settings.items() if name not in PLACES}


def key_of(override: str) -> str:
    return override.partition("=")[0].lstrip("+~")
