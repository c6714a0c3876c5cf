"""What reading turned up, so that nothing is dropped silently."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd

from aeroprog.errors import UserError


class CellError(UserError):
    """A cell that stops the reading. Its arguments are the file, the line and the problem."""

    def __str__(self) -> str:
        file, line, problem = self.args
        return f"{file}, line {line}: {problem}"


@dataclass
class Findings:
    """The files that were read, the rows that were left out, and other remarks."""

    read: list[dict[str, object]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # what was assumed or done
    warnings: list[str] = field(default_factory=list)  # what may spoil a result, with its remedy
    used: set[Path] = field(default_factory=set)  # files, or frames' names; the rest is unread
    _rejected: list[pd.DataFrame] = field(default_factory=list)

    def reject(self, file: str, lines: Iterable[int | None], reason: str | Iterable[str]) -> None:
        """Record rows by their line in the file. A line of None stands for the whole file."""
        reasons = reason if isinstance(reason, str) else list(reason)
        numbers = pd.array(list(lines), dtype="Int64")
        if len(numbers):
            self._rejected.append(pd.DataFrame({"file": file, "line": numbers, "reason": reasons}))

    @property
    def rejected(self) -> pd.DataFrame:
        """One row per rejected row: file, line, reason."""
        if not self._rejected:
            return pd.DataFrame(columns=["file", "line", "reason"])
        return pd.concat(self._rejected).sort_values(["file", "line"], ignore_index=True)
