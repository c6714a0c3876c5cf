"""Fit a job's model, or its candidates and choose among them, and its baselines."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

from aeroprog.core.job import Job, Settings
from aeroprog.core.journal import Journal
from aeroprog.core.study import Study
from aeroprog.runs.build import build_model

if TYPE_CHECKING:
    from aeroprog.runs.tracking.run import Run
    from aeroprog.runs.tracking.store import Store


@dataclass
class Fit:
    fitted: Any
    score: float  # on validation data
    journal: Journal
    names: list[str]  # the models that it is made of

    @property
    def label(self) -> str:
        return " + ".join(self.names)


@dataclass
class Fitter:
    job: Job
    study: Study
    journal: Journal  # the job's
    store: "Store"
    run: "Run"
    experiment: str
    candidates: dict[str, Fit] = field(default_factory=dict)

    def fit_or_choose(self, models: dict[str, Any], data: Any) -> Fit:
        """The job's own model. Its curves, notes and seconds become the job's."""
        if self.job.candidates:
            kept = self._choose(models, data)
        else:
            ((name, model),) = models.items()
            kept = self._fit(self.study.fit, name, model, data, self.run)
        self.journal.curves = kept.journal.curves
        self.journal.notes += kept.journal.notes
        self.journal.seconds |= kept.journal.seconds
        return kept

    def baseline(self, name: str, settings: Settings, data: Any) -> Fit:
        if name in self.candidates:
            return self.candidates[name]
        return self._fit(self.study.fit, name, build_model(settings), data)

    def _fit(
        self,
        fit: Callable[[Any, Any], Any],
        name: str,
        model: Any,
        data: Any,
        run: "Run | None" = None,
    ) -> Fit:
        """Fit a model with a journal of its own, whose epochs go to `run` as they happen."""
        assert self.journal.checkpoints and self.journal.lightning_dir
        journal = Journal(
            self.journal.progress,
            checkpoints=self.journal.checkpoints / name,
            lightning_dir=self.journal.lightning_dir / name,
        )
        if run:
            journal.log_epoch = run.log_epoch
        with journal.stage("fit"):
            fitted = fit(model, data)
        with journal.stage("scoring"):
            score = float(self.study.validation_score(fitted, data))
        return Fit(fitted, score, journal, [name])

    def _choose(self, models: dict[str, Any], data: Any) -> Fit:
        """model=auto: fit each candidate as a child run, and keep the study's choice."""
        with self.journal.stage("selection"):
            for name, model in models.items():
                self.candidates[name] = self._fit_candidate(name, model, data)
            fitted, names, why = self.study.choose(
                {name: fit.fitted for name, fit in self.candidates.items()},
                {name: fit.score for name, fit in self.candidates.items()},
                data,
            )
        self.run.log(tags={"chosen": ", ".join(names), "chosen.why": why})
        journal = Journal(log_epoch=self.run.log_epoch, notes=[why], seconds={"fit": 0.0})
        for name in names:
            part = self.candidates[name].journal
            journal.curves += part.curves
            journal.seconds["fit"] += part.seconds["fit"]
            for note in part.notes:
                journal.note(note)
        for curve in journal.curves:
            journal.record_curve(curve)
        return Fit(fitted, float(self.study.validation_score(fitted, data)), journal, names)

    def _fit_candidate(self, name: str, model: Any, data: Any) -> Fit:
        settings = self.job.candidates[name]
        choices = self.job.choices | {"model": name}
        read = {group: option for group, option in choices.items() if group in settings}
        with self.store.run(self.experiment, f"{name} (candidate)", self.run.id) as child:
            child.log(params=replace(self.job, settings=settings, choices=read).params)
            fit = self._fit(self.study.fit_candidate, name, model, data, child)
            seconds = fit.journal.seconds["fit"]
            child.log(metrics={"validation/score": fit.score, "time/fit_s": seconds})
        return fit
