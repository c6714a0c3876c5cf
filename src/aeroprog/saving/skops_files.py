"""The scikit-learn estimators of outside models, which skops stores without pickling."""

import json
import warnings
import zipfile
from importlib.metadata import version
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from aeroprog.errors import UserError


def write(estimator: Any, path: Path) -> list[str]:
    """Save an estimator, and return what in it `read` would refuse."""
    import skops.io

    try:
        skops.io.dump(estimator, path, compression=zipfile.ZIP_DEFLATED, compresslevel=1)
    except TypeError as error:
        return [f"a value that skops refuses ({error})"]
    return _foreign(skops.io.get_untrusted_types(file=path))


def read(path: Path) -> Any:
    import skops.io

    with zipfile.ZipFile(path) as archive:
        schema = json.loads(archive.read("schema.json"))
    try:
        needed = skops.io.get_untrusted_types(file=path)
        foreign = _foreign(needed)
        if foreign:
            raise TypeError(f"scikit-learn has no class {', '.join(foreign)}")
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", DeprecationWarning)
            return skops.io.load(path, trusted=needed)
    except Exception as error:  # each release of the two libraries fails in its own way
        raise UserError(
            f"{path} holds a {schema['__class__']} that scikit-learn {version('scikit-learn')} "
            f"with skops {version('skops')} cannot open ({error}). It was saved with "
            f"scikit-learn {_release(schema)} and skops {schema['_skops_version']}. "
            "Install those, or train again."
        ) from None


def _release(schema: dict[str, Any]) -> str:
    attributes = schema["content"].get("content", {})
    return attributes.get("_sklearn_version", {}).get("content", "?").strip('"')


def _foreign(type_names: list[str]) -> list[str]:
    """Those that are not scikit-learn's own classes. A function could do anything when called."""
    return [name for name in type_names if not _is_sklearn_class(name)]


def _is_sklearn_class(name: str) -> bool:
    if not name.startswith("sklearn."):
        return False
    try:
        found = resolve_name(name)
    except (ImportError, AttributeError):
        return False
    return isinstance(found, type) and found.__module__.startswith("sklearn.")
