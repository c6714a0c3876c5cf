"""The MLflow UI, opened on the latest runs with their headline score."""

import json
import os
import sys
from itertools import islice
from typing import Any

from aeroprog.runs.tracking.store import Store

DEFAULT_PORT = 5000
_VIEW = "aeroprog"
_RECENT = 100  # runs whose headline metrics become columns
_COLUMNS = 6
_NAME_COLUMN = "attributes.`Run Name`"


def first_screen(store: Store, server: str) -> str:
    """The address of the latest run's experiment, in a view that this saves to the store."""
    latest = next(store.search(), None)
    if latest is None:
        return server
    number = latest.info.experiment_id
    recent = store.client.search_runs([number], max_results=_RECENT)
    metrics = dict.fromkeys(name for run in recent for name in _headline(store, run))
    scores = [f"metrics.`{name}`" for name in islice(metrics, _COLUMNS)]
    columns = [*scores, "attributes.`Dataset`", "attributes.`Models`"]
    view = {
        "selectedColumns": columns,
        "columnOrder": [_NAME_COLUMN, *columns],
        "columnWidths": {_NAME_COLUMN: 280},
        # Under its usual name, start_time, this order folds a sweep's runs into their parent.
        "orderByKey": "attributes.`created`",
        "orderByAsc": False,
    }
    store.client.set_experiment_tag(number, f"mlflow.sharedViewState.{_VIEW}", json.dumps(view))
    # Without workflowType, the UI opens on its pages for language models.
    query = f"workflowType=machine_learning&viewStateShareKey={_VIEW}"
    return f"{server}/#/experiments/{number}/runs?{query}"


def run_address(store: Store, experiment_id: str, run_id: str) -> str:
    """A run's page, on the server or in `aeroprog ui` with its default port."""
    server = server_address(store, DEFAULT_PORT)
    return f"{server}/#/experiments/{experiment_id}/runs/{run_id}?workflowType=machine_learning"


def server_address(store: Store, port: int) -> str:
    if not store.is_served:
        return f"http://127.0.0.1:{port}"
    scheme, _, rest = store.uri.partition("://")
    return f"{scheme}://{rest.rpartition('@')[2].rstrip('/')}"  # without any password


def serve(store: Store, port: int) -> None:
    """Become the UI's process, on 127.0.0.1 only."""
    # MLflow's defaults start 16 processes, ten of which outlive it.
    os.environ["MLFLOW_SERVER_ENABLE_JOB_EXECUTION"] = "false"
    command = [sys.executable, "-m", "mlflow", "ui", "--backend-store-uri", store.uri]
    command += ["--workers", "1", "--host", "127.0.0.1", "--port", str(port)]
    # MLflow's assistant pages, which we do not use, log tracebacks as the UI first loads.
    level = "info" if os.environ.get("AEROPROG_DEBUG") else "critical"
    os.environ.setdefault("PYTHONWARNINGS", "ignore")
    command += ["--no-serve-artifacts", "--uvicorn-opts", f"--log-level {level}"]
    os.execv(sys.executable, command)


def _headline(store: Store, run: Any) -> list[str]:
    if "headline" in run.data.tags:
        return run.data.tags["headline"].split()
    if run.data.tags.get("aeroprog.format") != "1" or store.is_served:
        return []
    summary = store.folder(run.info.run_id) / "summary.json"
    names = json.loads(summary.read_bytes())["headline"] if summary.exists() else []
    return [f"test/{name}" for name in names]
