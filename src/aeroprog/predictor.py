"""A trained model, applied to new records."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd
from threadpoolctl import threadpool_limits

from aeroprog.core.card import Card
from aeroprog.core.dataset import Dataset, Origin
from aeroprog.core.example import holds_examples
from aeroprog.core.study import Forecast, Study
from aeroprog.errors import UserError, listing, unknown
from aeroprog.reporting import plots
from aeroprog.reporting.page import Section, write_page
from aeroprog.reporting.sections import findings_section, origin_banner
from aeroprog.saving.answer_folder import PAGE, new_answer
from aeroprog.saving.index import INDEX
from aeroprog.saving.reader import load
from aeroprog.saving.serving import Pyfunc
from aeroprog.settings import check
from aeroprog.tables.dates import read_moment
from aeroprog.tables.findings import Findings
from aeroprog.tables.layout import Source
from aeroprog.tables.writing import write_csv

Input = str | Path | Mapping[str, pd.DataFrame]
HINDSIGHT = "hindsight"  # a column, added where the model has seen what came after --as-of


class _Answer(NamedTuple):
    forecast: Forecast
    findings: Findings
    training: str  # what the fit that answered has learnt from
    in_hindsight: bool

    def marked(self, table: pd.DataFrame) -> pd.DataFrame:
        return table.assign(**{HINDSIGHT: True}) if self.in_hindsight else table


@dataclass(kw_only=True)
class Predictor:
    """What a run saves: how to read, what was learned, and where it came from."""

    study: Study
    dataset: Dataset
    fitted: Any
    tested: Any = None  # the earlier fit that the back-test scored, if `fitted` is a later one
    card: Card | None = None  # format 1 has none
    run_id: str
    description: str
    origin: Origin
    report: str | None = field(default=None, init=False)  # the run's report.html, if it is at hand

    @classmethod
    def open(cls, folder: Path) -> "Predictor":
        """Load a model's folder, or the one in a run's artifacts."""
        for place in (folder, folder / "model"):
            if (place / INDEX).is_file():
                predictor = load(place)
                report = place.resolve().parent / "report.html"
                is_its_own = predictor.run_id in report.parts and report.is_file()
                predictor.report = str(report) if is_its_own else None
                return predictor
        raise UserError(f"{folder} is not a saved model: it has no {INDEX}.")

    def predict(
        self, data: Input, as_of: Any = None, table: str | None = None, **dataset: Any
    ) -> pd.DataFrame:
        """The answer for a folder of tables, or for frames by table name.

        `as_of` reruns a past day. `table` picks another of the output tables. Keywords, such as
        `dayfirst=True`, replace the dataset settings of the training run.
        """
        answer = self._answer(_source(data), as_of, dataset)
        if table is None:
            return answer.marked(answer.forecast.frame())
        names = []
        for name, frame in answer.forecast.tables():
            if name == table:
                return answer.marked(frame)
            names.append(name)
        raise unknown("output table", table, names)

    def write(
        self, data: Input, out: str | Path, as_of: Any = None, **dataset: Any
    ) -> tuple[list[Path], Findings]:
        """Write the CSV files and the page to the folder `out`. The page is the last path."""
        out = Path(out).expanduser()
        source = _source(data)
        inputs = source if isinstance(source, Path) else None
        with new_answer(out, inputs) as folder:
            answer = self._answer(source, as_of, dataset)
            tables = answer.forecast.tables()
            paths = [write_csv(answer.marked(frame), folder, name) for name, frame in tables]
            findings = answer.findings
            if len(findings.rejected):
                paths.append(write_csv(findings.rejected, folder, "rejected_rows"))
            banners = [f"Trained on {origin_banner(self.origin)}"]
            if inputs and holds_examples(inputs) and self.origin != "example":
                banners.append(f"Applied to {origin_banner('example')}")
            if answer.in_hindsight:
                banners.append("This is not a forecast: the model has seen later records.")
            with plots.style():
                sections = [*answer.forecast.sections(), findings_section(findings)]
                sections.insert(0, self._trust(answer))
                write_page(folder / PAGE, answer.forecast.title, banners, sections)
        return [*(out / path.name for path in paths), out / PAGE], findings

    def _trust(self, answer: _Answer) -> Section:
        model = f"The model is {self.description}."
        back_test = "This model's file does not hold its back-test: see its report."
        warnings = answer.findings.warnings
        if self.card:
            introduction, *verdict = self.card.verdict
            model = introduction
            back_test = " ".join(verdict)
            warnings = [*warnings, *(f"From training: {text}" for text in self.card.warnings)]
        report = f"Its report is report.html among the artifacts of run {self.run_id}."
        if self.report:
            report = f"Its report is {self.report}"
        elif self.card and not self.card.has_report:
            report = f"Run {self.run_id} had report=false, and so has no baselines and no report."
        opening = f"{model} {answer.training}"
        return Section("How far to trust this", opening, back_test, *warnings, report)

    def _answer(self, source: Source, as_of: Any, changes: Mapping[str, Any]) -> _Answer:
        leak = self.study.leak()
        if leak:
            raise UserError(
                f"This model was trained under protocol=paper, which leaks: {leak} "
                "Train it again with protocol=forecast."
            )
        dataset = self._dataset_with(changes)
        moment = read_moment(as_of, "--as-of", dataset, day_end=True)
        records = dataset.read_whole(source)
        is_replay = moment is not None or changes.get("records_end") is not None
        day = (moment or records.end) if is_replay else None
        fitted, training, in_hindsight = self._fit_for(day)
        if in_hindsight:
            records.findings.warnings.append(
                f"This is not a forecast: the model has learnt from records after {day:%Y-%m-%d}."
            )
        with threadpool_limits(1):  # as in training
            forecast = self.study.forecast(fitted, records, moment)
        return _Answer(forecast, records.findings, training, in_hindsight)

    def _fit_for(self, day: pd.Timestamp | None) -> tuple[Any, str, bool]:
        """The fit that answers for a past day, what it learnt from, and whether that was later."""
        card = self.card
        if card is None:
            unknown_cut_off = "Its file does not say up to when it has learnt"
            doubt = ", so it may have seen what came after this day." if day else "."
            return self.fitted, unknown_cut_off + doubt, False
        if day is None or card.learnt_until is None or day >= card.learnt_until:
            return self.fitted, card.training(), False
        assert card.tested_from is not None
        training = (
            "For this past day it answers with its back-tested fit, which has learnt from the "
            f"records before {card.tested_from:%Y-%m-%d}."
        )
        fitted = self.fitted if self.tested is None else self.tested
        return fitted, training, day.ceil("D") < card.tested_from

    def _dataset_with(self, changes: Mapping[str, Any]) -> Dataset:
        fixed = sorted(changes.keys() - self.dataset.adjustable)
        if fixed:
            raise UserError(
                f"predict cannot change dataset.{fixed[0]}. Train again to change a setting other "
                f"than: {listing(sorted(self.dataset.adjustable), 30)}."
            )
        settings = asdict(self.dataset) | dict.fromkeys(self.dataset.training_only)
        return check(type(self.dataset), _merged(settings, changes), "dataset")


def _source(data: Input) -> Source:
    if not isinstance(data, str | Path):
        return data
    folder = Path(data).expanduser()
    if not folder.is_dir():
        raise UserError(f"{folder} is not a folder. Give the folder that holds your tables.")
    return folder


def _merged(old: Mapping[str, Any], new: Mapping[str, Any]) -> dict[str, Any]:
    merged = dict(old)
    for name, value in new.items():
        is_nested = isinstance(old.get(name), dict) and isinstance(value, Mapping)
        merged[name] = _merged(old[name], value) if is_nested else value
    return merged


def _load_pyfunc(path: str) -> Pyfunc:
    """What `mlflow.pyfunc.load_model` calls. Saved models name it, so it stays here."""
    predictor = Predictor.open(Path(path))
    return Pyfunc(predictor.predict, predictor.dataset.names_files)
