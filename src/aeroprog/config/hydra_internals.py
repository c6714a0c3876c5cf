"""All that this package takes from Hydra's private modules, so that an upgrade touches one file."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from hydra._internal.callbacks import Callbacks
from hydra._internal.config_loader_impl import ConfigLoaderImpl
from hydra._internal.core_plugins.basic_sweeper import BasicSweeper
from hydra._internal.utils import create_config_search_path
from hydra.core.config_loader import ConfigLoader
from hydra.core.config_search_path import SearchPathQuery
from hydra.core.hydra_config import HydraConfig
from hydra.core.override_parser.types import Override
from hydra.core.plugins import Plugins
from hydra.types import HydraContext
from omegaconf import DictConfig


def config_loader(folders: Sequence[Path]) -> ConfigLoader:
    """A loader that prefers earlier folders. Hydra's own --config-dir would come last."""
    search_path = create_config_search_path(f"file://{folders[0]}")
    for folder in folders[1:]:
        search_path.prepend("aeroprog", f"file://{folder}", SearchPathQuery("schema"))
    return ConfigLoaderImpl(search_path)


def combinations(overrides: list[Override]) -> list[list[str]]:
    """Every combination of the swept values, as Hydra's own sweeper makes them."""
    batches = BasicSweeper.split_arguments(overrides, None)
    return [job for batch in batches for job in batch]


def launch(
    loader: ConfigLoader, config: DictConfig, task: Callable[[int], Any], count: int
) -> list[Any]:
    """Call `task` with 0 to `count` - 1, through the launcher that `config` chooses."""

    def numbered_task(_: DictConfig) -> Any:
        return task(int(HydraConfig.get().job.num))

    context = HydraContext(loader, Callbacks(config))
    launcher = Plugins.instance().instantiate_launcher(context, numbered_task, config)
    return [result.return_value for result in launcher.launch([[]] * count, 0)]
