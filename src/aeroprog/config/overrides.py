"""Hydra's override grammar: expand sweeps, and apply values with a check of name and type."""

import re
from collections.abc import Iterable, Sequence
from itertools import islice
from typing import Any

from hydra.core.config_loader import ConfigLoader
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import Override, Quote, QuotedString
from hydra.errors import HydraException
from omegaconf import DictConfig, OmegaConf, open_dict

from aeroprog.config.catalogue import DECLARATIONS, GROUPS
from aeroprog.config.hydra_internals import combinations
from aeroprog.config.lightning_words import OUR_WORD, PASSED_ON
from aeroprog.core.job import PLACES, flatten, key_of
from aeroprog.errors import UserError, unknown

MAX_JOBS = 10_000
_ALWAYS_OPEN = ["dataset.tables", "mlflow.tags", *(f"trainer.{name}" for name in PASSED_ON)]


def last_wins(overrides: Iterable[str]) -> list[str]:
    return list({key_of(override): override for override in overrides}.values())


def choice(group: str, name: str) -> str:
    """The override that chooses an option. Experiments and sweeps have no default to replace."""
    return f"+{group}={name}" if group in ("experiment", "sweep") else f"{group}={name}"


def quoted(key: str, value: object) -> str:
    """An override whose value is plain text, whatever characters it has."""
    return f"{key}={QuotedString(str(value), Quote.single).with_quotes()}"


def parse(override: str, loader: ConfigLoader | None = None) -> Override:
    """Parse one override. Text that the grammar refuses, such as P/N (old), is taken as it is."""
    parser = OverridesParser.create(loader)
    key, equals, value = override.partition("=")
    attempts = [override, quoted(key, value)]
    if _is_name(key_of(override)) and re.fullmatch(r"[-+\d][-+\w.,]*", value):
        attempts = [f"{key}=" + ",".join(f"'{name}'" for name in value.split(","))]
    for attempt in attempts:
        try:
            (parsed,) = parser.parse_overrides([attempt])
        except HydraException:
            continue
        if equals and not parsed.is_delete():
            return parsed
    raise UserError(f"'{override}' is not an override. Write KEY=VALUE, as in seed=1.")


def expand(overrides: Sequence[str], loader: ConfigLoader) -> list[list[str]]:
    """Every combination of the swept values."""
    parsed = [parse(override, loader) for override in overrides]
    count = 1
    for override in parsed:
        if override.is_interval_sweep():
            raise UserError(f"{override.input_line} has no end. List the values, or use range().")
        if override.is_sweep_override() and override.key_or_group.partition(".")[0] in PLACES:
            raise UserError(f"A sweep's jobs share their {override.key_or_group}. Give one value.")
        if override.is_sweep_override():
            count *= len(list(islice(override.sweep_iterator(), MAX_JOBS + 1)))
    if not 0 < count <= MAX_JOBS:
        raise UserError(f"A sweep has 1 to {MAX_JOBS:,} jobs. Change the values that it lists.")
    return combinations(parsed)


def open_mappings(config: DictConfig, prefix: str = "") -> list[str]:
    """The keys of the empty mappings, such as `dataset.pairs`. Any key can be set under those."""
    found = []
    for name, node in config.items_ex(resolve=False):
        if isinstance(node, DictConfig):
            key = f"{prefix}{name!s}"
            found += open_mappings(node, f"{key}.") if len(node) else [key]
    return found


def apply(config: DictConfig, override: Override, open_keys: Sequence[str]) -> UserError | None:
    """Set a value. If the config has no such setting, return the error that says so."""
    key = override.key_or_group
    if override.is_sweep_override():
        raise UserError(f"{override.input_line} makes several jobs. Give one value.")
    value = override.value()
    plain: Any = OmegaConf.to_container(config)
    *parents, name = key.split(".")
    holder = plain
    for part in parents:
        holder = holder.get(part) if isinstance(holder, dict) else None
    is_open = any(f"{key}.".startswith(f"{above}.") for above in [*_ALWAYS_OPEN, *open_keys])
    is_added = bool(parents) and (override.is_add() or override.is_force_add())
    if not is_open:
        if not isinstance(holder, dict) or not (name in holder or is_added):
            return _no_such_setting(key, plain)
        _check_type(key, value, holder.get(name))
    with open_dict(config):
        OmegaConf.update(config, key, value, merge=isinstance(value, dict), force_add=True)
    return None


def dataset_changes(overrides: Sequence[str]) -> Any:
    """The nested dataset settings that these overrides give."""
    changes = OmegaConf.create({"dataset": {}})
    for override in map(parse, overrides):
        if not override.key_or_group.startswith("dataset."):
            raise UserError(f"predict reads only dataset settings. Remove {override.input_line}.")
        OmegaConf.update(changes, override.key_or_group, override.value())
    return OmegaConf.to_container(changes.dataset)


def experiment_file(overrides: Sequence[str], description: str) -> str:
    """An experiment file that does what these overrides do, wherever it is run."""
    chosen = {key_of(override): parse(override).value() for override in overrides}
    defaults = [chosen.pop("experiment")] if "experiment" in chosen else []
    for group in GROUPS:
        if group in chosen:
            defaults.append({f"override /{group}": chosen.pop(group)})
    values = OmegaConf.create({"defaults": [*defaults, "_self_"]})
    for key, value in chosen.items():
        if key.partition(".")[0] not in PLACES:
            OmegaConf.update(values, key, value)
    return f"# @package _global_\n# {description}\n{OmegaConf.to_yaml(values)}"


def _no_such_setting(key: str, config: dict[str, Any]) -> UserError:
    group, _, name = key.partition(".")
    if group in ("trainer", "model") and name in OUR_WORD:
        return UserError(f"There is no setting '{key}'. Did you mean trainer.{OUR_WORD[name]}?")
    known = [k for k in flatten(config) if k.startswith(f"{group}.") and not _is_internal(k)]
    if group == "trainer":
        known += [f"trainer.{argument}" for argument in PASSED_ON]
    return unknown("setting", key, known or [*config, "experiment", "sweep"])


def _is_name(key: str) -> bool:
    """Settings that are text, in which Hydra's grammar would read 2024_01 as the number 202401."""
    is_place = key in ("dataset.path", "output_dir", "data_dir")
    return is_place or key.startswith(("dataset.tables.", "mlflow."))


def _is_internal(key: str) -> bool:
    return key.split(".")[1] in ("_target_", "name", *DECLARATIONS)


def _check_type(key: str, value: Any, default: Any) -> None:
    """Catch a word for a number, and the like, before the class that knows more is imported."""
    if value is None or "${" in str(value):
        return
    if isinstance(default, bool):
        if not isinstance(value, bool):
            raise UserError(f"{key}={value} is not valid. Give true or false.")
    elif isinstance(default, int | float) and not isinstance(value, int | float):
        raise UserError(f"{key}={value} is not valid. Give a number, such as {default}.")
