"""The two files that make a saved model's folder an MLflow model: MLmodel and requirements.txt."""

import platform
from functools import cache
from importlib.metadata import requires, version
from pathlib import Path

from packaging.requirements import Requirement
from packaging.version import Version

# The name aeroprog is not ours on any package index, so it must never stand as a requirement.
_REQUIREMENTS_HEAD = "# The model's code is on no package index. Install it from its repository.\n"
_UPGRADED = ".format-2"  # marks an output_dir whose format-1 models have been mended


def write(folder: Path, run_id: str | None = None, model_id: str | None = None) -> None:
    from mlflow.models import Model, ModelSignature
    from mlflow.types import ParamSchema, ParamSpec

    # Tables of any layout are the input, so only the parameters can be declared.
    parameters = ParamSchema([ParamSpec("as_of", "string", ""), ParamSpec("table", "string", "")])
    model = Model(run_id=run_id, model_id=model_id, signature=ModelSignature(params=parameters))
    model.add_flavor(
        "python_function",
        loader_module="aeroprog.predictor",
        data=".",
        python_version=platform.python_version(),
    )
    model.save(folder / "MLmodel")
    (folder / "requirements.txt").write_text(_requirements(), encoding="utf-8")


def upgrade_format_1(output_dir: Path) -> None:
    """Format 1 required aeroprog by name, and declared no parameters. Rewrite both files, once."""
    marker = output_dir / _UPGRADED
    if marker.exists():
        return
    for pattern in ("artifacts/*/artifacts/model", "fetched/*/model"):
        for path in output_dir.glob(f"{pattern}/requirements.txt"):
            if path.read_bytes().startswith(b"aeroprog=="):
                write(path.parent)
    marker.touch()


@cache
def _requirements() -> str:
    """The installed release of each library that the package depends on."""
    needed = [Requirement(line) for line in requires("aeroprog") or ()]
    names = [requirement.name for requirement in needed if requirement.marker is None]
    pins = [f"{name}=={Version(version(name)).public}\n" for name in names]
    return _REQUIREMENTS_HEAD + "".join(pins)
