"""Fetch public data on first use, and check it against its SHA-256."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from aeroprog.errors import UserError


@dataclass(frozen=True)
class Download:
    """Files under one address, kept in one folder of `data_dir`."""

    folder: str
    url: str  # ends with a slash
    sha256: Mapping[str, str]  # by file name

    def fetch(self, data_dir: str | Path) -> list[Path]:
        """The files' paths, in the order of `sha256`. A file that is there is never replaced."""
        return [self._fetch(name, Path(data_dir) / self.folder) for name in self.sha256]

    def _fetch(self, name: str, folder: Path) -> Path:
        import pooch

        path = folder / name
        if path.exists():
            if pooch.file_hash(path) != self.sha256[name]:
                raise UserError(f"{path} is not the published file. Delete it, to fetch it again.")
            return path
        pooch.get_logger().setLevel("ERROR")
        try:
            pooch.retrieve(self.url + name, f"sha256:{self.sha256[name]}", name, folder)
        except (OSError, ValueError) as error:
            problem = "has the wrong checksum" if "SHA256" in str(error) else "cannot be fetched"
            raise UserError(
                f"{self.url}{name} {problem}. Save a good copy as {path}, "
                "or set data_dir to a folder that has one."
            ) from None
        return path
