"""A job as planned: one resolved configuration."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

Settings = dict[str, Any]
PLACES = ("output_dir", "data_dir", "force")  # settings that cannot change a result


def flatten(settings: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    """Nested settings under dotted keys."""
    flat: dict[str, Any] = {}
    for name, value in settings.items():
        nested = isinstance(value, Mapping)
        flat |= flatten(value, f"{prefix}{name}.") if nested else {f"{prefix}{name}": value}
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
    name: str = ""

    @property
    def params(self) -> dict[str, Any]:
        """Everything that decides the result, as MLflow's parameters."""
        kept = {name: value for name, value in self.settings.items() if name not in PLACES}
        return flatten(kept) | self.choices

    @property
    def identity(self) -> str:
        """Equal for jobs that would do the same on the same data and code."""
        others = {**self.baselines, **self.candidates}
        inner = {
            name: {k: v for k, v in s.items() if k not in PLACES} for name, s in others.items()
        }
        return digest([self.params, inner, self.trial])


def key_of(override: str) -> str:
    return override.partition("=")[0].lstrip("+~")
