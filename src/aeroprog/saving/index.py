"""model.json: the format's version, the model's tree, and a checksum for it and for each file."""

import hashlib
import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from aeroprog.errors import UserError

FORMAT = 2
INDEX = "model.json"
ARRAYS = "arrays.safetensors"


def file_checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def write_index(folder: Path, content: Any, files: Iterable[str]) -> None:
    """Write the index, once the `files` that `content` refers to are in the folder."""
    index = {
        "format": FORMAT,
        "files": {name: file_checksum(folder / name) for name in files},
        "content_checksum": _content_checksum(content),
        "content": content,
    }
    (folder / INDEX).write_text(json.dumps(index), encoding="utf-8")


def read_index(folder: Path) -> tuple[int, Any]:
    """The format and the tree, after checking that every file is as it was written."""
    try:
        index = json.loads((folder / INDEX).read_text(encoding="utf-8"))
        version = int(index["format"])
        if version > FORMAT:
            raise UserError(
                f"The model in {folder} has format {version}, and this release reads up to "
                f"{FORMAT}. Open it with a newer release."
            )
        if version > 1:  # format 1 has no checksums
            _verify(folder, index)
        return version, index["content"]
    except (ValueError, KeyError, TypeError):
        raise damaged(folder / INDEX, "it is not a model's index") from None


def damaged(path: Path, cause: object) -> UserError:
    return UserError(f"{path} is damaged: {cause}. Copy the model's folder again.")


def _verify(folder: Path, index: dict[str, Any]) -> None:
    if _content_checksum(index["content"]) != index["content_checksum"]:
        raise damaged(folder / INDEX, "its checksum has changed")
    for name, checksum in index["files"].items():
        path = folder / Path(name).name
        if not path.is_file():
            raise UserError(f"{path} is missing. Copy the model's whole folder again.")
        if file_checksum(path) != checksum:
            raise damaged(path, "its checksum has changed")


def _content_checksum(content: Any) -> str:
    return hashlib.sha256(json.dumps(content).encode()).hexdigest()
