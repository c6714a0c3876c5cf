"""The product as its own process."""

import os
import re
import socket
import sqlite3
import subprocess
import sys
import time
import urllib.request
from contextlib import closing, suppress

QUICK = ["model=message_count", "dataset.aircraft=12", "dataset.years=4", "report=false"]


def start(*words, cwd=None, env=None):
    environment = {k: v for k, v in os.environ.items() if k != "AEROPROG_DEBUG"} | (env or {})
    command = [sys.executable, "-m", "aeroprog", *map(str, words)]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen(command, cwd=cwd, env=environment, start_new_session=True, **pipes)


def call(*words, status=0, **options):
    """Run to the end, and return stdout and stderr."""
    process = start(*words, **options)
    out, err = process.communicate(timeout=400)
    assert process.returncode == status, out + err
    assert "Traceback" not in err
    return out, err


def run_id(out):
    return re.search(r"run id: (\w+)", out)[1]


def statuses(output_dir):
    """The status of each run, oldest first, straight from the database."""
    with suppress(sqlite3.OperationalError):
        address = f"{(output_dir / 'mlflow.db').as_uri()}?mode=ro"
        with closing(sqlite3.connect(address, uri=True)) as database:
            return [
                row[0] for row in database.execute("SELECT status FROM runs ORDER BY start_time")
            ]
    return []


def wait_for(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def answers(address):
    """Whether a server that a test started on this machine is up."""
    with suppress(OSError), urllib.request.urlopen(f"{address}/health") as response:
        return response.status == 200
    return False


def query(output_dir, statement, *values):
    with closing(sqlite3.connect(output_dir / "mlflow.db", timeout=60)) as database, database:
        return database.execute(statement, values).fetchall()
