"""Hydra's override grammar: expand sweeps, and apply values with a check of name and type."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

from hydra._internal.core_plugins.basic_sweeper import BasicSweeper
from hydra.core.config_loader import ConfigLoader
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import Override, Quote, QuotedString, ValueType
from hydra.errors import HydraException
from omegaconf import DictConfig, OmegaConf, open_dict

from aeroprog.config.catalogue import DECLARATIONS, GROUPS
from aeroprog.core.job import PLACES, flatten, key_of
from aeroprog.errors import UserError, unknown

MAX_JOBS = 10_000


def last_wins(overrides: Iterable[str]) -> list[str]:
    return list({key_of(override): override for override in overrides}.values())


def quoted(key: str, value: object) -> str:
    """An override whose value is plain text, whatever characters it has."""
    return f"{key}={QuotedString(str(value), Quote.single).with_quotes()}"


def parse(override: str, loader: ConfigLoader | None = None) -> Override:
    """Parse one override. Text that the grammar refuses, such as P/N (old), is taken as it is."""
    parser = OverridesParser.create(loader)
    key, equals, value = override.partition("=")
    attempts = [override, quoted(key, value)]
    if _is_place(key_of(override)) and re.fullmatch(r"[-+\d][-+\w.,]*", value):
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
    """Every combination of the swept values, as Hydra's own sweeper makes them."""
    parsed = [parse(override, loader) for override in overrides]
    count = 1
    for override in parsed:
        if override.is_interval_sweep():
            raise UserError(f"{override.input_line} has no end. List the values, or use range().")
        if override.is_sweep_override():
            values = zip(range(MAX_JOBS + 1), override.sweep_iterator(), strict=False)
            count *= sum(1 for _ in values)
    if not 0 < count <= MAX_JOBS:
        raise UserError(f"A sweep has 1 to {MAX_JOBS:,} jobs. Change the values that it lists.")
    jobs = [job for batch in BasicSweeper.split_arguments(parsed, None) for job in batch]
    # glob() also finds the files whose names start with _, which are only parts of options.
    parts = tuple(
        f"{o.get_key_element()}=_" for o in parsed if o.value_type == ValueType.GLOB_CHOICE_SWEEP
    )
    return [job for job in jobs if not any(word.startswith(parts) for word in job)]


def apply(config: DictConfig, override: Override) -> UserError | None:
    """Set a value. If the config has no such setting, return the error that says so."""
    key, value = override.key_or_group, override.value()
    parent, _, name = key.rpartition(".")
    plain = OmegaConf.to_container(config)
    node: Any = plain
    for part in filter(None, parent.split(".")):
        if node == {}:  # an empty mapping, such as dataset.tables, takes any key
            break
        node = node.get(part) if isinstance(node, dict) else None
    is_open = node == {} or key.startswith("dataset.tables.")
    added = isinstance(node, dict) and parent and (override.is_add() or override.is_force_add())
    if isinstance(node, dict) and name in node and not is_open:
        _check_type(key, value, node[name])
    elif not (is_open or added):
        assert isinstance(plain, dict)
        group = key.partition(".")[0]
        known = [k for k in flatten(plain) if k.startswith(f"{group}.") and not _is_internal(k)]  # type: ignore[arg-type]
        return unknown("setting", key, known or [*map(str, plain), "experiment", "sweep"])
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
    defaults += [{f"override /{group}": chosen.pop(group)} for group in GROUPS if group in chosen]
    values = OmegaConf.create({"defaults": [*defaults, "_self_"]})
    for key in chosen.keys() - set(PLACES):
        OmegaConf.update(values, key, chosen[key])
    body = OmegaConf.to_yaml(values)
    return f"# @package _global_\n# {description}\n{body}"


def _is_place(key: str) -> bool:
    """Names of places, in which Hydra's grammar would read 2024_01 as the number 202401."""
    return key in ("dataset.path", "output_dir", "data_dir") or key.startswith("dataset.tables.")


def _is_internal(key: str) -> bool:
    return key.split(".")[1] in ("_target_", "name", *DECLARATIONS)


def _check_type(key: str, value: Any, default: Any) -> None:
    """Catch a word for a number, and the like, before the class that knows more is imported."""
    expected: list[tuple[Any, str]] = [(bool, "true or false"), (int | float, "a number")]
    for kind, words in expected:
        if isinstance(default, kind):
            if value is not None and not isinstance(value, kind) and "${" not in str(value):
                raise UserError(f"{key}={value} is not valid. Give {words}, such as {default}.")
            return
