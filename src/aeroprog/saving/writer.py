"""Save dataclasses, containers, scalars, arrays, frames and scikit-learn estimators."""

from dataclasses import is_dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import safetensors.numpy

from aeroprog.errors import UserError
from aeroprog.saving import names, skops_files
from aeroprog.saving.index import ARRAYS, write_index

# Types that safetensors holds and that numpy reads back.
_NUMBERS = "biuf"


class UnsavableError(UserError):
    """A value that the format cannot hold."""

    def __init__(self, place: str, what: str) -> None:
        super().__init__(
            f"{place} cannot be saved: it holds {what}. Keep only plain values, numeric arrays, "
            "frames, scikit-learn estimators and dataclasses. For a network, keep "
            "aeroprog.nn.training.weights_of(network)."
        )


def save(value: Any, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    writer = _Writer(folder)
    content = writer.pack(value, "The model")
    (folder / ARRAYS).write_bytes(safetensors.numpy.save(writer.arrays))
    write_index(folder, content, [ARRAYS, *writer.files])


class _Writer:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.files: list[str] = []
        self.arrays: dict[str, np.ndarray] = {}

    def pack(self, value: Any, place: str) -> Any:
        """The value's node of the JSON tree. `place` names its attribute, for an error."""
        match value:
            case np.generic():
                return self.pack(value.item(), place)
            case None | bool() | int() | float() | str():
                return value
            case list():
                return [self.pack(item, place) for item in value]
            case tuple():
                return {"tuple": self.pack(list(value), place)}
            case dict():
                return {"dict": [self.pack(list(pair), place) for pair in value.items()]}
            case pd.Timestamp():
                return {"time": value.isoformat()}
            case np.ndarray() if value.dtype.kind in _NUMBERS:
                name = str(len(self.arrays))
                self.arrays[name] = np.array(value, order="C")
                return {"array": name}
            case pd.Series():
                frame = self.pack(value.to_frame("values"), place)
                return {"series": frame, "name": self.pack(value.name, place)}
            case pd.DataFrame():
                return self._frame(value, place)
        if is_dataclass(value):
            return self._dataclass(value, place)
        if type(value).__module__.startswith("sklearn."):
            return self._estimator(value, place)
        raise UnsavableError(place, f"a {type(value).__qualname__}")

    def _new_file(self, suffix: str) -> Path:
        self.files.append(f"{len(self.files) + 1}.{suffix}")
        return self.folder / self.files[-1]

    def _frame(self, frame: pd.DataFrame, place: str) -> Any:
        path = self._new_file("parquet")
        try:
            frame.to_parquet(path)
        except (ValueError, TypeError, NotImplementedError) as error:
            raise UnsavableError(place, f"a frame that Parquet refuses ({error})") from None
        return {"frame": path.name}

    def _dataclass(self, value: Any, place: str) -> Any:
        kind = type(value)
        name = names.name_of(kind)
        if name is None or "<locals>" in name:
            raise UnsavableError(place, f"a {kind.__qualname__}, which loading could not find")
        state = {}
        for attribute, item in vars(value).items():
            if not isinstance(getattr(kind, attribute, None), cached_property):
                state[attribute] = self.pack(item, f"{kind.__name__}.{attribute}")
        return {"class": name, "state": state}

    def _estimator(self, estimator: Any, place: str) -> Any:
        path = self._new_file("skops")
        refused = skops_files.write(estimator, path)
        if refused:
            raise UnsavableError(place, f"an estimator that refers to {', '.join(refused)}")
        return {"estimator": path.name}
