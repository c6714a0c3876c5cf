"""The saved-model format: a JSON tree, with arrays, tables and estimators in files beside it.

Nothing is unpickled. Loading makes only dataclasses, from this package or from modules that the
program has imported, and sets their attributes without running their code.
"""

import json
import sys
from dataclasses import is_dataclass
from functools import cached_property
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import numpy as np
import pandas as pd
import safetensors.numpy

from aeroprog.errors import UserError

FORMAT = 1
INDEX, ARRAYS = "model.json", "arrays.safetensors"

# What skops must be told to trust, beyond scikit-learn's estimators themselves.
_TREE_TYPES = [
    "sklearn.tree._tree.Tree",
    "sklearn.ensemble._hist_gradient_boosting.predictor.TreePredictor",
    "sklearn.neighbors._kd_tree.KDTree",
    "sklearn.metrics._dist_metrics.EuclideanDistance64",
]


def save(value: Any, folder: Path) -> None:
    """Save dataclasses, containers, scalars, arrays, frames and scikit-learn estimators."""
    folder.mkdir(parents=True, exist_ok=True)
    writer = _Writer(folder)
    tree = {"format": FORMAT, "content": writer.pack(value)}
    safetensors.numpy.save_file(writer.arrays, folder / ARRAYS)
    (folder / INDEX).write_text(json.dumps(tree), encoding="utf-8")


def load(folder: Path) -> Any:
    """What `save` wrote."""
    try:
        tree = json.loads((folder / INDEX).read_text(encoding="utf-8"))
        if tree["format"] > FORMAT:
            raise UserError(
                f"The model in {folder} has format {tree['format']}, and this release reads up "
                f"to {FORMAT}. Upgrade aeroprog."
            )
        return _unpack(tree["content"], folder, safetensors.numpy.load_file(folder / ARRAYS))
    except UserError:
        raise
    except Exception as error:  # each file library has its own errors for a damaged file
        raise UserError(f"The model in {folder} is damaged ({error}). Copy it again.") from None


class _Writer:
    def __init__(self, folder: Path) -> None:
        self.folder, self.files = folder, 0
        self.arrays: dict[str, np.ndarray] = {}

    def file(self, suffix: str) -> Path:
        self.files += 1
        return self.folder / f"{self.files}.{suffix}"

    def pack(self, value: Any) -> Any:
        match value:
            case np.generic():
                return self.pack(value.item())
            case None | bool() | int() | float() | str():
                return value
            case list():
                return [self.pack(item) for item in value]
            case tuple():
                return {"tuple": self.pack(list(value))}
            case dict():
                return {"dict": [self.pack(list(pair)) for pair in value.items()]}
            case pd.Timestamp():
                return {"time": value.isoformat()}
            case np.ndarray() if value.dtype.kind in "biuf":
                self.arrays[name := str(len(self.arrays))] = np.array(value, order="C")
                return {"array": name}
            case pd.Series():
                return {"series": self.pack(value.to_frame("values")), "name": value.name}
            case pd.DataFrame():
                value.to_parquet(path := self.file("parquet"))
                return {"frame": path.name}
        kind = type(value)
        if is_dataclass(value):
            state = {
                name: self.pack(item)
                for name, item in vars(value).items()
                if not isinstance(getattr(kind, name, None), cached_property)
            }
            return {"class": f"{kind.__module__}:{kind.__qualname__}", "state": state}
        if kind.__module__.startswith("sklearn."):
            import skops.io

            skops.io.dump(value, path := self.file("skops"), compression=8, compresslevel=1)
            return {"estimator": path.name}
        raise TypeError(f"A {kind.__qualname__} cannot be part of a saved model.")


def _unpack(node: Any, folder: Path, arrays: dict[str, np.ndarray]) -> Any:
    def inner(item: Any) -> Any:
        return _unpack(item, folder, arrays)

    match node:
        case list():
            return [inner(item) for item in node]
        case {"tuple": items}:
            return tuple(inner(items))
        case {"dict": pairs}:
            return dict(inner(pairs))
        case {"time": text}:
            return pd.Timestamp(text)
        case {"array": name}:
            return arrays[name]
        case {"series": frame, "name": name}:
            return inner(frame)["values"].rename(name)
        case {"frame": file}:
            return pd.read_parquet(folder / Path(file).name)
        case {"estimator": file}:
            import skops.io

            return skops.io.load(folder / Path(file).name, trusted=_TREE_TYPES)
        case {"class": name, "state": state}:
            instance = object.__new__(_dataclass(name))
            vars(instance).update({field: inner(item) for field, item in state.items()})
            return instance
    return node


def _dataclass(name: str) -> Any:
    module = name.partition(":")[0]
    if not module.startswith("aeroprog.") and module not in sys.modules:
        raise UserError(
            f"This model needs code from the module {module}. If you trust it, import it first, "
            f"or pass --import {module}."
        )
    kind = resolve_name(name)
    if not is_dataclass(kind):
        raise TypeError(f"{name} is not a dataclass")
    return kind
