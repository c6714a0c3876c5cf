"""Run one job: read, split, fit, score, report, and record it all in one MLflow run."""

import json
import shutil
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd
import sklearn  # noqa: F401  (its OpenMP must be loaded for threadpool_limits to reach it)
import yaml
from threadpoolctl import threadpool_limits

from aeroprog.core.dataset import Dataset, Records
from aeroprog.core.job import Job, Settings
from aeroprog.core.journal import Journal, Progress
from aeroprog.core.outcome import Outcome
from aeroprog.core.study import Study
from aeroprog.evaluation.intervals import from_draws
from aeroprog.predictor import Predictor
from aeroprog.reporting import plots, sections
from aeroprog.reporting.page import Section, write_page
from aeroprog.runs.build import build_dataset, build_model, build_study
from aeroprog.runs.fingerprint import data_fingerprint, job_key, versions
from aeroprog.saving.writer import save
from aeroprog.tables.writing import write_csv

if TYPE_CHECKING:
    from aeroprog.runs.tracking import Run, Store


def execute(job: Job, parent: str | None = None, progress: Progress | None = None) -> Outcome:
    """Run a job under the run `parent`. Bad settings are refused before a run is made."""
    models = {n: build_model(s) for n, s in (job.candidates or {"": job.settings}).items()}
    dataset, study = build_dataset(job), build_study(job)
    output_dir = Path(job.settings["output_dir"])
    journal = Journal(progress or Journal().progress)
    with journal.stage("reading"):
        data = data_fingerprint(job, dataset)
    key = job_key(job, data)
    journal.checkpoints = checkpoints = output_dir / "checkpoints" / key
    tags = {
        "aeroprog.key": key,
        "data.origin": dataset.origin,
        "data.fingerprint": data,
        "leaky": study.leak() is not None,
        "overrides": " ".join(job.overrides),
    }
    with ExitStack() as stack:
        with journal.stage("tracking"):
            from aeroprog.runs.tracking import (
                Store,  # loading MLflow is part of its cost
                add_pyfunc,
            )

            store = Store(output_dir)
            run = stack.enter_context(store.run(job.study, job.name, parent))
            run.log(params=job.params, tags=tags | versions())
        folder = stack.enter_context(store.staging())
        # The work comes in small pieces: more threads only spin, badly so on a busy machine.
        with threadpool_limits(1):
            metrics = _Execution(job, dataset, study, journal, store, run, folder).perform(models)
        with journal.stage("tracking"):
            if not job.trial:
                add_pyfunc(folder / "model")
            run.log(metrics=metrics, curves=journal.curves)
            run.log_folder(folder)
        run.log(metrics={f"time/{stage}_s": seconds for stage, seconds in journal.seconds.items()})
    shutil.rmtree(checkpoints, ignore_errors=True)
    return Outcome(
        job=job, run_id=run.id, metrics=store.metrics(run.id), folder=store.folder(run.id)
    )


@dataclass
class _Fit:
    fitted: Any
    score: float  # on validation data
    journal: Journal


@dataclass
class _Execution:
    job: Job
    dataset: Dataset
    study: Study
    journal: Journal
    store: "Store"
    run: "Run"
    folder: Path

    def perform(self, models: dict[str, Any]) -> dict[str, float]:
        """Do the job, leave its artifacts in `folder`, and return its metrics."""
        study, journal = self.study, self.journal
        with journal.stage("reading"):
            records = self.dataset.load()
        with journal.stage("features"):
            split = study.split(records)
            self.audit, self.data = study.audit(split), study.prepare(split)
        self.tried: dict[str, _Fit] = {}
        self.schedule = self.job.settings.get("trainer")
        fit = self._select(models) if self.job.candidates else self._fit(models[""], "model")
        journal.curves, journal.notes = fit.journal.curves, journal.notes + fit.journal.notes
        journal.seconds |= fit.journal.seconds
        metrics = {"validation/score": fit.score}
        summary = {
            "headline": study.headline,
            "higher_is_better": study.higher_is_better,
            "origin": self.dataset.origin,
            "leak": study.leak(),
            "rejected_rows": len(records.findings.rejected),
            "warnings": self.audit.warnings,
        }
        if records.start is not None:
            summary["period"] = f"{records.start:%Y-%m-%d} to {records.end:%Y-%m-%d}"
        if not self.job.trial:
            metrics |= self._test(fit, records, summary)
        summary |= {"notes": journal.notes, "curves": [vars(curve) for curve in journal.curves]}
        (self.folder / "summary.json").write_text(json.dumps(summary), encoding="utf-8")
        config = yaml.safe_dump(self.job.settings, sort_keys=False, allow_unicode=True)
        (self.folder / "config.yaml").write_text(config, encoding="utf-8")
        return metrics

    def _fit(self, model: Any, name: str) -> _Fit:
        """Fit a model with a journal of its own."""
        assert self.journal.checkpoints
        journal = Journal(self.journal.progress, self.journal.checkpoints / name)
        with journal.stage("fit"):
            fitted = self.study.fit(model, self.data)
        with journal.stage("scoring"):
            score = float(self.study.validation_score(fitted, self.data))
        return _Fit(fitted, score, journal)

    def _select(self, models: dict[str, Any]) -> _Fit:
        """model=auto: fit each candidate as a child run, and keep the study's choice."""
        with self.journal.stage("selection"):
            for name, model in models.items():
                choices = self.job.choices | {"model": name}
                settings = self.job.candidates[name]
                read = {group: option for group, option in choices.items() if group in settings}
                with self.store.run(self.job.study, f"candidate {name}", self.run.id) as child:
                    child.log(params=replace(self.job, settings=settings, choices=read).params)
                    fit = self.tried[name] = self._fit(model, name)
                    scores = {
                        "validation/score": fit.score,
                        "time/fit_s": fit.journal.seconds["fit"],
                    }
                    child.log(metrics=scores, curves=fit.journal.curves)
            fitted, used, why = self.study.choose(
                {name: fit.fitted for name, fit in self.tried.items()},
                {name: fit.score for name, fit in self.tried.items()},
                self.data,
            )
        self.run.log(tags={"chosen": ", ".join(used), "chosen.why": why})
        schedules = (self.job.candidates[name].get("trainer") for name in used)
        self.schedule = next(filter(None, schedules), None)
        parts = [self.tried[name].journal for name in used]
        journal = Journal(
            curves=[curve for part in parts for curve in part.curves],
            notes=[why, *(note for part in parts for note in part.notes)],
            seconds={"fit": sum(part.seconds["fit"] for part in parts)},
        )
        return _Fit(fitted, float(self.study.validation_score(fitted, self.data)), journal)

    def _test(self, fit: _Fit, records: Records, summary: Settings) -> dict[str, float]:
        """Score on test data, and leave the predictions, the model and the report."""
        job, study, folder = self.job, self.study, self.folder
        description = f"{job.choices['model']} on {job.choices['dataset']}"
        with self.journal.stage("scoring"):
            predictions = study.predict_test(fit.fitted, self.data)
            metrics = {f"test/{name}": value for name, value in study.metrics(predictions).items()}
            summary["draws"] = study.score_draws(predictions).tolist()
        with self.journal.stage("saving"):
            predictions.to_parquet(folder / "predictions.parquet", index=False)
            if len(records.findings.rejected):
                write_csv(records.findings.rejected, folder, "rejected_rows")
            predictor = Predictor(
                study=study,
                dataset=self.dataset,
                fitted=fit.fitted,
                run_id=self.run.id,
                description=description,
                origin=self.dataset.origin,
            )
            save(predictor, folder / "model")
        summary["scores"] = {job.choices["model"]: self._headline(metrics, "test/")}
        if not job.settings["report"]:
            return metrics
        with self.journal.stage("baselines"):
            baselines = self._baselines(summary)
        for name in baselines:
            metrics |= {f"baseline/{name}/{k}": v for k, v in summary["scores"][name].items()}
        with self.journal.stage("figures"), plots.style():
            own = study.report(fit.fitted, self.data, predictions, baselines)
            self._write_report(description, summary, own, records)
        return metrics

    def _headline(self, metrics: dict[str, float], prefix: str = "") -> dict[str, float]:
        return {k: float(metrics[prefix + k]) for k in self.study.headline if prefix + k in metrics}

    def _baselines(self, summary: Settings) -> dict[str, pd.DataFrame]:
        """The baselines' test predictions. Adds their scores and the decision to `summary`."""
        study, tables, scores = self.study, {}, {}
        for name, settings in self.job.baselines.items():
            fit = self.tried.get(name) or self._fit(build_model(settings), name)
            tables[name], scores[name] = study.predict_test(fit.fitted, self.data), fit.score
            summary["scores"][name] = self._headline(study.metrics(tables[name]))
        if tables:
            rival = study.best(scores)
            draws = summary["draws"] - study.score_draws(tables[rival])
            gain = from_draws(draws if study.higher_is_better else -draws)
            model, metric = self.job.choices["model"], study.headline[0]
            summary["decision"] = sections.decision(model, rival, metric, gain, study.resampled)
        return tables

    def _write_report(
        self, title: str, summary: Settings, own: list[Section], records: Records
    ) -> None:
        scores = pd.DataFrame(summary["scores"]).T.rename_axis("model").reset_index()
        verdict = [summary["decision"]] if "decision" in summary else []
        remarks = [*self.audit.warnings, *self.journal.notes]
        page = [Section("Does it beat the best baseline?", *verdict, scores, *remarks), *own]
        if self.journal.curves and self.schedule:
            page.append(sections.training_section(self.journal.curves, self.schedule))
        period = [f"The records cover {summary['period']}."] if "period" in summary else []
        page.append(sections.findings_section(records.findings, *period, self.audit.usable))
        page.append(sections.settings_section({"run": self.run.id, **self.job.params}))
        banners = [f"Scores on {sections.origin_banner(self.dataset.origin)} {self.dataset.credit}"]
        if leak := self.study.leak():
            banners.append(f"protocol=paper leaks: {leak}")
        write_page(self.folder / "report.html", title, banners, page, self.folder / "figures")
