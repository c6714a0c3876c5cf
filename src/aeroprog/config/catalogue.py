"""The YAML files that exist: built-in ones, and those in a user's config folder."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import yaml

from aeroprog.errors import UserError

_PACKAGE = Path(__file__).parents[1]
# A wheel carries both folders inside the package; a checkout has them at its top.
ROOT = _PACKAGE if (_PACKAGE / "conf").is_dir() else _PACKAGE.parents[1]

READ_BY_MODELS = ("loss", "merge_mode", "threshold", "horizon", "protocol", "trainer")
GROUPS = ("experiment", "sweep", "dataset", "model", *READ_BY_MODELS)
DECLARATIONS = ("study", "reads", "schedules", "ignores")  # keys that describe, and set nothing


@dataclass
class Option:
    """One YAML file of a group."""

    path: Path

    @cached_property
    def values(self) -> dict[str, Any]:
        try:
            return yaml.load(self.path.read_bytes(), yaml.SafeLoader) or {}
        except yaml.YAMLError as error:
            raise UserError(f"{self.path} is not valid YAML: {error}") from None

    @property
    def description(self) -> str:
        """The file's first comment."""
        lines = self.path.read_text(encoding="utf-8").splitlines()
        comments = (line[2:] for line in lines if line.startswith("# ") and "@package" not in line)
        return next(comments, "")

    def fits(self, study: str) -> bool:
        """Whether it can be used in a study. An option that names none fits them all."""
        studies = self.values.get("study", study)
        return study in ([studies] if isinstance(studies, str) else studies)


class Catalogue:
    """Options by group and name. A user's file wins over a built-in one of the same name."""

    def __init__(self, *config_dirs: str | Path | None) -> None:
        self.users_folders = [Path(f).expanduser().resolve() for f in config_dirs if f is not None]
        for folder in self.users_folders:
            if not folder.is_dir():
                raise UserError(f"--config-dir {folder} is not a folder.")
        self.folders = [*self.users_folders, ROOT / "conf", ROOT / "experiments"]
        self._groups: dict[str, dict[str, Option]] = {}

    def __getitem__(self, group: str) -> dict[str, Option]:
        if group not in self._groups:
            found: dict[str, Option] = {}
            for folder in reversed(self.folders):
                found |= {path.stem: Option(path) for path in folder.glob(f"{group}/[!_]*.yaml")}
            self._groups[group] = dict(sorted(found.items()))
        return self._groups[group]

    def fitting(self, group: str, study: str) -> list[str]:
        return [name for name, option in self[group].items() if option.fits(study)]

    def readers(self, group: str, study: str) -> list[str]:
        """The study's models that read a group."""
        models = self.fitting("model", study)
        return [name for name in models if group in self["model"][name].values.get("reads", ())]
