"""How good a job's model is: its test scores, its baselines', the verdict and the report."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from aeroprog.core.card import Card
from aeroprog.core.dataset import Dataset, Records
from aeroprog.core.example import origin_of
from aeroprog.core.job import Job, Settings
from aeroprog.core.journal import Journal
from aeroprog.core.study import Audit, Study
from aeroprog.evaluation.jackknife import leave_groups_out
from aeroprog.reporting import plots, sections
from aeroprog.reporting.page import Section, write_page
from aeroprog.reporting.verdict import Contender, Verdict
from aeroprog.runs.baselines import Baseline, SecondCore
from aeroprog.runs.fitting import Fit, Fitter


@dataclass
class Assessment:
    job: Job
    study: Study
    dataset: Dataset
    records: Records
    audit: Audit
    data: Any
    kept: Fit
    journal: Journal
    predictions: pd.DataFrame = field(default_factory=pd.DataFrame)
    baselines: dict[str, pd.DataFrame] = field(default_factory=dict)  # their test predictions
    metrics: dict[str, float] = field(default_factory=dict)  # under their names in MLflow
    scores: dict[str, dict[str, float]] = field(default_factory=dict)  # the headline, by model
    left_out: dict[str, list[float]] = field(default_factory=dict)  # the jackknife, by metric
    verdict: Verdict | None = None

    def score_test(self) -> None:
        study = self.study
        with self.journal.stage("scoring"):
            self.predictions = study.predict_test(self.kept.fitted, self.data)
            scores = study.metrics(self.predictions)
            draws = study.score_draws(self.predictions)
            uninformed = study.uninformed_draws(self.predictions, draws)
            if self.job.settings["jackknife"] and origin_of(self.dataset) != "simulated":
                values = leave_groups_out(self.predictions, study.unit_column, study.metrics)
                self.left_out = {f"test/{name}": values[name] for name in values}
        self.metrics |= {f"test/{name}": value for name, value in scores.items()}
        self.scores[self.job.choices["model"]] = self._headline(scores)
        self.verdict = Verdict(
            model=Contender(self.kept.label, draws, study.inputs_of(self.kept.fitted)),
            was_chosen=bool(self.job.candidates),
            uninformed=Contender(study.uninformed, uninformed),
            metric=study.describe_metrics(self.predictions)[study.headline[0]].label,
            higher_is_better=study.higher_is_better,
            units=study.resampled,
        )

    def score_baselines(self, fitter: Fitter, elsewhere: SecondCore | None) -> None:
        assert self.verdict
        with self.journal.stage("baselines"):
            baselines = elsewhere.baselines() if elsewhere else {}
            for name, settings in self.job.baselines.items():
                if name not in baselines:
                    fitted = fitter.baseline(name, settings, self.data).fitted
                    baselines[name] = Baseline.of(self.study, fitted, self.data)
        for name, baseline in baselines.items():
            self.baselines[name] = baseline.predictions
            self.scores[name] = self._headline(baseline.scores)
            self.metrics |= {f"baseline/{name}/{k}": v for k, v in self.scores[name].items()}
            if [name] != self.kept.names:  # a model is not compared with itself
                self.verdict.rules.append(Contender(name, baseline.draws, baseline.inputs))

    def headline_metrics(self) -> dict[str, float]:
        own = self.scores[self.job.choices["model"]]
        return {f"test/{name}": value for name, value in own.items()}

    @property
    def warnings(self) -> list[str]:
        return list(dict.fromkeys([*self.records.findings.warnings, *self.audit.warnings]))

    @property
    def period(self) -> str | None:
        if self.records.start is None:
            return None
        return f"{self.records.start:%Y-%m-%d} to {self.records.end:%Y-%m-%d}"

    def card(self, refitted: bool) -> Card:
        assert self.verdict
        tested_from = self.study.test_start(self.data)
        return Card(
            verdict=self.verdict.sentences(),
            warnings=self.warnings + self.study.cautions(self.kept.fitted, self.predictions),
            refitted=refitted,
            learnt_until=self.records.end if refitted else tested_from,
            tested_from=tested_from,
            has_report=self.job.settings["report"],
        )

    def summary(self) -> Settings:
        """The run's summary.json."""
        summary = {
            "headline": self.study.headline,
            "higher_is_better": self.study.higher_is_better,
            "origin": origin_of(self.dataset),
            "leak": self.study.leak(),
            "rejected_rows": len(self.records.findings.rejected),
            "warnings": self.warnings,
            "notes": self.journal.notes,
            "reading": self.records.findings.notes,
            "curves": [vars(curve) for curve in self.journal.curves],
            "metrics": list(self.metrics),  # with those that came out as NaN, which MLflow lacks
        }
        if self.period:
            summary["period"] = self.period
        if self.verdict:
            summary["kept"] = self.kept.names
            summary["inputs"] = self.verdict.model.inputs
            summary["scores"] = self.scores
            summary["left_out"] = self.left_out
            summary["draws"] = np.asarray(self.verdict.model.draws).tolist()
            summary["decision"] = " ".join(self.verdict.sentences())
            summary["answers"] = self.verdict.answers()
            summary["cautions"] = self.study.cautions(self.kept.fitted, self.predictions)
        return summary

    def write_report(self, folder: Path, run_id: str) -> None:
        with self.journal.stage("figures"), plots.style():
            page = [
                self._opening(),
                *self.study.report(self.kept.fitted, self.data, self.predictions, self.baselines),
            ]
            schedule = self._schedule()
            if self.journal.curves and schedule:
                page.append(sections.training_section(self.journal.curves, schedule))
            period = [f"The records cover {self.period}."] if self.period else []
            findings = self.records.findings
            page.append(sections.findings_section(findings, *period, self.audit.usable))
            page.append(sections.settings_section({"run": run_id, **self.job.params}))
            origin = sections.origin_banner(origin_of(self.dataset))
            banners = [f"Scores on {origin} {self.dataset.credit}"]
            if self.study.leak():
                banners.append(f"protocol=paper leaks: {self.study.leak()}")
            title = f"{self.study.title}: {self.kept.label}"
            write_page(folder / "report.html", title, banners, page, folder / "figures")

    def _opening(self) -> Section:
        assert self.verdict
        described = self.study.describe_metrics(self.predictions)
        scores = pd.DataFrame(self.scores).T
        if self.job.candidates:
            scores = scores.drop(index=self.kept.label, errors="ignore")
            scores = scores.rename(index={"auto": f"{self.kept.label} (kept)"})
        meanings = " ".join(
            f"{described[name].label}: {described[name].meaning}" for name in scores
        )
        scores = scores.rename(columns=lambda name: described[name].label)
        return Section(
            "The verdict",
            *self.verdict.sentences(),
            scores.rename_axis("model").reset_index(),
            meanings,
            *self.warnings,
            *self.study.cautions(self.kept.fitted, self.predictions),
            *self.journal.notes,
        )

    def _schedule(self) -> Settings | None:
        """The trainer settings of the kept model's first network."""
        used = [self.job.candidates.get(name, self.job.settings) for name in self.kept.names]
        return next((settings["trainer"] for settings in used if "trainer" in settings), None)

    def _headline(self, scores: dict[str, float]) -> dict[str, float]:
        return {name: float(scores[name]) for name in self.study.headline if name in scores}
