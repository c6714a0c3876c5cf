"""Who started a run, from which commit, in which process, and with which libraries."""

import getpass
import os
import socket
import subprocess
from contextlib import suppress
from functools import cache
from importlib.metadata import version
from pathlib import Path

import psutil

from aeroprog.config.catalogue import ROOT

PROCESS = "aeroprog.process"
_LIBRARIES = ["aeroprog", "torch", "pytorch-lightning", "scikit-learn", "numpy", "pandas"]
_LIBRARIES += ["pycox", "ruptures", "deap", "mlflow", "hydra-core"]


def tags() -> dict[str, str]:
    """For every run, under the names that the MLflow UI shows."""
    found = {"mlflow.source.name": "aeroprog", "mlflow.source.type": "LOCAL"}
    found[PROCESS] = _process(os.getpid())
    with suppress(KeyError, OSError):  # a container's user may have no name
        found["mlflow.user"] = getpass.getuser()
    # An installed copy has no repository, so the user's own is the one to record.
    return found | _git_tags(ROOT if (ROOT / ".git").exists() else Path.cwd())


@cache
def versions() -> dict[str, str]:
    """The installed releases of the libraries that decide a result."""
    return {f"version.{name}": version(name) for name in _LIBRARIES}


def has_ended(process: str) -> bool:
    """Whether the process that a run's tag names was on this machine, and is gone."""
    host, _, rest = process.partition(" ")
    return host == socket.gethostname() and _process(int(rest.split()[0])) != process


def _process(pid: int) -> str:
    """Names a live process. Its start time tells it from a later one with the same id."""
    try:
        process = psutil.Process(pid)
        if process.status() == psutil.STATUS_ZOMBIE:
            return ""
        return f"{socket.gethostname()} {pid} {process.create_time() - psutil.boot_time():.0f}"
    except psutil.Error:
        return ""


@cache
def _git_tags(folder: Path) -> dict[str, str]:
    command = ["git", "describe", "--always", "--dirty", "--abbrev=40", "--exclude=*"]
    try:
        answer = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=True)
    except (OSError, subprocess.CalledProcessError):  # no git, or no repository
        return {}
    commit, _, dirty = answer.stdout.strip().partition("-")
    return {"mlflow.source.git.commit": commit, "mlflow.source.git.dirty": str(bool(dirty)).lower()}
