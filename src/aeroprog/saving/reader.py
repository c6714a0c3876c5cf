"""Open a saved model of any released format."""

import zipfile
from pathlib import Path
from typing import Any

import pandas as pd
import safetensors.numpy

from aeroprog.saving import format_1, names, skops_files
from aeroprog.saving.index import ARRAYS, damaged, read_index

# What the file libraries raise for a file that is cut short or overwritten.
_FILE_ERRORS = (OSError, ValueError, zipfile.BadZipFile, safetensors.SafetensorError)


def load(folder: Path) -> Any:
    """What `writer.save` wrote."""
    version, content = read_index(folder)
    return _Reader(folder, version).unpack(content, ours=False)


class _Reader:
    def __init__(self, folder: Path, version: int) -> None:
        self.folder = folder
        self.version = version
        self.arrays = self._read(ARRAYS, safetensors.numpy.load_file)

    def unpack(self, node: Any, ours: bool) -> Any:
        """The value of a node. `ours` says whether it is an attribute of one of our classes."""
        match node:
            case list():
                return [self.unpack(item, ours) for item in node]
            case {"tuple": items}:
                return tuple(self.unpack(items, ours))
            case {"dict": pairs}:
                return dict(self.unpack(pairs, ours))
            case {"time": text}:
                return pd.Timestamp(text)
            case {"array": name}:
                return self.arrays[name]
            case {"series": frame, "name": name}:
                return self.unpack(frame, ours)["values"].rename(self.unpack(name, ours))
            case {"frame": file}:
                return self._read(file, pd.read_parquet)
            case {"estimator": file} if ours and self.version == 1:
                return self._read(file, format_1.read_estimator)
            case {"estimator": file}:
                return self._read(file, skops_files.read)
            case {"class": name, "state": state}:
                return self._dataclass(name, state)
        return node

    def _dataclass(self, name: str, packed: dict[str, Any]) -> Any:
        if self.version == 1:
            name = format_1.renamed(name)
        ours = ":" not in name
        state = {attribute: self.unpack(node, ours) for attribute, node in packed.items()}
        if self.version == 1 and ours:
            return format_1.upgraded(name, state)
        return names.restore(names.class_named(name), state)

    def _read(self, file: str, read: Any) -> Any:
        path = self.folder / Path(file).name
        try:
            return read(path)
        except _FILE_ERRORS as error:
            raise damaged(path, error) from None
