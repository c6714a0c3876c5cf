"""Find each table's files in the user's folder, and name the files that nothing read."""

import re
from collections.abc import Collection, Iterable
from difflib import get_close_matches
from glob import glob
from pathlib import Path

from aeroprog.errors import UserError, listing
from aeroprog.tables.cells import COMPRESSED, SUFFIXES, key, unpacked_name
from aeroprog.tables.layout import Names, as_list

_SETTINGS = (".yaml", ".yml")
_WRITTEN_BY_US = ("mlflow.db", "index.html", "rejected_rows.csv")  # in outputs, or in an answer


def table_files(folder: Path, table: str, names: Names) -> list[Path]:
    """What the setting `file` names, else the one file or folder that has the table's name."""
    if names.file is not None:
        return named_files(folder, names.file)
    found = [path for path in _possible_tables(folder) if key(_stem(path)) == key(table)]
    # A folder beside a file of its name may hold what that file lists, as `flights` does.
    found = [path for path in found if path.is_file()] or found
    if len(found) > 1:
        raise UserError(
            f"{folder} has several files for the table '{table}': "
            f"{listing(path.name for path in found)}. "
            f"Name one with dataset.tables.{table}.file=FILE."
        )
    return _files_of(found[0]) if found else []


def named_files(folder: Path, file: str | list[str] | None) -> list[Path]:
    """The files that these names, folders or patterns stand for, or [] if one is missing."""
    files = []
    for name in as_list(file):
        path = folder / name
        matches = [path]
        if not path.exists():
            spelled = glob(name, root_dir=folder, recursive=True)  # noqa: PTH207 (may be absolute)
            matches = sorted(filter(_may_be_table, (folder / match for match in spelled)))
        found = [file for match in matches for file in _files_of(match)]
        if not found:
            return []
        files += found
    return list(dict.fromkeys(files))


def lookalikes(folder: Path, table: str, names: Names, taken: Collection[Path]) -> list[Path]:
    """Files that are not `taken`, but whose names suggest that they hold more of the table.

    Once `file` is set, that leaves only further downloads of it, such as `acms (1).csv`.
    """
    files: dict[str, Path] = {}
    for path in _possible_tables(folder):
        stem = _stem(path)
        if names.file is None:
            alike = _mentions(stem, table)
        elif isinstance(names.file, str) and key(_stem(Path(names.file))) != key(table):
            alike = bool(re.fullmatch(re.escape(_stem(Path(names.file))) + r" ?\(\d+\)", stem))
        else:
            alike = False
        if alike:
            inside = [path] if path.is_file() else filter(Path.is_file, _possible_tables(path))
            file = next((file for file in inside if file not in taken), None)
            # Names that differ only in their digits, as recordings do, are judged by the first.
            if file is not None:
                files.setdefault(re.sub(r"\d+", "", path.name), file)
    return list(files.values())


def is_misspelt(path: Path, table: str) -> bool:
    """Whether the file's whole name is nearly the table's."""
    return _is_near(table, [_stem(path)])


def possible_files(folder: Path) -> list[Path]:
    """Every file that can be read with no setting: the folder's own, and its folders' tables."""
    files = [path for path in folder.iterdir() if path.is_file()]
    for path in _entries(folder):
        if path.is_dir():
            files += filter(Path.is_file, _possible_tables(path))
    return files


def unread(folder: Path, used: Collection[Path]) -> list[str]:
    """The names of the files that are not `used`. A folder with none used is named whole."""
    used = {path.absolute() for path in used}
    opened = {parent for path in used for parent in path.parents}

    def below(parent: Path) -> Iterable[str]:
        for path in _entries(parent):
            name = label(path, folder)
            if path.absolute() in opened:
                yield from below(path)
            elif path.is_file() and path.absolute() not in used:
                yield name
            elif path.is_dir() and _entries(path):
                yield f"{name}/"

    return list(below(folder))


def label(path: Path, folder: Path) -> str:
    """What messages call a file: its path within the folder."""
    return path.relative_to(folder).as_posix() if path.is_relative_to(folder) else path.name


def _entries(folder: Path) -> list[Path]:
    """A folder's content, without hidden files, lock files, settings and our own outputs."""
    return sorted(filter(_is_the_users, folder.glob("*")))


def _is_the_users(path: Path) -> bool:
    if path.name.startswith((".", "~", "__")) or path.suffix.lower() in _SETTINGS:
        return False
    if path.is_file():
        return True
    return path.name != "outputs" and not any(any(path.glob(name)) for name in _WRITTEN_BY_US)


def _may_be_table(path: Path) -> bool:
    has_suffix = path.suffix.lower() in (*SUFFIXES, *COMPRESSED)
    return _is_the_users(path) and (has_suffix or path.is_dir())


def _possible_tables(folder: Path) -> list[Path]:
    return sorted(filter(_may_be_table, folder.glob("*")))


def _files_of(path: Path) -> list[Path]:
    """A file itself, or the tables in a folder."""
    if path.is_file():
        return [path]
    files = _possible_tables(path)
    if any(file.is_dir() for file in files):
        raise UserError(
            f"{path} holds further folders. To read their files too, "
            f"set dataset.tables.TABLE.file='{path.name}/**/*.csv'."
        )
    return files


def _stem(path: Path) -> str:
    return path.name if path.is_dir() else unpacked_name(path).stem


def _mentions(stem: str, table: str) -> bool:
    """Whether a file's name holds the table's, however spelt. `part_costs` is not about `parts`."""
    words = re.findall(r"[^\W\d_]+", stem)
    long_words = [word for word in words if len(word) >= len(table)]
    return key(table) in key(stem) or _is_near(table, ["".join(words), *long_words])


def _is_near(table: str, words: Iterable[str]) -> bool:
    return bool(get_close_matches(key(table), [key(word) for word in words], cutoff=0.8))
