"""Repeat a run from its own record, and say what has changed since."""

import ast
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from aeroprog.config.catalogue import GROUPS, Catalogue
from aeroprog.config.record import Record, job_from_record
from aeroprog.core.job import Job, Settings
from aeroprog.core.journal import Progress
from aeroprog.core.outcome import Outcome
from aeroprog.core.places import has_store
from aeroprog.errors import UserError
from aeroprog.runs.execute import RECORD, execute
from aeroprog.runs.tracking.store import Store


@dataclass
class Rerun:
    outcome: Outcome
    earlier_metrics: dict[str, float]
    differences: list[str]  # in sentences


def rerun(
    run_id: str,
    overrides: Sequence[str],
    output_dir: Path,
    config_dir: str | None = None,
    progress: Progress | None = None,
) -> Rerun:
    if not has_store(output_dir):
        raise UserError(f"{output_dir} holds no runs. Set --output-dir to the run's output_dir.")
    store = Store(output_dir)
    earlier = store.get(run_id.removeprefix("runs:/").partition("/")[0])
    record = _record(store, earlier)
    job = job_from_record(record, overrides, store.root, config_dir)
    tracking = job.settings["mlflow"]
    if not tracking["experiment"]:
        tracking["experiment"] = store.client.get_experiment(earlier.info.experiment_id).name
    name = tracking["run_name"] or " ".join(["rerun", *overrides, "of", earlier.info.run_name])
    outcome = execute(job, progress=progress, name=name, tags={"rerun_of": earlier.info.run_id})
    now = store.get(outcome.run_id)
    differences = [*_differences(record, earlier.data.tags, now.data.tags), *record.remarks]
    return Rerun(outcome, earlier.data.metrics, differences)


def _record(store: Store, run: Any) -> Record:
    folder = store.folder(run.info.run_id)
    if (folder / RECORD).exists():
        saved = json.loads((folder / RECORD).read_bytes())
        return Record(job=Job(**saved["job"]), working_dir=saved["working_dir"], run_format=2)
    if (folder / "config.yaml").exists():
        return Record(job=_format_1_job(store, run, folder), working_dir=None, run_format=1)
    raise UserError(
        f"Run {run.info.run_id} has no record of a job: it is a sweep or a candidate, or its "
        "files are gone. Give the id of one of a sweep's jobs, or of a candidate's parent."
    )


def _format_1_job(store: Store, run: Any, folder: Path) -> Job:
    """Format 1 has the settings in config.yaml, and each candidate's in its child run."""
    settings = yaml.safe_load((folder / "config.yaml").read_bytes())
    params = run.data.params
    study = store.client.get_experiment(run.info.experiment_id).name
    if study not in Catalogue()["study"]:  # the experiment was renamed
        study = Catalogue()["dataset"][params["dataset"]].values["study"]
    children = store.search(f"tags.`mlflow.parentRunId` = '{run.info.run_id}'")
    candidates = {child.data.params["model"]: _nested(child.data.params) for child in children}
    return Job(
        overrides=run.data.tags.get("overrides", "").split(),
        study=study,
        study_target="",
        choices={group: params[group] for group in GROUPS if group in params},
        settings=settings,
        candidates=candidates,
        trial=not (folder / "predictions.parquet").exists(),
    )


def _nested(params: Mapping[str, str]) -> Settings:
    """Settings again, from MLflow's dotted names and their values as text."""
    settings: Settings = {}
    for key in sorted(params, key=lambda key: "." not in key):
        *parents, name = key.split(".")
        holder = settings
        for parent in parents:
            holder = holder.setdefault(parent, {})
        holder.setdefault(name, _value(params[key]))  # a group's values win over its option's name
    return settings


def _value(text: str) -> Any:
    try:
        return ast.literal_eval(text)
    except (ValueError, SyntaxError):
        return text


def _differences(record: Record, old: Mapping[str, str], new: Mapping[str, str]) -> list[str]:
    same_code = old.get("code.fingerprint") == new["code.fingerprint"]
    commits = [tags.get("mlflow.source.git.commit", "unknown")[:7] for tags in (old, new)]
    code = "the same" if same_code else f"changed (commit {commits[0]} then, {commits[1]} now)"
    data = "the same" if old.get("data.fingerprint") == new["data.fingerprint"] else "changed"
    if data == "changed" and not same_code and not record.job.settings["dataset"].get("path"):
        data = "made or read by code that has changed, so it may differ"
    elif data == "changed" and record.run_format == 1:
        data = "not known to be the same, as format 1 fingerprinted some folders in another way"
    libraries = [
        f"{tag.removeprefix('version.')} {old.get(tag, 'unknown')} then, {release} now"
        for tag, release in new.items()
        if tag.startswith("version.") and old.get(tag) != release
    ]
    return [f"Data: {data}.", f"Code: {code}.", f"Libraries: {'; '.join(libraries) or 'the same'}."]
