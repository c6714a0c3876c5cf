"""`aeroprog check`: what would stop or spoil training, and then what was read."""

import sys
from pathlib import Path

import pandas as pd

from aeroprog.cli.terminal import say, show, show_rejections
from aeroprog.core.dataset import Records
from aeroprog.core.example import origin_of
from aeroprog.core.job import Job
from aeroprog.core.study import Audit, Study
from aeroprog.errors import UserError
from aeroprog.reporting import plots
from aeroprog.reporting.sections import origin_banner
from aeroprog.runs.build import build_dataset, build_study
from aeroprog.tables.writing import write_csv


def check(job: Job) -> None:
    """Exits with status 1 if training would stop."""
    dataset = build_dataset(job)
    study = build_study(job)
    output_dir = Path(job.settings["output_dir"])
    records = dataset.load()
    with plots.style():
        written = records.write_checks(output_dir)
    audit, obstacle = _rehearse(study, records)
    findings = records.findings
    warnings = list(dict.fromkeys([*findings.warnings, *audit.warnings]))
    if obstacle:
        say(f"Training would stop. {obstacle}")
    elif warnings:
        say("Training can go ahead, but these may spoil its result.")
    else:
        say("Nothing stands in the way of training.")
    say(*(f"- {warning}" for warning in warnings))
    say(f"\n{job.choices['dataset']}: {origin_banner(origin_of(dataset))}")
    show(pd.DataFrame(findings.read))
    if records.start is not None:
        say(f"The records cover {records.start:%Y-%m-%d} to {records.end:%Y-%m-%d}.")
    say(*findings.notes)
    rejected = findings.rejected
    listed = write_csv(rejected, output_dir, "rejected_rows") if len(rejected) else None
    show_rejections(rejected, listed)
    show(audit.usable)
    say(*(f"Wrote {path}" for path in written))
    if obstacle:
        sys.exit(1)


def _rehearse(study: Study, records: Records) -> tuple[Audit, UserError | None]:
    """Do all that comes before fitting. What was read is worth showing even if that fails."""
    audit = Audit(pd.DataFrame())
    try:
        split = study.split(records)
        audit = study.audit(split)
        study.prepare(split)
    except UserError as error:
        return audit, error
    return audit, None
