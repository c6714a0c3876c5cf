"""What classes are called on disk.

Ours are `OWNER/NAME`, such as `rare_failure/Fitted`, and a table says where each is today, so a
class can move. A study's table is in its `saved.py`. Outside classes are `module:Class`.
"""

import sys
from collections.abc import Callable, Mapping
from dataclasses import MISSING, fields, is_dataclass
from importlib import import_module
from pkgutil import resolve_name
from typing import Any

from aeroprog.errors import UserError

SHARED = "shared"
_SHARED_CLASSES = {
    "BoostedTrees": "aeroprog.estimators.trees.BoostedTrees",
    "Calibration": "aeroprog.evaluation.calibration.Calibration",
    "Card": "aeroprog.core.card.Card",
    "Channel": "aeroprog.recordings.channels.Channel",
    "ClassLoss": "aeroprog.settings.ClassLoss",
    "Forest": "aeroprog.estimators.trees.Forest",
    "Horizon": "aeroprog.settings.Horizon",
    "Names": "aeroprog.tables.layout.Names",
    "NearestNeighbours": "aeroprog.estimators.neighbours.NearestNeighbours",
    "Predictor": "aeroprog.predictor.Predictor",
    "Profile": "aeroprog.maintenance.profile.Profile",
    "Schedule": "aeroprog.settings.Schedule",
    "Threshold": "aeroprog.settings.Threshold",
    "Trees": "aeroprog.estimators.trees.Trees",
}

State = dict[str, Any]  # an object's attributes
Upgrade = Callable[[State], Any]  # from an older format's attributes to today's object


def owner_of(module: str) -> str | None:
    """The study that a module belongs to, `SHARED` for the rest of ours, or None."""
    match module.split("."):
        case ["aeroprog", "studies", study, *_]:
            return study
        case ["aeroprog", *_]:
            return SHARED
    return None


def name_of(kind: type) -> str | None:
    """A class's name on disk. None for one of ours that is no part of the format."""
    owner = owner_of(kind.__module__)
    if owner is None:
        return f"{kind.__module__}:{kind.__qualname__}"
    for name, path in classes_of(owner).items():
        if path == f"{kind.__module__}.{kind.__qualname__}":
            return f"{owner}/{name}"
    return None


def class_named(name: str) -> type:
    kind = _outside_class(name) if ":" in name else _our_class(name)
    if not is_dataclass(kind):
        raise UserError(f"The model names {name}, which is not a dataclass. It cannot be opened.")
    assert isinstance(kind, type)
    return kind


def classes_of(owner: str) -> Mapping[str, str]:
    """Each class's import path, by its name on disk."""
    if owner == SHARED:
        return _SHARED_CLASSES
    return import_module(f"aeroprog.studies.{owner}.saved").CLASSES


def format_1_upgrades(owner: str) -> Mapping[str, Upgrade]:
    """By name, the upgrades of the classes whose attributes have changed since format 1."""
    if owner == SHARED:
        return {}
    return import_module(f"aeroprog.studies.{owner}.saved").FROM_FORMAT_1


def restore(kind: type, state: State) -> Any:
    """An instance with these attributes. A field that was added since takes its default."""
    instance: Any = object.__new__(kind)
    for field in fields(kind):
        if field.default is not MISSING:
            vars(instance)[field.name] = field.default
        elif field.default_factory is not MISSING:
            vars(instance)[field.name] = field.default_factory()
    vars(instance).update(state)
    return instance


def _our_class(name: str) -> Any:
    owner, _, short_name = name.partition("/")
    try:
        path = classes_of(owner)[short_name]
    except (KeyError, ModuleNotFoundError):
        raise UserError(
            f"The model has a part, {name}, that this release does not know. Use a newer one."
        ) from None
    return resolve_name(path)


def _outside_class(name: str) -> Any:
    module, _, short_name = name.partition(":")
    if module not in sys.modules:
        raise UserError(
            f"This model needs code from the module {module}. If you trust it, import it first, "
            f"or pass --import {module}."
        )
    try:
        return resolve_name(name)
    except AttributeError:
        raise UserError(
            f"This model needs the class {short_name}, which {module} no longer has. "
            "Put it back under that name, or train again."
        ) from None
