"""What each command does, and what it prints."""

import gc
import os
import socket
import sys
from argparse import Namespace
from collections.abc import Callable, Sequence
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

import yaml

import aeroprog
from aeroprog.config.catalogue import GROUPS, Catalogue
from aeroprog.core.job import Job
from aeroprog.core.outcome import Outcome
from aeroprog.core.places import has_store
from aeroprog.errors import UserError, unknown

if TYPE_CHECKING:
    from aeroprog.config.composer import Composer, Plan

_REJECTED_SHOWN = 30


def _composer(config_dir: str | None) -> "Composer":
    from aeroprog.config.composer import Composer  # predict does without Hydra

    return Composer(config_dir)


def run(arguments: Namespace) -> None:
    composer = _composer(arguments.config_dir)
    plan = composer.plan(arguments.overrides, arguments.multirun)
    if arguments.cfg:
        print(yaml.safe_dump_all([job.settings for job in plan.jobs], sort_keys=False), end="")
    elif plan.sweep:
        _run_sweep(composer, plan)
    elif plan.launcher:
        raise UserError(f"Only a sweep reads {plan.launcher[0]}. Remove it, or add -m.")
    else:
        _run_job(plan.jobs[0])


def _run_job(job: Job) -> None:
    from aeroprog.cli.terminal import progress_bar, show

    gc.set_threshold(100_000)  # sweeping the libraries' millions of objects costs a job seconds
    with progress_bar() as progress:
        import pandas as pd

        from aeroprog.reporting.sections import origin_banner
        from aeroprog.runs.execute import execute

        outcome = execute(job, progress=progress)
    summary = outcome.summary()
    print(f"{job.choices['dataset']}: {origin_banner(summary['origin'])}")
    if "period" in summary:
        print(f"The records cover {summary['period']}.")
    show(pd.DataFrame(summary["scores"]).T.add_prefix("test/").rename_axis("model").reset_index())
    lines = [summary.get("decision"), *summary["warnings"], *summary["notes"]]
    if summary["leak"]:
        lines.append(f"protocol=paper leaks: {summary['leak']}")
    if count := summary["rejected_rows"]:
        lines.append(f"Rejected rows: {count:,}. See {outcome.folder / 'rejected_rows.csv'}")
    lines.append(f"run id: {outcome.run_id}")
    lines.append(f"report: {outcome.report}" if job.settings["report"] else None)
    print(*filter(None, lines), sep="\n")


def _run_sweep(composer: "Composer", plan: "Plan") -> None:
    from aeroprog.cli.terminal import show
    from aeroprog.runs.launcher import run_sweep

    summary, outcomes, run_id, report = run_sweep(composer, plan)
    show(summary.table)
    print(f"run id: {run_id}\nreport: {report}")
    _fail_if_any_did(outcomes)


def _fail_if_any_did(outcomes: Sequence[Outcome]) -> None:
    if failures := [f"  {o.job.name}: {o.error}" for o in outcomes if o.error]:
        raise UserError("\n".join([f"{len(failures)} of {len(outcomes)} jobs failed:", *failures]))


def check(arguments: Namespace) -> None:
    job = _composer(arguments.config_dir).job(arguments.overrides)

    import pandas as pd

    from aeroprog.cli.terminal import show
    from aeroprog.core.study import Audit
    from aeroprog.reporting.sections import origin_banner
    from aeroprog.runs.build import build_dataset, build_study
    from aeroprog.tables.writing import write_csv

    dataset, study = build_dataset(job), build_study(job)
    records = dataset.load()
    try:
        audit = study.audit(study.split(records))
    except UserError as error:  # what was read is still worth showing
        audit = Audit(pd.DataFrame(), [f"Training would stop. {error}"])
    findings = records.findings
    print(f"{job.choices['dataset']}: {origin_banner(dataset.origin)}")
    show(pd.DataFrame(findings.read))
    if records.start is not None:
        print(f"The records cover {records.start:%Y-%m-%d} to {records.end:%Y-%m-%d}.")
    print(*findings.notes, f"Rejected rows: {len(findings.rejected):,}.", sep="\n")
    show(findings.rejected.head(_REJECTED_SHOWN))
    if len(findings.rejected) > _REJECTED_SHOWN:
        path = write_csv(findings.rejected, Path(job.settings["output_dir"]), "rejected_rows")
        print(f"{path} lists them all.")
    show(audit.usable)
    print(*audit.warnings or ["Nothing stands in the way of training."], sep="\n")


def template(arguments: Namespace) -> None:
    composer = _composer(None)
    if arguments.study not in composer.catalogue["study"]:
        raise unknown("study", arguments.study, composer.catalogue["study"])

    from aeroprog.cli.template import write_template

    print(write_template(composer, arguments.study, Path(arguments.folder)))


def predict(arguments: Namespace) -> None:
    settings = {}
    if arguments.overrides:
        from aeroprog.config.overrides import dataset_changes

        settings = dataset_changes(arguments.overrides)
    for module in arguments.modules or ():
        import_module(module)
    model = aeroprog.load(arguments.model, arguments.output_dir)
    paths, findings = model.write(arguments.folder, arguments.out, arguments.as_of, **settings)

    from aeroprog.reporting.sections import origin_banner

    print(f"{model.description}. Trained on {origin_banner(model.origin)}")
    print(*findings.notes, f"Rejected rows: {len(findings.rejected):,}.", sep="\n")
    print(*(paths if len(paths) < 8 else [f"{len(paths) - 1} CSV files", paths[-1]]), sep="\n")


def reproduce(arguments: Namespace) -> None:
    composer, study, overrides = (
        _composer(arguments.config_dir),
        arguments.study,
        arguments.overrides,
    )
    if study and "=" in study:  # no study was named, so that is the first override
        study, overrides = None, [study, *overrides]
    overrides = [*overrides, "trainer=paper"] if arguments.full else overrides

    from aeroprog.claims.reproduce import reproduce
    from aeroprog.cli.terminal import show

    counts, outcomes, folder = reproduce(composer, study, Path(arguments.output_dir), overrides)
    show(counts)
    print(f"report: {folder / 'report.html'}")
    _fail_if_any_did(outcomes)


def list_options(arguments: Namespace) -> None:
    catalogue = Catalogue(arguments.config_dir)
    for group in GROUPS:
        for name, option in catalogue[group].items():
            choice = f"{'+' if group in ('experiment', 'sweep') else ''}{group}={name}"
            study = option.values.get("study") if group in ("dataset", "model") else None
            print(f"{choice:<35} {f'{study}: ' if study else ''}{option.description}")
        print()


def ui(arguments: Namespace) -> None:
    output_dir = Path(arguments.output_dir)
    if not has_store(output_dir):
        raise UserError(f"{output_dir} holds no runs. Train a model first, or set --output-dir.")
    try:
        socket.create_server(("127.0.0.1", arguments.port)).close()
    except (OSError, OverflowError):
        raise UserError(f"Port {arguments.port} is not free. Choose another with --port.") from None

    from aeroprog.runs.tracking import Store

    store = Store(output_dir)
    if store.uri.startswith("http"):
        print(f"The runs are on the server at {store.uri}. Open that in a browser.")
        return
    print(f"Open http://127.0.0.1:{arguments.port} in a few seconds. Ctrl-C stops it.", flush=True)
    # MLflow's defaults start 16 processes, ten of which outlive it.
    os.environ["MLFLOW_SERVER_ENABLE_JOB_EXECUTION"] = "false"
    server = ["ui", "--backend-store-uri", store.uri, "--workers", "1"]
    server += ["--host", "127.0.0.1", "--port", str(arguments.port)]
    # MLflow's assistant pages, which we do not use, log tracebacks as the UI first loads.
    level = "info" if os.environ.get("AEROPROG_DEBUG") else "critical"
    os.environ.setdefault("PYTHONWARNINGS", "ignore")
    quiet = ["--no-serve-artifacts", "--uvicorn-opts", f"--log-level {level}"]
    os.execv(sys.executable, [sys.executable, "-m", "mlflow", *server, *quiet])


COMMANDS: dict[str, Callable[[Namespace], None]] = {
    "run": run,
    "check": check,
    "template": template,
    "predict": predict,
    "reproduce": reproduce,
    "list": list_options,
    "ui": ui,
}
