"""The results: one screen for each paper, then the method, then the full tables."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from aeroprog.claims import formats
from aeroprog.claims.figure import effects_figure
from aeroprog.claims.schema import Paper
from aeroprog.claims.verdicts import WORDS
from aeroprog.core.outcome import Outcome
from aeroprog.reporting.page import Section, write_page
from aeroprog.runs.sweeps import runs_section, runs_table
from aeroprog.runs.tracking.store import Store
from aeroprog.tables.writing import write_csv

TITLE = "Which published claims hold"
_SHOWN = ["claim", "data", "verdict", "metric", "score", "against", "its score", "effect"]
_SHOWN += ["margin", "seeds", "why"]
_METHOD = (
    "The papers' data is proprietary, so each claim is tested on simulated fleets and public data. "
    "A verdict speaks of that data only, and the published figures come from other data.",
    "The effect is the paired advantage of the claimed winner over its closest rival, or their "
    "ratio where it starts with ×. There is no material difference if its interval lies within "
    "the margin, which was fixed beforehand. Otherwise a claim holds if the interval favours it "
    "wholly, and does not hold if it favours the rival wholly. The intervals are widened for the "
    "number of a paper's tests and for added seeds, so that at most 5% of the decided verdicts "
    "are expected to be wrong. A test is no evidence if a simulator builds its result in, or if "
    "the claim also holds where it should fail. docs/verdicts.md has the whole procedure.",
    "In the tables of models, the brackets cover the seeds only. On public data they leave out the "
    "luck of the test set, which the verdicts include.",
)


@dataclass
class Findings:
    """One paper's."""

    paper: Paper
    verdicts: pd.DataFrame
    redrawn: list[Section]


def write_results(
    findings: Mapping[str, Findings], outcomes: Sequence[Outcome], store: Store, folder: Path
) -> pd.DataFrame:
    """Write every file, and return the count of verdicts by study."""
    verdicts = pd.concat(each.verdicts for each in findings.values())
    counts = pd.crosstab(verdicts["study"].to_numpy(), verdicts["verdict"].to_numpy())
    counts = counts.reindex(index=verdicts["study"].unique(), columns=WORDS, fill_value=0)
    counts = counts.rename_axis(index="study", columns=None).reset_index()
    opening = [_screen(name, each) for name, each in findings.items()]
    opening.append(Section("How to read this", *_METHOD, _origin(findings, outcomes), counts))
    behind = []
    for name, each in findings.items():
        sections = [_every_test(each), *each.redrawn]
        _write_tables(name, sections, folder / "tables")
        behind += sections
    page = [*opening, *behind, runs_section(store, outcomes, "../..")]
    banners = ["Scores on simulated and public data. None is an airline's result."]
    write_page(folder / "report.html", TITLE, banners, page, folder / "figures")
    (folder / "results.md").write_text(formats.markdown(TITLE, opening, behind), encoding="utf-8")
    write_csv(verdicts, folder, "verdicts")
    write_csv(runs_table(outcomes), folder, "runs")
    return counts


def _screen(name: str, findings: Findings) -> Section:
    paper = findings.paper
    verdicts = findings.verdicts
    claimed = [f"What it claims. {paper.summary}"] if paper.summary else []
    is_ours = verdicts["kind"] == "our question"
    found = _tally("the paper's claims", verdicts[~is_ours]) + _tally(
        "our own questions", verdicts[is_ours]
    )
    return Section(
        paper.title,
        paper.citation,
        *claimed,
        f"What we found.{found}",
        effects_figure(name, verdicts),
    )


def _tally(whose: str, verdicts: pd.DataFrame) -> str:
    if verdicts.empty:
        return ""
    counts = verdicts["verdict"].value_counts()
    words = ", ".join(f"{word} {counts[word]}" for word in WORDS if word in counts)
    return f" Tests of {whose}: {words}."


def _every_test(findings: Findings) -> Section:
    paper = findings.paper
    verdicts = findings.verdicts
    stated = verdicts[["claim", "kind", "where", "published, on other data"]].drop_duplicates()
    data = pd.DataFrame(
        {"data": name, "what it is": each.about} for name, each in paper.data.items()
    )
    shown = verdicts.reindex(columns=_SHOWN).astype({"seeds": "Int64"})
    return Section(f"{paper.title}: every test", data, stated, shown)


def _origin(studies: Iterable[str], outcomes: Sequence[Outcome]) -> str:
    schedules = {outcome.job.choices.get("trainer") for outcome in outcomes}
    names = ", ".join(sorted(filter(None, schedules))) or "none"
    return (
        f"This page is the output of aeroprog reproduce {','.join(studies)}: "
        f"{len(outcomes):,} runs, with "
        f"trainer={names}. verdicts.csv gives each verdict's control and its MLflow runs."
    )


def _write_tables(study: str, sections: Sequence[Section], folder: Path) -> None:
    """Each section's last table, as CSV and LaTeX."""
    for number, section in enumerate(sections):
        tables = [part for part in section.parts if isinstance(part, pd.DataFrame)]
        if tables:
            path = write_csv(tables[-1], folder, f"{study}_{number}")
            path.with_suffix(".tex").write_text(formats.latex(tables[-1]), encoding="utf-8")
