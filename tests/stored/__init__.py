"""What released commits stored, as scripts/pin_release.py packs it. Never change these archives."""

import tarfile
from pathlib import Path

HERE = Path(__file__).parent


def unpack(archive, folder):
    """Unpack an archive, such as "format_1/store", into `folder`."""
    with tarfile.open(HERE / f"{archive}.tar.xz") as packed:
        packed.extractall(folder, filter="data")
    return folder


def stored_models():
    """Each stored model's archive and name."""
    found = []
    for path in sorted(HERE.glob("format_*/*.tar.xz")):
        archive = f"{path.parent.name}/{path.name.partition('.')[0]}"
        with tarfile.open(path) as packed:
            answers = [Path(name) for name in packed.getnames() if name.endswith(".parquet")]
        found += [(archive, answer.stem) for answer in answers if answer.parent == Path("models")]
    return found
