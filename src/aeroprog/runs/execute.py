"""Run one job: read, split, fit, score, report, and record it all in one MLflow run."""

import json
import shutil
from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import sklearn  # noqa: F401  (its OpenMP must be loaded for threadpool_limits to reach it)
import yaml
from threadpoolctl import threadpool_limits

from aeroprog.core.dataset import Dataset
from aeroprog.core.example import origin_of
from aeroprog.core.job import Job
from aeroprog.core.journal import Journal, Progress
from aeroprog.core.outcome import Outcome
from aeroprog.core.study import Study
from aeroprog.predictor import Predictor
from aeroprog.runs import provenance
from aeroprog.runs.assessment import Assessment
from aeroprog.runs.baselines import SecondCore
from aeroprog.runs.build import build_dataset, build_model, build_study
from aeroprog.runs.fingerprint import code_fingerprint, data_fingerprint, job_key
from aeroprog.runs.fitting import Fitter
from aeroprog.runs.names import run_name
from aeroprog.runs.preparation import Prepared, prepare, prepare_or_share
from aeroprog.saving.writer import UnsavableError, save
from aeroprog.tables.writing import write_csv

if TYPE_CHECKING:
    from aeroprog.runs.tracking.run import Run
    from aeroprog.runs.tracking.store import Store

RECORD = "job.json"  # the artifact from which a run can be repeated


def execute(
    job: Job,
    parent: str | None = None,
    progress: Progress | None = None,
    name: str | None = None,
    tags: Mapping[str, str] = {},
    elsewhere: SecondCore | None = None,
) -> Outcome:
    """Run a job under the run `parent`. Bad settings are refused before a run is made."""
    models = _build_models(job, job.candidates or [job.choices["model"]])
    dataset = build_dataset(job)
    study = build_study(job)
    output_dir = Path(job.settings["output_dir"])
    journal = Journal(progress) if progress else Journal()
    with journal.stage("reading"):
        fingerprint = data_fingerprint(job, dataset)
    key = job_key(job, fingerprint)
    checkpoints = output_dir / "checkpoints" / key
    with ExitStack() as stack:
        with journal.stage("tracking"):
            from aeroprog.runs.tracking.store import Store  # loading MLflow is part of its cost

            store = Store(output_dir)
            experiment = store.experiment_name(job.settings["mlflow"]["experiment"], job.study)
            run = stack.enter_context(store.run(experiment, name or run_name(job), parent, tags))
            folder = stack.enter_context(store.staging())
            execution = _Execution(job, dataset, study, journal, store, run, folder, elsewhere)
            execution.log_start(key, fingerprint)
        journal.checkpoints = checkpoints
        journal.lightning_dir = output_dir / "lightning" / run.id
        # The work comes in small pieces: more threads only spin, badly so on a busy machine.
        with threadpool_limits(1):
            if parent:
                prepared = prepare_or_share(job, dataset, study, journal, fingerprint)
            else:
                prepared = prepare(dataset, study, journal)
            execution.perform(prepared, Fitter(job, study, journal, store, run, experiment), models)
    shutil.rmtree(checkpoints, ignore_errors=True)
    metrics = store.metrics(run.id)
    return Outcome(job=job, run_id=run.id, metrics=metrics, folder=store.folder(run.id))


def _build_models(job: Job, names: Iterable[str]) -> dict[str, Any]:
    return {name: build_model(job.candidates.get(name, job.settings)) for name in names}


@dataclass
class _Execution:
    job: Job
    dataset: Dataset
    study: Study
    journal: Journal
    store: "Store"
    run: "Run"
    folder: Path  # gathers the artifacts
    elsewhere: SecondCore | None  # fits the baselines meanwhile

    def log_start(self, key: str, fingerprint: str) -> None:
        """All that is known beforehand, so that even a killed run can be read and repeated."""
        job = self.job
        origin = origin_of(self.dataset)
        tags = {
            "aeroprog.key": key,
            "code.fingerprint": code_fingerprint(job),
            "data.origin": "simulated" if origin == "example" else origin,
            "data.fingerprint": fingerprint,
            "headline": " ".join(f"test/{name}" for name in self.study.headline),
            "leaky": self.study.leak() is not None,
            "overrides": " ".join(job.overrides),
        }
        users_tags = job.settings["mlflow"]["tags"]
        self.run.log(params=job.params, tags=users_tags | tags | provenance.versions())
        path = self.dataset.path and str(Path(self.dataset.path).expanduser().resolve())
        self.run.log_data(job.choices["dataset"], fingerprint, origin, path)
        self._write(RECORD, json.dumps({"job": asdict(job), "working_dir": str(Path.cwd())}))
        self._write(
            "config.yaml", yaml.safe_dump(job.settings, sort_keys=False, allow_unicode=True)
        )
        self.run.log_folder(self.folder)

    def perform(self, prepared: Prepared, fitter: Fitter, models: dict[str, Any]) -> None:
        journal = self.journal
        if self.elsewhere:
            self.elsewhere.begin(prepared.data)
        kept = fitter.fit_or_choose(models, prepared.data)
        self.run.log(metrics={"validation/score": kept.score})
        records = prepared.records
        assessment = Assessment(
            self.job,
            self.study,
            self.dataset,
            records,
            prepared.audit,
            prepared.data,
            kept,
            journal,
        )
        if self.job.trial:  # it never looks at test data, and keeps no model
            self._finish(assessment)
            return
        assessment.score_test()
        with journal.stage("saving"):
            assessment.predictions.to_parquet(self.folder / "predictions.parquet", index=False)
            if len(records.findings.rejected):
                write_csv(records.findings.rejected, self.folder, "rejected_rows")
        if self.job.settings["report"]:
            assessment.score_baselines(fitter, self.elsewhere)
            assessment.write_report(self.folder, self.run.id)
        try:
            self._save_model(assessment)
        finally:  # a model that cannot be refitted or saved still leaves its scores and report
            self._finish(assessment)

    def _save_model(self, assessment: Assessment) -> None:
        from aeroprog.runs.tracking.models import log_model

        kept = assessment.kept
        final = kept.fitted
        if self.job.settings["refit"] and self.dataset.origin == "own" and not self.study.leak():
            with self.journal.stage("refit"), self.journal.aside("learning from all records"):
                # New objects, since a model that is its own fit must stay as it was tested.
                used = _build_models(self.job, kept.names)
                final = self.study.refit(used, kept.fitted, assessment.data, assessment.predictions)
        card = assessment.card(refitted=final is not kept.fitted)
        predictor = Predictor(
            study=self.study,
            dataset=self.dataset,
            fitted=final,
            tested=kept.fitted if card.refitted and card.tested_from else None,
            card=card,
            run_id=self.run.id,
            description=f"{kept.label} on {self.job.choices['dataset']}",
            origin=origin_of(self.dataset),
        )
        folder = self.folder / "model"
        with self.journal.stage("saving"):
            try:
                save(predictor, folder)
            except (UnsavableError, OSError):
                shutil.rmtree(folder, ignore_errors=True)
                raise
        with self.journal.stage("tracking"):
            log_model(self.store, self.run, folder, kept.label, assessment.headline_metrics())

    def _finish(self, assessment: Assessment) -> None:
        self._write("summary.json", json.dumps(assessment.summary()))
        with self.journal.stage("tracking"):
            self.run.log(metrics=assessment.metrics)
            self.run.log_folder(self.folder)
        seconds = self.journal.seconds
        self.run.log(metrics={f"time/{stage}_s": seconds[stage] for stage in seconds})

    def _write(self, name: str, text: str) -> None:
        (self.folder / name).write_text(text, encoding="utf-8")
