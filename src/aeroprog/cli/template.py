"""`aeroprog template`: example tables from a study's simulator, and a config that reads them."""

import shlex
from pathlib import Path
from textwrap import indent

from aeroprog.config.composer import Composer
from aeroprog.core.example import mark_as_example
from aeroprog.errors import UserError
from aeroprog.runs.build import build_dataset

_CONFIG = """\
# @package _global_
# Your fleet. Replace the example tables with your exports, and describe them here.
defaults:
  - {experiment}
  - override /dataset: {dataset}
  - override /model: auto  # tries the quick models, and keeps the best on validation data
  - _self_

dataset:
  path: ${{config_dir:}}  # this folder, wherever it is moved or copied to
  dayfirst: null  # true or false, if dates such as 03/04/2022 read both ways
  decimal: null  # point or comma, if numbers such as 1.234 read both ways
  timezone: null  # of times that state none, such as Europe/Berlin; otherwise UTC
{settings}"""

_NEXT = """\
Wrote simulated example tables to {folder}, and their settings to {config}.
Replace the tables with your exports, then:

  aeroprog check --config-dir {folder} +experiment=my_fleet
  aeroprog run --config-dir {folder} +experiment=my_fleet
  aeroprog predict RUN_ID {new_records} --out answer"""


def write_template(composer: Composer, study: str, folder: Path) -> str:
    """Fill an empty folder, and say what to do next."""
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise UserError(
            f"{folder} is not an empty folder. Choose a new one, so that nothing is lost."
        )
    recipe = composer.catalogue["study"][study].values["template"]
    simulated = composer.job([f"+experiment={recipe['experiment']}", *recipe["overrides"]])
    config = folder / "experiment" / "my_fleet.yaml"
    config.parent.mkdir(parents=True)
    build_dataset(simulated).write(folder)
    mark_as_example(folder)
    values = recipe | {"settings": indent(recipe["settings"], "  ")}
    config.write_text(_CONFIG.format(**values), encoding="utf-8")
    new_records = shlex.quote(str(folder / recipe.get("predict", "")))
    return _NEXT.format(folder=shlex.quote(str(folder)), config=config, new_records=new_records)
