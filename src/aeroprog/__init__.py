"""Four studies of aircraft predictive maintenance, reproduced and ready for your own data."""

import os
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from platformdirs import user_cache_path

from aeroprog.errors import UserError

if TYPE_CHECKING:
    from aeroprog.core.outcome import Outcome
    from aeroprog.nn.lightning import NetworkData, NetworkModule
    from aeroprog.predictor import Predictor

__all__ = ["UserError", "lightning", "load", "run"]

# Read when MLflow is imported. Without them it would make outside connections.
os.environ["MLFLOW_DISABLE_TELEMETRY"] = "true"
os.environ["MLFLOW_MODEL_CATALOG_URI"] = ""
os.environ["MLFLOW_SKIP_PIP_REQUIREMENTS_CHECK"] = "true"
# Importing pycox makes this folder, by default inside site-packages.
os.environ.setdefault("PYCOX_DATA_DIR", str(user_cache_path("aeroprog") / "pycox"))
warnings.filterwarnings("ignore", category=SyntaxWarning, module=".*pycox")  # from Python 3.12
# A server that goes down during a run is given up on in under 30 s, and not in 259.
os.environ.setdefault("MLFLOW_HTTP_REQUEST_MAX_RETRIES", "3")
os.environ.setdefault("MLFLOW_LOGGING_LEVEL", "WARNING")
os.environ.setdefault("MLFLOW_ENABLE_ARTIFACTS_PROGRESS_BAR", "false")
os.environ.setdefault("MLFLOW_SUPPRESS_PRINTING_URL_TO_STDOUT", "true")


def run(
    experiment: str, overrides: Sequence[str] = (), config_dir: str | Path | None = None
) -> "Outcome":
    """Train and test one job, as `aeroprog run +experiment=NAME OVERRIDES...` does."""
    from aeroprog.config.composer import Composer

    plan = Composer(config_dir).plan([f"+experiment={experiment}", *overrides])
    if plan.sweep:
        raise UserError(
            f"aeroprog.run runs one job, and this is a sweep of {len(plan.jobs)}. Use the command "
            "`aeroprog run`, or call aeroprog.run for each job with hydra.mode=RUN."
        )

    from aeroprog.runs.execute import execute

    return execute(plan.jobs[0])


def lightning(
    experiment: str,
    overrides: Sequence[str] = (),
    config_dir: str | Path | None = None,
    network: int = 0,
) -> "tuple[NetworkModule, NetworkData]":
    """A job's untrained Lightning module and its batches, for a Trainer of your own.

    `network` picks one, if the model has a network for each component or channel.
    """
    from aeroprog.config.composer import Composer
    from aeroprog.runs.build import build_dataset, build_model, build_study

    job = Composer(config_dir).job([f"+experiment={experiment}", *overrides])
    if job.candidates:
        raise UserError("model=auto has no one Lightning module. Name a model with a network.")
    model = build_model(job.settings)
    study = build_study(job)
    split = study.split(build_dataset(job).load())
    return model.lightning(study.prepare(split), network)


def load(model: str | Path, output_dir: str | Path = "outputs") -> "Predictor":
    """Open a trained model by its run id, its folder, or a `runs:/` or `models:/` address."""
    from aeroprog.core.places import local_artifacts
    from aeroprog.predictor import Predictor

    output_dir = Path(output_dir).expanduser()
    run_id = str(model).removeprefix("runs:/").removesuffix("/model")
    # A model that is on this disk opens without MLflow, which takes seconds to load.
    for folder in (Path(model).expanduser(), local_artifacts(output_dir, run_id) / "model"):
        if folder.exists():
            return Predictor.open(folder)

    from aeroprog.runs.tracking.models import find_model

    return Predictor.open(find_model(str(model), output_dir))
