"""The one error that users are meant to see."""

from collections.abc import Iterable
from difflib import get_close_matches


class UserError(Exception):
    """Bad input. The message names the file, column or setting, and the remedy."""


def listing(names: Iterable[object], most: int = 12) -> str:
    """Join names for a message, and count those past the first `most`."""
    shown = [str(name) for name in names]
    rest = f" and {len(shown) - most:,} more" if len(shown) > most else ""
    return ", ".join(shown[:most]) + rest


def unknown(what: str, name: str, choices: Iterable[str]) -> UserError:
    """The error for a mistyped name, with the valid ones."""
    valid = sorted(choices)
    hint = "".join(f" Did you mean {near}?" for near in get_close_matches(name, valid, 1))
    return UserError(f"There is no {what} '{name}'.{hint} Choose from: {listing(valid, 40)}.")


def explain(error: BaseException) -> str:
    """One line for any failure."""
    if isinstance(error, UserError):
        return str(error)
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename or 'A file'} cannot be used: {error.strerror}."
    if isinstance(error, MemoryError):
        return "Out of memory. Use fewer records, or fewer workers (hydra.launcher.n_jobs=1)."
    first_line = str(error).strip().partition("\n")[0]
    return f"{type(error).__name__}: {first_line} (AEROPROG_DEBUG=1 shows where.)"
