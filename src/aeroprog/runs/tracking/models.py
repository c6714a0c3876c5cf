"""A run's model as an MLflow logged model, and the addresses by which a model is found."""

import re
from collections.abc import Mapping
from pathlib import Path

from mlflow.entities import LoggedModelOutput
from mlflow.exceptions import MlflowException

from aeroprog.core.places import has_store, local_artifacts
from aeroprog.errors import UserError
from aeroprog.runs.tracking import database, pyfunc_files
from aeroprog.runs.tracking.run import Run, points
from aeroprog.runs.tracking.store import Store


def log_model(store: Store, run: Run, folder: Path, name: str, scores: Mapping[str, float]) -> None:
    """Make `folder`, which is about to become the run's `model` artifact, a logged model."""
    client = store.client
    allowed = re.sub(r"[/:.%\"']", "_", name)
    model = client.create_logged_model(run.experiment_id, allowed, run.id)
    pyfunc_files.write(folder, run.id, model.model_id)
    if store.database and database.local_path(model.artifact_location):
        store.database.point_model_at(model.model_id, local_artifacts(store.root, run.id) / "model")
    else:
        client.log_model_artifacts(model.model_id, str(folder))
    client.finalize_logged_model(model.model_id, "READY")
    client.log_outputs(run.id, [LoggedModelOutput(model.model_id, 0)])
    client.log_batch(run.id, points(scores, model_id=model.model_id))


def find_model(address: str, output_dir: Path) -> Path:
    """The folder of a model, from a run id, `runs:/ID/model`, or a `models:/` address."""
    if not has_store(output_dir):
        raise UserError(
            f"'{address}' is not a model's folder, and {output_dir} holds no runs. Set "
            "--output-dir to the output_dir of the training run."
        )
    return _folder(Store(output_dir), address)


def _folder(store: Store, address: str) -> Path:
    if address.startswith("models:/"):
        try:
            return _logged_or_registered(store, address.removeprefix("models:/"))
        except MlflowException as error:
            raise UserError(
                f"{address} is not a model in {store.root} ({error.message}) Write "
                "models:/MODEL_ID, models:/NAME/VERSION or models:/NAME@ALIAS."
            ) from None
    run_id = address.removeprefix("runs:/").partition("/")[0]
    folder = store.folder(run_id) / "model"
    if not folder.exists():
        raise UserError(f"Run {run_id} has no model: it is a sweep or a trial, or did not finish.")
    return folder


def _logged_or_registered(store: Store, name: str) -> Path:
    """Every model of ours is also its run's artifact, and is taken from there."""
    client = store.client
    if "@" not in name and "/" not in name:
        return _folder(store, str(client.get_logged_model(name).source_run_id))
    if "@" in name:
        version = client.get_model_version_by_alias(*name.rsplit("@", 1))
    else:
        name, number = name.rsplit("/", 1)
        if number == "latest":
            number = client.get_model_version_by_alias(name, number).version
        version = client.get_model_version(name, number)
    source = version.source or ""
    if version.run_id or source.startswith(("runs:/", "models:/")):
        return _folder(store, version.run_id or source)
    place = database.local_path(source)
    if place is None:
        raise UserError(f"models:/{name} was not registered from a run. Download it first.")
    return place
