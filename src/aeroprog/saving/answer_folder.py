"""The folder that `predict` writes: a whole answer or none, and never over anyone else's files.

An answer is gathered in a hidden folder, and then swapped in. A manifest of checksums tells the
next answer which files it may replace.
"""

import html
import json
import os
import re
import shutil
import signal
import tempfile
import threading
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import unquote

from aeroprog.errors import UserError, listing
from aeroprog.saving.index import file_checksum

PAGE = "index.html"
REJECTED = "rejected_rows.csv"
MANIFEST = ".answer.json"
_MANIFEST_FORMAT = 1
_STAGING = ".unfinished-answer-"

# Answers of format-1 releases have no manifest, and are known by their page.
_OLD_BANNER = re.compile(r'<div class="banner">[^<]*, run [0-9a-f]{32}\. Trained on ')
_OLD_TABLES = {
    "Watch list": ["watch_list"],
    "Health stages": ["health_stages", "history"],
    "Removal risks and spares plan": ["part_risks", "spares_plan"],
}


@contextmanager
def new_answer(out: Path, inputs: Path | None) -> Iterator[Path]:
    """A folder to write an answer in. It replaces the one in `out` if the block ends normally."""
    if os.path.lexists(out) and not out.is_dir():
        raise UserError(f"--out {out} is not a folder. Choose another.")
    is_new = not out.exists()
    earlier = set() if is_new else _earlier_answer(out)
    if inputs and not is_new:
        _refuse_input(out, inputs, earlier)
    _refuse_others(out, [PAGE, REJECTED], earlier)
    out.mkdir(parents=True, exist_ok=True)
    staging = Path(tempfile.mkdtemp(prefix=f"{_STAGING}{os.getpid()}-", dir=out))
    try:
        yield staging
        _swap(staging, out, earlier)
    finally:
        shutil.rmtree(staging, ignore_errors=True)
        if is_new and not any(out.iterdir()):
            out.rmdir()


def _swap(staging: Path, out: Path, earlier: set[str]) -> None:
    checksums = {path.name: [file_checksum(path)] for path in staging.iterdir()}
    _refuse_others(out, checksums, earlier)
    # Until the swap ends, either answer's files are ours, so a kill leaves nothing foreign.
    both = {name: [file_checksum(out / name), *checksums.get(name, ())] for name in earlier}
    during = _manifest(staging / ".during", checksums | both)
    after = _manifest(staging / ".after", checksums)
    with _signals_held():
        during.replace(out / MANIFEST)
        for name in sorted(earlier, key=lambda name: name != PAGE):  # no page outlives its tables
            (out / name).unlink()
        for name in sorted(checksums, key=lambda name: name == PAGE):
            (staging / name).replace(out / name)
        after.replace(out / MANIFEST)
    _remove_abandoned(out)


def _manifest(path: Path, checksums: Mapping[str, list[str]]) -> Path:
    path.write_text(json.dumps({"format": _MANIFEST_FORMAT, "files": checksums}), encoding="utf-8")
    return path


def _earlier_answer(out: Path) -> set[str]:
    """The names of the files in `out` that an earlier answer left."""
    manifest = out / MANIFEST
    if not manifest.is_file():
        return _answer_without_manifest(out)
    try:
        listed = dict(json.loads(manifest.read_bytes())["files"])
    except (ValueError, KeyError, TypeError):
        raise UserError(f"{manifest} is damaged. Choose another --out.") from None
    present = [path for path in _plain_files(out) if path.name in listed]
    changed = [path.name for path in present if file_checksum(path) not in listed[path.name]]
    if changed:
        raise UserError(
            f"In {out}, {listing(changed, 3)} changed after predict wrote it, and would be lost. "
            "Move it away, or choose another --out."
        )
    return {path.name for path in present}


def _answer_without_manifest(out: Path) -> set[str]:
    files = {path.name: path for path in _plain_files(out)}
    if PAGE not in files:
        return set()
    page = files[PAGE].read_text(encoding="utf-8", errors="replace")
    title = re.search("<h1>(.*)</h1>", page)
    if not (title and _OLD_BANNER.search(page)):
        return set()
    names = {PAGE, *(f"{table}.csv" for table in _OLD_TABLES.get(title[1], ()))}
    if "rejected_rows.csv lists them all" in page:
        names.add(REJECTED)
    if title[1] == "Filled flights":
        listed = {html.unescape(cell) for cell in re.findall("<tr><td[^>]*>([^<]*)</td>", page)}
        flights = [name for name in files if unquote(name).removesuffix(".csv") in listed]
        names |= {name for name in flights if _is_filled_flight(files[name])}
    return names & files.keys()


def _is_filled_flight(path: Path) -> bool:
    with path.open("rb") as file:
        return b"_filled" in file.readline()


def _plain_files(folder: Path) -> list[Path]:
    return [path for path in folder.iterdir() if path.is_file() and not path.is_symlink()]


def _refuse_others(out: Path, names: Collection[str], earlier: set[str]) -> None:
    others = [name for name in sorted(names) if name not in earlier and os.path.lexists(out / name)]
    if others:
        raise UserError(
            f"{out} already holds {listing(others, 3)}, which predict did not write, and would "
            "overwrite. Choose an empty folder for --out."
        )


def _refuse_input(out: Path, inputs: Path, earlier: set[str]) -> None:
    replaced = {(out / name).resolve() for name in earlier}
    is_linked = any(path.resolve() in replaced for path in inputs.iterdir())
    if out.samefile(inputs) or is_linked:
        raise UserError(f"--out {out} is the folder of the input files. Choose another.")


def _remove_abandoned(out: Path) -> None:
    """What a killed predict left unfinished."""
    import psutil

    for folder in out.glob(f"{_STAGING}*"):
        pid = folder.name.removeprefix(_STAGING).partition("-")[0]
        if pid.isdigit() and not psutil.pid_exists(int(pid)):
            shutil.rmtree(folder, ignore_errors=True)


@contextmanager
def _signals_held() -> Iterator[None]:
    """Put off Ctrl-C and SIGTERM until the block ends. Only the main thread receives them."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    received: list[int] = []
    numbers = (signal.SIGINT, signal.SIGTERM)
    handlers = [signal.signal(n, lambda number, _: received.append(number)) for n in numbers]
    try:
        yield
    finally:
        for number, handler in zip(numbers, handlers, strict=True):
            signal.signal(number, handler)
        for held in received:
            signal.raise_signal(held)
