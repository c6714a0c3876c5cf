"""Hydra's own settings: the mode, the sweeper's parameters and the launcher apply, and no other."""

from dataclasses import dataclass
from typing import Any

from hydra.types import RunMode
from omegaconf import DictConfig, OmegaConf

from aeroprog.core.job import flatten, key_of
from aeroprog.errors import UserError

_HONOURED = ("mode", "sweeper.params", "launcher")
# Hydra fills these in as it composes.
_BOOKKEEPING = ("runtime", "overrides", "job.override_dirname")
_WHAT_APPLIES = (
    "Of Hydra's own settings, only hydra.mode, hydra.sweeper.params and the launcher's apply."
)


@dataclass
class LaunchBlock:
    multirun: bool
    swept: list[str]  # the sweeper's parameters, as overrides


def is_hydras(override: str) -> bool:
    return _dotted(override).partition(".")[0] == "hydra"


def is_launchers(override: str) -> bool:
    return _is_under(_dotted(override), ("hydra.launcher",))


def as_hydra_takes_it(override: str) -> str:
    """The sweeper's parameters start empty, so Hydra sets one only when told to add it."""
    is_parameter = _is_under(_dotted(override), ("hydra.sweeper.params",))
    return f"++{override.lstrip('+')}" if is_parameter else override


def check_override(override: str) -> None:
    if not _is_under(_dotted(override).removeprefix("hydra."), _HONOURED):
        raise UserError(f"{_WHAT_APPLIES} Remove {override}.")


def read_block(config: DictConfig, without_experiment: DictConfig) -> LaunchBlock:
    """What the `hydra:` block of a composed config asks for."""
    usual = _values(without_experiment)
    for key, value in _values(config).items():
        if value != usual.get(key) and not _is_under(key, _HONOURED + _BOOKKEEPING):
            raise UserError(f"{_WHAT_APPLIES} Remove hydra.{key} from the experiment's file.")
    parameters = config.hydra.sweeper.params or {}
    swept = [f"{key}={value}" for key, value in parameters.items()]
    return LaunchBlock(config.hydra.mode == RunMode.MULTIRUN, swept)


def _values(config: DictConfig) -> dict[str, Any]:
    block: Any = OmegaConf.to_container(config.hydra)
    return flatten(block)


def _dotted(override: str) -> str:
    return key_of(override).replace("/", ".")


def _is_under(key: str, parents: tuple[str, ...]) -> bool:
    return any(f"{key}.".startswith(f"{parent}.") for parent in parents)
